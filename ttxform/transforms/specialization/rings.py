"""A ring of buffers between partitions. Each slot has two mbarriers: one says full, the other empty.

Each side counts its uses in a position that runs twice around the ring, which gives slot and parity.
With 2 slots:

    position                     0  1  2  3
    slot                         0  1  0  1
    a reader waits for parity    0  0  1  1      of the full barrier
    a writer waits for parity    1  1  0  0      of the empty one; a new barrier lets parity 1 pass
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from xdsl.ir import SSAValue

from ttxform.cost.shared_memory import buffer_bytes
from ttxform.dialects import arith, ttg, ttng
from ttxform.dialects.encodings import SwizzledSharedEncoding
from ttxform.ir.types import i32, i64
from ttxform.rewrite.rewriter import Rewriter


class Slot(NamedTuple):
    number: SSAValue
    parity: SSAValue

    def a_lap_earlier(self, rewriter: Rewriter) -> "Slot":
        return self._replace(parity=rewriter.add(arith.XOrIOp(self.parity, rewriter.constant(i32, 1))))


def _element(ring: SSAValue, index: SSAValue, rewriter: Rewriter) -> SSAValue[Any]:
    return rewriter.add(ttg.MemDescIndexOp(ring, index))


@dataclass(eq=False)
class Ring:
    """One with no tiles and no readers is a plain barrier between its writers."""

    tiles: Sequence[ttg.MemDescType]
    """The buffers of one slot, which share its barriers."""
    writers: int
    readers: int
    """The arrivals that fill a slot, and those that empty it."""
    depth: int = 1
    buffers: list[SSAValue] = field(default_factory=list)
    barriers: list[SSAValue] = field(default_factory=list)

    @property
    def slot_bytes(self) -> int:
        return sum(map(buffer_bytes, self.tiles))

    def allocate(self, rewriter: Rewriter) -> None:
        def ring_of(one: ttg.MemDescType) -> SSAValue:
            dims = (self.depth, *one.dims)
            return rewriter.add(ttg.LocalAllocOp(type=one.replace(dims=dims, alloc_shape=dims)))

        barrier = ttg.MemDescType(i64, (1,), SwizzledSharedEncoding(1, 1, 1, (0,)), mutable=True)
        self.buffers, self.barriers = [ring_of(tile) for tile in self.tiles], []
        for count in filter(None, (self.writers, self.readers)):
            self.barriers.append(ring_of(barrier))
            for each in self._each(self.barriers[-1], rewriter):
                rewriter.insert(ttng.InitBarrierOp(each, count=count))

    def free(self, rewriter: Rewriter) -> None:
        for barriers in self.barriers:
            rewriter.insert([ttng.InvalBarrierOp(each) for each in self._each(barriers, rewriter)])
        rewriter.insert([ttg.LocalDeallocOp(ring) for ring in (*self.barriers, *self.buffers)])

    def _each(self, ring: SSAValue, rewriter: Rewriter) -> list[SSAValue]:
        return [_element(ring, rewriter.constant(i32, index), rewriter) for index in range(self.depth)]

    def advance(self, position: SSAValue, rewriter: Rewriter) -> tuple[Slot, SSAValue]:
        """The slot at a position, and the next position."""
        add = rewriter.add
        zero, one, depth, end = (rewriter.constant(i32, n) for n in (0, 1, self.depth, 2 * self.depth))
        following = add(arith.AddIOp(position, one))
        if self.depth.bit_count() == 1:
            slot = Slot(add(arith.RemUIOp(position, depth)), add(arith.DivUIOp(position, depth)))
            return slot, add(arith.RemUIOp(following, end))
        again = add(arith.CmpIOp(position, depth, predicate="uge"))
        index = add(arith.SelectOp(again, add(arith.SubIOp(position, depth)), position))
        wraps = add(arith.CmpIOp(following, end, predicate="eq"))
        return Slot(index, add(arith.ExtUIOp(again, type=i32))), add(arith.SelectOp(wraps, zero, following))

    def tiles_at(self, slot: Slot, rewriter: Rewriter) -> list[SSAValue[Any]]:
        return [_element(ring, slot.number, rewriter) for ring in self.buffers]

    def full_barrier(self, slot: Slot, rewriter: Rewriter) -> SSAValue:
        return _element(self.barriers[0], slot.number, rewriter)

    def empty_barrier(self, slot: Slot, rewriter: Rewriter) -> SSAValue:
        return _element(self.barriers[1], slot.number, rewriter)

    def wait_empty(self, slot: Slot, rewriter: Rewriter) -> None:
        parity = slot.a_lap_earlier(rewriter).parity
        rewriter.insert(ttng.WaitBarrierOp(self.empty_barrier(slot, rewriter), parity))

    def signal_full(self, slot: Slot, rewriter: Rewriter) -> None:
        rewriter.insert(ttng.ArriveBarrierOp(self.full_barrier(slot, rewriter), count=1))

    def wait_full(self, slot: Slot, rewriter: Rewriter) -> None:
        rewriter.insert(ttng.WaitBarrierOp(self.full_barrier(slot, rewriter), slot.parity))

    def signal_empty(self, slot: Slot, rewriter: Rewriter) -> None:
        rewriter.insert(ttng.ArriveBarrierOp(self.empty_barrier(slot, rewriter), count=1))
