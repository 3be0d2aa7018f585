"""One partition's copy of a marked loop, and its side of each ring."""

from collections.abc import Collection, Iterable
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import scf, tt
from ttxform.ir.clone import clone
from ttxform.ir.effects import is_effect_free
from ttxform.ir.walk import is_defined_inside, nested_ops
from ttxform.transforms.pipelining.remarks import mention
from ttxform.transforms.specialization.copier import Copier
from ttxform.transforms.specialization.cuts import Cut, Share
from ttxform.transforms.specialization.rings import Ring, Slot
from ttxform.transforms.specialization.scopes import Scope, Unsuitable
from ttxform.transforms.specialization.slices import Part, Slice

_MARKS = ("tt.num_stages", "tt.warp_specialize")


class _LoopScope(Scope):
    """One loop. All that is computed before it stays there."""

    def __init__(self, loop: scf.ForOp) -> None:
        self.loop, self.ops, self._outermost = loop, [loop], {loop}

    def is_shared(self, value: SSAValue) -> bool:
        return value.owner is not self.loop and not is_defined_inside(value, self.loop)


class _Work(Slice):
    def __init__(self, loop: scf.ForOp, given: Collection[SSAValue], own: Collection[Operation]) -> None:
        super().__init__(_LoopScope(loop), given)
        self._own = own

    def admit(self, op: Operation, cut: Cut) -> None:
        """Beside its own ops, a partition may repeat arithmetic, pointer loads and descriptors."""
        if not (op in self._own or is_effect_free(op) or isinstance(op, tt.LoadOp | tt.MakeTensorDescOp)):
            raise Unsuitable(f"an address or a condition depends on {mention(op)}")


class Role(Copier):
    def __init__(
        self, loop: scf.ForOp, end: Operation, given: Collection[SSAValue], own: Iterable[Operation] = ()
    ) -> None:
        """Rings supply the values in `given`. No other partition runs the ops in `own`."""
        super().__init__(_Work(loop, given, set(own)), Share(), end)
        self.slots: dict[Ring, Slot] = {}
        """The slot of each ring that is in use at the place being written."""

    def __getitem__(self, part: Part) -> SSAValue[Any]:
        """A buffer that is doubled stands for its slot, though it is allocated outside."""
        return self.copies[part] if part in self.copies else super().__getitem__(part)

    def uses(self, ring: Ring, op: Operation) -> None:
        """Announces that an action beside `op` steps through `ring`."""
        self.slice.reach(op)
        self.counts_at(op, ring)

    def next_slot(self, ring: Ring) -> Slot:
        return ring.advance(self.counters[ring], self.rewriter)[0]

    def take_slot(self, ring: Ring) -> Slot:
        self.slots[ring], self.counters[ring] = ring.advance(self.counters[ring], self.rewriter)
        return self.slots[ring]

    def last_op(self) -> Any:
        """The one that was written last."""
        following: Any = self.rewriter.insertion_point.insert_before
        return following.prev_op

    def copy(self, op: Operation, cut: Cut = None) -> None:
        """No type changes, since nothing is cut."""
        used = (x for user in (op, *nested_ops(op)) for x in user.operands)
        copy = self.rewriter.insert(
            clone(op, {x: self.copies[x, None] for x in used if (x, None) in self.copies})
        )
        self.copies.update(((old, None), new) for old, new in zip(op.results, copy.results))

    def _copy_loop(self, loop: scf.ForOp) -> None:
        """The pipeliner still reads the loop's marks, for its descriptor stores."""
        super()._copy_loop(loop)
        self.last_op().attributes |= {name: x for name, x in loop.attributes.items() if name in _MARKS}
