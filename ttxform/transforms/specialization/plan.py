"""Who does what in one scope: consumers compute, a loader fills their rings, a storer empties others."""

from collections import Counter
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import AxisAnalysis
from ttxform.dialects import scf, tt, ttg
from ttxform.ir.types import dims_of
from ttxform.ir.values import producer
from ttxform.ir.walk import find_all
from ttxform.transforms.specialization.cuts import Cut, operand_cuts
from ttxform.transforms.specialization.ordering import Ordering, writes_in
from ttxform.transforms.specialization.rings import Ring
from ttxform.transforms.specialization.scopes import Scope, Unsuitable
from ttxform.transforms.specialization.slices import Slice
from ttxform.transforms.specialization.transfers import (
    COPYING_WARPS,
    Group,
    descriptor_tile,
    grouped,
    transfers_in,
)


def staged(store: tt.DescriptorWriteOp) -> SSAValue:
    """What goes to shared memory, which any layout can be written to."""
    conversion = producer(store.src, ttg.ConvertLayoutOp)
    return conversion.src if conversion else store.src


class Plan:
    """Making one changes no IR. It raises Unsuitable."""

    def __init__(self, scope: Scope, parts: int, stages: int, axes: AxisAnalysis) -> None:
        self.scope, self.parts = scope, parts
        writes = writes_in(scope)
        transfers = transfers_in(scope, axes)
        self._given = {value for transfer in transfers for value in transfer.values}
        self.cuts = {op: self._cut_for(op) for op in writes}
        """A write that is not cut is made by the first consumer."""
        self.stores: list[Any] = [op for op in writes if isinstance(op, tt.DescriptorWriteOp)]
        self.ordering = Ordering(scope, {transfer.load for transfer in transfers}, stages)
        used = self.consumer_slice(0).values
        self.groups = grouped([x for x in transfers if any(value in used for value in x.values)])
        self.rings = self._rings()
        self.loader, self.storer = Slice(scope), Slice(scope)
        for load in (transfer.load for group in self.groups for transfer in group.transfers):
            self.loader.reach(
                load, [(x, None) for x in load.operands if x is not getattr(load, "other", None)]
            )
        for store in self.stores:
            self.storer.reach(store, [(x, None) for x in store.operands if x is not store.src])
        if self.storer.has_tensors:
            raise Unsuitable("a tensor decides where or whether a descriptor stores")

    def _add_write(self, needed: Slice, op: Any, cut: Cut) -> None:
        if isinstance(op, tt.DescriptorWriteOp):
            needed.reach(op, [(staged(op), cut)])
        else:
            needed.run(op, cut)

    def _cut_for(self, write: Operation) -> Cut:
        dims = max((dims_of(x.type) for x in write.operands), key=len) if self.parts > 1 else ()
        first_reason = None
        for cut in (*(dim for dim, extent in enumerate(dims) if extent >= self.parts), None):
            try:
                operand_cuts(write, cut)
                self._add_write(Slice(self.scope, self._given, self.parts == 1), write, cut)
                return cut
            except Unsuitable as reason:
                first_reason = first_reason or reason
        raise first_reason or Unsuitable()

    def consumer_slice(self, index: int) -> Slice:
        needed = Slice(self.scope, self._given, whole_dots=self.parts == 1)
        for op, cut in self.cuts.items():
            if cut is not None or index == 0:
                self._add_write(needed, op, cut)
            else:
                needed.reach(op)
        return needed

    def _rings(self) -> dict[Group | Operation, Ring]:
        """Blocks without a loop share their rings, as they never hold a slot at the same time."""
        rings: dict[Group | Operation, Ring] = {}
        shared: dict[object, Ring] = {}
        earlier: Counter[object] = Counter()
        for group in self.groups:
            tiles, holder = tuple(x.tile for x in group.transfers), group.block.parent_op()
            ring = Ring(tiles, 1 if group.by_tma else 32 * COPYING_WARPS, self.parts)
            if isinstance(holder, scf.ForOp) and not find_all(holder, scf.LoopOp):
                kind = tiles, group.by_tma
                ring = shared.setdefault((kind, earlier[holder, kind]), ring)
                earlier[holder, kind] += 1
            rings[group] = ring
        for store in self.stores:
            tile = descriptor_tile(store)
            rings[store] = shared.setdefault(tile, Ring([tile], self.parts, 1))
        return rings
