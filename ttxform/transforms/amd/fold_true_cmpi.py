from dataclasses import dataclass
from math import prod
from typing import cast

from xdsl.ir import BlockArgument, Operation

from ttxform.analysis.ranges import Interval, RangeAnalysis
from ttxform.dialects import arith, scf
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import ancestors, find_all
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass

_MOST_TRIPS = 1024


class _TritonRanges(RangeAnalysis):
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


@dataclass(frozen=True)
class FoldTrueCmpI(Pass):
    """Replaces the comparisons that integer ranges decide by constants. It uses up the assumptions."""

    name = "tritonamdgpu-fold-true-cmpi"

    def run(self, module: ModuleOp) -> None:
        if comparisons := find_all(module, arith.CmpIOp):
            ranges = _TritonRanges(module, branches=False)
            for comparison, truth in [(op, ranges[op.result].constant) for op in comparisons]:
                if truth is not None:
                    Rewriter(comparison).replace(
                        comparison, arith.ConstantOp.number(comparison.result.type, truth)
                    )
        apply_patterns(module)
