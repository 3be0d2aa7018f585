"""Writes the code of each partition. Its dots are still synchronous: `overlap` and `waits` come later."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import tt, ttg, ttng
from ttxform.ir.types import i1
from ttxform.ir.walk import block_ops, follows, holder_in
from ttxform.rewrite.relayout import converted
from ttxform.transforms.specialization.copier import Copier
from ttxform.transforms.specialization.cuts import Cut, Share
from ttxform.transforms.specialization.plan import Plan, staged
from ttxform.transforms.specialization.rings import Ring, Slot
from ttxform.transforms.specialization.slices import Slice
from ttxform.transforms.specialization.transfers import Group, Transfer


class Role(Copier):
    def __init__(self, plan: Plan, needed: Slice, share: Share, end: Operation) -> None:
        super().__init__(needed, share, end)
        self.plan = plan
        self._held: dict[Ring, Slot] = {}

    def _next_slot(self, ring: Ring) -> Slot:
        self._held[ring], self.counters[ring] = ring.advance(self.counters[ring], self.rewriter)
        return self._held[ring]

    def attend_meetings(self, barrier: Ring) -> None:
        for start, end in self.plan.ordering.meetings:
            self.slice.reach(end)
            self.counts_at(start, barrier)
            self.before[start].insert(0, lambda: barrier.signal_full(self._next_slot(barrier), self.rewriter))
            self.before[end].insert(
                start is end, lambda: barrier.wait_full(self._held[barrier], self.rewriter)
            )


class Loader(Role):
    def __init__(self, plan: Plan, share: Share, end: Operation) -> None:
        super().__init__(plan, plan.loader, share, end)
        for group in plan.groups:
            last = group.transfers[-1].load
            self.counts_at(last, plan.rings[group])
            self.after[last].append(partial(self._fill, group))

    def _fill(self, group: Group) -> None:
        ring, rewriter = self.plan.rings[group], self.rewriter
        ring.wait_empty(slot := self._next_slot(ring), rewriter)
        full, true = ring.full_barrier(slot, rewriter), rewriter.constant(i1, 1)
        if group.by_tma:
            rewriter.insert(ttng.BarrierExpectOp(full, true, size=ring.slot_bytes))
        for transfer, tile in zip(group.transfers, ring.tiles_at(slot, rewriter)):
            load = transfer.load
            rewriter.location = load.location
            if group.by_tma:
                desc, *indices = (self[operand, None] for operand in load.operands)
                target = {"barrier": full, "result": tile, "pred": true}
                copy = ttng.AsyncTMACopyGlobalToLocalOp(desc, indices, cachePolicy=load.cachePolicy, **target)
            else:
                pointers, mask = (x and self._in_copy_layout(x, transfer) for x in (load.ptr, load.mask))
                copy = ttg.AsyncCopyGlobalToLocalOp(
                    pointers, tile, mask, cachePolicy=load.cachePolicy, contiguity=transfer.vector
                )
            rewriter.insert(copy)
        if not group.by_tma:
            rewriter.insert(ttng.AsyncCopyMbarrierArriveOp(full, noIncrement=True))

    def _in_copy_layout(self, value: SSAValue, transfer: Transfer) -> SSAValue:
        copy = self[value, None]
        return (
            copy if copy.type.encoding == transfer.layout else converted(self.rewriter, copy, transfer.layout)
        )


class Storer(Role):
    """A descriptor keeps its block, which is part of the signature. So one warp stores for all consumers."""

    def __init__(self, plan: Plan, share: Share, end: Operation) -> None:
        super().__init__(plan, plan.storer, share, end)
        for store in plan.stores:
            self.counts_at(store, plan.rings[store])
            self.after[store].append(partial(self._drain, store))

    def _drain(self, store: Any) -> None:
        ring, rewriter = self.plan.rings[store], self.rewriter
        ring.wait_full(slot := self._next_slot(ring), rewriter)
        operands = (
            self[store.desc, None],
            [self[x, None] for x in store.indices],
            *ring.tiles_at(slot, rewriter),
        )
        if isinstance(store, tt.DescriptorReduceOp):
            rewriter.insert(ttng.AsyncTMAReduceOp(*operands, kind=store.kind))
        else:
            rewriter.insert(ttng.AsyncTMACopyLocalToGlobalOp(*operands))
        rewriter.insert(ttng.TMAStoreWaitOp(pendings=0, read_only=store not in self.plan.ordering.awaited))
        ring.signal_empty(slot, rewriter)


class Consumer(Role):
    def __init__(self, plan: Plan, share: Share, end: Operation) -> None:
        needed = plan.consumer_slice(share.part)
        for group in plan.groups:
            needed.reach(group.transfers[0].load)
        super().__init__(plan, needed, share, end)
        self._tiles: dict[Operation, SSAValue] = {}
        for group in plan.groups:
            self._receive_group(group)
        for store in plan.stores:
            self.counts_at(store, plan.rings[store])
            self.after[store].append(partial(self._stage, store))

    def _receive_group(self, group: Group) -> None:
        """Takes the slot before its first use, and gives it back after the last read of it.

        A write between the load and that use waits for the slot too, as it may overwrite what is loaded.
        """
        ring, ops = self.plan.rings[group], block_ops(group.block)
        load = group.transfers[0].load
        uses = [op for x in group.transfers for op in x.users_of(x.values)]
        writes = [holder_in(group.block, op) for op in self.plan.cuts if follows(op, load)]
        first = min((*uses, *filter(None, writes)), key=ops.index)
        self.counts_at(load, ring)
        self.before[first].append(partial(self._take, group))
        ends: list[tuple[int, bool]] = []
        for transfer in group.transfers:
            if readers := transfer.users_of(transfer.values[1:]):
                ends.append((ops.index(readers[-1]), True))
            if readers := transfer.users_of(transfer.values[:1]):
                self.before[readers[0]].append(partial(self._read, transfer))
                ends.append((ops.index(readers[0]), False))
        last, after = max(ends)
        release = self.after if after else self.before
        release[ops[last]].append(partial(self._release, group))

    def _fence(self) -> None:
        """Threads, `cp.async` too, reach shared memory through another proxy than TMA and `wgmma` do."""
        self.rewriter.insert(ttng.FenceAsyncSharedOp(bCluster=False))

    def _release(self, group: Group) -> None:
        ring = self.plan.rings[group]
        if group.by_tma and any(self._cuts(transfer.load.result) for transfer in group.transfers):
            self._fence()
        ring.signal_empty(self._held[ring], self.rewriter)

    def _part(self, tile: SSAValue[Any], cut: Cut) -> SSAValue:
        if cut is None:
            return tile
        dims = self.share.dims(tile.type.dims, cut)
        offsets = [self.share.part * extent * (dim == cut) for dim, extent in enumerate(dims)]
        return self.rewriter.add(
            ttg.MemDescSubsliceOp(tile, offsets=offsets, type=tile.type.replace(dims=dims))
        )

    def _take(self, group: Group) -> None:
        ring, rewriter = self.plan.rings[group], self.rewriter
        ring.wait_full(slot := self._next_slot(ring), rewriter)
        if not group.by_tma and any(transfer.allocations for transfer in group.transfers):
            self._fence()
        for transfer, tile in zip(group.transfers, ring.tiles_at(slot, rewriter)):
            self._tiles[transfer.load] = tile
            whole: dict[SSAValue, SSAValue] = {}
            for view in transfer.views:
                is_transposed = isinstance(view, ttg.MemDescTransOp)
                whole[view.result] = (
                    rewriter.add(ttg.MemDescTransOp(whole[view.src], order=view.order))
                    if is_transposed
                    else tile
                )
                for cut in self._cuts(view.result):
                    self.copies[view.result, cut] = self._part(whole[view.result], cut)

    def _cuts(self, value: SSAValue) -> Sequence[Cut]:
        return self.slice.values.get(value, ())

    def _read(self, transfer: Transfer) -> None:
        loaded = transfer.load.result
        for cut in self._cuts(loaded):
            part = self._part(self._tiles[transfer.load], cut)
            self.copies[loaded, cut] = self.rewriter.add(
                ttg.LocalLoadOp(part, type=self.share.type(loaded.type, cut))
            )

    def _stage(self, store: Any) -> None:
        ring, rewriter, cut = self.plan.rings[store], self.rewriter, self.plan.cuts[store]
        ring.wait_empty(slot := self._next_slot(ring), rewriter)
        if cut is not None or self.share.part == 0:
            part = self._part(ring.tiles_at(slot, rewriter)[0], cut)
            rewriter.insert(ttg.LocalStoreOp(self[staged(store), cut], part))
            self._fence()
        ring.signal_full(slot, rewriter)
