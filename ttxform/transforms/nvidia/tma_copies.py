"""The patterns of `triton-nvidia-tma-lowering`."""

from math import prod
from typing import Any

from xdsl.dialects.builtin import Signedness
from xdsl.ir import Operation, SSAValue

from ttxform.dialects import arith, tt, ttg, ttng
from ttxform.dialects.encodings import NVMMASharedEncoding, SwizzledSharedEncoding, equivalent
from ttxform.dialects.encodings.cga import split_cga
from ttxform.dialects.encodings.nvmma_shared import LARGEST_BOX
from ttxform.dialects.history import release_of
from ttxform.dialects.threads import threads_of
from ttxform.ir.diagnostics import error_at
from ttxform.ir.types import bf16, bit_width, f16, f32, f64, i1, i8, i32, i64, is_int, with_element
from ttxform.ir.values import users
from ttxform.releases import Lowering
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule
from ttxform.transforms.nvidia.tma_layouts import with_rank
from ttxform.transforms.ttgir.buffer_reuse import can_substitute, substitute

TENSOR_MAP_BYTES = 128
# The codes of `tensormap.replace.elemtype`. A signed integer wider than 16 bits takes the next one.
_FLOAT_CODES = {f16: 6, f32: 7, f64: 9, bf16: 10}
_UNSIGNED_CODES = {8: 0, 16: 1, 32: 2, 64: 4}


def _encoding(op: Operation, block: tt.TensorDescType) -> NVMMASharedEncoding | SwizzledSharedEncoding:
    encoding = block.encoding
    if isinstance(encoding, NVMMASharedEncoding):
        return encoding
    if isinstance(encoding, SwizzledSharedEncoding) and encoding.max_phase == 1:
        return encoding
    if encoding is None:
        hint = "run triton-nvidia-optimize-descriptor-encoding first"
        raise error_at(op, f"the descriptor of '{op.name}' has no shared encoding: {hint}")
    raise error_at(op, f"TMA cannot write the layout {encoding}: it needs nvmma_shared or no swizzle")


def buffer_type(op: tt.DescriptorAccessOp, mutable: bool) -> ttg.MemDescType:
    tensor = op.data.type
    encoding = with_rank(_encoding(op, op.desc.type), tensor.rank)
    return ttg.MemDescType(tensor.element_type, tensor.dims, encoding, mutable=mutable)


def row_indices(op: tt.DescriptorAccessOp, rewriter: Rewriter) -> SSAValue | None:
    """Those of a gather or scatter, as i32."""
    if not isinstance(op, tt.DescriptorRowsOp):
        return None
    rows = op.x_offsets
    if rows.type.element_type == i32:
        return rows
    return rewriter.add(arith.ExtSIOp(rows, type=with_element(rows.type, i32)))


def _coordinates(op: tt.DescriptorLoadOp, rewriter: Rewriter) -> list[SSAValue]:
    *outer, inner = op.indices
    padded = getattr(op.desc.type.encoding, "fp4_padded", False)
    if padded and not release_of(op).has(Lowering.PADDED_FP4_COORDINATES):
        inner = rewriter.add(arith.MulIOp(inner, rewriter.constant(i32, 2)))
    return [*outer, inner]


def barrier_type(op: Operation) -> ttg.MemDescType:
    ctas = (threads_of(op).ctas if release_of(op).has(Lowering.BARRIER_PER_CTA) else 1,)
    encoding = SwizzledSharedEncoding(1, 1, 1, (0,), split_cga(ctas, ctas, (0,)))
    return ttg.MemDescType(i64, ctas, encoding, mutable=True)


def new_barrier(op: Operation, rewriter: Rewriter) -> SSAValue:
    barrier = rewriter.add(ttg.LocalAllocOp(type=barrier_type(op)))
    rewriter.insert(ttng.InitBarrierOp(barrier, count=1))
    return barrier


def _reuse_for_allocations(loaded: SSAValue, buffer: SSAValue[Any], rewriter: Rewriter) -> None:
    """Replaces a buffer that would be filled from the loaded registers by the one that TMA wrote."""
    for user in users(loaded):
        if not isinstance(user, ttg.LocalAllocOp):
            continue
        wanted = user.result.type
        if wanted.mutable and not (loaded.has_one_use() and user.parent is buffer.owner.parent):
            continue
        if equivalent(wanted.encoding, buffer.type.encoding, wanted.dims) and can_substitute(
            user.result, buffer.type
        ):
            substitute(user, buffer, rewriter)


def bytes_per_cta(buffer: ttg.MemDescType) -> int:
    return prod(buffer.encoding.shape_per_cta(buffer.dims)) * bit_width(buffer.element_type) // 8


def start_load(
    op: tt.DescriptorLoadOp | tt.DescriptorGatherOp, buffer: SSAValue, barrier: SSAValue, rewriter: Rewriter
) -> None:
    """Inserts the copy that does the work of `op`. The barrier must expect its bytes."""
    target = {"barrier": barrier, "result": buffer, "pred": rewriter.constant(i1, 1)}
    if isinstance(op, tt.DescriptorGatherOp):
        copy = ttng.AsyncTMAGatherOp(op.desc, row_indices(op, rewriter), op.y_offset, **target)
    else:
        copy = ttng.AsyncTMACopyGlobalToLocalOp(
            op.desc, _coordinates(op, rewriter), cachePolicy=op.cachePolicy, **target
        )
    rewriter.insert(copy)


@rule
def lower_load(op: tt.DescriptorLoadOp | tt.DescriptorGatherOp, rewriter: Rewriter) -> None:
    of = buffer_type(op, mutable=True)
    buffer = rewriter.add(ttg.LocalAllocOp(type=of))
    barrier = new_barrier(op, rewriter)
    rewriter.insert(ttng.BarrierExpectOp(barrier, rewriter.constant(i1, 1), size=bytes_per_cta(of)))
    start_load(op, buffer, barrier, rewriter)
    rewriter.insert(ttng.WaitBarrierOp(barrier, rewriter.constant(i32, 0)))
    rewriter.insert(ttng.InvalBarrierOp(barrier))
    _reuse_for_allocations(op.result, buffer, rewriter)
    rewriter.replace_with(op, rewriter.add(ttg.LocalLoadOp(buffer, type=op.result.type)))


def start_store(
    op: tt.DescriptorWriteOp | tt.DescriptorScatterOp,
    rows: SSAValue | None,
    buffer: SSAValue,
    rewriter: Rewriter,
) -> None:
    """Inserts the copy that does the work of `op`, from a buffer that holds its data."""
    rewriter.insert(ttng.FenceAsyncSharedOp(bCluster=False))
    if isinstance(op, tt.DescriptorScatterOp):
        rewriter.insert(ttng.AsyncTMAScatterOp(op.desc, rows, op.y_offset, buffer))
    elif isinstance(op, tt.DescriptorReduceOp):
        rewriter.insert(ttng.AsyncTMAReduceOp(op.desc, list(op.indices), buffer, kind=op.kind))
    else:
        rewriter.insert(ttng.AsyncTMACopyLocalToGlobalOp(op.desc, list(op.indices), buffer))


@rule
def lower_store(op: tt.DescriptorWriteOp | tt.DescriptorScatterOp, rewriter: Rewriter) -> None:
    rows = row_indices(op, rewriter)
    buffer = rewriter.add(ttg.LocalAllocOp(op.src, type=buffer_type(op, mutable=False)))
    start_store(op, rows, buffer, rewriter)
    rewriter.insert(ttng.TMAStoreWaitOp(pendings=0))
    rewriter.erase(op)


def _element_code(op: tt.MakeTensorDescOp) -> int:
    element = op.result.type.element_type
    bits = bit_width(element)
    if element in _FLOAT_CODES:
        return _FLOAT_CODES[element]
    if bits not in _UNSIGNED_CODES:
        raise error_at(op, f"TMA cannot move elements of type {element}")
    is_signed = is_int(element) and element.signedness.data is Signedness.SIGNED
    return _UNSIGNED_CODES[bits] + (is_signed and bits > 16)


def allocate_tensor_maps(count: int, rewriter: Rewriter) -> SSAValue:
    size, pointer = count * TENSOR_MAP_BYTES, tt.PointerType(i8)
    return rewriter.add(ttg.GlobalScratchAllocOp(nbytes=size, alignment=TENSOR_MAP_BYTES, type=pointer))


def build_tensor_map(op: tt.MakeTensorDescOp, tensor_map: SSAValue, rewriter: Rewriter) -> SSAValue:
    """Returns the descriptor. A tensor map lists dimensions inner first, and strides in bytes."""
    block = op.result.type
    encoding, bits = _encoding(op, block), bit_width(block.element_type)
    swizzle = getattr(encoding, "swizzling_byte_width", 0)
    padded = getattr(encoding, "fp4_padded", False)
    if padded and swizzle != 128:
        raise error_at(op, f"TMA pads fp4 only with a swizzle of 128 bytes, not {swizzle}")
    box = [
        min(extent, LARGEST_BOX)
        for extent in reversed(with_rank(encoding, len(block.dims)).shape_per_cta(block.dims))
    ]
    if swizzle:
        box[0] = 8 * swizzle // bits
    sides = [rewriter.constant(i32, side) for side in box]
    extents = list(reversed(op.shape))
    if padded:
        extents[0] = rewriter.add(arith.MulIOp(extents[0], rewriter.constant(i32, 2)))
    steps, element_bytes = [rewriter.constant(i32, 1)] * len(box), rewriter.constant(i64, bits // 8)
    strides = [rewriter.add(arith.MulIOp(stride, element_bytes)) for stride in reversed(op.strides[:-1])]
    create = ttng.TensormapCreateOp(
        *(tensor_map, op.base, sides, extents, strides, steps),
        elem_type=ttng.TensormapCreateOp.PADDED_FP4 if padded else _element_code(op),
        interleave_layout=0,
        swizzle_mode=(0, 32, 64, 128).index(swizzle),
        fill_mode=int(op.padding == "nan"),
    )
    rewriter.insert([create, ttng.TensormapFenceproxyAcquireOp(tensor_map)])
    return rewriter.add(ttng.ReinterpretTensorDescOp(tensor_map, type=block))


@rule
def lower_make_descriptor(op: tt.MakeTensorDescOp, rewriter: Rewriter) -> None:
    rewriter.replace_with(op, build_tensor_map(op, allocate_tensor_maps(1, rewriter), rewriter))


PATTERNS = [lower_load, lower_store, lower_make_descriptor]
