"""How values travel through loops, conditionals and branches, and a forward analysis along them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

from xdsl.ir import Block, BlockArgument, Operation, Region, SSAValue

from ttxform.analysis.dominance import reverse_post_order
from ttxform.dialects import cf, scf

Fact = TypeVar("Fact")

MAX_ROUNDS = 64
"""After this many rounds, whatever still changes in a loop becomes unknown."""


CAPTURING = "ttg.warp_specialize.partitions"


def captures(partitions: Operation) -> Sequence[SSAValue]:
    """The values that arrive as the arguments of each warp partition."""
    return partitions.operands or (partitions.parent_op() or partitions).operands


def sources(value: SSAValue) -> list[SSAValue]:
    """The values that control flow may hand over as `value`; none if an op computes it."""
    if isinstance(value, BlockArgument):
        block, index = value.block, value.index
        parent = block.parent_op()
        if isinstance(parent, scf.ForOp):
            return [parent.initArgs[index - 1], parent.yield_op.operands[index - 1]] if index else []
        if isinstance(parent, scf.WhileOp):
            if block.parent is parent.after:
                return [parent.condition_op.args[index]]
            return [parent.inits[index], parent.yield_op.operands[index]]
        branches = dict.fromkeys(use.operation for use in block.uses)
        edges = [edge for op in branches if isinstance(op, cf.BranchingOp) for edge in op.edges()]
        return [arguments[index] for target, arguments in edges if target is block]
    op, index = value.owner, getattr(value, "index", 0)
    if isinstance(op, scf.ForOp):
        return [op.initArgs[index], op.yield_op.operands[index]]
    if isinstance(op, scf.WhileOp):
        return [op.condition_op.args[index]]
    if isinstance(op, (scf.IfOp, scf.ExecuteRegionOp)):
        return [end.operands[index] for region in op.regions for end in _yields(region)]
    return []


def _yields(region: Region) -> list[Operation]:
    return [block.last_op for block in region.blocks if isinstance(block.last_op, scf.YieldOp)]


def backward_slice(roots: Iterable[SSAValue], follow: Callable[[Operation], bool]) -> dict[SSAValue, None]:
    """The roots and all that they are made from, through control flow and the ops that `follow` accepts."""
    found = dict.fromkeys(roots)
    pending = list(found)
    while pending:
        value = pending.pop()
        owner = value.owner
        if isinstance(owner, Operation) and not owner.regions:
            inputs = owner.operands if follow(owner) else ()
        else:
            inputs = sources(value)
        for source in inputs:
            if source not in found:
                found[source] = None
                pending.append(source)
    return found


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
            elif isinstance(op, scf.ForOp):
                self._run_for(op)
            elif isinstance(op, scf.WhileOp):
                self._run_while(op)
            elif isinstance(op, (scf.IfOp, scf.ExecuteRegionOp)):
                self._run_arms(op)
            else:
                for region in op.regions:
                    if op.name == CAPTURING and region.first_block:
                        self._forward(op, captures(op), region.first_block.args)
                    self.run(region)
                self.transfer(op)
            op = op.next_op

    def _merge(self, value: SSAValue, fact: Fact) -> bool:
        old = self.facts.get(value)
        if old == fact:
            return False
        new = self.facts[value] = fact if old is None else self.join(old, fact, value)
        return new != old

    def _forward(self, user: Operation, values: Sequence[SSAValue], targets: Sequence[SSAValue]) -> bool:
        arriving = [self.at(value, user) for value in values]
        return any([self._merge(target, fact) for target, fact in zip(targets, arriving)])

    def _come_back(
        self, user: Operation, values: Sequence[SSAValue], targets: Sequence[BlockArgument], rounds: int
    ) -> bool:
        if rounds < MAX_ROUNDS:
            arriving = [self.around(to, self.at(value, user), rounds) for value, to in zip(values, targets)]
        else:
            arriving = [self.unknown(target) for target in targets]
        return any([self._merge(target, fact) for target, fact in zip(targets, arriving)])

    def _run_for(self, loop: scf.ForOp) -> None:
        end = loop.yield_op
        self._merge(loop.induction_var, self.induction(loop))
        self._forward(loop, loop.initArgs, loop.iter_args)
        for rounds in range(1, MAX_ROUNDS + 2):
            self._run_block(loop.body)
            if not self._come_back(end, end.operands, loop.iter_args, rounds):
                break
        self._forward(loop, loop.initArgs, loop.results)
        self._forward(end, end.operands, loop.results)

    def _run_while(self, loop: scf.WhileOp) -> None:
        before, after = loop.before.block, loop.after.block
        test, end = loop.condition_op, loop.yield_op
        self._forward(loop, loop.inits, before.args)
        for rounds in range(1, MAX_ROUNDS + 2):
            self._run_block(before)
            self._forward(test, test.args, after.args)
            self._run_block(after)
            if not self._come_back(end, end.operands, before.args, rounds):
                break
        self._forward(test, test.args, loop.results)

    def _run_arms(self, op: Operation) -> None:
        outcome = self.truth(op.condition, op) if isinstance(op, scf.IfOp) else None
        for index, region in enumerate(op.regions):
            self.run(region)
            if outcome is None or outcome == (index == 0):
                for end in _yields(region):
                    self._forward(end, end.operands, op.results)

    def _run_graph(self, region: Region, entry: Block) -> None:
        order = {block: index for index, block in enumerate(reverse_post_order(region))}
        reached = {entry}
        for rounds in range(1, MAX_ROUNDS + len(order)):
            again = False
            for block in order:
                if block not in reached:
                    continue
                self._run_block(block)
                end = block.last_op
                for target, values in self._live_edges(end) if end else ():
                    assert end is not None
                    if order[target] > order[block]:
                        self._forward(end, values, target.args)
                    else:
                        again |= self._come_back(end, values, target.args, rounds) or target not in reached
                    reached.add(target)
            if not again:
                break

    def _live_edges(self, end: Operation) -> list[tuple[Block, Sequence[SSAValue]]]:
        if not isinstance(end, cf.BranchingOp):
            for argument in (argument for target in end.successors for argument in target.args):
                self.facts[argument] = self.unknown(argument)
            return [(target, ()) for target in end.successors]
        outcome = self.truth(end.condition, end) if isinstance(end, cf.CondBranchOp) else None
        return end.edges() if outcome is None else [end.edges()[0 if outcome else 1]]
