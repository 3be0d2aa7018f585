"""Whether one memdesc may be seen as another: all that the result can touch must be the source's."""

from itertools import takewhile
from math import prod

from ttxform.dialects.encodings import PartitionedSharedEncoding, TensorMemoryEncoding
from ttxform.dialects.ttg.memdesc_checks import allocation_layout, bits_outside_view, is_cut_across_ctas
from ttxform.dialects.ttg.types import MemDescType
from ttxform.ir.op import require
from ttxform.ir.types import bit_width

_CELL_BITS = 32


def _contiguous_bits(of: MemDescType) -> int:
    """How far the view reaches from its start without a gap; in tensor memory, along one row."""
    bases, outside = allocation_layout(of).columns["offset" if of.is_shared else "col"], bits_outside_view(of)
    owned = len(list(takewhile(lambda basis: not basis & outside, bases)))
    buffers = prod(of.dims[: -of.encoding.rank]) if owned == len(bases) else 1
    bits = buffers * bit_width(of.element_type) << owned
    return bits if of.is_shared else -(-bits // _CELL_BITS) * _CELL_BITS


def _rows(of: MemDescType) -> set[int]:
    """The bits of the row number that vary within a view of tensor memory. Scales are copied over rows."""
    outside, copied = bits_outside_view(of), not isinstance(of.encoding, TensorMemoryEncoding)
    bases = allocation_layout(of).columns["row"]
    return {bit for bit, basis in enumerate(bases) if not basis & outside and (basis or (copied and bit > 4))}


def _padding_in_bits(of: MemDescType) -> list[tuple[int, int]]:
    bits = bit_width(of.element_type)
    return sorted((interval * bits, pad * bits) for interval, pad in getattr(of.encoding, "padding", ()))


def verify_reinterpretation(source: MemDescType, result: MemDescType) -> None:
    require(source.memory_space is result.memory_space, "cannot change the memory space")
    require(source.mutable == result.mutable, "cannot change whether the memory is mutable")
    partitioned = any(isinstance(of.encoding, PartitionedSharedEncoding) for of in (source, result))
    require(not partitioned, "cannot reinterpret a partitioned buffer")
    padding = _padding_in_bits(source)
    require(padding == _padding_in_bits(result), "needs the same padding, in bytes, on both sides")
    require(not (padding and source.is_subview), "cannot reinterpret part of a padded buffer")
    require(not result.is_subview, "must give a whole buffer, not part of one")
    require(not is_cut_across_ctas(source), "cannot reinterpret a view that is cut across CTAs")
    if not source.is_shared:
        require(_rows(result) <= _rows(source), "reaches rows of tensor memory outside its source")
    unit, size = ("bytes", 8) if source.is_shared else ("columns", _CELL_BITS)
    wanted, available = _contiguous_bits(result) // size, _contiguous_bits(source) // size
    require(wanted <= available, f"needs {wanted} {unit}, but its source has only {available} in a row")
