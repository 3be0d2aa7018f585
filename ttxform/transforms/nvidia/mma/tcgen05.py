"""`tcgen05.mma`: operands in shared memory, the accumulator and the scales in tensor memory."""

from typing import Any

from xdsl.ir import SSAValue

from ttxform.analysis.tensor_cores import shape_per_cta
from ttxform.dialects import tt, ttg, ttng
from ttxform.dialects.encodings import (
    TENSOR_MEMORY,
    SharedLinearEncoding,
    TensorMemoryEncoding,
    TensorMemoryScalesEncoding,
    distributed_encoding,
)
from ttxform.dialects.ttng.register_layouts import register_encoding
from ttxform.ir.types import bit_width, f32, i1, is_int
from ttxform.linear import SHARED_INPUTS, Tile
from ttxform.rewrite.relayout import converted
from ttxform.rewrite.rewriter import Rewriter
from ttxform.targets import Target
from ttxform.transforms.nvidia.mma.operands import (
    K_CONTIGUOUS,
    Tensor,
    behind,
    shared_operand,
    store_at_definition,
)

_RUBIN = 107
_SCALE_UNPACKING = (0, 3, 2, 1, 4)
"""The transpose that turns scales stored in the hardware's 32x4x4 chunks into rows."""


def _allocate_accumulator(dot: tt.AnyDotOp, rewriter: Rewriter, warps: int) -> ttng.TMEMAllocOp:
    tensor = dot.d.type
    m, n = shape_per_cta(tensor)
    cga = distributed_encoding(tensor).cga
    encoding = TensorMemoryEncoding(min(m, 128), min(n, 256), 32 // bit_width(tensor), cga)
    initial = converted(rewriter, dot.c, register_encoding(encoding, tensor.dims, warps, bit_width(tensor)))
    buffer = ttg.MemDescType(tensor.element_type, tensor.dims, encoding, TENSOR_MEMORY, True)
    return rewriter.insert(ttng.TMEMAllocOp(initial, type=[buffer, ttg.ASYNC_TOKEN]))


def _multiply(
    dot: tt.AnyDotOp, rewriter: Rewriter, kind: Any, accumulator: ttng.TMEMAllocOp, **operands: Any
) -> None:
    buffer, token = accumulator.results
    true = rewriter.constant(i1, 1)
    mma = kind(
        d=buffer,
        acc_dep=token,
        useD=true,
        pred=true,
        type=ttg.ASYNC_TOKEN,
        attributes=dot.attributes,
        **operands,
    )
    done = rewriter.add(mma)
    result = rewriter.add(
        ttng.TMEMLoadOp(buffer, done, type=[accumulator.operands[0].type, ttg.ASYNC_TOKEN, None])
    )
    rewriter.replace_with(dot, converted(rewriter, result, dot.d.type.encoding))


def rewrite_dot(dot: tt.DotOp, rewriter: Rewriter, warps: int) -> None:
    orders = K_CONTIGUOUS if dot.a.type.element_type == f32 else (None, None)
    a, b = (shared_operand(rewriter, dot, index, orders[index]) for index in (0, 1))
    _multiply(dot, rewriter, ttng.TCGen5MMAOp, _allocate_accumulator(dot, rewriter, warps), a=a, b=b)


def _scaled_operand(dot: tt.DotScaledOp, rewriter: Rewriter, index: int, target: Target) -> Tensor:
    formats, k_packed = (dot.a_elem_type, dot.b_elem_type), (dot.lhs_k_pack, dot.rhs_k_pack)
    if formats[index] != "e2m1":
        return shared_operand(rewriter, dot, index)
    # Only the instruction for two fp4 operands, both packed along K, reads them densely. Rubin's mixed one
    # does too, given enough K.
    dense_when_mixed = target.capability == _RUBIN and dot.operand_dims()[0][1] >= 64
    dense = all(k_packed) and (formats[0] == formats[1] or dense_when_mixed)
    return shared_operand(rewriter, dot, index, K_CONTIGUOUS[index == k_packed[index]], not dense)


def _is_unpacked_descriptor_load(scale: Tensor) -> bool:
    """Whether TMA delivers the scales in the very order in which `tcgen05.cp` reads them."""
    chain: list[Any] = []
    for kind in (tt.ReshapeOp, tt.TransOp, tt.ReshapeOp, tt.DescriptorLoadOp):
        if not isinstance(op := behind(scale, ttg.ConvertLayoutOp).owner, kind):
            return False
        chain.append(op)
        scale = op.operands[0]
    rows, columns = chain[0].result.type.dims
    chunks = rows // 128, columns // 4, 32, 4, 4
    return chain[1].order == _SCALE_UNPACKING and chain[1].src.type.dims == chunks


def _scale_buffer(
    dot: tt.DotScaledOp, rewriter: Rewriter, index: int, target: Target, warps: int
) -> SSAValue:
    scale: Any = (dot.a_scale, dot.b_scale)[index]
    tensor, cga = scale.type, distributed_encoding(scale.type).cga
    if _is_unpacked_descriptor_load(scale):
        chunk = Tile(tensor.dims, cga, SHARED_INPUTS).step("offset", 1, 4)
        chunk.place(offset=[(row, 0) for row in (32, 64, 1, 2, 4, 8, 16)])
        encoding = SharedLinearEncoding(chunk.repeat((1, 0), "offset").finish(), 128)
        return store_at_definition(rewriter, dot, behind(scale, ttg.ConvertLayoutOp), encoding)
    k_first = target.capability == _RUBIN and index == 0 and not is_int(tensor.element_type)
    memory = TensorMemoryScalesEncoding(cga, "kThenMn" if k_first else "mnThenK")
    held = converted(rewriter, scale, register_encoding(memory, tensor.dims, warps, 8))
    buffer = ttg.MemDescType(tensor.element_type, tensor.dims, memory, TENSOR_MEMORY)
    return rewriter.add(ttng.TMEMAllocOp(held, type=buffer))


def rewrite_scaled_dot(dot: tt.DotScaledOp, rewriter: Rewriter, target: Target, warps: int) -> None:
    a, b = (_scaled_operand(dot, rewriter, index, target) for index in (0, 1))
    accumulator = _allocate_accumulator(dot, rewriter, warps)
    a_scale, b_scale = (_scale_buffer(dot, rewriter, index, target, warps) for index in (0, 1))
    formats = {"a_type": dot.a_elem_type, "b_type": dot.b_elem_type}
    _multiply(
        dot,
        rewriter,
        ttng.TCGen5MMAScaledOp,
        accumulator,
        a=a,
        b=b,
        a_scale=a_scale,
        b_scale=b_scale,
        **formats,
    )
