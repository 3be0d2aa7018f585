"""Which iterations of a loop exist, and their induction variables, as ops in the IR.

`Trips` compares as Triton does: `lower + n * step < upper`. That wraps if a bound is within a few steps of
the end of its type. `ExactTrips` cannot wrap, and takes a few more ops, all of them outside the loop.
"""

from xdsl.ir import SSAValue

from ttxform.analysis.flow import backward_slice
from ttxform.dialects import arith, scf
from ttxform.ir.effects import is_effect_free
from ttxform.ir.types import bit_width
from ttxform.rewrite.rewriter import Rewriter


class Trips:
    def __init__(self, loop: scf.ForOp) -> None:
        self.lower, self.upper, self.step = loop.bounds
        self.less = "ult" if loop.unsignedCmp else "slt"
        self._counters: dict[int, SSAValue] = {}

    def _number(self, number: int, rewriter: Rewriter) -> SSAValue:
        return rewriter.constant(self.step.type, number)

    def _steps(self, count: int, rewriter: Rewriter) -> SSAValue:
        return rewriter.add(arith.MulIOp(self.step, self._number(count, rewriter)))

    def ahead(self, counter: SSAValue, count: int, rewriter: Rewriter) -> SSAValue:
        """The induction variable, `count` iterations after `counter`."""
        return rewriter.add(arith.AddIOp(counter, self._steps(count, rewriter)))

    def counter(self, iteration: int, rewriter: Rewriter) -> SSAValue:
        """The induction variable of an iteration, counted from 0. Ask before the loop."""
        if iteration not in self._counters:
            self._counters[iteration] = self.ahead(self.lower, iteration, rewriter)
        return self._counters[iteration]

    def exists(self, iteration: int, rewriter: Rewriter) -> SSAValue:
        """Whether the loop has that iteration."""
        counter = self.counter(iteration, rewriter)
        return rewriter.add(arith.CmpIOp(counter, self.upper, predicate=self.less))

    def bound(self, count: int, before: Rewriter, here: Rewriter) -> SSAValue:
        """The upper bound of a loop with `count` trips fewer. `before` inserts outside the loop."""
        return here.add(arith.SubIOp(self.upper, self._steps(count, here)))

    def last(self, rewriter: Rewriter) -> SSAValue:
        """The induction variable of the last iteration, if there is one."""
        add = rewriter.add
        span = add(arith.SubIOp(add(arith.SubIOp(self.upper, self.lower)), self._number(1, rewriter)))
        return add(
            arith.AddIOp(self.lower, add(arith.MulIOp(add(arith.DivUIOp(span, self.step)), self.step)))
        )

    def tail(self, count: int, rewriter: Rewriter) -> list[tuple[SSAValue, SSAValue]]:
        """The iterations that a loop with `count` trips fewer leaves: their counter, and if they exist."""
        add, zero = rewriter.add, self._number(0, rewriter)
        falls = add(arith.CmpIOp(self.step, zero, predicate="slt"))
        rounding = add(arith.SelectOp(falls, self._number(1, rewriter), self._number(-1, rewriter)))
        span = add(arith.AddIOp(add(arith.SubIOp(self.upper, self.lower)), self.step))
        total = add(arith.DivSIOp(add(arith.AddIOp(span, rounding)), self.step))
        done = add(arith.MaxSIOp(zero, add(arith.SubIOp(total, self._number(count, rewriter)))))
        left: list[tuple[SSAValue, SSAValue]] = []
        for number in range(1, count + 1):
            counter = add(arith.AddIOp(self.lower, add(arith.MulIOp(self.step, done))))
            done = add(arith.AddIOp(done, self._number(1, rewriter)))
            left.append((counter, add(arith.CmpIOp(total, self._number(number, rewriter), predicate="sge"))))
        return left


class ExactTrips(Trips):
    """The distance to the upper bound is taken only from iterations that exist, and is unsigned."""

    def __init__(self, loop: scf.ForOp) -> None:
        super().__init__(loop)
        self._exist: list[SSAValue] = []

    def exists(self, iteration: int, rewriter: Rewriter) -> SSAValue:
        if not self._exist:
            self._exist.append(rewriter.add(arith.CmpIOp(self.lower, self.upper, predicate=self.less)))
        while len(self._exist) <= iteration:
            previous = self.counter(len(self._exist) - 1, rewriter)
            room = rewriter.add(arith.SubIOp(self.upper, previous))
            fits = rewriter.add(arith.CmpIOp(room, self.step, predicate="ugt"))
            self._exist.append(rewriter.add(arith.AndIOp(self._exist[-1], fits)))
        return self._exist[iteration]

    def bound(self, count: int, before: Rewriter, here: Rewriter) -> SSAValue:
        lowered = super().bound(count, before, before)
        return before.add(arith.SelectOp(self.exists(count, before), lowered, self.lower))

    def tail(self, count: int, rewriter: Rewriter) -> list[tuple[SSAValue, SSAValue]]:
        reached = self.ahead(self.last(rewriter), 1 - count, rewriter)
        first = rewriter.add(arith.SelectOp(self.exists(count, rewriter), reached, self.lower))
        return [(self.ahead(first, n, rewriter), self.exists(n, rewriter)) for n in range(count)]


def trips_of(loop: scf.ForOp, exact: bool) -> Trips:
    """Without `exact`, bounds are taken to be indices unless their type or a constant shows otherwise."""
    width = bit_width(loop.step.type) or 64
    if loop.unsignedCmp or width < 32:
        return ExactTrips(loop)
    numbers = map(arith.constant_int, backward_slice(loop.bounds, is_effect_free))
    if any(number is not None and abs(number) >> (width - 4) for number in numbers):
        return ExactTrips(loop)
    settled = all(arith.constant_int(x) is not None for x in (loop.lowerBound, loop.step))
    return ExactTrips(loop) if exact and not settled else Trips(loop)
