"""The columns of Blackwell's tensor memory that a kernel allocates."""

from math import prod
from typing import Any, NamedTuple

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.memory import bases
from ttxform.cost.lifetimes import Interval, Lifetimes
from ttxform.dialects import ttg
from ttxform.ir.traits import Allocation
from ttxform.ir.types import bit_width
from ttxform.ir.walk import nested_ops

_FEWEST_COLUMNS, _MOST_AT_ONCE = 32, 512


class _Chunk(NamedTuple):
    columns: Interval
    halves: set[int]
    live: Interval


def buffer_columns(buffer: ttg.MemDescType) -> int:
    layout = buffer.encoding.linear_layout(buffer.dims)
    ring = prod(buffer.dims[: -buffer.encoding.rank])
    return max(1, layout.size("col") * bit_width(buffer.element_type) // 32) * ring


def _row_choices(buffer: ttg.MemDescType) -> list[set[int]]:
    """The halves of a warp's rows that a buffer may take: either if it has 64 rows, and else both."""
    return [{0, 1}] if buffer.encoding.linear_layout(buffer.dims).columns["row"][4] else [{0}, {1}]


def tensor_memory_columns(function: Operation) -> int:
    """The columns that a first-fit allocation needs, rounded up to a power of two as the hardware does."""
    buffers: list[Any] = [op.results[0] for op in nested_ops(function) if op.has_trait(Allocation)]
    if not (allocations := [buffer for buffer in buffers if not buffer.type.is_shared]):
        return 0
    lifetimes, placed, partners = Lifetimes(function), dict[SSAValue, _Chunk](), _partners(function)
    for buffer in allocations:
        live, size = lifetimes.buffers[buffer], buffer_columns(buffer.type)
        choices = _row_choices(buffer.type)
        bound = [placed[other].halves for other in partners.get(buffer, ()) if other in placed]
        choices = [halves for halves in choices if halves in bound] or choices
        fits = (_first_fit(size, halves, live, list(placed.values())) for halves in choices)
        placed[buffer] = min(fits, key=lambda chunk: chunk.columns)
    used = max(chunk.columns.end for chunk in placed.values())
    return used if used > _MOST_AT_ONCE else max(_FEWEST_COLUMNS, 1 << (used - 1).bit_length())


def _partners(function: Operation) -> dict[SSAValue, list[SSAValue]]:
    """The buffers that must share each one's rows, as an MMA's left operand and accumulator do."""
    from ttxform.dialects import ttng

    partners: dict[SSAValue, list[SSAValue]] = {}
    for op in nested_ops(function):
        if isinstance(op, ttng.TCGen5MMAOp):
            views = [x for x in op.operands if isinstance(x.type, ttg.MemDescType) and not x.type.is_shared]
            group = {other: None for x in views for base in bases(x) for other in partners.get(base, [base])}
            partners |= {member: list(group) for member in group}
    return partners


def _first_fit(size: int, halves: set[int], live: Interval, placed: list[_Chunk]) -> _Chunk:
    start = 0
    for taken in sorted(
        chunk.columns for chunk in placed if chunk.halves & halves and chunk.live.meets(live)
    ):
        if taken.meets(Interval(start, start + size)):
            start = taken.end
    return _Chunk(Interval(start, start + size), halves, live)
