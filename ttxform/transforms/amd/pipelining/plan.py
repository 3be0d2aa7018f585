"""What a schedule says before the loop is rewritten: where the ops of each ring will stand."""

from typing import NamedTuple

from xdsl.ir import Operation

from ttxform.transforms.pipelining.rings import consumers
from ttxform.transforms.pipelining.schedule import Cluster, Place, Schedule
from ttxform.transforms.pipelining.scheduler import complete
from ttxform.transforms.pipelining.shared_encodings import allocations_of


class Route(NamedTuple):
    """The way of a load through LDS."""

    written: Place
    """Of the `local_store`, if the tile passes through registers."""
    waited: Place
    """Of the wait, if it is copied directly."""
    read: Place | None
    """Of the `local_load`. None if that goes where its users are, in the last stage."""


class Plan(NamedTuple):
    schedule: Schedule
    """It places the loads and the dots."""
    rest: Cluster
    """Where the ops go that no placed op needs."""
    slots: int
    """Of every ring."""
    routes: dict[Operation, Route]

    def completed(self) -> Schedule:
        """A copy of the schedule that places every op of the body as it is now."""
        copy = Schedule(self.schedule.loop, self.schedule.last_stage)
        clusters = {cluster: copy.new_cluster() for cluster in self.schedule.clusters}
        for op, (stage, cluster) in self.schedule.places.items():
            copy.place(op, Place(stage, clusters[cluster]))
        complete(copy, clusters[self.rest])
        return copy


def is_read_in_time(load: Operation, route: Route, draft: Schedule) -> bool:
    """Whether no user of the load comes before its slot is read, in a completed schedule."""
    earliest = route.read or Place(draft.last_stage, draft.clusters[0])
    values = [load.results[0], *(allocation.result for allocation in allocations_of(load.results[0]))]
    return all(
        (draft[op].stage, draft[op].cluster.number) >= (earliest.stage, earliest.cluster.number)
        for op, distance in consumers(draft, values)
        if not distance
    )
