"""Views of equal parts of a buffer in shared memory, along one axis."""

from typing import Any

from xdsl.ir import SSAValue
from xdsl.utils.exceptions import VerifyException

from ttxform.dialects import ttg


def slice_of(
    buffer: SSAValue[Any], axis: int, number: int, width: int, read_only: bool = False
) -> ttg.MemDescSubsliceOp:
    whole: ttg.MemDescType = buffer.type
    dims = (*whole.dims[:axis], width, *whole.dims[axis + 1 :])
    offsets = tuple(number * width * (dim == axis) for dim in range(whole.rank))
    part = whole.replace(dims=dims, mutable=whole.mutable and not read_only)
    return ttg.MemDescSubsliceOp(buffer, offsets=offsets, type=part)


def can_slice(buffer: SSAValue, axis: int, width: int) -> bool:
    """Whether the cuts leave the pattern of the swizzle whole."""
    view = slice_of(buffer, axis, 0, width)
    try:
        view.verify_()
    except VerifyException:
        return False
    finally:
        view.drop_all_references()
    return True
