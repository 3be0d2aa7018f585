"""Checks that an access may be as wide as it will be compiled, and that elements computed once are equal.

Triton's lowering moves as many elements at once as the layout, the hints and its own axis analysis
allow, and looks only at the first address and mask bit of each such group. So with layouts, the width
comes from the analysis of the module's release, mistakes included. Before layouts are chosen only hints
can be at fault.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from xdsl.ir import Operation, SSAValue

from ttxform.analysis.axis import HINTS, AxisAnalysis, Mode, pointee_bits
from ttxform.analysis.axis.analysis import thread_run
from ttxform.analysis.axis.hints import has_hints
from ttxform.dialects import arith
from ttxform.dialects.encodings import layout_of
from ttxform.interp.numbers import Value, full
from ttxform.interp.stops import FalseClaim
from ttxform.interp.table import Function
from ttxform.ir.types import TensorType
from ttxform.ir.walk import nested_ops

if TYPE_CHECKING:
    from ttxform.interp.machine import Machine


def axes(machine: Machine, mode: Mode) -> AxisAnalysis:
    if mode not in machine.state:
        machine.state[mode] = AxisAnalysis(machine.module, mode)
    return machine.state[mode]


def _has_hints(machine: Machine) -> bool:
    if HINTS not in machine.state:
        machine.state[HINTS] = any(has_hints(op.attributes) for op in nested_ops(machine.module))
    return machine.state[HINTS]


def _vector(machine: Machine, pointers: SSAValue, guard: SSAValue | None) -> tuple[int, int]:
    """The dimension along which elements are moved together, and how many."""
    tensor = pointers.type
    if not isinstance(tensor, TensorType) or not tensor.dims:
        return 0, 1
    if tensor.encoding is not None:
        dim, held = thread_run(tensor)
        return dim, axes(machine, Mode.TRITON).vector_width(pointers, guard) if held > 1 else 1
    if not _has_hints(machine):
        return 0, 1
    analysis = axes(machine, Mode.SOUND)
    return analysis.memory_order(pointers)[0], analysis.vector_width(pointers, guard)


def check_claims(
    machine: Machine, pointers: SSAValue, guard: SSAValue | None, addresses: Value, mask: Value
) -> None:
    if machine.options.check_claims:
        key = pointers, guard
        dim, width = machine.state.get(key) or machine.state.setdefault(key, _vector(machine, *key))
        check_vectors(machine, addresses, mask, dim, width, max(pointee_bits(pointers.type) // 8, 1))


def check_vectors(machine: Machine, addresses: Value, mask: Value, dim: int, width: int, size: int) -> None:
    """Checks that each aligned run of `width` along `dim` is one aligned vector, under one mask bit."""
    if width <= 1 or addresses.shape[dim] % width or not machine.options.check_claims:
        return
    claim = f"is compiled to move {width} elements at once"
    groups = addresses.swapaxes(dim, -1).reshape(-1, width)
    if mask is not None and not mask.all():
        bits = mask.swapaxes(dim, -1).reshape(-1, width)
        if (bits != bits[:, :1]).any():
            raise FalseClaim(f"{claim}, but its mask changes within such a group")
        groups = groups[bits[:, 0]]
    if (apart := groups != groups[:, :1] + np.arange(width) * size).any():
        shown = ", ".join(map(machine.memory.describe, groups[apart.any(1).argmax()][:4].tolist()))
        raise FalseClaim(f"{claim}, but these are not adjacent: {shown}")
    if (misaligned := groups[:, 0] % (width * size) != 0).any():
        first = machine.memory.describe(int(groups[misaligned.argmax(), 0]))
        raise FalseClaim(f"{claim}, but {first} is not aligned to {width * size} bytes")


def check_shared_scales(machine: Machine, result: TensorType, scales: Value, registers: int) -> None:
    """Checks that each so many registers have one scale, since lowering takes the first one's for all."""
    if result.encoding is None or not machine.options.check_claims:
        return
    steps, bits = layout_of(result).register, registers.bit_length() - 1
    flat = full(scales, result.dims).reshape(-1)
    for step in steps[:bits]:
        if not np.array_equal(flat, flat[np.arange(flat.size) ^ step], equal_nan=True):
            raise FalseClaim(f"is compiled with one scale for {registers} registers, but theirs differ")


def checking_constancy(machine: Machine, op: Operation, function: Function) -> Function:
    """Checks the runs that lowering takes for constant, and so computes only once in a thread.

    Only divisions and comparisons are taken for more constant than their operands are.
    """
    if not isinstance(op, (arith.DivisionOp, arith.CmpIOp)) or not machine.options.check_claims:
        return function
    if not isinstance(tensor := op.result.type, TensorType) or tensor.encoding is None or not tensor.dims:
        return function
    analysis, held = axes(machine, Mode.TRITON), layout_of(tensor).contiguity_per_thread
    result, lhs, rhs = (analysis[value].constancy for value in (op.result, op.lhs, op.rhs))
    lengths = enumerate(map(min, held, result))
    runs = [(dim, length) for dim, length in lengths if length > min(lhs[dim], rhs[dim])]

    def checked(*operands: Value) -> Value:
        computed = function(*operands)
        for dim, length in runs:
            groups = full(computed, tensor.dims).swapaxes(dim, -1).reshape(-1, length)
            if (unequal := (groups != groups[:, :1]).any(1)).any():
                shown = ", ".join(map(str, groups[unequal.argmax()][:4].tolist()))
                raise FalseClaim(f"is computed once for {length} elements, but these differ: {shown}")
        return computed

    return checked if runs else function
