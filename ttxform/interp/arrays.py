"""Runs a kernel on NumPy arrays, the way Triton runs one on tensors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import suggest
from ttxform.interp.execute import Outcome, execute
from ttxform.interp.launch import Argument, BadLaunch, Launch, Pointer, Tiled, entry_points, parameter_names
from ttxform.interp.launch_file import padded_grid
from ttxform.interp.machine import Options
from ttxform.interp.memory import BufferSpec
from ttxform.interp.numbers import Value, dtype_of, is_float
from ttxform.ir.types import element_type
from ttxform.syntax.parse import parse_module


def find_kernel(module: ModuleOp, name: str | None = None) -> tt.FuncOp:
    functions = tt.functions_of(module)
    if name is not None and name not in functions:
        raise BadLaunch(f"there is no function '{name}'{suggest(name, functions)}")
    if name is not None:
        return functions[name]
    if len(entries := entry_points(module)) != 1:
        raise BadLaunch(f"a launch needs one kernel, but the module has {len(entries)}")
    return entries[0]


def launch_from_arrays(function: tt.FuncOp, given: Sequence[Any], grid: Sequence[int]) -> Launch:
    """An array stands for a pointer to its first element, for a descriptor of it, or for a tensor."""
    types = function.function_type.inputs
    if len(given) != len(types):
        names = ", ".join(parameter_names(function))
        raise BadLaunch(f"@{function.sym_name} takes {len(types)} arguments ({names}), but got {len(given)}")
    arguments: list[Argument] = []
    buffers: list[BufferSpec] = []
    seen: dict[int, str] = {}
    for name, of, value in zip(parameter_names(function), types, given):
        is_tiled = isinstance(of, tt.TensorDescType)
        if not isinstance(value, np.ndarray) or not (is_tiled or tt.is_pointer(of)):
            arguments.append(value.item() if isinstance(value, np.generic) else value)
            continue
        wanted = dtype_of(of.element_type if is_tiled else tt.pointee_type(element_type(of)))
        integers = value.dtype.kind in "biu" and not is_float(wanted) and value.itemsize == wanted.itemsize
        if value.dtype != wanted and not (integers and value.dtype.isnative):
            raise BadLaunch(f"'{name}' has the type {of}, but its array holds {value.dtype}")
        if seen.setdefault(id(value), name) == name:
            buffers.append(BufferSpec(name, value.dtype, value.size, value.flatten()))
        pointer = Pointer(seen[id(value)])
        strides = tuple(int(np.prod(value.shape[d + 1 :])) for d in range(value.ndim))
        arguments.append(Tiled(pointer, value.shape, strides) if is_tiled else pointer)
    return Launch(padded_grid(grid), arguments, buffers)


def copy_back(outcome: Outcome, function: tt.FuncOp, given: Sequence[Any]) -> None:
    for name, array in zip(parameter_names(function), given):
        if (buffer := outcome.memory.named.get(name)) is not None and buffer.stored_as:
            indices = buffer.written_indices(array.dtype)
            array.flat[indices] = buffer.elements(indices, array.dtype)


def run_kernel(
    module: ModuleOp | str, *arguments: Any, grid: Sequence[int] = (1,), function: str | None = None
) -> list[Value]:
    """Runs every program of the grid. Arrays are changed in place; returns what the last program returned.

    >>> double = '''tt.func @double(%p: !tt.ptr<i32>) {
    ...   %x = tt.load %p : !tt.ptr<i32>
    ...   %y = arith.addi %x, %x : i32
    ...   tt.store %p, %y : !tt.ptr<i32>
    ...   tt.return
    ... }'''
    >>> data = np.array([21], np.int32)
    >>> run_kernel(double, data), data.tolist()
    ([], [42])
    """
    kernel = find_kernel(parse_module(module) if isinstance(module, str) else module, function)
    launch = launch_from_arrays(kernel, arguments, grid)
    outcome = execute(kernel, launch, Options(), launch.all_programs())
    copy_back(outcome, kernel, arguments)
    return outcome.returned[-1] if outcome.returned else []
