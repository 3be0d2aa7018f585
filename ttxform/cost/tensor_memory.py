"""The columns of Blackwell's tensor memory that a kernel allocates."""

from math import prod

from xdsl.ir import Operation

from ttxform.cost.lifetimes import Interval, Lifetimes
from ttxform.dialects import ttg
from ttxform.ir.types import bit_width
from ttxform.ir.walk import nested_ops

_FEWEST_COLUMNS = 32


def buffer_columns(buffer: ttg.MemDescType) -> int:
    layout = buffer.encoding.linear_layout(buffer.dims)
    ring = prod(buffer.dims[: -buffer.encoding.rank])
    return max(1, layout.size("col") * bit_width(buffer.element_type) // 32) * ring


def tensor_memory_columns(function: Operation) -> int:
    """Each buffer takes the first columns that are free, and the hardware gives out a power of two."""
    allocations = [op.results[0] for op in nested_ops(function) if op.name == "ttng.tmem_alloc"]
    if not allocations:
        return 0
    lifetimes, placed = Lifetimes(function), list[tuple[Interval, Interval]]()
    for buffer in allocations:
        live, size, start = lifetimes.buffers[buffer], buffer_columns(buffer.type), 0  # pyright: ignore[reportArgumentType]
        for taken in sorted(columns for columns, other in placed if other.meets(live)):
            if taken.meets(Interval(start, start + size)):
                start = taken.end
        placed.append((Interval(start, start + size), live))
    return max(_FEWEST_COLUMNS, 1 << (max(columns.end for columns, _ in placed) - 1).bit_length())
