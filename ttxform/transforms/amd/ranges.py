"""Integer ranges as Triton's passes for AMD know them."""

from math import prod
from typing import cast

from xdsl.ir import BlockArgument, Operation

from ttxform.analysis.ranges import Interval, RangeAnalysis
from ttxform.dialects import scf
from ttxform.ir.walk import ancestors

_MOST_TRIPS = 1024


class TritonRanges(RangeAnalysis):
    """Knows no more of loops than Triton does. `ttx-simplify-indices` folds the rest."""

    def induction(self, loop: scf.ForOp) -> Interval:
        sharp = super().induction(loop)
        return Interval(sharp.low, max(sharp.high, self.at(loop.upperBound, loop).high - 1))

    def around(self, argument: BlockArgument, arriving: Interval, rounds: int) -> Interval:
        loop = cast(Operation, argument.block.parent_op())
        loops = [op for op in (loop, *ancestors(loop)) if isinstance(op, scf.LoopOp)]
        trips = [self.trips(op) if isinstance(op, scf.ForOp) else None for op in loops]
        if None in trips or prod(cast(list[int], trips)) > _MOST_TRIPS:
            return self.unknown(argument)
        return super().around(argument, arriving, rounds)
