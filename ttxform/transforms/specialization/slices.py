"""What a partition must compute: the backward slice of its work, in which each tensor may be cut."""

from collections.abc import Container, Iterable

from xdsl.ir import Block, Operation, SSAValue

from ttxform.dialects import scf, tt
from ttxform.ir.control_flow import slot_of
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.traits import Dot
from ttxform.ir.types import TensorType
from ttxform.ir.values import defining_op
from ttxform.ir.walk import nested_ops
from ttxform.transforms.specialization.cuts import Cut, operand_cuts
from ttxform.transforms.specialization.scopes import Scope, Unsuitable

Part = tuple[SSAValue, Cut]


class Slice:
    """One value may be needed in several cuts, as a range is that counts both rows and columns."""

    def __init__(self, scope: Scope, given: Container[SSAValue] = (), whole_dots: bool = False) -> None:
        """Other partitions supply the values in `given`."""
        self.scope, self._given, self._whole_dots = scope, given, whole_dots
        self.values: dict[SSAValue, list[Cut]] = {}
        self.ops: dict[Operation, list[Cut]] = {}
        """A loop or branch has no cuts of its own: the values that it carries do."""
        self._pending: list[Part] = []

    @property
    def has_tensors(self) -> bool:
        return any(isinstance(value.type, TensorType) for value in self.values)

    def run(self, op: Operation, cut: Cut = None) -> None:
        """Adds an op that is wanted for its effect."""
        self._add_op(op, cut)
        self._close()

    def reach(self, op: Operation, values: Iterable[Part] = ()) -> None:
        """Adds the control flow that leads to `op`, and values that are wanted there."""
        self._pending += values
        self._add_control(self.scope.around(op))
        self._close()

    def _add_control(self, ops: Iterable[Operation]) -> None:
        for op in ops:
            if op not in self.ops:
                if not isinstance(op, scf.ForOp | scf.IfOp):
                    raise Unsuitable(f"it has '{op.name}'")
                self.ops[op] = []
                deciding = op.bounds if isinstance(op, scf.ForOp) else [op.condition]
                self._pending += [(value, None) for value in deciding]

    def admit(self, op: Operation, cut: Cut) -> None:
        """Raises Unsuitable for an op that the partition cannot run."""
        if op.has_trait(Dot) and cut is None and not self._whole_dots:
            raise Unsuitable("all rows of a product are needed in one place")
        if isinstance(op, tt.MakeTensorDescOp):
            raise Unsuitable("a descriptor is made in a loop or from a tensor")
        if op.results and op.results[0].first_use and effects_of(op) & ~Effect.READS:
            raise Unsuitable(f"the result of '{op.name}' is used")

    def _add_op(self, op: Operation, cut: Cut) -> None:
        if cut in (cuts := self.ops.setdefault(op, [])):
            return
        cuts.append(cut)
        self.admit(op, cut)
        self._pending += zip(op.operands, operand_cuts(op, cut))
        inner = nested_ops(op)
        own = {op, *inner}
        self._pending += [(x, None) for user in inner for x in user.operands if defining_op(x) not in own]
        self._add_control(self.scope.around(op))

    def _close(self) -> None:
        while self._pending:
            value, cut = self._pending.pop()
            if cut in (cuts := self.values.setdefault(value, [])):
                continue
            cuts.append(cut)
            if value in self._given or self.scope.is_shared(value):
                continue
            op = defining_op(value)
            if (slot := slot_of(value)) or isinstance(value.owner, Block):
                self._add_control([op, *self.scope.around(op)])
                if slot:
                    self._pending += [(other, cut) for other in (*slot.receivers, *slot.sources)]
            else:
                self._add_op(op, cut)
