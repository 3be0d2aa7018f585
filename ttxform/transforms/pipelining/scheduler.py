"""Completes a schedule in which a vendor has placed the loads and the dots."""

from xdsl.ir import Operation

from ttxform.analysis.graphs import reachable
from ttxform.dialects import tt
from ttxform.ir.effects import is_effect_free
from ttxform.ir.traits import Dot
from ttxform.ir.values import users
from ttxform.ir.walk import holder_in
from ttxform.transforms.pipelining.schedule import Cluster, Place, Schedule, body_ops, dependences


def _pull_producers(schedule: Schedule, op: Operation, place: Place, carried_too: bool) -> None:
    pending = [op]
    while pending:
        for producer, distance in dependences(schedule.loop, pending.pop()):
            if (carried_too or not distance) and schedule.place_no_later(producer, place):
                pending.append(producer)


def place_producers(schedule: Schedule) -> None:
    """Gives each op the earliest place at which a placed op needs it, even if it had a later one."""
    for op in sorted(schedule.in_order(), key=lambda op: schedule[op].stage):
        _pull_producers(schedule, op, schedule[op], carried_too=False)


def place_carried_producers(schedule: Schedule) -> None:
    """Places what computes the carried values that early stages read, such as the step of a pointer.

    It runs one stage later and just before its reader, so that only one version of the value is live.
    """
    before: dict[Cluster, Cluster] = {}
    for op in body_ops(schedule.loop):
        if op not in schedule or schedule[op].stage == schedule.last_stage:
            continue
        stage, cluster = schedule[op]
        for producer, distance in dependences(schedule.loop, op):
            if not distance or producer in schedule:
                continue
            if isinstance(producer, tt.LoadOp):
                place = Place(stage, cluster)
            else:
                if cluster not in before:
                    before[cluster] = schedule.new_cluster(before=cluster)
                place = Place(stage + 1, before[cluster])
            _pull_producers(schedule, schedule.place(producer, place), place, carried_too=True)


def place_rest(schedule: Schedule, first: Cluster) -> None:
    """Puts all other ops in the last stage: in `first`, or in the cluster of a producer if that is later."""
    last = schedule.last_stage
    for op in body_ops(schedule.loop):
        if op not in schedule:
            places = [schedule[x] for x, distance in dependences(schedule.loop, op) if not distance]
            schedule.place(op, Place(last, max([first, *(x.cluster for x in places if x.stage == last)])))


def complete(schedule: Schedule, first: Cluster) -> None:
    """The three steps above, in order."""
    place_producers(schedule)
    place_carried_producers(schedule)
    place_rest(schedule, first)


def _is_arithmetic(schedule: Schedule, op: Operation, place: Place) -> bool:
    """Whether `op`, and all that would have to move to `place` with it, has no effects."""

    def later(op: Operation) -> list[Operation]:
        return [x for x, _ in dependences(schedule.loop, op) if place < schedule[x]]

    return all(is_effect_free(x) and x.get_trait(Dot) is None for x in reachable([op], later))


def advance_carried_producers(schedule: Schedule) -> None:
    """Mends a complete schedule in which an early stage reads a carried value that a late one computes.

    That happens to the step of a pointer which the last stage uses too.
    """
    loop = schedule.loop
    for _ in range(len(loop.results) + 1):
        if (broken := broken_dependence(schedule, tokens=False)) is None:
            return
        producer, (stage, cluster) = broken[0], schedule[broken[1]]
        if not _is_arithmetic(schedule, producer, Place(stage + 1, cluster)):
            return
        place = Place(stage + 1, schedule.new_cluster(before=cluster))
        _pull_producers(schedule, schedule.place(producer, place), place, carried_too=False)


def open_body_with(schedule: Schedule, loads: list[Operation]) -> None:
    """Moves loads to the top of the body, one stage before their first user if there is such a stage."""
    front = schedule.new_cluster(before=schedule.clusters[0])
    for load in loads:
        using = [schedule[op].stage for op in users_in_body(schedule, load) if op in schedule]
        place = Place(max(0, min(schedule[load].stage, min(using, default=schedule.last_stage) - 1)), front)
        _pull_producers(schedule, schedule.place(load, place), place, carried_too=False)


def users_in_body(schedule: Schedule, op: Operation) -> list[Operation]:
    """The ops of the body, the yield among them, that use a result of `op` or hold an op that does."""
    holders = (holder_in(schedule.loop.body, user) for result in op.results for user in users(result))
    return [holder for holder in dict.fromkeys(holders) if holder is not None]


def broken_dependence(schedule: Schedule, tokens: bool = True) -> tuple[Operation, Operation] | None:
    """A producer and a user that would run before it. All ops must be placed."""
    position = {op: number for number, op in enumerate(schedule.in_order())}
    for op, at in position.items():
        for producer, distance in dependences(schedule.loop, op, tokens):
            if (schedule[producer].stage - distance, position[producer]) >= (schedule[op].stage, at):
                return producer, op
    return None
