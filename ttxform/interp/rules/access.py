"""Loads, stores and atomics. A masked-off lane touches no memory and, without `other`, gives 0."""

from typing import Any

import numpy as np

from ttxform.interp.claims import check_claims
from ttxform.interp.machine import Machine
from ttxform.interp.memory import ATOMIC, LOAD, STORE, Memory
from ttxform.interp.numbers import DType, Value, dtype_of, from_python, full, unsigned
from ttxform.interp.rules.block_pointers import BlockPointer
from ttxform.interp.stops import Spinning
from ttxform.interp.table import Function, rule

UPDATES: dict[str, Function] = {
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "add": np.add,
    "fadd": np.add,
    "max": np.fmax,
    "min": np.fmin,
    "umax": lambda old, new: np.maximum(unsigned(old), unsigned(new)).view(old.dtype),
    "umin": lambda old, new: np.minimum(unsigned(old), unsigned(new)).view(old.dtype),
    "exch": lambda old, new: new,
    "inc": lambda old, limit: np.where(unsigned(old) >= unsigned(limit), 0, old + 1),
    "dec": lambda old, limit: np.where((old == 0) | (unsigned(old) > unsigned(limit)), limit, old - 1),
}


def _active(value: Value, mask: Value) -> Value:
    return value.reshape(-1) if mask is None else np.asarray(value)[mask]


def _needed(mask: Value, shape: tuple[int, ...]) -> Value:
    return None if mask is None or mask.all() else full(mask, shape)


def _spread(values: Value, mask: Value, other: Value, shape: tuple[int, ...]) -> Value:
    if mask is None:
        return values.reshape(shape)
    result = np.zeros(shape, values.dtype) if other is None else np.array(full(other, shape))
    result[mask] = values
    return result


def read(memory: Memory, addresses: Value, dtype: DType, mask: Value = None, other: Value = None) -> Value:
    mask = _needed(mask, addresses.shape)
    values = memory.read(places := _active(addresses, mask), dtype)
    memory.announce(LOAD, places, values, mask)
    return _spread(values, mask, other, addresses.shape)


def write(memory: Memory, addresses: Value, values: Value, mask: Value = None) -> None:
    mask = _needed(mask, addresses.shape)
    memory.write(places := _active(addresses, mask), values := _active(values, mask))
    memory.announce(STORE, places, values, mask)


def update(memory: Memory, addresses: Value, function: Function, operands: list[Value], mask: Value) -> Value:
    """Stores `function(old, *operands)` and returns `old`. Lanes on one address go in row-major order."""
    mask = _needed(mask, addresses.shape)
    places, operands = _active(addresses, mask), [_active(x, mask) for x in operands]
    order = np.argsort(places, kind="stable")
    turns = np.arange(len(order)) - np.searchsorted(places[order], places[order])
    old = np.zeros(len(order), operands[0].dtype)
    for turn in range(turns.max(initial=-1) + 1):
        lanes = order[turns == turn]
        old[lanes] = memory.read(places[lanes], old.dtype)
        if turn == 0:
            # The first turn reaches every address.
            memory.announce(ATOMIC, places, old, mask)
        new = function(old[lanes], *[x[lanes] for x in operands])
        memory.write(places[lanes], new, changes=new.tobytes() != old[lanes].tobytes())
    return _spread(old, mask, None, addresses.shape)


def swap_if_equal(old: Value, expected: Value, new: Value) -> Value:
    return np.where(unsigned(old) == unsigned(expected), new, old)


@rule("tt.load", "tt.atomic_load")
def load(machine: Machine, op: Any, addresses: Value, mask: Value, other: Value = None) -> Value:
    if isinstance(addresses, BlockPointer):
        addresses, mask = addresses.elements(op.ptr.type, op.boundaryCheck)
        other = from_python(np.nan, dtype_of(op.result.type)) if op.padding == "nan" else None
    check_claims(machine, op.ptr, op.mask, addresses, mask)
    return read(machine.memory, addresses, dtype_of(op.result.type), mask, other)


@rule("tt.store", "tt.atomic_store")
def store(machine: Machine, op: Any, addresses: Value, values: Value, mask: Value) -> None:
    if isinstance(addresses, BlockPointer):
        addresses, mask = addresses.elements(op.ptr.type, op.boundaryCheck)
    check_claims(machine, op.ptr, op.mask, addresses, mask)
    write(machine.memory, addresses, values, mask)


@rule("tt.atomic_rmw")
def atomic_update(machine: Machine, op: Any, addresses: Value, values: Value, mask: Value) -> Value:
    return update(machine.memory, addresses, UPDATES[op.atomic_rmw_op], [values], mask)


@rule("tt.atomic_cas")
def atomic_swap(machine: Machine, op: Any, addresses: Value, expected: Value, values: Value) -> Value:
    return update(machine.memory, addresses, swap_if_equal, [expected, values], None)


@rule("tt.atomic_poll")
def atomic_poll(machine: Machine, op: Any, addresses: Value, expected: Value, timeout: Value) -> Value:
    matched = read(machine.memory, addresses, expected.dtype) == expected
    if timeout is None and not matched.all():
        raise Spinning("waits for a program that has not run")
    return matched
