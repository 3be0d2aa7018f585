"""Which values flow where: the one interface of loops, branches, jumps and warp specialization.

An op lists its `Edge`s. This loop has four:

    %last = scf.for %i = ... iter_args(%x = %first) { ...  scf.yield %next }

    scf.for -> past the loop   %first becomes %last        scf.yield -> past the loop   %next becomes %last
    scf.for -> the body        %first becomes %x           scf.yield -> the body        %next becomes %x

All else follows from the edges. Here they make one `Slot`, which is sent %first and %next, and is received as
%last and %x.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from xdsl.ir import Block, BlockArgument, Operation, SSAValue

from ttxform.ir.op import Op


class Edge(NamedTuple):
    """One way for control to pass, with the values that it takes along."""

    op: Op
    """Where control leaves: a terminator, or an op with regions as it starts."""
    group: int
    """Which of that op's operand groups is sent; one past the last for none."""
    target: Block | None
    """None if control goes on after the op that has the regions."""
    receivers: Sequence[SSAValue]
    """What the values become: the results, or the last arguments of `target`."""
    when: bool | None = None
    """The edge is taken if the first operand of `op` has this value. None if no condition decides."""
    repeats: bool = False
    """It is the back edge of a structured loop."""

    @property
    def start(self) -> int:
        """The position of the first value among the operands of `op`."""
        op = self.op
        return sum(map(len, op.operand_groups()[: self.group])) if op.sized_operands else self.group

    @property
    def values(self) -> Sequence[SSAValue]:
        op = self.op
        return op.operand_groups()[self.group] if op.sized_operands else op.operands[self.group :]

    def send(self, values: Sequence[SSAValue]) -> None:
        """Replaces the values. The caller makes the receivers fit."""
        groups = self.op.operand_groups()
        groups[self.group] = values
        self.op.set_operand_groups(groups)


class ControlFlowOp(Op):
    """Passes control and values on. A jump lists one edge for each successor, in their order."""

    def edges(self) -> list[Edge]:
        raise NotImplementedError


class RegionFlowOp(ControlFlowOp):
    """Runs its regions in place. Its edges are its own, and then those of its regions' terminators."""


class Slot(NamedTuple):
    """One position in what some edges send. Each receiver may be given any of the values sent."""

    edges: list[Edge]
    """One for each operand that is sent."""
    position: int
    receivers: tuple[SSAValue, ...]
    """A result comes before block arguments."""

    @property
    def sites(self) -> list[tuple[Operation, int]]:
        """Each op that sends a value, and which of its operands that is."""
        return [(edge.op, edge.start + self.position) for edge in self.edges]

    @property
    def sources(self) -> list[SSAValue]:
        return [edge.values[self.position] for edge in self.edges]


def edges_from(op: Operation) -> list[Edge]:
    """The edges along which control leaves a terminator, or enters an op with regions."""
    holder = op if isinstance(op, ControlFlowOp) else op.parent_op() if op.next_op is None else None
    return [edge for edge in holder.edges() if edge.op is op] if isinstance(holder, ControlFlowOp) else []


def _edges_near(place: Block | Operation) -> list[Edge]:
    if isinstance(place, Block) and place.prev_block is not None:
        jumps = dict.fromkeys(use.operation for use in place.uses)
        return [edge for jump in jumps if isinstance(jump, ControlFlowOp) for edge in jump.edges()]
    holder = place.parent_op() if isinstance(place, Block) else place
    return holder.edges() if isinstance(holder, RegionFlowOp) else []


def edges_to(place: Block | Operation) -> list[Edge]:
    """The edges into a block, or those that lead past an op with regions."""
    target = place if isinstance(place, Block) else None
    return [edge for edge in _edges_near(place) if edge.target is target]


def _arriving(value: Any, edges: list[Edge]) -> tuple[list[Edge], int]:
    """Those of `edges` that give `value`, and its position in what they send."""
    target = value.block if isinstance(value, BlockArgument) else None
    arriving: list[Any] = [edge for edge in edges if edge.target is target and edge.receivers]
    position = value.index - arriving[0].receivers[0].index if arriving else -1
    return arriving if position >= 0 else [], position


def sources(value: SSAValue) -> list[SSAValue]:
    """The values that control flow may hand over as `value`; none if an op computes it."""
    if not (edges := _edges_near(value.owner)):
        return []
    arriving, position = _arriving(value, edges)
    return [edge.values[position] for edge in arriving]


def _slot(value: SSAValue, edges: list[Edge]) -> Slot:
    arriving, position = _arriving(value, edges)
    sent = [(edge.op, edge.group) for edge in arriving]
    receivers = {edge.receivers[position]: None for edge in edges if (edge.op, edge.group) in sent}
    return Slot(arriving, position, tuple(receivers))


def slot_of(value: SSAValue) -> Slot | None:
    """The slot that `value` is received from; None if an op computes it, or it counts a loop's trips."""
    slot = _slot(value, _edges_near(value.owner))
    return slot if slot.edges else None


def slots_of(op: RegionFlowOp) -> list[Slot]:
    """The slots of all results of `op`, and of the entry arguments of its regions."""
    edges, slots, seen = op.edges(), list[Slot](), set[SSAValue]()
    for value in (value for edge in edges for value in edge.receivers):
        if value not in seen:
            slots.append(_slot(value, edges))
            seen.update(slots[-1].receivers)
    return slots


def carried_with(value: SSAValue) -> list[SSAValue]:
    """The values that share a place in a loop or a branch with `value`."""
    receivers = [
        edge.receivers[position]
        for use in value.uses
        for edge in edges_from(use.operation)
        for position, sent in enumerate(edge.values)
        if sent is value
    ]
    slots = filter(None, map(slot_of, [value, *receivers]))
    return [other for slot in slots for other in (*slot.sources, *slot.receivers)]
