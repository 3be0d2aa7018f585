"""Which dividends count as non-negative.

Triton takes every dividend so, and its matmul idiom `(pid * BLOCK + range) % N` is only fast that way.
Here that goes for what is made of program ids, ranges, loop counters and arguments without a subtraction.
"""

from __future__ import annotations

from enum import IntEnum

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.flow import ForwardAnalysis
from ttxform.analysis.origins import is_kernel_argument
from ttxform.analysis.ranges.analysis import RangeAnalysis
from ttxform.analysis.ranges.overflow import is_integer
from ttxform.dialects import arith, scf
from ttxform.ir.traits import moved_elements
from ttxform.ir.values import users


class Sign(IntEnum):
    UNKNOWN = 0
    """It may be negative."""
    ASSUMED = 1
    """Non-negative if the kernel's arguments and divisors are."""
    NATURAL = 2
    """Non-negative by its range, or as a modest sum or product of such values."""


class Signs(ForwardAnalysis[Sign]):
    """`signs.at(value, op)` for the integers that `ranges` covers."""

    def __init__(self, ranges: RangeAnalysis) -> None:
        super().__init__()
        self.ranges = ranges
        for region in ranges.root.regions:
            self.run(region)

    def unknown(self, value: SSAValue) -> Sign:
        return Sign.ASSUMED if is_kernel_argument(value) else Sign.UNKNOWN

    def join(self, first: Sign, second: Sign, value: SSAValue) -> Sign:
        return min(first, second)

    def at(self, value: SSAValue, user: Operation) -> Sign:
        if not is_integer(value):
            return Sign.UNKNOWN
        low, high = self.ranges.at(value, user)
        return Sign.NATURAL if low >= 0 else Sign.UNKNOWN if high < 0 else self[value]

    def induction(self, loop: scf.ForOp) -> Sign:
        start = loop.lowerBound
        goes_on = any(isinstance(op, scf.ForOp) and op.upperBound is start for op in users(start))
        return max(self.at(start, loop), self._after_whole_steps(start) if goes_on else Sign.UNKNOWN)

    def _after_whole_steps(self, split: SSAValue) -> Sign:
        """The sign of `lower + trips * step`, where unrolling and peeling split a loop within its bounds."""
        lower, steps = Sign.NATURAL, split.owner
        if isinstance(steps, arith.AddIOp):
            lower, steps = self.at(steps.lhs, steps), steps.rhs.owner
        if not isinstance(steps, arith.MulIOp):
            return Sign.UNKNOWN
        return min(lower, self.at(steps.lhs, steps), self.at(steps.rhs, steps))

    def transfer(self, op: Operation) -> None:
        for result in op.results:
            if is_integer(result):
                self.facts[result] = self._evaluate(op, [self.at(operand, op) for operand in op.operands])

    def _evaluate(self, op: Operation, signs: list[Sign]) -> Sign:
        match op:
            case arith.AddIOp() | arith.MulIOp() | arith.ShLIOp():
                return min(signs) if self.ranges.magnitudes.is_modest(op.result) else Sign.UNKNOWN
            case arith.TruncIOp():
                exact = self.ranges.at(op.src, op).fits(self.ranges.width(op.result))
                return signs[0] if exact else Sign.UNKNOWN
            case arith.ExtSIOp() | arith.MinSIOp() | arith.MaxUIOp() | arith.OrIOp() | arith.XOrIOp():
                return min(signs)
            case arith.MaxSIOp() | arith.MinUIOp() | arith.AndIOp():
                return max(signs)
            case arith.RemSIOp() | arith.RemUIOp() | arith.DivUIOp() | arith.ShRSIOp() | arith.ShRUIOp():
                return signs[0]
            case arith.DivSIOp() | arith.CeilDivSIOp() | arith.FloorDivSIOp():
                # Grouped matmuls divide by `min(tiles - first, GROUP)`, which only the grid keeps positive.
                negative = self.ranges.at(op.rhs, op).high < 0
                return Sign.UNKNOWN if negative else min(signs[0], max(signs[1], Sign.ASSUMED))
            case arith.SelectOp():
                return min(signs[1:])
        return min(signs[: len(moved_elements(op))], default=Sign.UNKNOWN)
