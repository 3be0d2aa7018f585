"""Folds of the `math` dialect, with the host's library. Arguments outside a function's domain stay."""

import math
from collections.abc import Callable

from xdsl.ir import Operation

from ttxform.dialects import math as ops
from ttxform.dialects.arith import FloatOp
from ttxform.dialects.intrinsics import POISON
from ttxform.ir.floats import float_format
from ttxform.ir.types import bit_width, element_type
from ttxform.rewrite.folding import Constant, Folded, folds
from ttxform.rewrite.folds.evaluation import evaluate, evaluate_floats, evaluate_unsigned

Function = Callable[..., float | None]


def _to_whole(rounded: Callable[[float], int]) -> Function:
    return lambda x: math.copysign(rounded(x), x) if math.isfinite(x) else x


def _from_zero(function: Function, at_zero: float) -> Function:
    return lambda x: None if math.copysign(1, x) < 0 else function(x) if x else at_zero


_TO_WHOLE: dict[type, Function] = {
    ops.CeilOp: _to_whole(math.ceil),
    ops.FloorOp: _to_whole(math.floor),
    ops.TruncOp: _to_whole(math.trunc),
    ops.RoundEvenOp: _to_whole(round),
    ops.RoundOp: _to_whole(lambda x: int(abs(x)) + (abs(x) % 1 >= 0.5)),
}
# Folded for f32 and f64 only.
_ROUNDED: dict[type, Function] = {
    ops.ExpOp: math.exp,
    ops.Exp2Op: math.exp2,
    ops.ExpM1Op: math.expm1,
    ops.LogOp: _from_zero(math.log, -math.inf),
    ops.Log2Op: _from_zero(math.log2, -math.inf),
    ops.Log10Op: _from_zero(math.log10, -math.inf),
    ops.Log1pOp: math.log1p,
    ops.SqrtOp: _from_zero(math.sqrt, 0.0),
    ops.CbrtOp: math.cbrt,
    ops.SinOp: math.sin,
    ops.CosOp: math.cos,
    ops.TanOp: math.tan,
    ops.SinhOp: math.sinh,
    ops.CoshOp: math.cosh,
    ops.TanhOp: math.tanh,
    ops.AsinOp: math.asin,
    ops.AcosOp: math.acos,
    ops.AtanOp: math.atan,
    ops.Atan2Op: math.atan2,
    ops.ErfOp: math.erf,
    ops.ErfcOp: math.erfc,
    ops.PowFOp: math.pow,
}
_CLASSIFIERS: dict[type, Callable[[float], bool]] = {
    ops.IsNaNOp: math.isnan,
    ops.IsInfOp: math.isinf,
    ops.IsFiniteOp: math.isfinite,
}


@folds(ops.AbsFOp, ops.CopySignOp)
def _set_sign(op: FloatOp, *constants: Constant) -> Folded:
    """Folds on the bits, as a NaN has a sign too."""
    form = float_format(element_type(op.result.type))

    def signed(bits: int, like: int = 0) -> int | None:
        return None if form.nan == "minus-zero" else bits & ~form.sign_bit | like & form.sign_bit

    return evaluate(op, signed, *constants)


@folds(*_TO_WHOLE)
def _round(op: FloatOp, *constants: Constant) -> Folded:
    return evaluate_floats(op, _TO_WHOLE[type(op)], *constants)


def _evaluate_wide(op: Operation, function: Function, *constants: Constant) -> Folded:
    def compute(*numbers: float) -> float | None:
        try:
            return function(*numbers) if bit_width(op.results[0].type) in (32, 64) else None
        except (ValueError, OverflowError):
            return None

    return evaluate_floats(op, compute, *constants)


@folds(*_ROUNDED)
def _rounded(op: FloatOp, *constants: Constant) -> Folded:
    return _evaluate_wide(op, _ROUNDED[type(op)], *constants)


@folds(ops.RsqrtOp)
def _reciprocal_root(op: ops.RsqrtOp, operand: Constant) -> Folded:
    """Folds with the root rounded to the op's type before it is inverted, as MLIR does."""
    form = float_format(element_type(op.result.type))
    inverse = _from_zero(lambda x: 1 / form.decode(form.encode(math.sqrt(x))), math.inf)
    return _evaluate_wide(op, inverse, operand)


@folds(*_CLASSIFIERS)
def _classify(op: ops.ClassifyOp, operand: Constant) -> Folded:
    form, test = float_format(element_type(op.operand.type)), _CLASSIFIERS[type(op)]
    return None if operand is POISON else evaluate(op, lambda bits: int(test(form.decode(bits))), operand)


@folds(ops.AbsIOp)
def _magnitude(op: ops.AbsIOp, operand: Constant) -> Folded:
    return evaluate(op, int.__abs__, operand)


@folds(ops.CtLzOp, ops.CtTzOp, ops.CtPopOp)
def _count_bits(op: ops.IntUnaryOp, operand: Constant) -> Folded:
    width = bit_width(op.result.type)
    counts: dict[type, Callable[[int], int]] = {
        ops.CtLzOp: lambda x: width - x.bit_length(),
        ops.CtTzOp: lambda x: (x & -x).bit_length() - 1 if x else width,
        ops.CtPopOp: int.bit_count,
    }
    return evaluate_unsigned(op, counts[type(op)], operand)
