"""Folds of conversions between number types."""

import math

from ttxform.dialects import arith
from ttxform.dialects.flags import NO_OVERFLOW_FLAGS
from ttxform.ir.floats import float_format
from ttxform.ir.types import bit_width, element_type
from ttxform.ir.values import producer
from ttxform.rewrite.folding import Constant, Folded, folds, normalizes
from ttxform.rewrite.folds.evaluation import evaluate, evaluate_unsigned

_EXTENSIONS = (arith.ExtSIOp, arith.ExtUIOp)
_F64_PRECISION = 53


@folds(arith.ExtSIOp)
def _extend_signed(op: arith.ExtSIOp, source: Constant) -> Folded:
    return None if source is None else evaluate(op, int, source)


@folds(arith.ExtUIOp)
def _extend_unsigned(op: arith.ExtUIOp, source: Constant) -> Folded:
    return None if source is None else evaluate_unsigned(op, int, source)


@normalizes(*_EXTENSIONS)
def _merge_extensions(op: arith.CastOp) -> bool:
    if inner := producer(op.src, type(op)):
        op.src, op.properties = inner.src, dict(inner.properties)
    return inner is not None


@folds(arith.TruncIOp)
def _truncate(op: arith.TruncIOp, source: Constant) -> Folded:
    if (inner := producer(op.src, _EXTENSIONS)) and inner.src.type == op.result.type:
        return inner.src
    return evaluate(op, int, source)


@normalizes(arith.TruncIOp)
def _truncate_directly(op: arith.TruncIOp) -> bool:
    inner = producer(op.src, (arith.TruncIOp, *_EXTENSIONS))
    if inner is None or bit_width(inner.src.type) <= bit_width(op.result.type):
        return False
    op.src, op.overflowFlags = inner.src, NO_OVERFLOW_FLAGS
    return True


@folds(arith.IndexCastOp, arith.IndexCastUIOp)
def _cast_index(op: arith.IndexConversionOp, source: Constant) -> Folded:
    inner = producer(op.src, type(op))
    if inner and inner.src.type == op.result.type and bit_width(op.src.type) >= bit_width(op.result.type):
        return inner.src
    return (evaluate if isinstance(op, arith.IndexCastOp) else evaluate_unsigned)(op, int, source)


@folds(arith.BitcastOp)
def _bitcast(op: arith.BitcastOp, source: Constant) -> Folded:
    return op.src if op.src.type == op.result.type else evaluate_unsigned(op, int, source)


def _round_to_odd(value: int) -> float:
    """An f64 that rounds to any narrower format as `value` does; the nearest f64 may land on a tie."""
    dropped = max(0, abs(value).bit_length() - _F64_PRECISION)
    kept, rest = divmod(abs(value), 1 << dropped)
    return math.copysign(math.ldexp(kept | (rest > 0), dropped), value)


@folds(arith.SIToFPOp, arith.UIToFPOp)
def _int_to_float(op: arith.CastOp, source: Constant) -> Folded:
    form = float_format(element_type(op.result.type))

    def convert(value: int) -> int | None:
        if value.bit_length() > 64 or (form.nan != "ieee" and abs(value) > form.decode(form.largest_bits)):
            return None
        return form.encode(float(value) if form.width == 64 else _round_to_odd(value))

    return (evaluate if isinstance(op, arith.SIToFPOp) else evaluate_unsigned)(op, convert, source)


@folds(arith.FPToSIOp, arith.FPToUIOp)
def _float_to_int(op: arith.CastOp, source: Constant) -> Folded:
    def convert(bits: int) -> int | None:
        value, width = float_format(element_type(op.src.type)).decode(bits), bit_width(op.result.type)
        lowest = -(1 << width - 1) if isinstance(op, arith.FPToSIOp) else 0
        return int(value) if math.isfinite(value) and lowest <= int(value) < lowest + (1 << width) else None

    return evaluate(op, convert, source)


@folds(arith.ExtFOp, arith.TruncFOp)
def _resize_float(op: arith.CastOp, source: Constant) -> Folded:
    """Undoes an extension, and converts constants where nothing is lost, so no rounding mode matters."""
    if (inner := producer(op.src, arith.ExtFOp)) and inner.src.type == op.result.type:
        return inner.src

    def convert(bits: int) -> int | None:
        old, new = (float_format(element_type(value.type)) for value in (op.src, op.result))
        converted = new.encode(old.decode(bits))
        return converted if old.encode(new.decode(converted)) == bits else None

    return evaluate(op, convert, source)


@normalizes(arith.TruncFOp)
def _truncate_float_directly(op: arith.TruncFOp) -> bool:
    inner = producer(op.src, arith.ExtFOp)
    if inner is None or bit_width(inner.src.type) <= bit_width(op.result.type):
        return False
    op.src = inner.src
    return True
