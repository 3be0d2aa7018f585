"""A loop's schedule as data: for each op of the body, a stage and a cluster.

With M the last stage, trip i of the pipelined loop runs an op of stage s for iteration i + M - s. The new
body lists the ops by cluster, and within a cluster in their old order. A matmul with three stages:

    stage 2, cluster 0   tt.dot       multiplies tile i
    stage 1, cluster 1   tt.addptr    steps from tile i + 1 to tile i + 2
    stage 0, cluster 2   tt.load      fetches tile i + 2
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar, cast

from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import BlockArgument, Operation, SSAValue

from ttxform.dialects import scf, ttg
from ttxform.ir.constants import int_attr
from ttxform.ir.walk import block_ops, nested_ops

OpT = TypeVar("OpT", bound=Operation)

NUM_STAGES = "tt.num_stages"
LATENCY, SELF_LATENCY = "tt.latency", "tt.self_latency"
STAGE, CLUSTER, LAST_STAGE = "loop.stage", "loop.cluster", "tt.scheduled_max_stage"
IN_REGISTERS = "ttx.in_registers"
"""On a load that gets no ring, and opens the body so that the whole trip hides its latency."""


def number_on(op: Operation, name: str) -> int | None:
    """The value of an integer attribute."""
    found = op.attributes.get(name)
    return found.value.data if isinstance(found, IntegerAttr) else None


def body_ops(loop: scf.ForOp) -> list[Operation]:
    """The ops directly in the body, without the yield."""
    return block_ops(loop.body)[:-1]


def inputs_of(op: Operation) -> list[SSAValue]:
    """What the regions of `op` capture, and then its operands, each once."""
    if not op.regions:
        return list(dict.fromkeys(op.operands))
    inner = nested_ops(op, parents_first=False)
    blocks = {block for holder in (op, *inner) for region in holder.regions for block in region.blocks}
    used = (x for user in inner for x in user.operands)
    captured = [x for x in used if x.owner not in blocks and x.owner.parent not in blocks]
    return list(dict.fromkeys((*captured, *op.operands)))


def made_in(loop: scf.ForOp, value: SSAValue) -> Operation | None:
    """The op of the body that gives `value`."""
    op = getattr(value, "op", None)
    return op if op is not None and op.parent is loop.body else None


def is_carried(loop: scf.ForOp, value: SSAValue) -> bool:
    return isinstance(value, BlockArgument) and value.block is loop.body and value.index > 0


class Dependence(NamedTuple):
    producer: Operation
    distance: int
    """1 if the value comes from the iteration before, else 0."""


def dependences(loop: scf.ForOp, op: Operation, tokens: bool = True) -> list[Dependence]:
    """The ops of the body whose results `op` uses."""
    found: list[Dependence] = []
    for value in inputs_of(op):
        if not tokens and value.type is ttg.ASYNC_TOKEN:
            continue
        carried = is_carried(loop, value)
        if producer := made_in(loop, loop.next_value(cast(BlockArgument, value)) if carried else value):
            found.append(Dependence(producer, int(carried)))
    return found


def producers_in(loop: scf.ForOp, op: Operation) -> list[Operation]:
    """The same ops, of either iteration."""
    return [x.producer for x in dependences(loop, op)]


@dataclass(eq=False)
class Cluster:
    """A group of ops in the new body. Its number grows when another is inserted before it."""

    number: int

    def __lt__(self, other: Cluster) -> bool:
        return self.number < other.number


class Place(NamedTuple):
    """Of two ops of one iteration, the one with the lesser place runs first."""

    stage: int
    cluster: Cluster


class Ring(NamedTuple):
    """The buffers in shared memory that a load fills in turn."""

    load: Operation
    slots: int
    filled: Place
    first_read: Place


class Schedule:
    def __init__(self, loop: scf.ForOp, last_stage: int = 0) -> None:
        self.loop, self.last_stage = loop, last_stage
        self.clusters: list[Cluster] = []
        self.places: dict[Operation, Place] = {}
        self.latencies: dict[Operation, int] = {}
        """How many stages after an op its users run."""
        self.rings: list[Ring] = []

    def __contains__(self, op: object) -> bool:
        return op in self.places

    def __getitem__(self, op: Operation) -> Place:
        return self.places[op]

    def new_cluster(self, before: Cluster | None = None) -> Cluster:
        """Adds a cluster, by default at the end."""
        self.clusters.insert(len(self.clusters) if before is None else before.number, new := Cluster(0))
        for number, cluster in enumerate(self.clusters):
            cluster.number = number
        return new

    def place(self, op: OpT, place: Place) -> OpT:
        self.places[op] = place
        self.last_stage = max(self.last_stage, place.stage)
        return op

    def place_no_later(self, op: Operation, place: Place) -> bool:
        """Places `op` unless it has that place or an earlier one, and tells whether it did."""
        moves = op not in self.places or place < self.places[op]
        if moves:
            self.place(op, place)
        return moves

    def in_order(self) -> list[Operation]:
        """The placed ops, as the new body lists them. Ops that have left the body are passed over."""
        placed = [op for op in body_ops(self.loop) if op in self.places]
        return sorted(placed, key=lambda op: self.places[op].cluster.number)

    @staticmethod
    def read(loop: scf.ForOp) -> Schedule | None:
        """The schedule in the attributes of a loop, if it has one. It may leave ops unplaced."""
        if (last := number_on(loop, LAST_STAGE)) is None:
            return None
        marks = [(op, number_on(op, STAGE), number_on(op, CLUSTER)) for op in body_ops(loop)]
        marked = [(op, s, c) for op, s, c in marks if s is not None and c is not None and s >= 0]
        schedule = Schedule(loop, last)
        clusters = {number: schedule.new_cluster() for number in _spanned(c for *_, c in marked)}
        for op, stage, number in marked:
            schedule.place(op, Place(stage, clusters[number]))
        return schedule

    def write(self) -> None:
        """Stores the schedule in attributes. The last stage that the loop names is never lowered."""
        for op in self.in_order():
            stage, cluster = self.places[op]
            op.attributes[STAGE], op.attributes[CLUSTER] = int_attr(stage), int_attr(cluster.number)
        last = max(self.last_stage, number_on(self.loop, LAST_STAGE) or 0)
        self.loop.attributes[LAST_STAGE] = int_attr(last)

    def __str__(self) -> str:
        names = {op: f"#{number}" for number, op in enumerate(body_ops(self.loop))}
        lines = [f"stages 0 to {self.last_stage}"]
        for op in self.in_order():
            stage, cluster = self.places[op]
            line = f"stage {stage}, cluster {cluster.number}: {names[op]} {op.name}"
            if needs := [names[x] + "'" * distance for x, distance in dependences(self.loop, op)]:
                line += f" after {' '.join(needs)}"
            lines.append(line + (f", latency {self.latencies[op]}" if op in self.latencies else ""))
        for load, slots, filled, read in self.rings:
            lives = f"filled in stage {filled.stage}, read from stage {read.stage}"
            lines.append(f"ring of {slots} for {names.get(load, load.name)}: {lives}")
        return "\n".join(lines)


def _spanned(numbers: Iterable[int]) -> Iterable[int]:
    """The numbers in order, with the empty clusters between them unless those are absurdly many."""
    used = sorted(set(numbers))
    return range(used[0], used[-1] + 1) if used and used[-1] - used[0] < 4096 else used


def erase_marks(root: Operation) -> None:
    """Removes the schedule from `root` and all that it holds."""
    for op in (root, *nested_ops(root)):
        if op.attributes:
            for name in (STAGE, CLUSTER, LAST_STAGE, IN_REGISTERS):
                op.attributes.pop(name, None)
