"""What the tensor data mover demands of buffers, descriptors and the warps that drive it."""

from ttxform.dialects.encodings import (
    DistributedEncoding,
    PaddedSharedEncoding,
    PartitionedSharedEncoding,
    SwizzledSharedEncoding,
    layout_of,
)
from ttxform.dialects.tt.types import TensorDescType
from ttxform.dialects.ttg.memdesc_checks import allocation_layout
from ttxform.dialects.ttg.types import MemDescType
from ttxform.ir.op import require
from ttxform.ir.types import TensorType, bit_width
from ttxform.linear import is_power_of_two


def _inner(encoding: object) -> object:
    return encoding.partition_layout if isinstance(encoding, PartitionedSharedEncoding) else encoding


def verify_buffer(descriptor: TensorDescType, buffer: MemDescType) -> None:
    held, described = _inner(buffer.encoding), _inner(descriptor.encoding)
    if isinstance(held, SwizzledSharedEncoding):
        require(held.max_phase == 1, "cannot swizzle")
    else:
        require(isinstance(held, PaddedSharedEncoding), "needs a buffer that is plain or padded")
    if described is None or described is held:
        return
    # A descriptor may have leading dimensions of 1 that the buffer leaves out.
    same_shape = descriptor.dims[-buffer.rank :] == buffer.dims or len(descriptor.dims) == buffer.rank
    rank = buffer.rank
    skipped = len(descriptor.dims) - rank
    order = tuple(dim - skipped for dim in getattr(described, "order", ()) if dim >= skipped)
    alike = type(described) is type(held) and getattr(described, "padding", ()) == getattr(
        held, "padding", ()
    )
    agree = same_shape and alike and order == getattr(held, "order", ())
    require(agree, f"has a descriptor for {descriptor.encoding}, but a buffer with {buffer.encoding}")


def verify_stored_padding(descriptor: TensorDescType, buffer: MemDescType) -> None:
    intervals = [interval for interval, _ in getattr(_inner(buffer.encoding), "padding", ())]
    row = buffer.encoding.shape_per_cta(buffer.dims)[-1:] if buffer.encoding.cga else descriptor.dims[-1:]
    require(
        intervals in ([], list(row)), f"can skip padding only after each row, not every {intervals} elements"
    )


def verify_rows(descriptor: TensorDescType, rows: TensorType, buffer: MemDescType) -> None:
    require(len(descriptor.dims) == 2, "needs a descriptor of rank 2")
    require(bit_width(buffer.element_type) >= 8, "needs elements of 8 bits or more")
    require(rows.rank == 1 and is_power_of_two(rows.size), "needs a vector of a power of two of row indices")
    verify_buffer(descriptor, buffer)


def verify_gathered_rows(rows: TensorType, buffer: MemDescType) -> None:
    require(getattr(buffer.encoding, "order", (1, 0)) == (1, 0), "needs a row-major buffer")
    intervals = [interval for interval, _ in getattr(buffer.encoding, "padding", ())]
    fits = len(intervals) <= 1 and all(buffer.dims[-1] % interval == 0 for interval in intervals)
    require(fits, "needs at most one padding interval, which divides the length of a row")
    if isinstance(rows.encoding, DistributedEncoding):
        indices = layout_of(rows)
        require(not any(indices.lane), "needs the same row indices in all lanes of a warp")
        held = tuple(basis[0] for basis in allocation_layout(buffer).bases("block"))
        require(indices.block == held, "needs the row indices split over CTAs as the buffer's rows are")


def verify_warp_hint(hint: int, warps: int) -> None:
    """Checks that the chosen warps are those that agree in some bits of their number."""
    chosen = [warp for warp in range(32) if hint >> warp & 1]
    require(chosen, "needs a hint that names a warp")
    require(chosen[-1] < (warps or 32), f"has a hint that names warp {chosen[-1]} of {warps}")
    varying = 0
    for warp in chosen:
        varying |= warp ^ chosen[0]
    regular = len(chosen) == 1 << varying.bit_count()
    require(regular, f"needs a hint whose warps differ in whole bits of their number, unlike {chosen}")
