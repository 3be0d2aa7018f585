"""What a memdesc's encoding demands of its shape, and what ops demand of the memdescs that they access."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xdsl.ir import Attribute, Operation

from ttxform.dialects.encodings import (
    SHARED_MEMORY,
    TENSOR_MEMORY,
    MemoryEncoding,
    NVMMASharedEncoding,
    PaddedSharedEncoding,
    SharedEncoding,
    SharedLinearEncoding,
    SwizzledSharedEncoding,
    TensorMemoryEncoding,
    TensorMemoryScalesEncoding,
)
from ttxform.dialects.encodings.cga import cga_splits
from ttxform.dialects.threads import threads_of
from ttxform.ir.op import require
from ttxform.ir.types import TensorType, bit_width, i64
from ttxform.linear import LinearLayout, is_power_of_two

if TYPE_CHECKING:
    from ttxform.dialects.ttg.types import MemDescType


def verify_memdesc(of: MemDescType) -> None:
    encoding = of.encoding
    require(of.dims, "it needs a dimension")
    require(all(of.dims) and all(of.alloc_shape), "no extent may be 0")
    fits = len(of.alloc_shape) >= of.rank and all(a <= b for a, b in zip(of.dims, of.alloc_shape[-of.rank :]))
    require(fits, f"a view of {list(of.dims)} does not fit in an allocation of {list(of.alloc_shape)}")
    if not isinstance(encoding, MemoryEncoding):
        return require(False, f"{encoding} is no encoding of shared or tensor memory")
    require(
        of.rank - encoding.rank in (0, 1),
        f"its rank must be its encoding's, {encoding.rank}, or one more for a ring of buffers",
    )
    for shape in (of.dims, of.alloc_shape):
        buffer = shape[-encoding.rank :]
        require(
            all(map(is_power_of_two, buffer)), f"a buffer's extents must be powers of two, not {list(buffer)}"
        )
    if isinstance(encoding, SharedEncoding):
        _verify_shared(of, encoding)
    else:
        _verify_tensor_memory(of, encoding)


def _verify_shared(of: MemDescType, encoding: SharedEncoding) -> None:
    require(of.memory_space is SHARED_MEMORY, "a shared encoding needs #ttg.shared_memory")
    require(bit_width(of.element_type) % 8 == 0, "shared memory holds only elements of whole bytes")
    shape = of.alloc_shape[-encoding.rank :]
    if isinstance(encoding, (PaddedSharedEncoding, SharedLinearEncoding)):
        encoding.linear_layout(shape)
    elif isinstance(encoding, NVMMASharedEncoding):
        bits = (
            encoding.shape_per_cta(shape)[encoding.order[0]] * encoding.element_bit_width
            << encoding.fp4_padded
        )
        width = encoding.swizzling_byte_width
        require(bits >= 8 * width, f"a swizzle of {width} bytes needs rows at least that long")


def _verify_tensor_memory(of: MemDescType, encoding: MemoryEncoding) -> None:
    bits = bit_width(of.element_type)
    require(of.memory_space is TENSOR_MEMORY, "a tensor-memory encoding needs #ttng.tensor_memory")
    require(bits >= 8, "tensor memory holds only elements of 8 bits or more")
    if isinstance(encoding, TensorMemoryScalesEncoding):
        require(len(of.alloc_shape) == 2, "scales cannot form a ring of buffers")
        require(bits == 8, "scales have 8 bits")
    elif isinstance(encoding, TensorMemoryEncoding):
        require(bits * encoding.col_stride <= 32, "colStride elements must fit in a cell of 32 bits")
        rows = encoding.block_m * cga_splits(encoding.cga, 2)[0]
        require(of.dims[-2] >= rows, f"its encoding needs at least {rows} rows")


def allocation_layout(of: MemDescType) -> LinearLayout:
    """The layout of one whole buffer of the allocation that `of` is a view of."""
    return of.encoding.linear_layout(of.alloc_shape[-of.encoding.rank :])


def bits_outside_view(of: MemDescType) -> int:
    """The bits of an index into `allocation_layout` that no element of a view at the origin has."""
    layout = allocation_layout(of)
    return ~layout.index([extent - 1 for extent in of.dims[-layout.rank :]])


def is_cut_across_ctas(of: MemDescType) -> bool:
    return any(basis & bits_outside_view(of) for basis in allocation_layout(of).block)


def is_plain_vector(of: MemDescType) -> bool:
    """Whether `of` is a whole buffer of rank 1, with its elements one after another."""
    encoding = of.encoding
    plain = (
        isinstance(encoding, SwizzledSharedEncoding)
        and encoding.vec == encoding.per_phase == encoding.max_phase == 1
    )
    return plain and of.rank == 1 and not of.is_subview


def require_mutable(of: MemDescType) -> None:
    require(of.mutable, "writes to a buffer whose type is not mutable")


def require_same_elements(tensor: Attribute, buffer: MemDescType) -> None:
    """Checks that a tensor can be loaded from `buffer` or stored to it."""
    alike = isinstance(tensor, TensorType) and tensor.dims == buffer.dims
    if not alike or getattr(tensor, "element_type", None) != buffer.element_type:
        require(False, f"needs one shape and element type for {tensor} and {buffer}")


def require_one_shared_buffer(of: MemDescType) -> None:
    require(isinstance(of.encoding, SharedEncoding), "needs a buffer in shared memory")
    require(of.rank == of.encoding.rank, "needs one buffer, not a ring of them: use ttg.memdesc_index")


def verify_allocation(source: TensorType | None, buffer: MemDescType) -> None:
    require(buffer.dims == buffer.alloc_shape, "must give a whole allocation, not a view of one")
    if source is None:
        require(buffer.mutable, "needs a mutable result, as it has no initial value")
    else:
        require_same_elements(source, buffer)


def verify_barrier(op: Operation, barrier: MemDescType) -> None:
    fits = barrier.element_type == i64 and barrier.rank == 1 and barrier.size <= threads_of(op).ctas
    require(fits, f"needs a barrier of at most one i64 for each CTA, not {barrier}")
    require(is_plain_vector(barrier), "needs a barrier that is a whole buffer, without a swizzle")
    steps = [basis[0] for basis in barrier.encoding.cga if basis[0]]
    require(steps == sorted(steps), "needs a barrier whose CGALayout counts 1, 2, 4..., zeros aside")
