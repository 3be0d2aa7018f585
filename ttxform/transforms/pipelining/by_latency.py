"""NVIDIA's schedule: each op runs as late as the latencies on the way to the loop's results allow."""

from xdsl.ir import Operation

from ttxform.analysis.graphs import reachable
from ttxform.dialects import scf, tt, ttg
from ttxform.transforms.pipelining.schedule import IN_REGISTERS, Place, Schedule, body_ops, inputs_of
from ttxform.transforms.pipelining.scheduler import (
    advance_carried_producers,
    complete,
    open_body_with,
    users_in_body,
)


def schedule_by_latency(loop: scf.ForOp, latencies: dict[Operation, int], branches_last: bool) -> Schedule:
    """With `branches_last`, an `scf.if` that nothing waits for ends the body, behind the next copies."""
    schedule = Schedule(loop)
    schedule.latencies = latencies
    end = loop.yield_op
    following = {op: [x for x in users_in_body(schedule, op) if x is not end] for op in body_ops(loop)}
    dependent = reachable(latencies, following.__getitem__)
    heights: dict[Operation, int] = {}
    for op in filter(dependent.__contains__, reversed(following)):
        heights[op] = latencies.get(op, 0) + max((heights[user] for user in following[op]), default=0)
    greatest = max(heights.values())
    last = greatest - min(heights.values())
    clusters = [schedule.new_cluster() for _ in range(last + 2)]
    for op, height in heights.items():
        stage = greatest - height
        trails = branches_last and isinstance(op, scf.IfOp) and not following[op] and op not in latencies
        schedule.place(op, Place(stage, clusters[-1 if trails else last - stage]))
    _finish(schedule, branches_last)
    if early := [op for op in following if IN_REGISTERS in op.attributes]:
        open_body_with(schedule, early)
    advance_carried_producers(schedule)
    return schedule


def reschedule(schedule: Schedule) -> Schedule:
    """For one partition of a specialized loop, which holds only some of the stages."""
    loop, stages = schedule.loop, {op: place.stage for op, place in schedule.places.items()}
    if len({stage for op, stage in stages.items() if _takes_time(op)}) < 2:
        schedule = Schedule(loop)
        place = Place(0, schedule.new_cluster())
        schedule.places = dict.fromkeys(body_ops(loop), place)
    else:
        first = min(stages.values())
        schedule.places = {op: x._replace(stage=x.stage - first) for op, x in schedule.places.items()}
        schedule.last_stage = max(stages.values()) - first
    _finish(schedule, branches_last=True)
    return schedule


def _takes_time(op: Operation) -> bool:
    """Whether it is a load, a copy, a dot, an access to a buffer, or a signal between partitions."""
    from ttxform.dialects import ttng

    copies = ttg.AsyncCopyGlobalToLocalOp, ttng.AsyncTMACopyGlobalToLocalOp, ttng.AsyncTMAGatherOp
    accesses = ttg.LocalLoadOp, ttg.LocalStoreOp, ttng.TMEMLoadOp, ttng.TMEMStoreOp
    return isinstance(
        op, (*tt.LOADS, *copies, *accesses, ttng.MMAv5Op, ttng.WaitBarrierOp, ttng.ArriveBarrierOp)
    )


def _finish(schedule: Schedule, branches_last: bool) -> None:
    """Places the other branches, first if a placed op needs them and else last, and then all the rest."""
    first, loop = schedule.clusters[0], schedule.loop
    needed: dict[Operation, int] = {}
    seen: set[Operation] = set()

    def producers(op: Operation) -> list[Operation]:
        owners = (value.owner for value in inputs_of(op))
        return [x for x in owners if isinstance(x, Operation) and x not in seen]

    for op in sorted(schedule.places, key=lambda op: schedule[op].stage):
        earlier = reachable(producers(op), producers)
        seen.update(earlier)
        needed |= {x: schedule[op].stage for x in earlier if isinstance(x, scf.IfOp)}
    front = schedule.new_cluster(before=first) if needed else first
    back = schedule.new_cluster()
    for op in body_ops(loop):
        if op in needed and op not in schedule:
            schedule.place(op, Place(needed[op], front))
        elif isinstance(op, scf.IfOp) and op not in schedule and branches_last:
            schedule.place(op, Place(schedule.last_stage, back))
    complete(schedule, first)
