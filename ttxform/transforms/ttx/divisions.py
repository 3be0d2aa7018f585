"""Cheaper forms of integer division."""

from xdsl.ir import SSAValue

from ttxform.analysis.induction import unspread
from ttxform.dialects import arith, tt
from ttxform.ir.types import TensorType, bit_width, dims_of, i32, with_element
from ttxform.rewrite.rewriter import Rewriter

SIGNED_DIVISIONS = (arith.DivSIOp, arith.RemSIOp)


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
