from dataclasses import dataclass

from ttxform.dialects import arith, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import has_layouts, target_of
from ttxform.ir.types import bf16, f16, f32
from ttxform.ir.walk import find_all
from ttxform.releases import Lowering, Release
from ttxform.rewrite.rewriter import Rewriter
from ttxform.targets import Family
from ttxform.transforms.base import Pass


def _subtract_from_zero(module: ModuleOp) -> None:
    """-x -> -0.0 - x. From +0.0, the negation of 0.0 would come out positive."""
    for op in find_all(module, arith.NegFOp):
        rewriter = Rewriter(op)
        zero = rewriter.constant(op.result.type, -0.0)
        rewriter.replace(op, arith.SubFOp(zero, op.operand, fastmath=op.fastmath))


def _unpack_through_f16(module: ModuleOp) -> None:
    """fp4 -> bf16 becomes fp4 -> f16 -> f32 -> bf16. Each step is exact."""
    for op in find_all(module, ttg.Fp4ToFpOp):
        wanted, target, rewriter = op.result.type, target_of(op), Rewriter(op)
        if wanted.element_type == bf16 and target is not None and target.family is Family.CDNA3:
            half = rewriter.add(ttg.Fp4ToFpOp(op.src, axis=op.axis, type=wanted.with_element(f16)))
            wide = rewriter.add(arith.ExtFOp(half, type=wanted.with_element(f32)))
            rewriter.replace(op, arith.TruncFOp(wide, type=wanted))


@dataclass(frozen=True)
class FitRelease(Pass):
    """Rewrites what the written release can read but not compile: some layouts, casts and `arith.negf`."""

    name = "ttx-fit-release"

    def run(self, module: ModuleOp) -> None:
        self.fit(module, module.release)

    @staticmethod
    def fit(module: ModuleOp, release: Release) -> None:
        if not release.has(Lowering.NEGATION):
            _subtract_from_zero(module)
        if has_layouts(module):
            from ttxform.rewrite.older_layouts import fit_layouts, fit_older_reshapes

            if not release.has(Lowering.FP4_TO_BF16_ON_CDNA3):
                _unpack_through_f16(module)
            (fit_older_reshapes if release.has(Lowering.RELAXED_LAYOUT_RULES) else fit_layouts)(module)
