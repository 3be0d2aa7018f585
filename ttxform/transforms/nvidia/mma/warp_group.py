"""`wgmma`: four warps multiply together, reading B, and often A, from shared memory."""

from xdsl.ir import Block, Operation

from ttxform.analysis.graphs import reachable
from ttxform.analysis.tensor_cores import INSTRUCTION_K_BITS, shape_per_cta
from ttxform.dialects import tt, ttg, ttng
from ttxform.dialects.encodings import NvidiaMmaEncoding, distributed_encoding, dot_operand
from ttxform.ir.types import bf16, bit_width, f16, i8
from ttxform.ir.values import users
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.relayout import converted
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.nvidia.mma.operands import K_CONTIGUOUS, behind, shared_operand

_ROWS_PER_WARP = 16


def _feeds_a_dot(dot: tt.DotOp) -> bool:
    def following(op: Operation) -> list[Operation]:
        return [*nested_ops(op), *(user for result in op.results for user in users(result))]

    return any(
        isinstance(op, (tt.AnyDotOp, ttng.WarpGroupDotOp)) for op in reachable(users(dot.d), following)
    )


def _accumulator_encoding(dot: tt.DotOp, warps: int) -> NvidiaMmaEncoding:
    m, n = shape_per_cta(dot.d.type)
    widest = 128 if dot.a.type.element_type == i8 else 256
    sharing_a_row = max(1, warps // (m // _ROWS_PER_WARP))
    columns = min(n, widest, max(8, n // sharing_a_row))
    # A result whose rows stay within a warp is the next dot's operand without leaving the registers.
    along_m = warps if _feeds_a_dot(dot) else min(warps, m // _ROWS_PER_WARP)
    shape = _ROWS_PER_WARP, columns, INSTRUCTION_K_BITS // bit_width(dot.a.type)
    return NvidiaMmaEncoding(3, 0, (along_m, warps // along_m), shape, distributed_encoding(dot.d.type).cga)


def rewrite_dot(dot: tt.DotOp, rewriter: Rewriter, warps: int) -> None:
    mma = _accumulator_encoding(dot, warps)
    # The instruction transposes only 16-bit elements.
    orders = (None, None) if dot.a.type.element_type in (f16, bf16) else K_CONTIGUOUS
    c = converted(rewriter, dot.c, mma)
    if isinstance(behind(dot.a, ttg.ConvertLayoutOp, tt.TransOp).owner, (Block, *tt.LOADS)):
        a = shared_operand(rewriter, dot, 0, orders[0])
    else:
        a = converted(rewriter, dot.a, dot_operand(0, mma, bit_width(dot.a.type)))
    b = shared_operand(rewriter, dot, 1, orders[1])
    product = ttng.WarpGroupDotOp(
        a,
        b,
        c,
        inputPrecision=dot.inputPrecision,
        maxNumImpreciseAcc=dot.maxNumImpreciseAcc,
        attributes=dot.attributes,
    )
    rewriter.replace_with(dot, converted(rewriter, rewriter.add(product), dot.d.type.encoding))
