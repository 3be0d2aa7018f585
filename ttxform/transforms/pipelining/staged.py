"""Adds ops to a scheduled loop, and the rings and counters that they use around it."""

from typing import Any, NamedTuple, Self

from xdsl.ir import Attribute, BlockArgument, Operation, SSAValue

from ttxform.dialects import arith, scf, ttg
from ttxform.ir.types import i32
from ttxform.rewrite.loops import add_carried
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.pipelining.schedule import Place, Schedule


class StagedRewriter(Rewriter):
    """Gives each op that it inserts in the body the place `place`, if there is one."""

    def __init__(self, schedule: Schedule, anchor: Operation, place: Place | None = None) -> None:
        super().__init__(anchor)
        self.schedule, self.place = schedule, place or schedule.places.get(anchor)
        self.operation_insertion_handler.append(self._note)

    def at(self, place: Place) -> Self:
        self.place = place
        return self

    def _note(self, op: Operation) -> None:
        if self.place and op.parent is self.schedule.loop.body:
            self.schedule.place(op, self.place)


class Turn(NamedTuple):
    slot: SSAValue
    wrapped: SSAValue


def next_in_ring(index: SSAValue, size: SSAValue, rewriter: Rewriter, constants: Rewriter) -> Turn:
    """`(index + 1) % size`. `constants` inserts the 0 and the 1."""
    following = rewriter.add(arith.AddIOp(index, constants.constant(i32, 1)))
    wrapped = rewriter.add(arith.CmpIOp(following, size, predicate="sge"))
    return Turn(rewriter.add(arith.SelectOp(wrapped, constants.constant(i32, 0), following)), wrapped)


def add_counter(loop: scf.ForOp, initial: int) -> BlockArgument:
    return add_carried(loop, Rewriter(loop).constant(i32, initial))[0]


def allocate_ring(
    loop: scf.ForOp, slots: int, like: Operation, element: Attribute, dims: Any, encoding: Any
) -> SSAValue:
    """A ring that lives as long as the loop. It is freed before those that were allocated earlier."""
    rewriter = Rewriter(loop)
    rewriter.location = like.location
    of = ttg.MemDescType(element, (slots, *dims), encoding, mutable=True)
    ring = rewriter.add(ttg.LocalAllocOp(type=of))
    rewriter.after(loop).insert(ttg.LocalDeallocOp(ring))
    return ring


def slot_of(ring: SSAValue, index: SSAValue, rewriter: Rewriter) -> SSAValue[ttg.MemDescType]:
    return rewriter.add(ttg.MemDescIndexOp(ring, index))


def allocate_barriers(loop: scf.ForOp, count: int) -> SSAValue:
    """A ring of mbarriers, each for one arrival."""
    from ttxform.dialects import ttng
    from ttxform.transforms.nvidia.tma_copies import barrier_type

    of = barrier_type(loop)
    ring = allocate_ring(loop, count, loop, of.element_type, of.dims, of.encoding)
    before, after = Rewriter(loop), Rewriter(loop).after(loop)
    for index in range(count):
        before.insert(ttng.InitBarrierOp(slot_of(ring, before.constant(i32, index), before), count=1))
        after.insert(ttng.InvalBarrierOp(slot_of(ring, after.constant(i32, index), after)))
    return ring
