"""Slices and a forward analysis along the edges of control flow."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar, cast

from xdsl.ir import Block, BlockArgument, Operation, Region, SSAValue

from ttxform.analysis.dominance import reverse_post_order
from ttxform.analysis.graphs import reachable
from ttxform.analysis.origins import defined_values
from ttxform.dialects import scf
from ttxform.ir.control_flow import ControlFlowOp, Edge, RegionFlowOp, sources

Fact = TypeVar("Fact")

MAX_ROUNDS = 64
"""After this many rounds, whatever still changes in a loop becomes unknown."""


def receivers_in(ops: Iterable[Operation]) -> dict[SSAValue, list[SSAValue]]:
    """For each value that is handed over, the results and block arguments of `ops` that it may become."""
    receivers: dict[SSAValue, list[SSAValue]] = {}
    for value in defined_values(op for op in ops if op.regions):
        for source in sources(value):
            receivers.setdefault(source, []).append(value)
    return receivers


def backward_slice(roots: Iterable[SSAValue], follow: Callable[[Operation], bool]) -> dict[SSAValue, None]:
    """The roots and all that they are made from, through control flow and the ops that `follow` accepts."""

    def inputs(value: SSAValue) -> Sequence[SSAValue]:
        owner = value.owner
        if isinstance(owner, Operation) and not owner.regions:
            return owner.operands if follow(owner) else ()
        return sources(value)

    return reachable(roots, inputs)


class ForwardAnalysis(Generic[Fact]):
    """Runs a region on facts instead of values. Loops start optimistic and repeat until nothing changes.

    A subclass gives `unknown`, `join` and `transfer`; facts are compared with `==`.
    """

    def __init__(self) -> None:
        self.facts: dict[SSAValue, Fact] = {}

    def __getitem__(self, value: SSAValue) -> Fact:
        fact = self.facts.get(value)
        return self.unknown(value) if fact is None else fact

    def unknown(self, value: SSAValue) -> Fact:
        raise NotImplementedError

    def join(self, first: Fact, second: Fact, value: SSAValue) -> Fact:
        """What holds for `value` if either fact does."""
        raise NotImplementedError

    def transfer(self, op: Operation) -> None:
        """Records in `facts` what is known about the results of an op that is not control flow."""
        raise NotImplementedError

    def at(self, value: SSAValue, user: Operation) -> Fact:
        """What is known about `value` where `user` runs."""
        return self[value]

    def truth(self, condition: SSAValue, user: Operation) -> bool | None:
        """The outcome of a condition, if it is certain."""
        return None

    def induction(self, loop: scf.ForOp) -> Fact:
        return self.unknown(loop.induction_var)

    def around(self, argument: BlockArgument, arriving: Fact, rounds: int) -> Fact:
        """What to join into a loop's argument when `arriving` comes back to it after `rounds` rounds."""
        return arriving

    def run(self, region: Region) -> None:
        """Analyses a region. Entry arguments that have no fact yet are unknown."""
        if (entry := region.first_block) is None:
            return
        if entry is region.last_block:
            self._run_block(entry)
        else:
            self._run_graph(region, entry)

    def _run_block(self, block: Block) -> None:
        op = block.first_op
        while op is not None:
            if not op.regions:
                self.transfer(op)
            elif isinstance(op, RegionFlowOp):
                self._run_regions(op)
            else:
                for region in op.regions:
                    self.run(region)
                self.transfer(op)
            op = op.next_op

    def _merge(self, value: SSAValue, fact: Fact) -> bool:
        old = self.facts.get(value)
        if old == fact:
            return False
        new = self.facts[value] = fact if old is None else self.join(old, fact, value)
        return new != old

    def _follow(self, edge: Edge, rounds: int = 0) -> bool:
        """Hands the facts over, and tells whether any changed. `rounds` is given for a back edge."""
        if rounds >= MAX_ROUNDS:
            arriving = [self.unknown(receiver) for receiver in edge.receivers]
        else:
            arriving = [self.at(value, edge.op) for value in edge.values]
            if rounds:
                arguments = cast(Sequence[BlockArgument], edge.receivers)
                arriving = [self.around(to, fact, rounds) for to, fact in zip(arguments, arriving)]
        return any([self._merge(receiver, fact) for receiver, fact in zip(edge.receivers, arriving)])

    def _is_ruled_out(self, edge: Edge) -> bool:
        return edge.when is not None and self.truth(edge.op.operands[0], edge.op) == (not edge.when)

    def _run_regions(self, op: RegionFlowOp) -> None:
        """Runs regions to a fixpoint. An arm that is never taken gives nothing to the results."""
        edges = op.edges()
        skipped = [edge.target for edge in edges if edge.op is op and self._is_ruled_out(edge)]
        if isinstance(op, scf.ForOp):
            self._merge(op.induction_var, self.induction(op))
        for rounds in range(1, MAX_ROUNDS + 2):
            for region in op.regions:
                entry = region.first_block
                for edge in edges:
                    if (
                        entry
                        and edge.target is entry
                        and not edge.repeats
                        and (rounds == 1 or edge.op is not op)
                    ):
                        self._follow(edge)
                self.run(region)
            if not any([self._follow(edge, rounds) for edge in edges if edge.repeats]):
                break
        for edge in edges:
            if edge.target is None and edge.op.parent not in skipped:
                self._follow(edge)

    def _run_graph(self, region: Region, entry: Block) -> None:
        order = {block: index for index, block in enumerate(reverse_post_order(region))}
        reached = {entry}
        for rounds in range(1, MAX_ROUNDS + len(order)):
            again = False
            for block in order:
                if block not in reached:
                    continue
                self._run_block(block)
                for target, edge in self._live_edges(block.last_op) if block.last_op else ():
                    back = order[target] <= order[block]
                    changed = edge is not None and self._follow(edge, rounds if back else 0)
                    again |= back and (changed or target not in reached)
                    reached.add(target)
            if not again:
                break

    def _live_edges(self, end: Operation) -> list[tuple[Block, Edge | None]]:
        if isinstance(end, ControlFlowOp):
            return [
                (to, edge) for to, edge in zip(end.successors, end.edges()) if not self._is_ruled_out(edge)
            ]
        for argument in (argument for target in end.successors for argument in target.args):
            self.facts[argument] = self.unknown(argument)
        return [(target, None) for target in end.successors]
