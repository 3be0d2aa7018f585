"""The block pointers of Triton 3.6 and 3.7."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ttxform.interp.machine import Machine
from ttxform.interp.numbers import Value, dtype_of, full
from ttxform.interp.table import rule


class BlockPointer(NamedTuple):
    address: Value
    shape: Sequence[Value]
    strides: Sequence[Value]
    corner: Sequence[int]

    def elements(self, of: Any, checked_axes: Sequence[int]) -> tuple[Value, Value]:
        """The addresses of the block, and its mask. Only the listed axes are cut off at the edges."""
        dims, size = of.pointee.dims, dtype_of(of.pointee).itemsize
        coordinates = np.ix_(*[start + np.arange(extent) for start, extent in zip(self.corner, dims)])
        addresses, inside = self.address, np.True_
        for axis, along in enumerate(coordinates):
            addresses = addresses + along * self.strides[axis] * size
            if axis in checked_axes:
                inside = inside & (along >= 0) & (along < self.shape[axis])
        return addresses, full(inside, dims)


@rule("tt.make_tensor_ptr")
def make(machine: Machine, op: Any, base: Value, shape: Value, strides: Value, corner: Value) -> BlockPointer:
    return BlockPointer(base, shape, strides, [int(start) for start in corner])


@rule("tt.advance")
def advance(machine: Machine, op: Any, block: BlockPointer, steps: Value) -> BlockPointer:
    return block._replace(corner=[start + int(step) for start, step in zip(block.corner, steps)])
