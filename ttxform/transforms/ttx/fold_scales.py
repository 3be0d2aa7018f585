"""Scales the scores of a softmax once, in the subtraction that follows anyway.

A positive factor commutes with a maximum and with a mask of infinities, to the bit. Below both, the
lowering fuses it with the subtraction. Only a product of several factors is rounded in another place.
"""

import math
from dataclasses import dataclass

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import arith, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.math import Exp2Op, ExpOp
from ttxform.ir.types import f32
from ttxform.ir.values import users
from ttxform.ir.walk import find_all
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose

_ORDINARY = 2.0**-24, 2.0**24


def _factor(op: Operation, scores: SSAValue) -> float | None:
    """The constant by which `op` multiplies the scores, if it is positive and far from overflow."""
    if not isinstance(op, arith.MulFOp) or op.lhs is not scores:
        return None
    factor = arith.constant_float(op.rhs)
    return factor if factor and _ORDINARY[0] <= factor <= _ORDINARY[1] else None


def _masks(op: Operation, scores: SSAValue) -> bool:
    if not isinstance(op, arith.SelectOp):
        return False
    return all(arm is scores or math.isinf(arith.constant_float(arm) or 0) for arm in op.operands[1:])


def _is_maximum(op: Operation) -> bool:
    return isinstance(op, tt.ReduceOp) and isinstance(
        op.single_combiner(), (arith.MaxNumFOp, arith.MaximumFOp)
    )


def _is_exponent(op: Operation) -> bool:
    return isinstance(op, arith.SubFOp) and any(isinstance(x, (ExpOp, Exp2Op)) for x in users(op.result))


def _fold(dot: tt.DotOp) -> None:
    scores, scales = dot.results[0], dict[Operation, float]()
    while scores.has_one_use():
        user = users(scores)[0]
        if len(scales) < 4 and (factor := _factor(user, scores)):
            scales[user] = factor
        elif not _masks(user, scores):
            break
        scores = user.results[0]
    if not scales or not any(map(_is_exponent, users(scores))):
        return
    maxima = [op for op in users(scores) if _is_maximum(op)]
    if not choose("fold-scales", dot, saved_multiplications=len(scales) - 1 + bool(maxima)):
        return
    rewriter, total = Rewriter(next(reversed(scales))), math.prod(scales.values())

    def scale(value: SSAValue, but_for: list[Operation]) -> None:
        uses = [use for use in value.uses if use.operation not in but_for]
        scaled = rewriter.after_definition(value).add(
            arith.MulFOp(value, rewriter.constant(value.type, total))
        )
        for use in uses:
            use.operation.operands[use.index] = scaled

    scale(scores, maxima)
    for maximum in maxima:
        scale(maximum.results[0], [])
    for op in scales:
        rewriter.replace_with(op, op.operands[0])


@dataclass(frozen=True)
class FoldScales(Pass):
    """Merges the constant factors between a dot and its softmax, and takes the maximum before them."""

    name = "ttx-fold-scales"

    def run(self, module: ModuleOp) -> None:
        for dot in find_all(module, tt.DotOp):
            if dot.d.type.element_type == f32:
                _fold(dot)
