"""Turns a `tt.dot_scaled` into widening, multiplication by the scales and a plain dot, for any vendor."""

from collections.abc import Callable
from typing import Any

from xdsl.ir import Attribute, SSAValue

from ttxform.dialects import arith, math, tt, ttg
from ttxform.dialects.encodings import DotOperandEncoding, DotParent, distributed_encoding
from ttxform.dialects.encodings.base import k_dim, non_k_dim
from ttxform.dialects.encodings.inference import fp4_to_fp_result, reshape_result
from ttxform.ir.diagnostics import error_at
from ttxform.ir.types import FLOAT_TYPES, TensorType, bf16, f16, f32, i16, i32, is_float
from ttxform.rewrite.relayout import converted
from ttxform.rewrite.rewriter import Rewriter

Tensor = SSAValue[Any]
_FP8_TYPES = {"e4m3": FLOAT_TYPES["f8E4M3FN"], "e5m2": FLOAT_TYPES["f8E5M2"]}
# 2^-127, the value of exponent field 0, is a subnormal bf16 with only its top mantissa bit set.
_SMALLEST_SCALE_IN_BF16 = 0x40


def _transposed(rewriter: Rewriter, value: Tensor) -> Tensor:
    rank = value.type.rank
    return rewriter.add(tt.TransOp(value, order=(*range(rank - 2), rank - 1, rank - 2)))


def transpose_scaled_dot(op: tt.DotScaledOp, rewriter: Rewriter) -> None:
    """A @ B -> (B' @ A')'. It puts a lone scale on the left, where the operand can stay in registers."""
    a, b, c = (_transposed(rewriter.before(op), value) for value in (op.a, op.b, op.c))
    swapped = tt.DotScaledOp(
        *(b, a, c, op.b_scale, op.a_scale),
        a_elem_type=op.b_elem_type,
        b_elem_type=op.a_elem_type,
        fastMath=op.fastMath,
        lhs_k_pack=op.rhs_k_pack,
        rhs_k_pack=op.lhs_k_pack,
        attributes=op.attributes,
    )
    result = _transposed(rewriter, rewriter.add(swapped))
    if result.type != op.d.type:
        result = rewriter.add(ttg.ConvertLayoutOp(result, type=op.d.type))
    rewriter.replace_with(op, result)


def compute_type(op: tt.DotScaledOp) -> Attribute:
    return f16 if "fp16" in (op.a_elem_type, op.b_elem_type) else bf16


def decompose_scaled_dot(
    op: tt.DotScaledOp,
    rewriter: Rewriter,
    scale: Callable[[Rewriter, tt.DotScaledOp, int], Tensor] | None = None,
) -> None:
    """Rewrites to upcasts and a plain dot. The result's encoding must be a valid `#ttg.dot_op` parent."""
    parent = op.d.type.encoding
    if not isinstance(parent, DotParent):
        raise error_at(op, f"'{op.name}' needs a blocked result to be decomposed, not {op.d.type}")
    rewriter.before(op)
    operands: list[Tensor] = []
    for index in (0, 1):
        scaled = (scale or scaled_operand)(rewriter, op, index)
        encoding = DotOperandEncoding(index, parent, parent.default_k_width(16))
        operands.append(converted(rewriter, scaled, encoding))
    product = rewriter.add(tt.DotOp(*operands, op.c, attributes=op.attributes))
    rewriter.replace_with(op, rewriter.add(ttg.ConvertLayoutOp(product, type=op.d.type)))


def scaled_operand(rewriter: Rewriter, op: tt.DotScaledOp, index: int) -> Tensor:
    """Operand A (0) or B (1) as 16-bit floats, times its scale."""
    value = widened_operand(rewriter, op, index)
    scale = (op.a_scale, op.b_scale)[index]
    if scale is None:
        return value
    if index == 1:
        scale = _transposed(rewriter, scale)
    factors = scale_as_float(rewriter, scale, compute_type(op), op.fastMath)
    factors = repeat_along(rewriter, factors, value.type, k_dim(index, value.type.rank))
    return rewriter.add(arith.MulFOp(value, factors))


def widened_operand(rewriter: Rewriter, op: tt.DotScaledOp, index: int) -> Tensor:
    value, element = (op.a, op.b)[index], compute_type(op)
    kind, tensor = (op.a_elem_type, op.b_elem_type)[index], value.type
    if kind == "e2m1":
        axis = (k_dim if (op.lhs_k_pack, op.rhs_k_pack)[index] else non_k_dim)(index, tensor.rank)
        dims = tuple(extent << (dim == axis) for dim, extent in enumerate(tensor.dims))
        # Inferred for the unpacked shape, which gives the same layout, spelled as Triton spells it.
        encoding = fp4_to_fp_result(distributed_encoding(tensor), dims, axis)
        return rewriter.add(ttg.Fp4ToFpOp(value, axis=axis, type=TensorType(element, dims, encoding)))
    if not is_float(tensor.element_type):
        if kind not in _FP8_TYPES:
            raise error_at(
                op, f"'{op.name}' cannot widen {kind} values that are held as {tensor.element_type}"
            )
        value = rewriter.add(tt.BitcastOp(value, type=tensor.with_element(_FP8_TYPES[kind])))
    return rewriter.add(tt.FpToFpOp(value, type=tensor.with_element(element)))


def scale_as_float(rewriter: Rewriter, scale: Tensor, element: Attribute, fast_math: bool) -> Tensor:
    """Converts a scale. An integer one is a bare exponent, biased by 127, in which 0xFF stands for NaN."""
    tensor = scale.type
    if is_float(tensor.element_type):
        return rewriter.add(tt.FpToFpOp(scale, type=tensor.with_element(element)))
    # f16 has too few exponent bits to take the field as it is.
    carrier, integer, mantissa_bits = (bf16, i16, 7) if element == bf16 else (f32, i32, 23)
    integers, floats = tensor.with_element(integer), tensor.with_element(carrier)
    field = rewriter.add(arith.ExtUIOp(scale, type=integers))
    bits = rewriter.add(arith.ShLIOp(field, rewriter.constant(integers, mantissa_bits)))
    if carrier == bf16:
        bits = rewriter.add(arith.MaxUIOp(bits, rewriter.constant(integers, _SMALLEST_SCALE_IN_BF16)))
    value = rewriter.add(tt.BitcastOp(bits, type=floats))
    if not fast_math:
        # 0xFF has become infinity, the one value for which x * 0 + x is NaN and not x.
        value = rewriter.add(math.FmaOp(value, rewriter.constant(floats, 0), value))
    if carrier == element:
        return value
    return rewriter.add(arith.TruncFOp(value, type=tensor.with_element(element)))


def repeat_along(rewriter: Rewriter, scale: Tensor, like: TensorType, axis: int) -> Tensor:
    """Repeats each element along `axis` up to the shape of `like`. Only the small tensor is converted."""
    dims, element = scale.type.dims, scale.type.element_type
    unit = (*dims[: axis + 1], 1, *dims[axis + 1 :])
    grown = (*dims[: axis + 1], like.dims[axis] // dims[axis], *dims[axis + 1 :])
    encoding = reshape_result(distributed_encoding(like), like.dims, grown)
    value = converted(rewriter, scale, reshape_result(encoding, unit, dims))
    value = rewriter.add(tt.ReshapeOp(value, efficient_layout=True, type=TensorType(element, unit, encoding)))
    value = rewriter.add(tt.BroadcastOp(value, type=TensorType(element, grown, encoding)))
    return rewriter.add(tt.ReshapeOp(value, type=like.with_element(element)))
