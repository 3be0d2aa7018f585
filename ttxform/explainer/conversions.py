"""Each layout conversion: how the data travels, and the two ops whose demands force it."""

from ttxform.cost.conversion import ConversionKind, conversion
from ttxform.cost.demand import Demand
from ttxform.dialects import ttg
from ttxform.dialects.encodings import is_distributed, layout_of
from ttxform.dialects.threads import target_of
from ttxform.explainer.findings import Cause, Finding, Kind, Severity
from ttxform.explainer.profile import Profile
from ttxform.explainer.wording import op_word, size, tile
from ttxform.ir.types import TensorType
from ttxform.ir.walk import find_all
from ttxform.transforms.layouts.reasons import Reason, conversion_reasons

_ROUTES = {
    ConversionKind.REGISTERS: (Severity.OK, "within each thread's registers"),
    ConversionKind.SHUFFLE: (Severity.NOTE, "by shuffles"),
    ConversionKind.SHARED: (Severity.SLOW, "through shared memory"),
}
_ACCESSES = ("load", "store", "atomic")


def conversion_findings(profile: Profile) -> list[Finding]:
    module = profile.module
    reasons = {reason.conversion: reason for reason in conversion_reasons(module)}
    ops = find_all(module, ttg.ConvertLayoutOp)
    return [
        _finding(op, reasons.get(op), profile.timing.saved_by({op: Demand()}))
        for op in ops
        if all(map(is_distributed, (op.src.type, op.result.type)))
    ]


def _finding(op: ttg.ConvertLayoutOp, reason: Reason | None, saved: Demand) -> Finding:
    source, result = op.src.type, op.result.type
    cost = conversion(source, result, op.force_warp_shuffle, target_of(op))
    severity, route = _ROUTES[cost.kind]
    title = f"{size(cost.bytes)} ({tile(source)}) change layout {route}"
    facts = {
        "class": str(cost.kind),
        "shape": list(source.dims),
        "element_type": str(source.element_type),
        "bytes": cost.bytes,
        "scratch_bytes": cost.scratch_bytes,
        "source_layout": str(source.encoding),
        "result_layout": str(result.encoding),
        "source_op": reason and reason.source_op.name,
        "result_op": reason and reason.result_op.name,
    }
    causes = _causes(reason) if reason else [Cause("unused", "nothing uses its result")]
    return Finding(Kind.CONVERSION, severity, op, title, causes, facts, saved)


def _causes(reason: Reason) -> list[Cause]:
    source, result = reason.conversion.src.type, reason.conversion.result.type
    first, second = op_word(reason.source_op), op_word(reason.result_op)
    is_twin = first == second and reason.source_op is not reason.result_op
    giver, taker = f"the {first}", f"another {second}" if is_twin else f"the {second}"
    message = reason.message.replace(reason.source_op.name, giver, 1).replace(reason.result_op.name, taker, 1)
    given, needed = _holding(source), _holding(result)
    needed = "the same counts in another arrangement" if needed == given else needed
    return [
        Cause(str(reason.cause), message, cure=_cure(first, second, source, result), doubtful=True),
        Cause("source-demand", f"{giver} gives {given}", reason.source_op.location),
        Cause("result-demand", f"{taker} needs {needed}", reason.result_op.location),
    ]


def _holding(tensor: TensorType) -> str:
    layout = layout_of(tensor)
    counts = layout.contiguity_per_thread, layout.counts("lane"), layout.counts("warp")
    runs, lanes, warps = ("x".join(map(str, along_each)) for along_each in counts)
    return f"runs of {runs} a thread, over {lanes} lanes and {warps} warps"


def _cure(first: str, second: str, source: TensorType, result: TensorType) -> str:
    old, new = layout_of(source), layout_of(result)
    if first in _ACCESSES and second in _ACCESSES:
        if old.memory_order[0] != new.memory_order[0]:
            return "unless a transpose is the point, make both tensors contiguous along one dimension"
        if old.contiguity_per_thread != new.contiguity_per_thread:
            return "the two have different widths: if one of them is narrow, its cure removes this too"
    return ""
