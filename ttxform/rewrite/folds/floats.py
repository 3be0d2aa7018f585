"""Folds of float arithmetic. Each keeps the sign of zero and NaNs, unless a fast-math flag waives that."""

import math
import operator
from collections.abc import Callable

from ttxform.dialects import arith
from ttxform.ir.floats import float_format
from ttxform.ir.types import element_type
from ttxform.ir.values import producer
from ttxform.rewrite.folding import Constant, Folded, folds
from ttxform.rewrite.folds.evaluation import evaluate, evaluate_floats, is_exactly, splat_float


def _divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


# Each op's arithmetic, and the right operand that leaves the left one as it is.
_ROUNDED: dict[type, tuple[Callable[[float, float], float], float]] = {
    arith.AddFOp: (operator.add, -0.0),
    arith.SubFOp: (operator.sub, 0.0),
    arith.MulFOp: (operator.mul, 1.0),
    arith.DivFOp: (_divide, 1.0),
}


@folds(*_ROUNDED)
def _rounded(op: arith.RoundingOp, lhs: Constant, rhs: Constant) -> Folded:
    if (lhs is None and rhs is None) or op.roundingmode not in (None, "to_nearest_even"):
        return None
    compute, identity = _ROUNDED[type(op)]
    right = splat_float(rhs, op.result.type)
    if is_exactly(right, identity):
        return op.lhs
    if right == 0 and isinstance(op, arith.MulFOp) and {"nnan", "nsz"} <= set(op.fastmath.flags):
        return op.rhs
    return evaluate_floats(op, compute, lhs, rhs)


@folds(arith.RemFOp)
def _remainder(op: arith.RemFOp, lhs: Constant, rhs: Constant) -> Folded:
    return evaluate_floats(op, lambda a, b: math.fmod(a, b) if b and math.isfinite(a) else math.nan, lhs, rhs)


@folds(arith.NegFOp)
def _negate(op: arith.NegFOp, operand: Constant) -> Folded:
    if inner := producer(op.operand, arith.NegFOp):
        return inner.operand
    form = float_format(element_type(op.result.type))

    def negated(bits: int) -> int | None:
        if form.nan == "minus-zero" and bits in (0, form.sign_bit):
            return bits
        return bits ^ form.sign_bit if form.signed else None

    return evaluate(op, negated, operand)


@folds(arith.MaximumFOp, arith.MinimumFOp, arith.MaxNumFOp, arith.MinNumFOp)
def _extreme(op: arith.FloatBinaryOp, lhs: Constant, rhs: Constant) -> Folded:
    if op.lhs is op.rhs:
        return op.lhs
    choose = max if isinstance(op, (arith.MaximumFOp, arith.MaxNumFOp)) else min
    skips_nan = isinstance(op, (arith.MaxNumFOp, arith.MinNumFOp))
    bound = splat_float(rhs, op.result.type)
    if bound is not None and (math.isnan(bound) if skips_nan else bound == -choose(math.inf, -math.inf)):
        return op.lhs

    def extreme(a: float, b: float) -> float:
        if math.isnan(a) or math.isnan(b):
            return math.nan if not skips_nan else b if math.isnan(a) else a
        return choose(a, b, key=lambda x: (x, math.copysign(1, x)))

    return evaluate_floats(op, extreme, lhs, rhs)
