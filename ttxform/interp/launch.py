"""A launch: the grid, the buffers and the arguments, and how they meet a function's parameters."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from random import Random as Chooser
from typing import Any

import numpy as np
from xdsl.ir import Attribute, Operation

from ttxform.dialects import tt
from ttxform.errors import Position, TtxformError
from ttxform.interp.memory import BufferSpec, Memory, Random
from ttxform.interp.numbers import Value, dtype_of, from_python, is_float
from ttxform.interp.rules.descriptors import Descriptor
from ttxform.ir.constants import splat_raw
from ttxform.ir.locations import variable_name
from ttxform.ir.types import dims_of, i1

_PARAMETER = re.compile(r"%([\w.$-]+)\s*:")


class BadLaunch(TtxformError):
    """The launch is malformed, or does not fit the kernel."""


@dataclass(frozen=True)
class Pointer:
    buffer: str
    offset: Any = 0
    """In the buffer's elements; an array for a tensor of pointers."""

    def address(self, memory: Memory) -> Value:
        buffer = memory.named[self.buffer]
        return np.int64(buffer.address) + self.offset * buffer.spec.dtype.itemsize


@dataclass(frozen=True)
class Tiled:
    """A tensor that is passed as a descriptor."""

    base: Pointer
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    pads_with_nan: bool = False
    to_tf32: bool = False
    """Loads round to tf32. The interpreter leaves that to the dots."""


Argument = Pointer | Tiled | float | np.ndarray


@dataclass(frozen=True)
class Launch:
    grid: tuple[int, ...]
    arguments: Sequence[Argument]
    buffers: Sequence[BufferSpec]
    summary: str = ""
    """For a launch that was made up: what a user needs to know of it."""
    is_edge_case: bool = False
    position: Position | None = field(default=None, compare=False)
    """Of the file that it was read from."""

    def with_floats(self, fill: Random) -> "Launch":
        """The launch with these random floats; itself, if no buffer has others."""
        changed = [isinstance(b.fill, Random) and is_float(b.dtype) and b.fill != fill for b in self.buffers]
        buffers = [replace(b, fill=fill) if changes else b for b, changes in zip(self.buffers, changed)]
        return replace(self, buffers=buffers) if any(changed) else self

    @property
    def is_in_place(self) -> bool:
        buffers = [given.buffer for given in self.arguments if isinstance(given, Pointer)]
        return len(set(buffers)) < len(buffers)

    def program(self, number: int) -> tuple[int, ...]:
        x, y, _ = self.grid
        return number % x, number // x % y, number // (x * y)

    def all_programs(self) -> Iterator[tuple[int, ...]]:
        return map(self.program, range(prod(self.grid)))

    def sampled_programs(self, count: int) -> list[tuple[int, ...]]:
        """The first, the last, and then others in a fixed random order."""
        total, chooser = prod(self.grid), Chooser(0)
        numbers = dict.fromkeys([0, total - 1] if total else [])
        while len(numbers) < min(count, total):
            numbers[chooser.randrange(total)] = None
        return [self.program(number) for number in numbers][:count]


def parameter_names(function: tt.FuncOp) -> list[str]:
    """Distinct names for the parameters, as in the Python source or else in the IR text."""
    names: list[str] = []
    source = getattr(module_of(function), "source", None)
    start = function.text_offset
    spelled = iter(()) if source is None or start is None else _PARAMETER.finditer(source.text, start)
    for arg in function.args:
        in_text = next(spelled, None)
        name = variable_name(arg.location) or (in_text[1] if in_text else f"arg{arg.index}")
        names.append(f"{name}#{arg.index}" if name in names else name)
    return names


def module_of(function: tt.FuncOp) -> Operation:
    module = function.parent_op()
    assert module is not None
    return module


def entry_points(module: Operation) -> list[tt.FuncOp]:
    """The public functions, or all that there are if none is public."""
    defined = tt.defined_functions(module)
    return [function for function in defined if function.is_public] or defined


def name_like(module: Operation, other: Operation) -> None:
    """Gives the module's kernel the name of the other's: two versions in one Python file cannot share it."""
    if len(kernels := entry_points(module)) == len(others := entry_points(other)) == 1:
        kernels[0].sym_name = others[0].sym_name


def bind(launch: Launch, function: tt.FuncOp, memory: Memory) -> list[Value]:
    """The value of each parameter."""
    try:
        return _bind(launch, function, memory)
    except BadLaunch as failure:
        raise BadLaunch(failure.message, launch.position) from None


def _bind(launch: Launch, function: tt.FuncOp, memory: Memory) -> list[Value]:
    types, given = function.function_type.inputs, list[Any]()
    for argument in launch.arguments:
        if isinstance(argument, Tiled) and len(given) < len(types) and tt.is_pointer(types[len(given)]):
            # What is left of a descriptor on targets that have none; the flags are its padding and rounding.
            given += [argument.base, *argument.shape, *argument.strides, argument.pads_with_nan]
            given += [argument.to_tf32] * (len(given) < len(types) and types[len(given)] == i1)
        else:
            given.append(argument)
    if len(given) != len(types):
        raise BadLaunch(f"@{function.sym_name} takes {len(types)} arguments, but the launch has {len(given)}")
    values: list[Value] = []
    parameters = zip(parameter_names(function), types, function.argument_attributes())
    for argument, (name, of, attributes) in zip(given, parameters):
        values.append(value := _value(argument, name, of, memory))
        multiple = splat_raw(attributes.get("tt.divisibility"))
        if multiple and isinstance(value, np.integer) and int(value) % multiple:
            shown = f"the address of {memory.describe(int(value))}" if tt.is_pointer(of) else value
            raise BadLaunch(f"'{name}' is declared a multiple of {multiple}, but is {shown}")
    return values


def _value(argument: Any, name: str, of: Attribute, memory: Memory) -> Value:
    if (
        isinstance(argument, Tiled)
        and isinstance(of, tt.TensorDescType)
        and len(of.dims) == len(argument.shape)
    ):
        address = int(argument.base.address(memory))
        return Descriptor(address, argument.shape, argument.strides, argument.pads_with_nan)
    if isinstance(argument, Pointer) and tt.is_pointer(of):
        return argument.address(memory)
    if not isinstance(argument, (Pointer, Tiled)) and not tt.is_pointer(of):
        dtype = dtype_of(of)
        if isinstance(argument, np.ndarray):
            if argument.shape == dims_of(of):
                return argument.astype(dtype)
        elif is_float(dtype) or (abs(argument) < 1 << (8 * dtype.itemsize) and argument == int(argument)):
            return from_python(argument, dtype)
    shown = {Pointer: "a buffer", Tiled: "a descriptor", np.ndarray: "this array"}.get(
        type(argument), argument
    )
    raise BadLaunch(f"'{name}' has the type {of}, and cannot be given {shown}")
