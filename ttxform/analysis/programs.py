"""All that has an influence on a value, and so along which axes of the grid it may differ."""

from collections.abc import Callable, Iterable, Sequence

from xdsl.ir import Block, Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.analysis.origins import defined_values
from ttxform.dialects import scf, tt
from ttxform.ir.control_flow import RegionFlowOp, sources
from ttxform.ir.traits import Atomic
from ttxform.ir.walk import nested_ops

Follow = Callable[[Operation], bool]


def deciders(op: Operation | None) -> Sequence[SSAValue]:
    """The values that decide which regions of an op run, and how often."""
    if isinstance(op, scf.ForOp):
        return op.bounds
    if isinstance(op, scf.WhileOp):
        return [op.condition_op.condition]
    return op.operands[:1] if isinstance(op, scf.IfOp) else ()


def _inputs(value: SSAValue, follow: Follow) -> Sequence[SSAValue]:
    owner = value.owner
    if isinstance(owner, Block):
        return [*sources(value), *deciders(owner.parent_op())]
    if isinstance(owner, RegionFlowOp):
        return [*sources(value), *deciders(owner)]
    return owner.operands if follow(owner) else ()


def influences(roots: Iterable[SSAValue], follow: Follow = lambda _: True) -> dict[SSAValue, None]:
    """A backward slice that also takes in bounds, conditions, and the operands of reductions."""
    return reachable(roots, lambda value: _inputs(value, follow))


class Influence:
    """The same edges forwards, for questions about many values at once."""

    def __init__(self, root: Operation) -> None:
        self.ops = nested_ops(root)
        self._next: dict[SSAValue, list[SSAValue]] = {}
        for value in defined_values(self.ops):
            for earlier in _inputs(value, lambda _: True):
                self._next.setdefault(earlier, []).append(value)
        unknown = [x for op in self.ops if op.has_trait(Atomic) or _is_opaque(op) for x in op.results]
        self._along = {axis: self.of([*self.program_ids(axis), *unknown]) for axis in "xyz"}

    def program_ids(self, axis: str) -> list[SSAValue]:
        return [op.result for op in self.ops if isinstance(op, tt.GetProgramIdOp) and op.axis == axis]

    def of(self, roots: Iterable[SSAValue], follow: Follow = lambda _: True) -> dict[SSAValue, None]:
        """The roots and what they go into, through control flow and the ops that `follow` accepts."""

        def passes(value: SSAValue) -> bool:
            return isinstance(value.owner, (Block, RegionFlowOp)) or follow(value.owner)

        return reachable(roots, lambda value: filter(passes, self._next.get(value, ())))

    def axes(self, values: Iterable[SSAValue]) -> set[str]:
        """The axes along which these values may differ: all, if an atomic or foreign code has a say."""
        return {axis for value in values for axis, reached in self._along.items() if value in reached}


def _is_opaque(op: Operation) -> bool:
    return isinstance(op, tt.CallOp) or (isinstance(op, tt.ForeignCodeOp) and not (op.pure and op.operands))
