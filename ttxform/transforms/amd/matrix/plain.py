"""`tt.dot` on mfma, on wmma, and without a matrix instruction."""

from typing import Any

from xdsl.ir import Attribute, SSAValue

from ttxform.analysis.matrix_cores import FP8, Instruction, accumulator_type
from ttxform.dialects import arith, tt
from ttxform.dialects.encodings import (
    AMDMfmaEncoding,
    AMDWmmaEncoding,
    BlockedEncoding,
    DotOperandEncoding,
    MmaEncoding,
    layout_of,
    wmma_cta_layout,
)
from ttxform.dialects.threads import threads_of
from ttxform.ir.types import bf16, bit_width, f16, f32, f64, i8, i16, i32, is_int
from ttxform.rewrite.relayout import converted
from ttxform.rewrite.rewriter import Rewriter
from ttxform.targets import Family, Target
from ttxform.transforms.amd.matrix.chains import Role, deal_warps

Tensor = SSAValue[Any]


def _cast(rewriter: Rewriter, value: Tensor, element: Attribute | None) -> Tensor:
    old = value.type.element_type
    if element is None or old == element:
        return value
    wanted, widens = value.type.with_element(element), bit_width(element) > bit_width(old)
    if is_int(old):
        kind = arith.SIToFPOp if not is_int(element) else arith.ExtSIOp if widens else arith.TruncIOp
    elif is_int(element):
        kind = arith.FPToSIOp
    elif 8 in (bit_width(old), bit_width(element)):
        return rewriter.add(tt.FpToFpOp(value, type=wanted, rounding=None if widens else "rtne"))
    else:
        kind = arith.ExtFOp if widens else arith.TruncFOp
    return rewriter.add(kind(value, type=wanted))


def sizes_of(op: tt.AnyDotOp) -> tuple[int, ...]:
    """M, N and K of one CTA's share."""
    return (*layout_of(op.d.type).shape_per_cta[-2:], op.operand_dims()[0][-1])


def _blocked(op: tt.AnyDotOp) -> BlockedEncoding:
    encoding: Any = op.d.type.encoding
    return encoding


def _warps(op: tt.AnyDotOp, role: Role, tile: tuple[int, ...]) -> tuple[int, ...]:
    return deal_warps(role, layout_of(op.d.type).shape_per_cta, tile, threads_of(op).warps)


def mfma_encoding(op: tt.AnyDotOp, role: Role, target: Target, instruction: Instruction) -> AMDMfmaEncoding:
    shape, bits = instruction.shape, bit_width(accumulator_type(op.d.type.element_type))
    return AMDMfmaEncoding(
        target.mfma_version, _warps(op, role, shape), shape, shape[0] != 4, _blocked(op).cga, (), bits
    )


def wmma_encoding(op: tt.AnyDotOp, role: Role, target: Target, shape: tuple[int, ...]) -> AMDWmmaEncoding:
    return AMDWmmaEncoding(
        target.wmma_version, wmma_cta_layout(_warps(op, role, shape)), True, shape, _blocked(op).cga
    )


def _with_paired_tiles(encoding: AMDMfmaEncoding, op: tt.DotOp, role: Role) -> AMDMfmaEncoding:
    """Pairs 16x16 tiles, which gives the next dot 8 elements along its K without leaving the warp."""
    if (
        encoding.version != 4
        or bit_width(op.a.type) != 16
        or encoding.instr_shape[0] != 16
        or encoding.rank != 2
    ):
        return encoding
    (rows, cols, _), (down, across) = sizes_of(op), encoding.warps_per_cta
    if role.is_head:
        return (
            encoding.replace(tiles_per_warp=(2, 1))
            if cols == 16 and across == 1 and rows >= 32 * down
            else encoding
        )
    if role.feeds_b and rows == 16 and down == 1 and cols >= 32 * across:
        return encoding.replace(tiles_per_warp=(1, 2), is_transposed=False)
    return encoding


def _rewrite(
    op: tt.DotOp, rewriter: Rewriter, encoding: MmaEncoding, k_width: int, operand: Attribute | None
) -> None:
    result = op.d.type
    c = _cast(rewriter, converted(rewriter, op.c, encoding), accumulator_type(result.element_type))
    a, b = (
        _cast(rewriter, converted(rewriter, value, DotOperandEncoding(index, encoding, k_width)), operand)
        for index, value in enumerate((op.a, op.b))
    )
    if isinstance(encoding, AMDMfmaEncoding) and a.type.element_type in FP8 and encoding.instr_shape[2] >= 64:
        formats: dict[str, Any] = {
            "a_elem_type": FP8[a.type.element_type],
            "b_elem_type": FP8[b.type.element_type],
        }
        dot = tt.DotScaledOp(a, b, c, fastMath=False, **formats)
    else:
        dot = tt.DotOp.create(operands=[a, b, c], result_types=[c.type], properties=op.properties)
    dot.attributes = dict(op.attributes)
    product = converted(rewriter, rewriter.add(dot), result.encoding)
    rewriter.replace_with(op, _cast(rewriter, product, result.element_type))


def rewrite_to_mfma(
    op: tt.DotOp, rewriter: Rewriter, role: Role, target: Target, instruction: Instruction, k_pack: int
) -> None:
    (m, n, k), k_width = instruction.shape, instruction.k_base
    if k_width == 32:
        k_width = 16
    elif role.is_tail and bit_width(op.a.type) == 16:
        # The width in which the head's result is held, so that no data moves between the two.
        k_width = 4
    elif m == n and not role.is_tail and sizes_of(op)[2] >= k * k_pack:
        k_width *= k_pack
    encoding = _with_paired_tiles(mfma_encoding(op, role, target, instruction), op, role)
    _rewrite(op, rewriter, encoding, k_width, instruction.operand)


def rewrite_to_wmma(
    op: tt.DotOp, rewriter: Rewriter, role: Role, target: Target, instruction: Instruction
) -> None:
    _rewrite(
        op,
        rewriter,
        wmma_encoding(op, role, target, instruction.shape),
        instruction.k_base,
        instruction.operand,
    )


def rewrite_to_scalar(op: tt.DotOp, rewriter: Rewriter, target: Target) -> None:
    """Multiply-adds exist for one type throughout, and before gfx1250 for a few packed forms."""
    types = a, b, c = tuple(value.type.element_type for value in (op.a, op.b, op.c))
    depth = op.a.type.dims[-1]
    packed_floats = (f16, bf16) if target.mfma_version == 4 else (f16,)
    packed = (a in packed_floats and c == f32 and depth % 2 == 0) or (a == i8 and c == i32)
    packed &= target.family is not Family.GFX1250 or (target.is_strict and a == i8)
    if a == b and (packed or (a == c and a in (f16, f32, f64))):
        return
    is_narrow = all(bit_width(given) <= 16 and given not in (bf16, i16) for given in types)
    common = f16 if is_narrow else f64 if f64 in types else f32
    operands = [_cast(rewriter, value, common) for value in op.operands]
    dot = tt.DotOp.create(
        operands=operands, result_types=[operands[2].type], properties=op.properties, attributes=op.attributes
    )
    rewriter.replace_with(op, _cast(rewriter, rewriter.add(dot), c))
