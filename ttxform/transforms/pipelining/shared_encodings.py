"""The layout in shared memory that the users of a load ask for, and how wide a copy into it can be."""

from collections.abc import Iterator
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.cost.banks import consecutive_registers, offsets_of
from ttxform.dialects import ttg
from ttxform.dialects.encodings import (
    DotOperandEncoding,
    ExplicitEncoding,
    SwizzledSharedEncoding,
    distributed_encoding,
    layout_of,
    operand_swizzle,
)
from ttxform.dialects.encodings.cga import CGA
from ttxform.dialects.encodings.nvidia_mma import mma_swizzle
from ttxform.ir.types import TensorType, bit_width
from ttxform.ir.values import users


def copy_bits(tensor: TensorType, encoding: Any) -> int:
    """The bits of a thread that lie side by side in a buffer with that encoding."""
    offsets = offsets_of(layout_of(tensor), encoding.linear_layout(tensor.dims))
    return consecutive_registers(offsets) * bit_width(tensor)


def _swizzle_of_tiles(tensor: TensorType, cga: CGA) -> SwizzledSharedEncoding | None:
    """For a layout whose lanes hold 8 rows of 4 vectors each, as those of an mma operand do."""
    layout, rank = layout_of(tensor), tensor.rank
    order = layout.lane_order
    if rank < 2 or set(order[:2]) != {rank - 1, rank - 2}:
        return None
    along, across = order[:2]
    width = layout.contiguity_per_thread[along]
    if layout.shape[along] < 4 * width or layout.shape[across] < 8:
        return None
    tile = [layout.stride(along) * width * n for n in (1, 2)] + [layout.stride(across) * n for n in (1, 2, 4)]
    if list(layout.lane[:5]) != tile:
        return None
    row = distributed_encoding(tensor).shape_per_cta(tensor.dims)[along]
    return SwizzledSharedEncoding(*mma_swizzle(width, True, row, bit_width(tensor)), order, cga)


def _swizzle_for(user: Operation, source: Any) -> SwizzledSharedEncoding | None:
    result: Any = user.results[0].type if len(user.results) == 1 else None
    if isinstance(result, ttg.MemDescType):
        own = result.encoding
        agreed = set(wanted_swizzles(user.results[0])) == {own}
        return own if isinstance(own, SwizzledSharedEncoding) and agreed else None
    if not isinstance(user, ttg.ConvertLayoutOp | ttg.LocalLoadOp):
        return None
    encoding = distributed_encoding(result)
    cga = source.encoding.cga if isinstance(encoding, ExplicitEncoding) else encoding.cga
    if not isinstance(encoding, DotOperandEncoding):
        return _swizzle_of_tiles(result, cga)
    order = layout_of(source).memory_order if isinstance(source, TensorType) else source.encoding.order
    return operand_swizzle(encoding, source.dims, order, bit_width(result), cga)


def wanted_swizzles(value: SSAValue) -> Iterator[SwizzledSharedEncoding | None]:
    """For each user, the swizzle from which it reads without bank conflicts; None if it has no wish."""
    return (_swizzle_for(user, value.type) for user in users(value))


def users_disagree(value: SSAValue) -> bool:
    """Whether two users want different swizzles, before one is met that wants none."""
    first = None
    for wanted in wanted_swizzles(value):
        if wanted is None or wanted != (first := first or wanted):
            return wanted is not None
    return False


def allocations_of(value: SSAValue) -> list[ttg.LocalAllocOp]:
    return [user for user in users(value) if isinstance(user, ttg.LocalAllocOp)]
