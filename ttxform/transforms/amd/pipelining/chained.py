"""The schedule of four stages for two chained dots, as in attention.

The two dots work on successive iterations. The softmax between them is cut in two, and each half runs beside
the other dot. Each dot is followed by the accesses to memory that prepare the other.
"""

from collections.abc import Callable
from enum import IntEnum

from xdsl.ir import Operation

from ttxform.analysis.graphs import reachable
from ttxform.dialects import scf, tt
from ttxform.ir.values import users
from ttxform.transforms.amd.pipelining.loads import Loads, deepest
from ttxform.transforms.amd.pipelining.plan import Plan, Route, is_read_in_time
from ttxform.transforms.pipelining.schedule import Place, Schedule, body_ops, made_in
from ttxform.transforms.pipelining.scheduler import users_in_body

STAGES = 4


class _At(IntEnum):
    """The clusters. 1 and 2 say which dot an access prepares."""

    DOT_1 = 0
    LATE_HALF = 1
    WAIT_2 = 2
    WRITE_1 = 3
    READ_2 = 4
    FETCH_1 = 5
    DOT_2 = 6
    EARLY_HALF = 7
    WAIT_1 = 8
    WRITE_2 = 9
    READ_1 = 10
    FETCH_2 = 11


_STAGE_OF = dict(zip(_At, (2, 3, 3, 1, 3, 0, 3, 2, 1, 2, 1, 1), strict=True))


def _empty(loop: scf.ForOp) -> tuple[Schedule, dict[_At, Place]]:
    schedule = Schedule(loop, STAGES - 1)
    return schedule, {at: Place(_STAGE_OF[at], schedule.new_cluster()) for at in _At}


def _dots(loop: scf.ForOp) -> list[Operation]:
    return [op for op in body_ops(loop) if isinstance(op, tt.DotOp)]


def _cut_softmax(
    schedule: Schedule, places: dict[_At, Place], second: Operation, after: set[Operation]
) -> None:
    """Cuts at the last value with several users, so that none is computed in both halves."""
    loop = schedule.loop
    for last in (op for value in second.operands if (op := made_in(loop, value))):
        pending, seen = [last], set[Operation]()
        while pending:
            if (op := pending.pop()) not in after or op in schedule or op in seen:
                continue
            seen.add(op)
            if sum(len(users(result)) for result in op.results) > 1:
                schedule.place(op, places[_At.EARLY_HALF])
                schedule.places.setdefault(last, places[_At.LATE_HALF])
            else:
                pending += filter(None, (made_in(loop, value) for value in op.operands))
    for op in (made_in(loop, value) for value in loop.yield_op.operands):
        if op is not None and op in after:
            schedule.places.setdefault(op, places[_At.LATE_HALF])


def sketch(loop: scf.ForOp, loads: Loads, stages: int) -> Schedule | None:
    """None unless there are four stages, no indirect loads, and two dots of which one feeds the other."""
    if stages != STAGES or len(dots := _dots(loop)) != 2 or deepest(loads):
        return None
    schedule, places = _empty(loop)
    after = set(reachable(dots[:1], lambda op: users_in_body(schedule, op)))
    if dots[1] not in after:
        return None
    for dot, multiplied, fetched in zip(dots, (_At.DOT_1, _At.DOT_2), (_At.FETCH_1, _At.FETCH_2)):
        schedule.place(dot, places[multiplied])
        for load in (load for load, level in loads.items() if level.user is dot):
            schedule.place(load, places[fetched])
    _cut_softmax(schedule, places, dots[1], after)
    return schedule


def plan(given: Schedule, loads: Loads, copies: bool, has_ring: Callable[[Operation], object]) -> Plan | None:
    """None unless `given` is such a schedule."""
    schedule, places = _empty(given.loop)
    dots, known = _dots(given.loop), {(stage, cluster.number) for stage, cluster in places.values()}
    found = {op: (stage, cluster.number) for op, (stage, cluster) in given.places.items()}
    if [found.get(dot) for dot in dots] != [(_STAGE_OF[at], at) for at in (_At.DOT_1, _At.DOT_2)]:
        return None
    if given.last_stage != STAGES - 1 or not known.issuperset(found.values()):
        return None
    for op, (_, number) in found.items():
        schedule.place(op, places[_At(number)])
    first = Route(places[_At.WRITE_1], places[_At.WAIT_1], places[_At.READ_1])
    second = Route(places[_At.WRITE_2], places[_At.WAIT_2], places[_At.READ_2])
    made = Plan(schedule, places[_At.FETCH_2].cluster, 1 + copies, {})
    draft = made.completed()
    for load in loads:
        # A bias reaches only the second dot, but is added before that dot's operands are read.
        if has_ring(load) and not is_read_in_time(load, second, draft):
            schedule.place(load, places[_At.FETCH_1])
        made.routes[load] = first if schedule[load] == places[_At.FETCH_1] else second
    return made
