"""What the tensor memory accelerator demands of descriptors, buffers and indices."""

from math import prod

from xdsl.ir import Operation

from ttxform.dialects.builtin import inherited_int
from ttxform.dialects.encodings import DistributedEncoding, NVMMASharedEncoding, layout_of
from ttxform.dialects.history import release_of
from ttxform.dialects.threads import threads_of
from ttxform.dialects.tt.descriptors import verify_rows
from ttxform.dialects.tt.types import BlockDescriptorType, TensorDescType
from ttxform.dialects.ttg.memdesc_checks import (
    allocation_layout,
    is_cut_across_ctas,
    require_mutable,
    verify_barrier,
)
from ttxform.dialects.ttg.types import MemDescType
from ttxform.dialects.ttng.barrier_checks import one_barrier_per
from ttxform.ir.op import require
from ttxform.ir.types import TensorType
from ttxform.releases import Lowering

_SWIZZLE_FIELDS = ("swizzling_byte_width", "transposed", "element_bit_width", "fp4_padded")
_WORDS = ("i32", "si32", "ui32", "i64", "ui64")
_ORDERED = (*_WORDS, "si64", "f16", "bf16")
REDUCIBLE_TYPES = {
    "add": (*_WORDS, "f16", "bf16", "f32"),
    "min": _ORDERED,
    "max": _ORDERED,
    **dict.fromkeys(("and", "or", "xor"), (*_WORDS, "si64")),
}


def verify_buffer(descriptor: BlockDescriptorType, buffer: MemDescType) -> None:
    held, described = buffer.encoding, descriptor.encoding
    require(isinstance(held, NVMMASharedEncoding), "needs a buffer with a #ttg.nvmma_shared encoding")
    require(buffer.rank == held.rank, "needs one buffer, not a ring of them")
    require(not getattr(held, "transposed", False), "cannot transpose")
    agree = all(getattr(described, field, None) == getattr(held, field) for field in _SWIZZLE_FIELDS)
    if described is not None and not agree:
        require(False, f"has a descriptor for {described}, but a buffer with {held}")
    if descriptor.signless_element_type != buffer.element_type:
        require(False, f"cannot move {buffer.element_type} through {descriptor}")


def verify_policy(op: Operation) -> None:
    """Refuses cache hints that a copy has no use for, unless the release ignores them."""
    policy = op.properties.get("cachePolicy")
    if policy is not None and release_of(op).has(Lowering.CHECKED_TMA_HINTS):
        plain = getattr(policy, "cache_modifier", None) == getattr(policy, "l1", "none") == "none"
        require(plain and not getattr(policy, "l2_prefetch_size", None), "takes only an L2 eviction policy")


def verify_block(
    descriptor: BlockDescriptorType, buffer: MemDescType, coordinates: int, offsets: int = 0
) -> None:
    size = prod(descriptor.dims)
    require(size == buffer.size, f"moves {buffer.size} elements, but a block has {size}")
    if isinstance(descriptor, TensorDescType):
        rank = len(descriptor.dims)
        require(coordinates == rank <= 5, f"needs one coordinate for each of {rank} dimensions, 5 at most")
        require(not offsets, "takes offsets only with an im2col descriptor")
    else:
        require(3 <= coordinates <= 5, "needs 3 to 5 coordinates with an im2col descriptor")
        require(offsets == coordinates - 2, f"needs {coordinates - 2} offsets with {coordinates} coordinates")


def verify_load(op: Operation, buffer: MemDescType, barrier: MemDescType, multicast: bool) -> None:
    verify_barrier(op, barrier)
    if (paired := inherited_int(op, "ttng.two-ctas")) is not None:
        layouts = [one_barrier_per(threads_of(op).ctas, group) for group in ((1, 2) if paired else (1,))]
        require(
            barrier.encoding.cga in layouts, "needs a barrier for each CTA" + " or each pair" * bool(paired)
        )
    require_mutable(buffer)
    copied = 0 in allocation_layout(buffer).block
    require(copied or not multicast, "can multicast only to CTAs that hold copies of the buffer")


def verify_store(buffer: MemDescType) -> None:
    require(not getattr(buffer.encoding, "fp4_padded", False), "cannot store padded fp4")
    require(not is_cut_across_ctas(buffer), "cannot store from a view that may start in another CTA")


def verify_row_indices(descriptor: TensorDescType, rows: TensorType, buffer: MemDescType) -> None:
    verify_rows(descriptor, rows.dims, buffer.dims)
    require(not getattr(buffer.encoding, "fp4_padded", False), "cannot move rows of padded fp4")
    if isinstance(rows.encoding, DistributedEncoding):
        indices = layout_of(rows)
        require(indices.register[:2] == (1, 2), "needs 4 neighbouring row indices in each thread")
        require(not any(indices.lane), "needs the same row indices in all lanes of a warp")
        held = tuple(basis[:1] for basis in buffer.encoding.cga)
        require(rows.encoding.cga == held, "needs the row indices split over CTAs as the buffer's rows are")
