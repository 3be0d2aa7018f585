"""Canonical forms of integer arithmetic and casts. As in MLIR, constants combine on scalars only."""

import operator
from collections.abc import Callable

from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Operation, SSAValue

from ttxform.dialects import arith
from ttxform.dialects.flags import OverflowFlags
from ttxform.ir.constants import wrap
from ttxform.ir.locations import merged_location
from ttxform.ir.types import bit_width
from ttxform.ir.values import producer
from ttxform.rewrite.folding import constant_of
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule

_EXTENSIONS = (arith.ExtSIOp, arith.ExtUIOp)
_COMBINE: dict[type, Callable[[int, int], int]] = {
    arith.MulIOp: operator.mul,
    arith.AndIOp: operator.and_,
    arith.OrIOp: operator.or_,
    arith.XOrIOp: operator.xor,
}


def scalar_int(value: SSAValue) -> int | None:
    constant = constant_of(value)
    return constant.value.data if type(constant) is IntegerAttr else None


def negated(condition: SSAValue) -> SSAValue | None:
    """The p of a scalar `p ^ true`."""
    xor = producer(condition, arith.XOrIOp)
    return xor.lhs if xor and scalar_int(xor.rhs) == -1 else None


def _as_offset(op: Operation) -> tuple[int, SSAValue, int] | None:
    """(s, x, c) if an addition or subtraction computes s * x + c."""
    a, b = op.operands
    adds = type(op) is arith.AddIOp
    if (constant := scalar_int(b)) is not None:
        return 1, a, constant if adds else -constant
    return None if adds or (constant := scalar_int(a)) is None else (-1, b, constant)


def _replace_chain(
    op: arith.IntBinaryOp, inner: Operation, new: arith.IntBinaryOp, constant: int, rewriter: Rewriter
) -> None:
    """Merges two ops. A promise not to overflow stays if both made it and the new constant keeps it."""
    if isinstance(op, arith.WrappingOp) and isinstance(inner, arith.WrappingOp):
        old = [scalar_int(value) or 0 for value in (*op.operands, *inner.operands)]
        fits = wrap(constant, op.result.type) == constant
        holds = {"nsw": fits, "nuw": fits and min(constant, *old) >= 0}
        kept = [flag for flag in op.overflowFlags.flags if flag in inner.overflowFlags.flags and holds[flag]]
        new.add_attributes({"overflowFlags": OverflowFlags(tuple(kept))})
    new.location = rewriter.location
    rewriter.replace(op, new)


@rule
def merge_offsets(op: arith.AddIOp | arith.SubIOp, rewriter: Rewriter) -> None:
    """(x + c) - d -> x + k, d - (x - c) -> k - x, and the like"""
    outer = _as_offset(op)
    inner = outer and producer(outer[1], (arith.AddIOp, arith.SubIOp))
    if not outer or not inner or not (nested := _as_offset(inner)):
        return
    sign, x, constant = outer[0] * nested[0], nested[1], outer[0] * nested[2] + outer[2]
    rewriter.location = merged_location(op.location, inner.location)
    if sign < 0:
        new = arith.SubIOp(rewriter.constant(x.type, constant), x)
    elif outer[0] > 0 and type(op) is type(inner) is arith.SubIOp:
        constant = -constant
        new = arith.SubIOp(x, rewriter.constant(x.type, constant))
    else:
        new = arith.AddIOp(x, rewriter.constant(x.type, constant))
    _replace_chain(op, inner, new, constant, rewriter)


@rule
def merge_constants(op: arith.MulIOp | arith.AndIOp | arith.OrIOp | arith.XOrIOp, rewriter: Rewriter) -> None:
    """(x * c) * d -> x * k"""
    inner = producer(op.lhs, type(op))
    if inner is None or (d := scalar_int(op.rhs)) is None or (c := scalar_int(inner.rhs)) is None:
        return
    constant = _COMBINE[type(op)](c, d)
    rewriter.location = merged_location(op.location, inner.location)
    _replace_chain(
        op, inner, type(op)(inner.lhs, rewriter.constant(op.lhs.type, constant)), constant, rewriter
    )


@rule
def subtract_negated(op: arith.AddIOp, rewriter: Rewriter) -> None:
    """x + y * -1 -> x - y"""
    a, b = op.operands
    for x, other in ((a, b), (b, a)):
        if (product := producer(other, arith.MulIOp)) and arith.constant_int(product.rhs) == -1:
            return rewriter.replace(op, arith.SubIOp(x, product.lhs))


@rule
def cancel_minuend(op: arith.SubIOp, rewriter: Rewriter) -> None:
    """(a - b) - a -> 0 - b"""
    if (inner := producer(op.lhs, arith.SubIOp)) and inner.lhs is op.rhs:
        rewriter.replace(op, arith.SubIOp(rewriter.constant(op.result.type, 0), inner.rhs))


@rule
def negate_comparison(op: arith.XOrIOp, rewriter: Rewriter) -> None:
    """(a < b) ^ true -> a >= b"""
    if test := producer(negated(op.result), arith.CmpIOp):
        rewriter.replace(
            op, arith.CmpIOp(test.lhs, test.rhs, predicate=arith.NEGATED_PREDICATES[test.predicate])
        )


def _like_extensions(op: Operation) -> tuple[arith.CastOp, arith.CastOp] | None:
    a, b = op.operands
    left = producer(a, _EXTENSIONS)
    right = left and producer(b, type(left))
    return (left, right) if left and right and left.src.type == right.src.type else None


@rule
def combine_bits_before_extending(op: arith.AndIOp | arith.OrIOp | arith.XOrIOp, rewriter: Rewriter) -> None:
    """ext(a) & ext(b) -> ext(a & b)"""
    if pair := _like_extensions(op):
        narrow = rewriter.add(type(op)(pair[0].src, pair[1].src))
        rewriter.replace(op, type(pair[0])(narrow, type=op.result.type))


@rule
def compare_before_extending(op: arith.CmpIOp, rewriter: Rewriter) -> None:
    """ext(a) == ext(b) -> a == b"""
    if (pair := _like_extensions(op)) and op.predicate in ("eq", "ne"):
        rewriter.replace(op, arith.CmpIOp(pair[0].src, pair[1].src, predicate=op.predicate))


@rule
def extend_once(op: arith.ExtSIOp, rewriter: Rewriter) -> None:
    """extsi(extui x) -> extui x"""
    if inner := producer(op.src, arith.ExtUIOp):
        rewriter.replace(op, arith.ExtUIOp(inner.src, type=op.result.type, nonNeg=inner.nonNeg))


@rule
def extend_less(op: arith.TruncIOp, rewriter: Rewriter) -> None:
    """trunci(ext x) -> ext x, if x is narrower than the result"""
    if (inner := producer(op.src, _EXTENSIONS)) and bit_width(inner.src.type) < bit_width(op.result.type):
        rewriter.replace(op, type(inner)(inner.src, type=op.result.type))


@rule
def shift_in_zeros(op: arith.TruncIOp, rewriter: Rewriter) -> None:
    """trunci(shrsi(x, n)) -> trunci(shrui(x, n)), if the n bits shifted in are the ones cut off"""
    shift = producer(op.src, arith.ShRSIOp)
    if shift and arith.constant_int(shift.rhs) == bit_width(op.src.type) - bit_width(op.result.type):
        unsigned = rewriter.add(arith.ShRUIOp(shift.lhs, shift.rhs, isExact=shift.isExact))
        rewriter.replace(op, arith.TruncIOp(unsigned, type=op.result.type))


@rule
def cast_to_index_directly(op: arith.IndexConversionOp, rewriter: Rewriter) -> None:
    """index_cast(extsi x) -> index_cast x"""
    if inner := producer(op.src, arith.ExtSIOp if isinstance(op, arith.IndexCastOp) else arith.ExtUIOp):
        rewriter.replace(op, type(op)(inner.src, type=op.result.type))


@rule
def merge_bitcasts(op: arith.BitcastOp, rewriter: Rewriter) -> None:
    if inner := producer(op.src, arith.BitcastOp):
        rewriter.set_operand(op, 0, inner.src)


@rule
def multiply_narrowly(op: arith.ExtendedMulOp, rewriter: Rewriter) -> None:
    """An extended product whose high half is unused is a plain one."""
    if op.high.first_use is None:
        rewriter.replace_with(op, rewriter.add(arith.MulIOp(op.lhs, op.rhs)), None)


RULES = [
    merge_offsets,
    merge_constants,
    subtract_negated,
    cancel_minuend,
    negate_comparison,
    combine_bits_before_extending,
    compare_before_extending,
    extend_once,
    extend_less,
    shift_in_zeros,
    cast_to_index_directly,
    merge_bitcasts,
    multiply_narrowly,
]
