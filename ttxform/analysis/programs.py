"""All that has an influence on a value, and so along which axes of the grid it may differ."""

from collections.abc import Callable, Iterable, Sequence

from xdsl.ir import Block, Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.dialects import scf, tt
from ttxform.ir.control_flow import RegionFlowOp, sources
from ttxform.ir.traits import Atomic


def deciders(op: Operation | None) -> Sequence[SSAValue]:
    """The values that decide which regions of an op run, and how often."""
    if isinstance(op, scf.ForOp):
        return op.bounds
    if isinstance(op, scf.WhileOp):
        return [op.condition_op.condition]
    return op.operands[:1] if isinstance(op, scf.IfOp) else ()


def influences(
    roots: Iterable[SSAValue], follow: Callable[[Operation], bool] = lambda _: True
) -> dict[SSAValue, None]:
    """A backward slice that also takes in bounds, conditions, and the operands of reductions."""

    def inputs(value: SSAValue) -> Sequence[SSAValue]:
        owner = value.owner
        if isinstance(owner, Block):
            return [*sources(value), *deciders(owner.parent_op())]
        if isinstance(owner, RegionFlowOp):
            return [*sources(value), *deciders(owner)]
        return owner.operands if follow(owner) else ()

    return reachable(roots, inputs)


def program_axes(values: Iterable[SSAValue]) -> set[str]:
    """The axes along which these values may differ: all, if an atomic or foreign code has a say."""
    axes: set[str] = set()
    for part in influences(values):
        if isinstance(op := part.owner, tt.GetProgramIdOp):
            axes.add(op.axis)
        elif isinstance(op, Operation) and (op.has_trait(Atomic) or _is_opaque(op)):
            return set("xyz")
    return axes


def _is_opaque(op: Operation) -> bool:
    return isinstance(op, tt.CallOp) or (isinstance(op, tt.ForeignCodeOp) and not (op.pure and op.operands))
