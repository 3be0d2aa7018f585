"""Makes the `tcgen05` dots of a scheduled loop asynchronous, and gives their accumulators rings."""

from collections.abc import Callable
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.memory.bases import may_alias
from ttxform.dialects import arith, scf, ttg, ttng
from ttxform.dialects.intrinsics import PoisonOp
from ttxform.ir.types import i1, i32
from ttxform.ir.values import users
from ttxform.ir.walk import enclosing, holder_in, nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.pipelining.accumulators import (
    Accumulator,
    buffers_read,
    late_allocations,
    late_operands,
)
from ttxform.transforms.pipelining.schedule import (
    SELF_LATENCY,
    Cluster,
    Place,
    Schedule,
    body_ops,
    number_on,
)
from ttxform.transforms.pipelining.staged import (
    StagedRewriter,
    add_counter,
    allocate_barriers,
    next_in_ring,
    slot_of,
)
from ttxform.transforms.ttgir.buffer_reuse import can_substitute, substitute


def accumulator_slots(dot: Operation, schedule: Schedule) -> int | None:
    """How many iterations use the accumulator at once. None if it needs a ring and cannot have one."""
    loop, accumulator = schedule.loop, Accumulator(dot, schedule.loop)
    order = {op: n for n, op in enumerate(schedule.in_order())}
    holders = [holder_in(loop.body, user) for user in accumulator.users]
    times = sorted((schedule[op].stage, order[op]) for op in holders if op)
    if not number_on(dot, SELF_LATENCY):
        return 1
    slots = times[-1][0] - times[0][0] + (times[0][1] < times[-1][1])
    return slots if slots <= 1 or _can_rotate(accumulator) else None


def _can_rotate(accumulator: Accumulator) -> bool:
    loop, allocation = accumulator.loop, accumulator.allocation
    if allocation is None or allocation.src is not None or not accumulator.restarts():
        return False
    for user in users(allocation.result):
        if loop.is_ancestor(user):
            writes = isinstance(user, ttng.TMEMStoreOp) or getattr(user, "d", None) is allocation.result
            if not isinstance(user, ttng.TMEMLoadOp) and not (writes and holder_in(loop.body, user)):
                return False
        elif not isinstance(user, ttng.TMEMLoadOp | ttng.TMEMStoreOp) or _side(user, loop) is None:
            return False
    return True


def _side(op: Operation, loop: Operation) -> bool | None:
    """Whether `op` runs after the loop or before it; None if that is not plain."""
    if holder := holder_in(loop.parent, op):
        return loop.is_before_in_block(holder)
    outer = holder_in(op.parent, loop)
    return False if outer and isinstance(outer, scf.IfOp) and op.is_before_in_block(outer) else None


def lower_dots(schedule: Schedule, in_ring: Callable[[Operation], bool]) -> None:
    """`in_ring` tells the loads whose dots will read them straight from a ring."""
    fills: list[Operation] = []
    for dot in body_ops(schedule.loop):
        if isinstance(dot, ttng.MMAv5Op):
            latency = number_on(dot, SELF_LATENCY)
            slots = accumulator_slots(dot, schedule) or 1
            if latency:
                _wait_later(dot, _place_of_wait(dot, latency, schedule, in_ring, fills), schedule)
            if latency and slots > 1:
                _rotate(Accumulator(dot, schedule.loop), slots, schedule)


def _hoisted(filler: Any, schedule: Schedule) -> Operation:
    """Moves an allocation before the loop, and returns the store that takes its place."""
    if not isinstance(filler, ttg.LocalAllocOp | ttng.TMEMAllocOp) or filler.src is None:
        return filler
    of = filler.result.type.replace(mutable=True)
    if not can_substitute(filler.result, of) or any(x.first_use for x in filler.results[1:]):
        return filler
    outside, rewriter = Rewriter(schedule.loop), StagedRewriter(schedule, filler)
    outside.location = filler.location
    if isinstance(filler, ttg.LocalAllocOp):
        buffer = outside.add(ttg.LocalAllocOp(type=of))
        store = rewriter.insert(ttg.LocalStoreOp(filler.src, buffer))
    else:
        buffer = outside.add(ttng.TMEMAllocOp(type=[of]))
        store = rewriter.insert(ttng.TMEMStoreOp(buffer, None, filler.src, rewriter.constant(i1, 1), type=[]))
    substitute(filler, buffer, rewriter)
    return store


def _filled(store: Operation) -> SSAValue:
    return next(operand for operand in store.operands if isinstance(operand.type, ttg.MemDescType))


def _cluster_before(op: Operation, schedule: Schedule) -> Cluster:
    """A new cluster right before `op`, whose own is split for that."""
    own, ops = schedule[op].cluster, schedule.in_order()
    if earlier := [x for x in ops[: ops.index(op)] if schedule[x].cluster is own]:
        part = schedule.new_cluster(before=own)
        for x in earlier:
            schedule.place(x, Place(schedule[x].stage, part))
    return schedule.new_cluster(before=own)


def _place_of_wait(
    dot: Any, latency: int, schedule: Schedule, in_ring: Callable[[Operation], bool], fills: list[Operation]
) -> Place:
    """`latency` stages on, or else just before the accumulator is read or an operand is overwritten.

    `fills` collects the stores to operands that have left the loop. A later dot may share one.
    """
    loop, (stage, cluster) = schedule.loop, schedule[dot]
    # In a partition, barriers guard the accumulator and the slots of rings.
    find = late_allocations if enclosing(loop, ttg.WarpSpecializeOp) else late_operands
    late = find(dot, loop, lambda load: schedule[load].stage < stage and in_ring(load))
    if late is None:
        return Place(stage + latency, cluster)
    conflicts = [_hoisted(filler, schedule) for filler in dict.fromkeys(late)]
    conflicts += [op for op in fills if any(may_alias(_filled(op), buffer) for buffer in buffers_read(dot))]
    fills += [op for op in conflicts if isinstance(op, ttg.LocalStoreOp | ttng.TMEMStoreOp)]
    conflicts += [load for load in Accumulator(dot, loop).loads if load.parent is loop.body]
    order = {op: n for n, op in enumerate(schedule.in_order())}

    def time(op: Operation) -> tuple[int, int]:
        """When it next runs after the dot, counted in the stages of the dot's iteration."""
        if (schedule[op].stage, order[op]) > (stage, order[dot]):
            return schedule[op].stage, order[op]
        return stage + (order[op] < order[dot]), order[op]

    if not conflicts:
        return Place(stage + latency, cluster)
    first = min(conflicts, key=time)
    return Place(time(first)[0], _cluster_before(first, schedule))


def _wait_later(dot: Any, waited: Place, schedule: Schedule) -> None:
    loop = schedule.loop
    count = waited.stage - schedule[dot].stage + 1
    phase, index = add_counter(loop, 0), add_counter(loop, 0)
    barriers, rewriter = allocate_barriers(loop, count), StagedRewriter(schedule, dot)
    true, zero, size = rewriter.constant(i1, 1), rewriter.constant(i32, 0), rewriter.constant(i32, count)
    barrier = slot_of(barriers, index if count > 1 else zero, rewriter)
    dot.barriers, dot.barrier_preds = [*dot.barriers, barrier], [*dot.barrier_preds, true]
    dot.is_async = True
    rewriter.after(dot).at(waited).insert(ttng.WaitBarrierOp(barrier, phase, None, buffers_read(dot)))
    for load in Accumulator(dot, loop).loads:
        holder = holder_in(loop.body, load)
        if holder and holder is not load and schedule[holder] < waited and dot.is_before_in_block(holder):
            Rewriter(load).insert(ttng.WaitBarrierOp(barrier, phase, None, buffers_read(dot)))
    rewriter.before(loop.yield_op).at(schedule[dot])
    flipped = rewriter.add(arith.XOrIOp(phase, rewriter.constant(i32, 1)))
    if count > 1:
        turn = next_in_ring(index, size, rewriter, rewriter)
        flipped = rewriter.add(arith.SelectOp(turn.wrapped, flipped, phase))
        loop.set_next(index, turn.slot)
    loop.set_next(phase, flipped)


def _begins_anew(accumulator: Accumulator) -> bool:
    """Whether only the loop reads the accumulator, and the first dot clears it."""
    loop, flag = accumulator.loop, accumulator.dot.useD
    first = loop.initial_value(flag) if flag in loop.iter_args else flag
    loads = [op for op in users(accumulator.dot.d) if isinstance(op, ttng.TMEMLoadOp)]
    holders = (holder_in(loop.body, load) for load in loads)
    return arith.constant_int(first) == 0 and all(
        x and accumulator.dot.is_before_in_block(x) for x in holders
    )


def _rotate(accumulator: Accumulator, slots: int, schedule: Schedule) -> None:
    """Each new sum takes the next buffer, so that the last can still be read."""
    loop, allocation = schedule.loop, accumulator.allocation
    assert allocation is not None
    old, outside = allocation.result, Rewriter(allocation)
    dims = (slots, *old.type.dims)
    ring = outside.add(
        ttng.TMEMAllocOp(type=[old.type.replace(dims=dims, alloc_shape=dims), ttg.ASYNC_TOKEN])
    )
    size, no_token = outside.constant(i32, slots), outside.add(PoisonOp(type=ttg.ASYNC_TOKEN))
    counter = add_counter(loop, -1 if _begins_anew(accumulator) else 0)
    index: SSAValue = counter
    inside = set(accumulator.users)
    for op in [op for op in nested_ops(loop) if op in inside] + [x for x in users(old) if x not in inside]:
        user: Any = op
        rewriter = StagedRewriter(schedule, op)
        if op not in inside:
            at = loop.final_value(counter) if _side(op, loop) else outside.constant(i32, 0)
        elif isinstance(op, ttng.TMEMLoadOp) or op.parent is not loop.body:
            at = index
        else:
            following = next_in_ring(index, size, rewriter, outside).slot
            is_dot = isinstance(op, ttng.MMAv5Op)
            arms = (user.useD, index, following) if is_dot else (user.pred, following, index)
            at = index = rewriter.add(arith.SelectOp(*arms))
        op.operands[list(op.operands).index(old)] = slot_of(ring, at, rewriter)
        setattr(user, user.dependency_field, None)
        if user.token is not None:
            user.token.replace_all_uses_with(no_token)
    loop.set_next(counter, index)
    Rewriter(allocation).replace_with(allocation, None, *[no_token][: len(allocation.results) - 1])
