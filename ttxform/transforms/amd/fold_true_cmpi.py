from dataclasses import dataclass

from ttxform.dialects import arith
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import find_all
from ttxform.rewrite.driver import apply_patterns
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.amd.ranges import TritonRanges
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class FoldTrueCmpI(Pass):
    """Replaces the comparisons that integer ranges decide by constants. It uses up the assumptions."""

    name = "tritonamdgpu-fold-true-cmpi"

    def run(self, module: ModuleOp) -> None:
        if comparisons := find_all(module, arith.CmpIOp):
            ranges = TritonRanges(module, branches=False)
            for comparison, truth in [(op, ranges[op.result].constant) for op in comparisons]:
                if truth is not None:
                    Rewriter(comparison).replace(
                        comparison, arith.ConstantOp.number(comparison.result.type, truth)
                    )
        apply_patterns(module)
