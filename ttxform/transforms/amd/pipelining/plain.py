"""The plain schedule: loads run as far ahead as the stages allow, and all else stays in the last stage.

An index is loaded one stage before the load whose address it gives. The new body has three parts: the waits,
then loads, LDS reads and computation in their old order, and then the LDS writes.
"""

from enum import Enum

from ttxform.dialects import scf, tt
from ttxform.transforms.amd.pipelining.loads import Loads, deepest
from ttxform.transforms.amd.pipelining.plan import Plan, Route
from ttxform.transforms.pipelining.schedule import Place, Schedule


class Lead(Enum):
    """What a trip already does for the next one."""

    NOTHING = "nothing"
    WAITS = "waits"
    """It ends by waiting for the next tiles, as ping-pong needs."""
    READS = "reads"
    """It starts with its dot, and then waits for the next tiles and reads them."""


def sketch(loop: scf.ForOp, loads: Loads, stages: int) -> Schedule:
    schedule, depth = Schedule(loop, stages - 1), deepest(loads)
    fetching, computing = schedule.new_cluster(), schedule.new_cluster()
    for load, level in loads.items():
        schedule.place(load, Place(depth - level.depth, fetching))
        if not isinstance(level.user, tt.LOADS):
            schedule.place(level.user, Place(stages - 1, computing))
    return schedule


def plan(given: Schedule, loads: Loads, copies: bool, lead: Lead) -> Plan:
    last, depth = given.last_stage, deepest(loads)
    schedule = Schedule(given.loop, last)
    computing, waiting, main, reading, writing, final = (schedule.new_cluster() for _ in range(6))
    reads_early = lead is Lead.READS and last - depth > 1
    rest = computing if reads_early else main
    for op, (stage, _) in given.places.items():
        schedule.place(op, Place(min(stage, depth), main) if op in loads else Place(stage, rest))
    waited = Place(last - 1, final) if lead is Lead.WAITS else Place(last - reads_early, waiting)
    route = Route(Place(depth, writing), waited, Place(last - 1, reading) if reads_early else None)
    routes = {load: route for load in loads if schedule[load].stage == depth}
    return Plan(schedule, rest, max(1, last - reads_early - depth) + copies, routes)
