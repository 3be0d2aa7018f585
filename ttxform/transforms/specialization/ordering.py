"""Keeps the accesses to global memory in order once different partitions make them.

The loader runs ahead and cannot be held back, so none of its tiles may follow a write. The exception is a
loop in which Triton's pipeliner runs ahead as well: there, as in the pipeliner, different arguments are
assumed not to overlap. All other accesses are ordered by *meetings*: each partition arrives after its
earlier accesses, and waits for the others before the later one.
"""

from collections.abc import Collection
from typing import NamedTuple

from xdsl.ir import Operation

from ttxform.analysis.memory import accesses_global, bases, is_write
from ttxform.analysis.origins import is_kernel_argument
from ttxform.analysis.pipelining import stages_of
from ttxform.analysis.versions import PERSISTENT
from ttxform.dialects import scf, tt
from ttxform.dialects.intrinsics import AssumeOp
from ttxform.ir.concurrency import Barrier
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.walk import find_all, holder_in
from ttxform.transforms.specialization.scopes import Scope, Unsuitable

_WRITES = (tt.StoreOp, tt.AtomicRMWOp, tt.DescriptorWriteOp)


class Meeting(NamedTuple):
    """Both ops stand in one block."""

    arrive_before: Operation
    wait_before: Operation


def writes_in(scope: Scope) -> list[Operation]:
    """Raises Unsuitable for an effect that cannot be divided among partitions."""
    for op in scope.walk():
        if op.has_trait(Barrier):
            if any(isinstance(holder, scf.LoopOp) for holder in scope.around(op)):
                raise Unsuitable("it has a barrier in a loop")
        elif isinstance(op, tt.DescriptorRowsOp | scf.WhileOp) or not (
            isinstance(op, (*_WRITES, AssumeOp, scf.ForOp, scf.IfOp)) or not effects_of(op) & ~Effect.READS
        ):
            raise Unsuitable(f"it has '{op.name}'")
    return [op for op in scope.walk() if isinstance(op, _WRITES)]


def _through_other_arguments(first: Operation, second: Operation) -> bool:
    ours, theirs = bases(first.operands[0]), bases(second.operands[0])
    return all(map(is_kernel_argument, (*ours, *theirs))) and set(ours).isdisjoint(theirs)


def _synchronizes(op: Operation) -> bool:
    return isinstance(op, tt.AtomicOp) and op.sem != "relaxed"


def _is_marked(loop: Operation) -> bool:
    """Whether its author asks for its trips to overlap."""
    return "tt.flatten" in loop.attributes or "tt.warp_specialize" in loop.attributes


class Ordering:
    def __init__(self, scope: Scope, transferred: Collection[Operation], stages: int) -> None:
        """`stages` is what the pipeliner would give a loop."""
        self._scope, self._transferred, self._stages = scope, transferred, stages
        ops = scope.walk()
        self._place = {op: number for number, op in enumerate(ops)}
        self._barriers = [op for op in ops if op.has_trait(Barrier)]
        self._accesses = [op for op in ops if accesses_global(op) and not op.has_trait(Barrier)]
        self.meetings: list[Meeting] = []
        self.awaited: set[Operation] = set()
        """The descriptor stores that must be complete, and not only read, before the next one starts."""
        for later in self._accesses:
            if conflicts := [op for op in self._accesses if self._conflict(op, later)]:
                self._order(conflicts, later)

    def _loops(self, op: Operation) -> list[Operation]:
        """Nothing orders different programs, so a loop over them does not count."""
        return [
            x for x in self._scope.around(op) if isinstance(x, scf.LoopOp) and PERSISTENT not in x.attributes
        ]

    def _in_opposite_arms(self, first: Operation, second: Operation) -> bool:
        branches = (op for op in self._scope.around(first) if isinstance(op, scf.IfOp))
        return any(op.thenRegion.is_ancestor(first) and op.elseRegion.is_ancestor(second) for op in branches)

    def _conflict(self, first: Operation, second: Operation) -> bool:
        """Whether `first` can run before `second`, and must stay before it."""
        common = [loop for loop in self._loops(first) if loop.is_ancestor(second)]
        start, end = self._place[first], self._place[second]
        if first is second:
            return isinstance(first, tt.StoreOp) and not all(map(_is_marked, common))
        if not (is_write(first) or is_write(second)) or (start > end and not common):
            return False
        if not common and self._in_opposite_arms(first, second):
            return False
        if _synchronizes(second) or any(start < self._place[op] < end for op in self._barriers):
            return True
        if _synchronizes(first) or not _through_other_arguments(first, second):
            return True
        if is_write(first) and is_write(second):
            return False
        return not (common and self._runs_ahead(common[-1]))

    def _runs_ahead(self, loop: Operation) -> bool:
        return stages_of(loop, self._stages) > 1 and (_is_marked(loop) or not find_all(loop, scf.LoopOp))

    def _order(self, conflicts: list[Operation], later: Operation) -> None:
        if later in self._transferred:
            raise Unsuitable("a tile may be loaded after it was written")
        stored = [op for op in conflicts if isinstance(op, tt.DescriptorWriteOp)]
        if stored and not isinstance(later, tt.DescriptorWriteOp):
            raise Unsuitable("an access must follow a descriptor store")
        self.awaited.update(op for op in stored if not self._loops(op))
        # A tile has arrived before the partition that waits for it goes on.
        direct = [op for op in conflicts if op not in stored and op not in self._transferred]
        if any(not any(self._separates(x, op, later) for x in self.meetings) for op in direct):
            start = later
            while (previous := start.prev_op) and self._may_arrive_before(previous):
                start = previous
            self.meetings.append(Meeting(start, later))

    def _may_arrive_before(self, op: Operation) -> bool:
        direct = (access for access in self._accesses if access not in self._transferred)
        return not any(op is access or op.is_ancestor(access) for access in direct)

    def _separates(self, meeting: Meeting, first: Operation, second: Operation) -> bool:
        point = meeting.wait_before
        if holder_in(point.parent, second) is None:
            return False
        if any(loop.is_ancestor(first) and not loop.is_ancestor(point) for loop in self._loops(second)):
            return False
        return not self._place[point] <= self._place[first] < self._place[second]
