from dataclasses import dataclass

from ttxform.dialects import arith
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import has_layouts
from ttxform.ir.walk import find_all
from ttxform.releases import Lowering, Release
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass


def _subtract_from_zero(module: ModuleOp) -> None:
    """-x -> -0.0 - x. From +0.0, the negation of 0.0 would come out positive."""
    for op in find_all(module, arith.NegFOp):
        rewriter = Rewriter(op)
        zero = rewriter.constant(op.result.type, -0.0)
        rewriter.replace(op, arith.SubFOp(zero, op.operand, fastmath=op.fastmath))


@dataclass(frozen=True)
class FitRelease(Pass):
    """Rewrites what the release being written can read but not compile: some layouts, and `arith.negf`."""

    name = "ttx-fit-release"

    def run(self, module: ModuleOp) -> None:
        self.fit(module, module.release)

    @staticmethod
    def fit(module: ModuleOp, release: Release) -> None:
        if not release.has(Lowering.NEGATION):
            _subtract_from_zero(module)
        if has_layouts(module):
            from ttxform.rewrite.older_layouts import fit_layouts, fit_older_reshapes

            (fit_older_reshapes if release.has(Lowering.RELAXED_LAYOUT_RULES) else fit_layouts)(module)
