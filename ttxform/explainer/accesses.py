"""Each access to global memory: its width, its transactions, and what holds it back."""

from dataclasses import replace

from ttxform.analysis.axis import AxisAnalysis
from ttxform.analysis.axis.analysis import thread_run
from ttxform.analysis.versions import is_fallback
from ttxform.cost.accesses import GlobalAccess
from ttxform.cost.transactions import Traffic, segment_bytes, traffic
from ttxform.dialects import tt
from ttxform.dialects.encodings import is_distributed, layout_of
from ttxform.explainer.blame import unit_strides
from ttxform.explainer.edits import Argument, Together
from ttxform.explainer.findings import Cause, Finding, Kind, Severity
from ttxform.explainer.profile import Profile
from ttxform.explainer.tracing import Fact, Goal, Tracer
from ttxform.explainer.wording import op_word, tile, value_name
from ttxform.ir.walk import enclosing


def access_findings(profile: Profile) -> list[Finding]:
    timing, segment = profile.timing, segment_bytes(profile.target)
    axes, findings = timing.axes, list[Finding]()
    tracer = Tracer(axes)
    for access in (access for access in timing.accesses.values() if is_distributed(access.tensor)):
        dim, width, layout = _memory_dim(access, axes), access.width(axes), layout_of(access.tensor)
        best = max(min(access.best_width, layout.shape_per_cta[dim]), width)
        moved = traffic(layout, timing.spacings(access), width, access.element_bytes, segment)
        causes: list[Cause] = []
        if width < best:
            causes = _why_narrow(access, tracer, dim, best)
        elif moved.transactions > 2 * moved.least:
            causes = _why_scattered(access, tracer, dim, segment)
        if not profile.as_given:
            # Only in Gluon does the author choose layouts.
            causes = [replace(cause, cure="") if cause.code == "layout" else cause for cause in causes]
        findings.append(finding := _finding(access, width, best, moved, segment, causes))
        if causes:
            finding.saved = timing.saved_by({access.op: timing.best_demand(access, best)})
    _join_strides(findings)
    return findings


def _join_strides(findings: list[Finding]) -> None:
    """Strides of alike tiles are cured together. One wide access among narrow ones only adds a conversion."""
    alike: dict[object, list[Finding]] = {}
    for finding in findings:
        if [cause.code for cause in finding.causes] == ["unknown-stride"] and finding.edits:
            alike.setdefault((finding.function, *finding.facts["shape"]), []).append(finding)
    for group in alike.values():
        if len(edits := tuple(dict.fromkeys(finding.edits[0] for finding in group))) > 1:
            function = enclosing(group[0].op, tt.FuncOp)
            names = [
                value_name(function.args[x.index]) for x in edits if function and isinstance(x, Argument)
            ]
            for finding in group:
                finding.causes = [replace(finding.causes[0], cure=unit_strides(names), edit=Together(edits))]


def _memory_dim(access: GlobalAccess, axes: AxisAnalysis) -> int:
    """The dimension along which addresses are consecutive, or else where they most likely would be."""
    facts, dims = axes[access.addresses].axes, access.tensor.dims
    return max(
        range(len(dims)), key=lambda d: (facts[d].contiguity, facts[d].constancy < dims[d], dims[d] > 1, d)
    )


def _why_narrow(access: GlobalAccess, tracer: Tracer, dim: int, best: int) -> list[Cause]:
    if causes := tracer.root_causes(Goal(access.addresses, Fact.CONSECUTIVE, dim, best)):
        return causes
    goals = [Goal(access.addresses, Fact.MULTIPLE, dim, best * access.unit)]
    if access.base is not None:
        goals.append(Goal(access.base, Fact.MULTIPLE, 0, best * access.element_bytes))
    if access.mask is not None:
        goals.append(Goal(access.mask, Fact.EQUAL, dim, best, "the mask", "depends on"))
    causes = list(dict.fromkeys(cause for goal in goals for cause in tracer.root_causes(goal)))
    return causes or [_layout_cause(access, dim, best)]


def _layout_cause(access: GlobalAccess, dim: int, best: int) -> Cause:
    fastest, held = thread_run(access.tensor)
    if fastest == dim and held >= best and (run := access.buffer_run()) and run < best:
        text = f"the swizzle of the buffer that it fills allows runs of only {run}"
        return Cause("swizzle", text, cure="store the operand with K contiguous, or use a larger block")
    text = f"its layout gives each thread only {held if fastest == dim else 1} of the neighbours"
    return Cause(
        "layout",
        f"{text} in memory",
        cure=f"in Gluon, use a layout with {best} elements a thread along dimension {dim}",
    )


def _why_scattered(access: GlobalAccess, tracer: Tracer, dim: int, segment: int) -> list[Cause]:
    filling, extent = segment // access.element_bytes, access.tensor.dims[dim]
    if causes := tracer.root_causes(Goal(access.addresses, Fact.CONSECUTIVE, dim, min(filling, extent))):
        return causes
    if extent < filling:
        text = f"each row of the block is only {extent * access.element_bytes} bytes long"
        return [Cause("short-run", text, cure=f"make the block at least {filling} long in dimension {dim}")]
    text = "its layout gives neighbouring threads elements that lie far apart"
    return [Cause("layout", text, cure=f"in Gluon, use a layout whose threads run along dimension {dim}")]


def _finding(
    access: GlobalAccess, width: int, best: int, traffic: Traffic, segment: int, causes: list[Cause]
) -> Finding:
    word = op_word(access.op)
    title = f"{width} of {best} element{'s' * (best > 1)} per {word} ({tile(access.tensor, access.element)})"
    if traffic.transactions > traffic.least:
        title += f", in {traffic.transactions} transactions a warp where {traffic.least} would do"
    severity = Severity.SLOW if causes else Severity.OK
    if causes and is_fallback(access.op):
        severity, title = Severity.NOTE, f"off the fast path: {title}"
    facts = {
        "operation": word,
        "shape": list(access.tensor.dims),
        "element_type": str(access.element),
        "width": width,
        "best_width": best,
        "asynchronous": access.buffer is not None,
        "instructions": traffic.instructions,
        "transactions": traffic.transactions,
        "least_transactions": traffic.least,
        "transaction_bytes": segment,
    }
    return Finding(Kind.ACCESS, severity, access.op, title, causes, facts)
