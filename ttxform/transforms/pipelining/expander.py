"""Turns a loop with a complete schedule into a prologue and a loop whose stages work on different iterations.

Each value has a *home*: the stage of the op that gives it, or for a carried value that of its next value.
An op d stages after that home reads it through a queue of d more carried values. An op one stage before the
home of a carried value reads the next value itself. With three stages (`x.n` is op x for iteration n):

    prologue   load.0   load.1
    trip i     dot.i load.i+2       the load is guarded, or else the loop ends two trips early
    epilogue   dot.n-2  dot.n-1     and these follow it
"""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import arith, scf
from ttxform.dialects.intrinsics import PoisonOp
from ttxform.ir.clone import clone
from ttxform.ir.effects import is_hoistable
from ttxform.ir.types import i1
from ttxform.ir.values import types_of
from ttxform.rewrite.loops import new_for
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.pipelining.guards import guard as default_guard
from ttxform.transforms.pipelining.guards import guard_divisions, harmless_divisor
from ttxform.transforms.pipelining.schedule import (
    Schedule,
    body_ops,
    erase_marks,
    inputs_of,
    made_in,
)
from ttxform.transforms.pipelining.scheduler import broken_dependence
from ttxform.transforms.pipelining.trips import trips_of


class Drain(Enum):
    """How the last iterations get through the later stages."""

    GUARDS = "guards"
    """The loop keeps its trips, and guards turn its early stages off."""
    LAST_TRIP = "last trip"
    """The same, but the last trip, which runs only the last stage, follows the loop in an `scf.if`."""
    EPILOGUE = "epilogue"
    """The loop is unguarded and ends early. Guarded copies of the later stages follow it."""


class Part(Enum):
    PROLOGUE = "prologue"
    LOOP = "loop"
    EPILOGUE = "epilogue"


Guard = Callable[[Operation, SSAValue, Part], Sequence[SSAValue]]
"""Makes a copy of an op act only under a condition, and returns the values that stand for its results."""
_Versions = dict[tuple[SSAValue, int], SSAValue]
"""What stands for a value of the old body in an iteration."""


def can_expand(schedule: Schedule) -> bool:
    """Whether every op is placed after its producers, and no value is carried over two iterations."""
    loop = schedule.loop
    if any(
        new.owner is loop.body and new is not old for old, new in zip(loop.iter_args, loop.yield_op.operands)
    ):
        return False
    return all(op in schedule for op in body_ops(loop)) and broken_dependence(schedule) is None


def expand(
    schedule: Schedule,
    drain: Drain = Drain.GUARDS,
    guard: Guard = lambda op, condition, part: default_guard(op, condition),
    exact: bool = False,
) -> scf.ForOp | None:
    """Replaces the loop, and returns the new one; None, with nothing changed, unless `can_expand`.

    With `exact`, no guard wraps whatever the bounds are: see `trips.py`. Nor is anything divided by zero.
    """
    if not can_expand(schedule):
        return None
    erase_marks(schedule.loop)
    expansion = _Expansion(schedule, drain, guard, exact)
    if expansion.last:
        return expansion.run()
    for op in expansion.stages:
        expansion.before.move_before(op, schedule.loop.yield_op)
    return schedule.loop


class _Expansion:
    def __init__(self, schedule: Schedule, drain: Drain, guard: Guard, exact: bool) -> None:
        self.loop = loop = schedule.loop
        self.exact = exact
        self.drain, self.guard, self.trips = drain, guard, trips_of(loop, exact)
        self.stages = {op: schedule[op].stage for op in schedule.in_order()}
        self.last = max(self.stages.values(), default=0)
        self.inputs = {op: list(filter(self._is_local, inputs_of(op))) for op in self.stages}
        self.next: dict[SSAValue, SSAValue] = dict(zip(loop.iter_args, loop.yield_op.operands))
        self.feeds: dict[SSAValue, list[SSAValue]] = {}
        """The carried values that a result becomes."""
        for carried, value in self.next.items():
            self.feeds.setdefault(value, []).append(carried)
        self.live_out = {x for x, result in zip(loop.iter_args, loop.results) if result.first_use}
        self.queues: dict[SSAValue, int] = {}
        """For each value that is used after its home, the last stage that does."""
        for op, stage in self.stages.items():
            for value in self.inputs[op]:
                if value is not loop.induction_var and stage > self._home(value):
                    self.queues[value] = max(stage, self.queues.get(value, 0))
        self.before = Rewriter(loop)

    def _is_local(self, value: SSAValue) -> bool:
        return value.owner is self.loop.body or made_in(self.loop, value) is not None

    def _home(self, value: SSAValue) -> int:
        op = made_in(self.loop, self.next.get(value, value))
        return self.last if op is None else self.stages[op]

    def _copy(
        self,
        op: Operation,
        given: Callable[[SSAValue], SSAValue],
        condition: SSAValue | None,
        part: Part,
        rewriter: Rewriter,
    ) -> Sequence[SSAValue]:
        copy = rewriter.insert(clone(op, {value: given(value) for value in self.inputs[op]}))
        if condition is None:
            return copy.results
        if self.exact and not self._divides_by_invariant(op):
            guard_divisions(copy, condition)
        return self.guard(copy, condition, part)

    def _divides_by_invariant(self, op: Operation) -> bool:
        return isinstance(op, arith.DivisionOp) and not self._is_local(op.rhs)

    def _guard_invariant_divisors(self) -> None:
        """A loop with a trip divides by them anyway. So all copies can share one, and its reciprocal."""
        for op, stage in self.stages.items():
            is_copied = stage < self.last or self.drain is Drain.EPILOGUE
            if is_copied and self._divides_by_invariant(op) and not is_hoistable(op):
                has_trip = self.trips.exists(0, self.before)
                op.operands[1] = harmless_divisor(op.operands[1], has_trip, self.before)

    def run(self) -> scf.ForOp:
        loop, last = self.loop, self.last
        if self.exact:
            self._guard_invariant_divisors()
        versions = self._prologue()
        initial = [versions[carried, last - self._home(carried)] for carried in loop.iter_args]
        for value, stage in self.queues.items():
            initial += [versions[value, n] for n in range(last - stage, last - self._home(value))]
        fewer = {Drain.GUARDS: 0, Drain.LAST_TRIP: 1, Drain.EPILOGUE: last}[self.drain]
        upper = self.trips.bound(fewer, self.before, self.before) if fewer else loop.upperBound
        new = self.before.insert(new_for(loop.lowerBound, upper, loop.step, initial))
        new.attributes, new.properties = loop.attributes.copy(), loop.properties.copy()
        for old_argument, argument in zip(loop.body.args, new.body.args):
            argument.location = old_argument.location
        new.yield_op.location = loop.yield_op.location
        inside = Rewriter(new).before(new.yield_op)
        conditions: list[SSAValue | None] = [None] * (last + 1)
        for stage in range(last - fewer):
            bound = self.trips.bound(last - stage, Rewriter(new), inside)
            conditions[stage] = inside.add(arith.CmpIOp(new.induction_var, bound, predicate=self.trips.less))
        if self.drain is Drain.LAST_TRIP:
            conditions[last - 1] = inside.constant(i1, 1)
        new.yield_op.operands = self._trip(new.induction_var, new.iter_args, conditions, inside)
        results: Sequence[SSAValue] = new.results
        if self.drain is Drain.EPILOGUE:
            results = self._epilogue(results)
        elif self.drain is Drain.LAST_TRIP:
            results = self._last_trip(new)
        self.before.replace_with(loop, *results[: len(loop.results)])
        return new

    def _invariant_versions(self, iterations: range) -> _Versions:
        """A carried value whose next value comes from outside the loop is that from iteration 1 on."""
        later = zip(self.next.items(), self.loop.initArgs)
        outside = [(old, first if x is old else x) for (old, x), first in later if not made_in(self.loop, x)]
        return {(carried, n): value for carried, value in outside for n in iterations}

    def _prologue(self) -> _Versions:
        loop, rewriter = self.loop, self.before
        versions = self._invariant_versions(range(1, self.last))
        versions |= {(carried, 0): value for carried, value in zip(loop.iter_args, loop.initArgs)}
        exists: list[SSAValue] = []
        for part in range(self.last):
            versions[loop.induction_var, part] = self.trips.counter(part, rewriter)
            exists.append(self.trips.exists(part, rewriter))
            for op, stage in self.stages.items():
                if (n := part - stage) < 0:
                    continue
                copies = self._copy(op, lambda x, n=n: versions[x, n], exists[n], Part.PROLOGUE, rewriter)
                for result, copy in zip(op.results, copies):
                    versions[result, n] = copy
                    for carried in self.feeds.get(result, ()):
                        versions[carried, n + 1] = (
                            rewriter.add(arith.SelectOp(exists[n], copy, versions[carried, n]))
                            if carried in self.live_out
                            else copy
                        )
        return versions

    def _split(self, values: Sequence[SSAValue]) -> tuple[dict[SSAValue, SSAValue], dict[SSAValue, Any]]:
        """What the new loop carries: the old carried values, and the queues, each oldest first."""
        rest = iter(values)
        own: dict[SSAValue, SSAValue] = {carried: next(rest) for carried in self.next}
        lengths = {value: stage - self._home(value) for value, stage in self.queues.items()}
        return own, {value: [next(rest) for _ in range(length)] for value, length in lengths.items()}

    def _trip(
        self,
        counter: SSAValue,
        carried: Sequence[SSAValue],
        conditions: Sequence[SSAValue | None],
        rewriter: Rewriter,
        only_last_stage: bool = False,
    ) -> list[SSAValue]:
        """Inserts one trip of the new loop, and returns what it carries on."""
        now, queues = self._split(carried)

        def given(value: SSAValue, stage: int) -> SSAValue:
            if value is self.loop.induction_var:
                return self.trips.ahead(counter, self.last - stage, rewriter)
            if (late := stage - self._home(value)) < 0:
                return now.get(self.next[value], self.next[value])
            return queues[value][-late] if late else now[value]

        for op, stage in self.stages.items():
            if only_last_stage and stage < self.last:
                copies = [rewriter.add(PoisonOp(type=of)) for of in types_of(op.results)]
            else:
                copies = self._copy(
                    op, lambda x, s=stage: given(x, s), conditions[stage], Part.LOOP, rewriter
                )
            now.update(zip(op.results, copies))
        onward: list[SSAValue] = []
        for old, value in self.next.items():
            new, home = now.get(value, value), self._home(old)
            if old in self.live_out and only_last_stage and home < self.last:
                new = now[old]
            elif old in self.live_out and (condition := conditions[home]):
                new = rewriter.add(arith.SelectOp(condition, new, now[old]))
            onward.append(new)
        return onward + [x for value, queue in queues.items() for x in (*queue[1:], now[value])]

    def _last_trip(self, new: scf.ForOp) -> Sequence[SSAValue]:
        rewriter, unguarded = self.before, [None] * (self.last + 1)
        counter = self.trips.last(rewriter)
        return rewriter.build_if(
            self.trips.exists(0, rewriter),
            lambda: self._trip(counter, new.results, unguarded, rewriter, only_last_stage=True),
            lambda: new.results,
        ).results

    def _epilogue(self, carried: Sequence[SSAValue]) -> list[SSAValue]:
        """Iterations count from the first that the loop has left unfinished."""
        last, rewriter = self.last, self.before
        results, queues = self._split(carried)
        versions = self._invariant_versions(range(1, last))
        versions |= {(old, last - self._home(old)): value for old, value in results.items()}
        for value, queue in queues.items():
            versions |= {(value, last - self.queues[value] + n): x for n, x in enumerate(queue)}
        counters, exists = zip(*self.trips.tail(last, rewriter))
        versions |= {(self.loop.induction_var, n): counter for n, counter in enumerate(counters)}
        for part in range(last):
            for op, stage in self.stages.items():
                if (n := last - stage + part) >= last:
                    continue
                copies = self._copy(op, lambda x, n=n: versions[x, n], exists[n], Part.EPILOGUE, rewriter)
                for result, copy in zip(op.results, copies):
                    versions[result, n] = copy
                    versions.update({(old, n + 1): copy for old in self.feeds.get(result, ())})
            for old, value in self.next.items():
                if (n := last - self._home(old) + part) < last:
                    select = arith.SelectOp(exists[n], versions.get((value, n), value), results[old])
                    results[old] = versions[old, n + 1] = rewriter.add(select)
        return list(results.values())
