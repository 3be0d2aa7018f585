"""Turns the loads of a scheduled loop into asynchronous copies to rings, and waits where they are read."""

from typing import Any, NamedTuple

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import arith, tt, ttg
from ttxform.dialects.encodings import default_encoding
from ttxform.dialects.threads import threads_of
from ttxform.ir.types import TensorType, i1, i32
from ttxform.ir.values import users
from ttxform.ir.walk import holder_in
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.pipelining.rings import Copy, fills_with_zeros
from ttxform.transforms.pipelining.schedule import Schedule, body_ops
from ttxform.transforms.pipelining.scheduler import place_producers
from ttxform.transforms.pipelining.staged import (
    StagedRewriter,
    add_counter,
    allocate_barriers,
    allocate_ring,
    next_in_ring,
    slot_of,
)
from ttxform.transforms.ttgir.buffer_reuse import substitute


class _Cursor(NamedTuple):
    """Where an iteration writes and reads in all rings of one depth."""

    write: SSAValue
    read: SSAValue
    phase: SSAValue | None


def _is_bulk(copy: Copy) -> bool:
    return not isinstance(copy.ring.load, tt.LoadOp)


def lower_copies(schedule: Schedule, copies: list[Copy]) -> dict[Operation, SSAValue]:
    """Returns the ring of each load."""
    loop = schedule.loop
    rings: dict[Operation, SSAValue] = {}
    for copy in copies:
        load, of = copy.ring.load, copy.slot_type
        rings[load] = allocate_ring(loop, copy.ring.slots, load, of.element_type, of.dims, of.encoding)
    depths = dict.fromkeys(copy.ring.slots for copy in copies)
    bulk = list(filter(_is_bulk, copies))
    cursors = {n: _add_cursor(schedule, n, any(copy.ring.slots == n for copy in bulk)) for n in depths}
    for group in _groups(schedule, bulk):
        _copy_in_bulk(schedule, group, rings, cursors[group[0].ring.slots])
    for copy in copies:
        if not _is_bulk(copy):
            _copy_through_pointers(schedule, copy, rings[copy.ring.load], cursors[copy.ring.slots])
    place_producers(schedule)
    if len(bulk) < len(copies):
        # A copy that its guard turns off still writes zeros.
        Rewriter(loop).after(loop).insert(ttg.AsyncWaitOp([], num=0))
    return rings


def _add_cursor(schedule: Schedule, slots: int, with_phase: bool) -> _Cursor:
    loop = schedule.loop
    counters = [add_counter(loop, initial) for initial in (-1, -1, 0)[: 2 + with_phase]]
    inside, outside = Rewriter(loop).at_start(loop.body), Rewriter(loop)
    size = inside.constant(i32, slots)
    write, read = (next_in_ring(counter, size, inside, outside) for counter in counters[:2])
    phase = None
    if with_phase:
        flipped = inside.add(arith.XOrIOp(counters[2], outside.constant(i32, 1)))
        phase = inside.add(arith.SelectOp(read.wrapped, flipped, counters[2]))
        loop.set_next(counters[2], phase)
    loop.set_next(counters[0], write.slot)
    loop.set_next(counters[1], read.slot)
    return _Cursor(write.slot, read.slot, phase)


def _read(copy: Copy, slot: SSAValue, token: SSAValue | None, rewriter: Rewriter) -> SSAValue | None:
    """Hands the slot to the users that take a buffer, and loads it if there are others."""
    load: Any = copy.ring.load
    for allocation in copy.replaced:
        substitute(allocation, slot, rewriter)
    if load.result.first_use is None:
        return None
    return rewriter.add(ttg.LocalLoadOp(slot, token, type=load.result.type))


def _copy_through_pointers(schedule: Schedule, copy: Copy, ring: SSAValue, cursor: _Cursor) -> None:
    load: Any = copy.ring.load
    rewriter, zeros = StagedRewriter(schedule, load), fills_with_zeros(load)
    pointers, mask, other = load.ptr, load.mask, load.other
    if is_scalar := not isinstance(pointers.type, TensorType):
        single = default_encoding((1,), *threads_of(load))
        pointers, mask, other = (
            x and rewriter.add(tt.SplatOp(x, type=TensorType(x.type, (1,), single)))
            for x in (pointers, mask, other)
        )
    started = ttg.AsyncCopyGlobalToLocalOp(
        *(pointers, slot_of(ring, cursor.write, rewriter), mask, other),
        cachePolicy=load.cachePolicy,
        contiguity=copy.contiguity,
    )
    group = rewriter.add(ttg.AsyncCommitGroupOp([rewriter.add(started)]))
    token = rewriter.at(copy.ring.first_read).add(ttg.AsyncWaitOp([group], num=0))
    slot = slot_of(ring, cursor.read, rewriter)
    if is_scalar:
        value = rewriter.add(ttg.LocalLoadOp(slot, token, type=tt.pointee_type(pointers.type)))
    else:
        value = _read(copy, slot, token, rewriter)
    if not zeros:
        value = rewriter.add(arith.SelectOp(mask, value, other))
    rewriter.replace_with(load, rewriter.add(tt.UnsplatOp(value)) if is_scalar else value)


def _groups(schedule: Schedule, copies: list[Copy]) -> list[list[Copy]]:
    """The TMA copies that share a barrier: alike in place and depth, with no reader between them."""
    by_load, ops = {copy.ring.load: copy for copy in copies}, body_ops(schedule.loop)
    groups: list[list[Copy]] = []
    taken: set[Operation] = set()
    for first in copies:
        if first.ring.load in taken:
            continue
        groups.append(group := [])
        readers: set[Operation | None] = set()
        for op in ops[ops.index(first.ring.load) :]:
            copy = by_load.get(op)
            if op in readers or op in taken or (copy and copy.ring.slots != first.ring.slots):
                break
            if copy and copy.ring.filled == first.ring.filled:
                group.append(copy)
                readers.update(holder_in(op.parent, user) for user in _readers(copy))
        taken.update(copy.ring.load for copy in group)
    return groups


def _readers(copy: Copy) -> list[Operation]:
    direct = users(copy.ring.load.results[0])
    return users(direct[0].results[0]) if direct == copy.replaced[:1] else direct


def _copy_in_bulk(
    schedule: Schedule, group: list[Copy], rings: dict[Operation, SSAValue], cursor: _Cursor
) -> None:
    from ttxform.dialects import ttng
    from ttxform.transforms.nvidia.tma_copies import bytes_per_cta, start_load

    loads: list[Any] = [copy.ring.load for copy in group]
    barriers = allocate_barriers(schedule.loop, group[0].ring.slots)
    starting = StagedRewriter(schedule, loads[0])
    barrier, size = slot_of(barriers, cursor.write, starting), sum(bytes_per_cta(x.slot_type) for x in group)
    starting.insert(ttng.BarrierExpectOp(barrier, starting.constant(i1, 1), size=size))
    waiting = StagedRewriter(schedule, loads[0], min(copy.ring.first_read for copy in group)).after(loads[-1])
    wait = waiting.insert(ttng.WaitBarrierOp(slot_of(barriers, cursor.read, waiting), cursor.phase))
    for copy, load in zip(group, loads):
        starting = StagedRewriter(schedule, load)
        start_load(load, slot_of(rings[load], cursor.write, starting), barrier, starting)
        reading = StagedRewriter(schedule, load, copy.ring.first_read).after(wait)
        reading.location = load.location
        value = _read(copy, slot_of(rings[load], cursor.read, reading), None, reading)
        reading.replace_with(load, value)
