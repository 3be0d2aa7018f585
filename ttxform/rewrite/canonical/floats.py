"""Canonical forms of float arithmetic, casts and comparisons."""

import math

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute, Operation

from ttxform.dialects import arith, tt
from ttxform.dialects.builtin import inherited_attribute
from ttxform.dialects.history import is_available
from ttxform.ir.constants import DenseAttr, FloatBits
from ttxform.ir.floats import FloatFormat, float_format
from ttxform.ir.types import TensorType, bit_width, element_type, f32
from ttxform.ir.values import producer
from ttxform.rewrite.folding import constant_of
from ttxform.rewrite.folds.comparisons import RELATIONS
from ttxform.rewrite.folds.evaluation import is_exactly
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule

_FROM_INTEGERS = (arith.SIToFPOp, arith.UIToFPOp)
# Beyond these magnitudes a reciprocal is not a normal f32.
_SMALLEST_DIVISOR, _LARGEST_DIVISOR = 2.0**-126, 2.0**126


def _like(op: Operation, new: Operation) -> Operation:
    """`new`, with the fast-math flags and the rounding mode of `op`."""
    new.properties.update(op.properties)
    return new


@rule
def subtract_negated(op: arith.AddFOp, rewriter: Rewriter) -> None:
    """a + -b -> a - b"""
    a, b = op.operands
    for x, other in ((a, b), (b, a)):
        if negation := producer(other, arith.NegFOp):
            return rewriter.replace(op, _like(op, arith.SubFOp(x, negation.operand)))


@rule
def negate(op: arith.SubFOp, rewriter: Rewriter) -> None:
    """-0.0 - x -> -x"""
    if is_exactly(arith.constant_float(op.lhs), -0.0) and op.roundingmode != "downward":
        rewriter.replace(op, arith.NegFOp(op.rhs, fastmath=op.fastmath))


@rule
def cancel_negations(op: arith.MulFOp | arith.DivFOp, rewriter: Rewriter) -> None:
    """-a * -b -> a * b"""
    if (left := producer(op.lhs, arith.NegFOp)) and (right := producer(op.rhs, arith.NegFOp)):
        rewriter.replace(op, _like(op, type(op)(left.operand, right.operand)))


@rule
def multiply_by_reciprocal(op: arith.DivFOp, rewriter: Rewriter) -> None:
    """x / c -> x * approx_divf(1, c), for f32 on NVIDIA, whose `divf` is approximate anyway"""
    divisor, of = constant_of(op.rhs), op.result.type
    if not isinstance(divisor, (DenseAttr, FloatBits)) or element_type(of) != f32 or op.roundingmode:
        return
    if not is_available("tt.approx_divf", op):
        return
    target = inherited_attribute(op, "ttg.target")
    numbers = [
        *map(float_format(f32).decode, divisor.raw if isinstance(divisor, DenseAttr) else [divisor.bits])
    ]
    if not isinstance(target, StringAttr) or not target.data.startswith("cuda:"):
        return
    if not all(_SMALLEST_DIVISOR <= abs(number) <= _LARGEST_DIVISOR for number in numbers):
        return
    splat = isinstance(of, TensorType) and len(numbers) == 1
    inverted = rewriter.constant(f32, numbers[0]) if splat else op.rhs
    reciprocal = rewriter.add(tt.ApproxDivFOp(rewriter.constant(inverted.type, 1.0), inverted))
    if splat:
        reciprocal = rewriter.add(tt.SplatOp(reciprocal, type=of))
    rewriter.replace(op, arith.MulFOp(op.lhs, reciprocal))


@rule
def convert_without_extending(op: arith.SIToFPOp | arith.UIToFPOp, rewriter: Rewriter) -> None:
    """sitofp(extsi x) -> sitofp x; either conversion of extui x -> uitofp x"""
    if unsigned := producer(op.src, arith.ExtUIOp):
        rewriter.replace(op, arith.UIToFPOp(unsigned.src, type=op.result.type, nonNeg=unsigned.nonNeg))
    elif isinstance(op, arith.SIToFPOp) and (signed := producer(op.src, arith.ExtSIOp)):
        rewriter.replace(op, arith.SIToFPOp(signed.src, type=op.result.type))


def _format(of: Attribute) -> FloatFormat:
    return float_format(element_type(of))


def _magnitude_bits(conversion: arith.CastOp) -> int:
    return bit_width(conversion.src.type) - isinstance(conversion, arith.SIToFPOp)


@rule
def convert_directly(op: arith.TruncFOp, rewriter: Rewriter) -> None:
    """truncf(sitofp x) -> sitofp x, if the wide float is exact wherever the narrow one is finite

    Otherwise rounding once differs from rounding twice: 2**24 + 2**16 + 1 through f32 to bf16.
    """
    inner = producer(op.src, _FROM_INTEGERS)
    if inner is None or op.roundingmode:
        return
    exact_bits, narrow = _format(op.src.type).mantissa_bits + 1, _format(op.result.type)
    if _magnitude_bits(inner) <= exact_bits or 2 * narrow.decode(narrow.largest_bits) <= 1 << exact_bits:
        rewriter.replace(op, _like(inner, type(inner)(inner.src, type=op.result.type)))


@rule
def compare_as_integers(op: arith.CmpFOp, rewriter: Rewriter) -> None:
    """sitofp(x) < 2.5 -> x <= 2, unless rounding may carry some x across the constant"""
    bound, conversion = constant_of(op.rhs), producer(op.lhs, _FROM_INTEGERS)
    if conversion is None or not isinstance(bound, FloatBits) or math.isnan(number := bound.value):
        return
    form, bits, x = _format(bound.type), _magnitude_bits(conversion), conversion.src
    if form.nan != "ieee" or bits > 64 or op.predicate in ("true", "false"):
        return
    reach = 2.0 ** (bits + 1) if 2.0**bits <= form.decode(form.largest_bits) else math.inf
    if bits > form.mantissa_bits + 1 and 2 << form.mantissa_bits <= abs(number) <= reach:
        return
    signed, relation = isinstance(conversion, arith.SIToFPOp), op.predicate[1:]
    if op.predicate in ("ord", "uno"):
        return rewriter.replace_with(op, rewriter.constant(op.result.type, op.predicate == "ord"))
    in_range = -(signed << bits) <= number <= (1 << bits) - 1
    if not in_range or (relation in ("eq", "ne") and not number.is_integer()):
        return rewriter.replace_with(op, rewriter.constant(op.result.type, RELATIONS[relation](0, number)))
    if not number.is_integer():
        # The constant is cut toward zero. The integer that results is on one side of it.
        relation = relation[0] + ("e" if RELATIONS[relation](int(number), number) else "t")
    predicate = relation if relation in ("eq", "ne") else ("s" if signed else "u") + relation
    rewriter.replace(op, arith.CmpIOp(x, rewriter.constant(x.type, int(number)), predicate=predicate))


RULES = [
    subtract_negated,
    negate,
    cancel_negations,
    multiply_by_reciprocal,
    convert_without_extending,
    convert_directly,
    compare_as_integers,
]
