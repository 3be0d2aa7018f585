"""Each buffer in shared memory: its size, and the bank conflicts of the ops that use it."""

from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.memory import bases
from ttxform.cost.banks import BankReport, bank_conflicts
from ttxform.cost.demand import Demand
from ttxform.cost.shared_memory import buffer_bytes
from ttxform.dialects import ttg
from ttxform.dialects.encodings import (
    DistributedEncoding,
    DotOperandEncoding,
    MmaEncoding,
    SharedEncoding,
    layout_of,
)
from ttxform.dialects.threads import threads_of
from ttxform.explainer.findings import Cause, Finding, Kind, Severity
from ttxform.explainer.profile import Profile
from ttxform.explainer.wording import size, tile
from ttxform.ir.types import bit_width
from ttxform.ir.walk import nested_ops
from ttxform.linear import LayoutError
from ttxform.targets import Target


def _transfer(op: Operation) -> tuple[SSAValue[Any], SSAValue[Any], bool] | None:
    """The buffer, the tensor in registers, and whether the op writes."""
    if isinstance(op, ttg.LocalAllocOp) and op.src is not None:
        return op.result, op.src, True
    if isinstance(op, ttg.LocalStoreOp):
        return op.dst, op.src, True
    if isinstance(op, ttg.AsyncCopyGlobalToLocalOp):
        return op.result, op.src, True
    return (op.src, op.result, False) if isinstance(op, ttg.LocalLoadOp) else None


def _banks(
    buffer: ttg.MemDescType, tensor: Any, op: Operation, writes: bool, target: Target
) -> BankReport | None:
    encoding = buffer.encoding
    if not isinstance(encoding, SharedEncoding) or not isinstance(tensor.encoding, DistributedEncoding):
        return None
    plain = isinstance(op, ttg.AsyncCopyGlobalToLocalOp)
    try:
        memory = encoding.linear_layout(buffer.alloc_shape[-encoding.rank :])
        bits = bit_width(buffer.element_type)
        return bank_conflicts(
            layout_of(tensor), memory, bits, target, padding=encoding.padding, is_store=writes, plain=plain
        )
    except LayoutError:
        return None


def buffer_findings(profile: Profile) -> list[Finding]:
    ops, target = nested_ops(profile.module), profile.target
    uses: dict[SSAValue, list[Finding]] = {}
    for op in ops:
        if target and (transfer := _transfer(op)):
            buffer, tensor, writes = transfer
            if report := _banks(buffer.type, tensor.type, op, writes, target):
                for origin in bases(buffer):
                    uses.setdefault(origin, []).append(_use(op, report, writes, profile.timing.runs[op]))
    return [_finding(op, uses.get(op.result, []), target) for op in ops if isinstance(op, ttg.LocalAllocOp)]


def _use(op: Operation, report: BankReport, writes: bool, runs: float) -> Finding:
    word = "write" if writes else "read"
    title = f"a {word} of {report.vector_bytes} bytes a thread hits each bank {report.degree} times"
    facts = {"operation": word, "vector_bytes": report.vector_bytes, "conflict_degree": report.degree}
    saved = Demand(l1=report.cycles * (1 - 1 / report.degree) * threads_of(op).warps * runs)
    return Finding(Kind.BUFFER, Severity.NOTE, op, title, facts=facts, saved=saved)


def _cure(uses: list[Finding]) -> str:
    """Triton lays out the buffers that it makes for dots. Only in Gluon is a buffer the author's own."""
    read = [use.op.result.type.encoding for use in uses if isinstance(use.op, ttg.LocalLoadOp)]
    operands = [encoding for encoding in read if isinstance(encoding, DotOperandEncoding)]
    if not operands:
        return "in Gluon, give the buffer a swizzled or padded layout" * bool(
            read and not any(map(_is_staged, uses))
        )
    if all(isinstance(operand.parent, MmaEncoding) for operand in operands):
        return "store the operand with K contiguous, or make the block longer along K"
    return ""


def _is_staged(use: Finding) -> bool:
    """Whether the op uses one buffer of a ring, as the pipeliner's do."""
    return any(isinstance(operand.owner, ttg.MemDescIndexOp) for operand in use.op.operands)


def _finding(op: ttg.LocalAllocOp, uses: list[Finding], target: Target | None) -> Finding:
    buffer = op.result.type
    total, degree = buffer_bytes(buffer), max((use.facts["conflict_degree"] for use in uses), default=1)
    conflicted = [use for use in uses if use.facts["conflict_degree"] > 1]
    causes = list(
        {Cause("bank-conflict", use.title, use.op.location, _cure(uses)): None for use in conflicted}
    )
    severity = Severity.SLOW if causes else Severity.OK
    ways = f"{degree}-way" if causes else "no"
    title = f"{size(total)} of shared memory ({tile(buffer)}), {ways} bank conflicts"
    if target and total > target.shared_memory_bytes:
        severity, text = (
            Severity.UNSAFE,
            f"{target} has only {size(target.shared_memory_bytes)} for a program",
        )
        causes.insert(0, Cause("too-large", text, cure="use a smaller block or fewer stages"))
    facts = {
        "shape": list(buffer.dims),
        "element_type": str(buffer.element_type),
        "bytes": total,
        "layout": str(buffer.encoding),
        "conflict_degree": degree,
        "uses": [use.facts for use in uses],
    }
    finding = Finding(Kind.BUFFER, severity, op, title, causes, facts)
    if conflicted:
        finding.loop_depth = max(use.loop_depth for use in conflicted)
        finding.saved = Demand(l1=sum(use.saved.l1 for use in conflicted))
    return finding
