from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import HINTS, AxisAnalysis, write_hints
from ttxform.analysis.axis.analysis import may_be_overclaimed
from ttxform.analysis.axis.hints import hint_vector
from ttxform.analysis.axis.info import extents
from ttxform.analysis.flow import backward_slice
from ttxform.analysis.graphs import inputs_first, reachable
from ttxform.analysis.memory import accesses_global
from ttxform.analysis.origins import is_kernel_argument
from ttxform.dialects import arith, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import nested_ops
from ttxform.transforms.base import Pass
from ttxform.transforms.ttx.dividends import assumed_divisions, withdraw_claims


def _drop_senseless_hints(op: Operation) -> None:
    """Triton aborts on a hint that is not positive, or that has the wrong number of dimensions."""
    for name in HINTS if op.results and op.attributes else ():
        if not hint_vector(op.attributes.get(name), len(extents(op.results[0].type))):
            op.attributes.pop(name, None)


def _of_counters(divisions: list[Operation]) -> list[Operation]:
    """Those whose dividend a loop or a branch has a part in."""

    def inputs(value: SSAValue) -> Sequence[SSAValue]:
        return value.owner.operands if isinstance(value.owner, Operation) else ()

    moving: set[SSAValue] = set()
    for value in inputs_first([op.operands[0] for op in divisions], inputs):
        handed_over = (
            value.owner.regions if isinstance(value.owner, Operation) else not is_kernel_argument(value)
        )
        if handed_over or not moving.isdisjoint(inputs(value)):
            moving.add(value)
    return [op for op in divisions if op.operands[0] in moving]


def _widening_nothing(
    axes: AxisAnalysis, ops: list[Operation], divisions: list[Operation]
) -> list[Operation]:
    """Those that take part in the address or the mask of no vectorized access."""
    roots: list[SSAValue] = []
    for op in filter(accesses_global, ops if divisions else ()):
        if not isinstance(op, tt.PointerAccessOp):
            roots += op.operands
        elif axes.vector_width(op.ptr) > 1:
            roots += filter(None, (op.ptr, op.access_mask))
    parts = backward_slice(roots, lambda op: not accesses_global(op))
    return [op for op in divisions if op.results[0] not in parts]


def _adds_an_argument(division: Operation) -> bool:
    """Whether an argument has a part in the dividend, other than as a divisor of a program's id."""

    def signed_inputs(value: SSAValue) -> Sequence[SSAValue]:
        op = value.owner
        if isinstance(op, arith.DivSIOp | arith.RemSIOp):
            return [op.lhs]
        return op.operands if isinstance(op, Operation) else ()

    parts = reachable([division.operands[0]], signed_inputs)
    return any(not isinstance(part.owner, Operation) or part.owner.regions for part in parts)


@dataclass(frozen=True)
class CorrectHints(Pass):
    """Cancels, with hints, what the lowering of the module's release would wrongly infer about an index."""

    name = "ttx-correct-hints"

    def run(self, module: ModuleOp) -> None:
        ops = nested_ops(module)
        if not any(may_be_overclaimed(op, module.release) for op in ops):
            return
        for op in ops:
            _drop_senseless_hints(op)
        axes = AxisAnalysis(module)
        # Pipelining and flattening rewrite counters with subtractions, after copies have got their widths.
        # So what holds for a division of a counter is stated once, and not derived again.
        for op in (*axes.corrected, *_of_counters(list(axes.dividends))):
            write_hints(op, axes[op.results[0]])
        # Elsewhere, trusting an argument's sign gains little, and Triton's layout may hide what ours shows.
        assumed = assumed_divisions(axes, list(filter(_adds_an_argument, axes.dividends)))
        withdraw_claims(axes, _widening_nothing(axes, ops, assumed))
