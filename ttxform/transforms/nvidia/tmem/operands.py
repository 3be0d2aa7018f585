"""Moves the left operand of an MMA from shared memory to tensor memory."""

from typing import Any

from xdsl.ir import Block

from ttxform.dialects import tt, ttg, ttng
from ttxform.dialects.encodings import TENSOR_MEMORY, TensorMemoryEncoding, distributed_encoding, layout_of
from ttxform.dialects.history import release_of
from ttxform.dialects.threads import threads_of
from ttxform.dialects.ttng.register_layouts import can_reach
from ttxform.ir.traits import SharedMemoryDot
from ttxform.ir.types import bit_width
from ttxform.ir.values import producer, users
from ttxform.releases import Lowering
from ttxform.rewrite.relayout import converted
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule
from ttxform.transforms.nvidia.mma.operands import behind
from ttxform.transforms.nvidia.tmem.accesses import default_registers

_LOADED = (Block, tt.LoadOp, tt.DescriptorLoadOp, tt.DescriptorGatherOp)
_WIDEST_BLOCK = 512


def _can_read_from_tensor_memory(mma: Any) -> bool:
    shared, bits = mma.a.type, bit_width(mma.a.type.element_type)
    if bits == 8 and not release_of(mma).has(Lowering.BYTES_IN_TENSOR_MEMORY):
        return False
    if getattr(mma, "a_type", None) == "e2m1":
        # There fp4 pairs up along K, and is padded unless the other operand is fp4 too.
        packed = not getattr(shared.encoding, "transposed", False) and mma.b_type == "e2m1"
        return packed and not getattr(shared.encoding, "fp4_padded", False)
    return bits in (8, 16, 32) and not getattr(shared.encoding, "fp4_padded", False)


@rule
def promote_lhs(op: ttng.MMAv5Op, rewriter: Rewriter) -> None:
    shared: Any = producer(op.a, ttg.LocalAllocOp)
    if not shared or shared.src is None or shared.parent_region() is not op.parent_region():
        return
    if shared.result.type.mutable and not all(user.has_trait(SharedMemoryDot) for user in users(op.a)):
        return
    accumulator: Any = op.d.type.encoding
    value, tensor = shared.src, shared.src.type
    cga, columns = distributed_encoding(tensor).cga, tensor.dims[1]
    fits = columns <= _WIDEST_BLOCK and cga == op.a.type.encoding.cga and threads_of(op).warps >= 4
    if not fits or not _can_read_from_tensor_memory(op):
        return
    encoding = TensorMemoryEncoding(accumulator.block_m, columns, 1, cga, accumulator.two_ctas)
    if encoding.block_m == 64 and encoding.shape_per_cta(tensor.dims)[0] > 64:
        return
    buffer = ttg.MemDescType(tensor.element_type, tensor.dims, encoding, TENSOR_MEMORY)
    rewriter.after(shared).location = op.location
    if not can_reach(layout_of(tensor), encoding.linear_layout(tensor.dims), bit_width(tensor)):
        # What comes from memory is better copied to shared memory, past the registers.
        if isinstance(behind(value, ttg.ConvertLayoutOp, tt.TransOp).owner, _LOADED):
            return
        value = converted(rewriter, value, default_registers(buffer, op))
    rewriter.set_operand(op, 0, rewriter.add(ttng.TMEMAllocOp(value, type=buffer)))
