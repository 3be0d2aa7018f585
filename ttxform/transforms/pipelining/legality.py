"""Which ops of a loop may change their order: the one test that both vendors' pipeliners ask.

Accesses through one argument must be shown to lie apart. Of different arguments it is *assumed* that the
loop does not write through one what it reads later through the other, and the remarks say so.
"""

from collections.abc import Iterable
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

from xdsl.ir import Operation

from ttxform.analysis.graphs import reachable
from ttxform.analysis.memory import Overlaps, Separation, accesses_global, conflict
from ttxform.analysis.pipelining import is_innermost
from ttxform.dialects import scf, tt
from ttxform.ir.concurrency import Barrier
from ttxform.ir.effects import Effect, effects_of, operands_read, operands_written
from ttxform.ir.op import Op
from ttxform.ir.types import dims_of, element_type
from ttxform.ir.values import is_unused
from ttxform.ir.walk import ancestors, holder_in, nested_ops
from ttxform.transforms.pipelining.remarks import Reason, mention
from ttxform.transforms.pipelining.schedule import Place, Schedule, producers_in
from ttxform.transforms.pipelining.scheduler import users_in_body

_CARRY_IT = "keep the value in a variable across iterations, or write to another buffer"


def unsuitable(loop: scf.ForOp) -> Reason | None:
    """Why the shape of a loop rules out pipelining."""
    if not is_innermost(loop):
        return Reason("it holds another loop", "only innermost loops are pipelined: try `flatten=True`")
    if any(not isinstance(value.owner, Operation) for value in loop.yield_op.operands):
        return Reason("it hands a variable to the next iteration unchanged, as a swap does")
    return None


def ordered_throughout(loop: scf.ForOp) -> Reason | None:
    """Why no op may leave its iteration: the loop holds a barrier, an assertion or a print."""
    for op in nested_ops(loop):
        if op.get_trait(Barrier) is not None or isinstance(op, tt.AssertOp | tt.PrintOp):
            return Reason(f"nothing may pass {mention(op)}", "move it out of the loop", op)
    return None


class Verdict(NamedTuple):
    obstacle: Reason | None = None
    assumes: tuple[str, ...] = ()


def _together(verdicts: Iterable[Verdict]) -> Verdict:
    assumed: dict[str, None] = {}
    for verdict in verdicts:
        if verdict.obstacle:
            return verdict
        assumed |= dict.fromkeys(verdict.assumes)
    return Verdict(None, tuple(assumed))


def _is_opaque(op: Operation) -> bool:
    """Whether `op` may write memory that it does not name, as a call or an unknown op may."""
    if isinstance(op, tt.GridDependencyWaitOp) or (
        not isinstance(op, Op) and effects_of(op) == Effect.UNKNOWN
    ):
        return True
    unnamed = not operands_read(op) and not operands_written(op)
    return unnamed and accesses_global(op) and bool(effects_of(op) & Effect.WRITE_GLOBAL)


class Legality:
    """Answers for one loop, whose accesses must not change meanwhile."""

    def __init__(self, loop: scf.ForOp) -> None:
        self.loop, self._overlaps = loop, Overlaps()
        self.accesses = [op for op in nested_ops(loop) if accesses_global(op) or _is_opaque(op)]
        self._position = {op: number for number, op in enumerate(self.accesses)}
        self._writes = [op for op in self.accesses if effects_of(op) & Effect.WRITES]

    @cached_property
    def _fences(self) -> list[Operation]:
        return list(filter(self._is_fence, self.accesses))

    def _is_fence(self, op: Operation) -> bool:
        """Whether other programs' writes may become visible at `op`. An atomic does that by its result."""
        if isinstance(op, tt.AtomicPollOp) or _is_opaque(op):
            return True
        if isinstance(op, tt.AtomicOp) and not is_unused(op) and op.sem in ("acquire", "acq_rel"):
            return True
        around = next(x for x in ancestors(op) if isinstance(x, scf.LoopOp))
        return isinstance(around, scf.WhileOp) and around is not self.loop

    def _swap(self, first: Operation, second: Operation, distances: range) -> Verdict:
        """Whether `second` may run before `first`, when it belongs that many iterations later."""
        if not distances:
            return Verdict()
        if first in self._fences or (second in self._fences and first in self._writes):
            fence = first if first in self._fences else second
            return Verdict(Reason(f"{mention(fence)} may wait for what another program writes", blamed=fence))
        if getattr(second, "sem", None) in ("release", "acq_rel"):
            return Verdict(Reason(f"{mention(second)} may hand its memory to another program"))
        volatile = [getattr(op, "isVolatile", False) for op in (first, second)]
        both_read = not (effects_of(first) | effects_of(second)) & Effect.WRITE_GLOBAL
        if not all(volatile) and (both_read or not conflict(first, second)):
            return Verdict()
        found = max(self._overlaps.separation(first, second, self.loop, n) for n in distances)
        if found is Separation.NONE or all(volatile):
            writer = first if first in self._writes else second
            return Verdict(Reason(f"{mention(writer)} may write the same addresses", _CARRY_IT, writer))
        pair = f"{mention(first)} and {mention(second)}"
        assumes = {
            Separation.PROVED: (),
            Separation.BY_PITCH: (f"the rows that {pair} step through do not overlap",),
            Separation.BY_BASE: (
                f"{mention(second)} touches no address that {mention(first)} did shortly before",
            ),
        }
        return Verdict(None, assumes[found])

    def running_ahead(self, load: Operation, iterations: int) -> Verdict:
        """Whether a load, and all that it needs, may run up to that many iterations early."""
        if getattr(load, "isVolatile", False):
            return Verdict(Reason("it is volatile"))
        if not self._writes and not self._fences:
            return Verdict()
        loop = self.loop
        start = holder_in(loop.body, load) or load
        needed = reachable([start], lambda op: producers_in(loop, op))
        moving = [op for op in self.accesses if holder_in(loop.body, op) in needed]
        if feeding := [op for op in moving if op in self._writes or op in self._fences]:
            return Verdict(Reason(f"its address or mask depends on {mention(feeding[0])}", blamed=feeding[0]))
        return _together(
            self._swap(other, op, range(self._position[other] > self._position[op], iterations + 1))
            for op in moving
            for other in dict.fromkeys((*self._fences, *self._writes))
        )

    def fails_in_place(self, load: tt.LoadOp, iterations: int) -> bool:
        """Whether a tile of the load's shape and type is written that the load, if early, would miss.

        That is, if the caller passed one tensor for both, or a stride at which the rows of one overlap.
        """

        def tile(op: Any) -> tuple[object, ...]:
            data = op.data.type if isinstance(op, tt.DescriptorAccessOp) else tt.pointee_type(op.ptr.type)
            return dims_of(data), element_type(data)

        named = (op for op in self._writes if isinstance(op, tt.PointerAccessOp | tt.DescriptorAccessOp))
        return any(
            self._overlaps.separation(op, load, self.loop, distance, in_place=True) is Separation.NONE
            or self._overlaps.separation(op, load, self.loop, distance) is Separation.BY_PITCH
            for op in named
            if tile(op) == tile(load)
            for distance in range(self._position[op] > self._position[load], iterations + 1)
        )

    def of_schedule(self, schedule: Schedule) -> Verdict:
        """Whether a complete schedule keeps the order of all accesses that conflict."""
        if not self._writes and not self._fences:
            return Verdict()
        spans = {op: self._span(op, schedule) for op in self.accesses}
        verdicts: list[Verdict] = []
        for first, second in combinations(self.accesses, 2):
            if holder_in(self.loop.body, first) is holder_in(self.loop.body, second):
                continue
            for earlier, later, nearest in (first, second, 0), (second, first, 1):
                (stage, cluster), begins = spans[earlier][1], spans[later][0]
                listed_first = (cluster.number, nearest) < (begins.cluster.number, 1 - nearest)
                overtaken = range(nearest, stage - begins.stage + (not listed_first))
                verdicts.append(self._swap(earlier, later, overtaken))
        return _together(verdicts)

    def _span(self, access: Operation, schedule: Schedule) -> tuple[Place, Place]:
        """Where an access starts, and where it is complete. A load may become a copy that its user awaits."""
        holder = holder_in(self.loop.body, access) or access
        begins = schedule[holder]
        if holder is not access or not isinstance(access, tt.LOADS):
            return begins, begins
        uses = [schedule[user] for user in users_in_body(schedule, access) if user in schedule]
        return begins, max(begins, min(uses, default=begins))
