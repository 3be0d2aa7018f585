"""Cheaper forms of integer division."""

from typing import cast

from xdsl.ir import SSAValue

from ttxform.analysis.induction import unspread
from ttxform.dialects import arith, tt
from ttxform.ir.types import TensorType, bit_width, dims_of, i32, with_element
from ttxform.rewrite.rewriter import Rewriter

SIGNED_DIVISIONS = (arith.DivSIOp, arith.RemSIOp)
SMALL_DIVIDENDS = 1 << 15
"""Below this, the product with a reciprocal fits 32 bits."""


def same_elements(a: SSAValue, b: SSAValue) -> bool:
    """Whether two values of one type are the same value, or spread the same scalar."""
    return a is b or (unspread(a) is unspread(b) and not dims_of(unspread(a).type))


def rounded_down(value: SSAValue) -> arith.DivSIOp | arith.DivUIOp | None:
    """The division in `(i / n) * n`."""
    if isinstance(product := value.owner, arith.MulIOp):
        for quotient, factor in ((product.lhs, product.rhs), (product.rhs, product.lhs)):
            op = quotient.owner
            if isinstance(op, (arith.DivSIOp, arith.DivUIOp)) and same_elements(op.rhs, factor):
                return op
    return None


def truncated(rewriter: Rewriter, value: SSAValue) -> SSAValue:
    """The low 32 bits. A splat stays a splat, so that it can still be seen to be uniform."""
    if bit_width(value.type) == 32:
        return value
    narrow, source = with_element(value.type, i32), unspread(value)
    if source is not value and not isinstance(source.type, TensorType):
        return rewriter.add(tt.SplatOp(truncated(rewriter, source), type=narrow))
    return rewriter.add(arith.TruncIOp(value, type=narrow))


def divide_in_32_bits(op: arith.DivisionOp, rewriter: Rewriter) -> SSAValue:
    """Replaces `op` by an unsigned 32-bit division. Its operands must lie from 0 to 2^31 - 1."""
    kind = arith.RemUIOp if isinstance(op, (arith.RemSIOp, arith.RemUIOp)) else arith.DivUIOp
    narrow = kind(truncated(rewriter, op.lhs), truncated(rewriter, op.rhs))
    widen = [arith.ExtSIOp(narrow, type=op.result.type)] if bit_width(op.result.type) > 32 else []
    rewriter.replace(op, [narrow, *widen])
    return (widen[0] if widen else narrow).results[0]


def reciprocal(divisor: int, end: int) -> tuple[int, int]:
    """`m` and `s` such that `i * m >> s` is `i / divisor` for `0 <= i < end`.

    `m` exceeds `2^s / divisor` by less than 1, so the product is too large by less than `end / 2^s`.

    >>> reciprocal(3, 9)
    (11, 5)
    """
    shift = (end * divisor - 1).bit_length()
    return -(-(1 << shift) // divisor), shift


def divide_small(op: arith.DivisionOp, end: int, rewriter: Rewriter) -> None:
    """Replaces a division by a constant, of a dividend below `end`. LLVM would work on packed halves."""
    add, dividend, divisor = rewriter.add, truncated(rewriter, op.lhs), cast(int, arith.constant_int(op.rhs))
    factor, shift, whole = (rewriter.constant(dividend.type, n) for n in (*reciprocal(divisor, end), divisor))
    result = add(arith.ShRUIOp(add(arith.MulIOp(dividend, factor)), shift))
    if isinstance(op, arith.RemSIOp):
        result = add(arith.SubIOp(dividend, add(arith.MulIOp(result, whole))))
    rewriter.replace_with(
        op, result if result.type == op.result.type else add(arith.ExtUIOp(result, type=op.result.type))
    )
