"""Tensor descriptors: blocks of a strided tensor, cut off at its edges."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from xdsl.dialects.builtin import Signedness

from ttxform.dialects import tt
from ttxform.interp.machine import Machine
from ttxform.interp.memory import Memory
from ttxform.interp.numbers import I64, DType, Value, dtype_of, from_python, is_float
from ttxform.interp.rules.access import UPDATES, read, update, write
from ttxform.interp.stops import Unsupported
from ttxform.interp.table import rule
from ttxform.ir.types import is_int


@dataclass(frozen=True)
class Descriptor:
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    """In elements."""
    pads_with_nan: bool = False


@dataclass(frozen=True)
class Window:
    """The elements that one access names."""

    addresses: Value
    inside: Value
    dtype: DType
    pads_with_nan: bool

    def read(self, memory: Memory) -> Value:
        padding = from_python(np.nan, self.dtype) if self.pads_with_nan and is_float(self.dtype) else None
        return read(memory, self.addresses, self.dtype, self.inside, padding)

    def write(self, memory: Memory, values: Value) -> None:
        write(memory, self.addresses, values.reshape(self.addresses.shape), self.inside)

    def reduce(self, memory: Memory, values: Value, kind: str, of: tt.TensorDescType) -> None:
        is_unsigned = is_int(of.element_type) and of.element_type.signedness.data is Signedness.UNSIGNED
        function = UPDATES[f"u{kind}" if is_unsigned and kind in ("min", "max") else kind]
        update(memory, self.addresses, function, [values.reshape(self.addresses.shape)], self.inside)


def _window(descriptor: Descriptor | None, of: tt.TensorDescType, coordinates: Sequence[Value]) -> Window:
    if descriptor is None:
        raise Unsupported("reads a tensor map that the kernel did not create")
    dtype = dtype_of(of.element_type)
    addresses, inside = np.int64(descriptor.address), np.True_
    for along, extent, stride in zip(np.ix_(*coordinates), descriptor.shape, descriptor.strides, strict=True):
        addresses = addresses + along * stride * dtype.itemsize
        inside = inside & (along >= 0) & (along < extent)
    return Window(addresses, inside, dtype, descriptor.pads_with_nan)


def block_at(descriptor: Descriptor, of: tt.TensorDescType, corner: Sequence[Value]) -> Window:
    return _window(descriptor, of, [int(start) + np.arange(size) for start, size in zip(corner, of.dims)])


def rows_at(descriptor: Descriptor, of: tt.TensorDescType, rows: Value, column: Value) -> Window:
    return _window(descriptor, of, [rows.astype(I64), int(column) + np.arange(of.dims[-1])])


@rule("tt.make_tensor_descriptor")
def make_descriptor(machine: Machine, op: Any, base: Value, shape: Value, strides: Value) -> Descriptor:
    return Descriptor(int(base), tuple(map(int, shape)), tuple(map(int, strides)), op.padding == "nan")


@rule("tt.descriptor_load")
def load_block(machine: Machine, op: Any, descriptor: Descriptor, corner: Value) -> Value:
    return block_at(descriptor, op.desc.type, corner).read(machine.memory).reshape(op.result.type.dims)


@rule("tt.descriptor_store")
def store_block(machine: Machine, op: Any, descriptor: Descriptor, values: Value, corner: Value) -> None:
    block_at(descriptor, op.desc.type, corner).write(machine.memory, values)


@rule("tt.descriptor_reduce")
def reduce_block(machine: Machine, op: Any, descriptor: Descriptor, values: Value, corner: Value) -> None:
    block_at(descriptor, op.desc.type, corner).reduce(machine.memory, values, op.kind, op.desc.type)


@rule("tt.descriptor_gather")
def gather_rows(machine: Machine, op: Any, descriptor: Descriptor, rows: Value, column: Value) -> Value:
    return rows_at(descriptor, op.desc.type, rows, column).read(machine.memory)


@rule("tt.descriptor_scatter")
def scatter_rows(
    machine: Machine, op: Any, descriptor: Descriptor, rows: Value, column: Value, values: Value
) -> None:
    rows_at(descriptor, op.desc.type, rows, column).write(machine.memory, values)
