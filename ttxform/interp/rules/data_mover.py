"""gfx1250's tensor data mover. Its copies complete in order, and a token is the number of one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ttxform.interp.machine import Machine
from ttxform.interp.numbers import Value
from ttxform.interp.rules.descriptors import Descriptor, Window, block_at, rows_at
from ttxform.interp.rules.shared import View
from ttxform.interp.stops import Unsupported
from ttxform.interp.table import rule
from ttxform.ir.concurrency import AsyncWork


@dataclass(frozen=True)
class _Positioned:
    descriptor: Descriptor
    corner: tuple[int, ...]
    is_on: bool = True


def _positioned(given: Descriptor | _Positioned) -> _Positioned:
    return given if isinstance(given, _Positioned) else _Positioned(given, (0,) * len(given.shape))


def _moved(at: _Positioned, offsets: Value) -> _Positioned:
    return replace(at, corner=tuple(a + int(b) for a, b in zip(at.corner, offsets))) if len(offsets) else at


@rule("amdg.update_tensor_descriptor")
def update(
    machine: Machine, op: Any, given: Any, offsets: Value, bounds: Value, predicate: Value
) -> _Positioned:
    if len(bounds) or (len(offsets) and not op.clamp_bounds):
        raise Unsupported("moves the bounds of a descriptor")
    moved = _moved(_positioned(given), offsets)
    return moved if predicate is None else replace(moved, is_on=bool(predicate))


def _copy(machine: Machine, op: Any, is_on: bool, transfer: Callable[[], None]) -> Value:
    if op.barrier is not None:
        raise Unsupported("signals an mbarrier")
    queue = machine.watch.group.queue(AsyncWork.TENSOR_DATA_MOVER)
    if is_on:
        with machine.watch.asynchronously(queue):
            transfer()
    return np.int64(queue.commit())


def _block(op: Any, given: Any, corner: Value) -> Window:
    at = _moved(_positioned(given), corner)
    return block_at(at.descriptor, op.desc.type, at.corner)


def _rows(op: Any, given: Any, rows: Value, column: Value) -> Window:
    at = _positioned(given)
    return rows_at(at.descriptor, op.desc.type, rows + at.corner[0], at.corner[1] + int(column or 0))


@rule("amdg.async_tdm_copy_global_to_local")
def load(machine: Machine, op: Any, given: Any, corner: Value, view: View, predicate: Value, _: Any) -> Value:
    def transfer() -> None:
        view.write(_block(op, given, corner).read(machine.memory).reshape(op.result.type.dims))

    return _copy(machine, op, _positioned(given).is_on and (predicate is None or bool(predicate)), transfer)


@rule("amdg.async_tdm_copy_local_to_global")
def store(machine: Machine, op: Any, given: Any, corner: Value, view: View, _: Any) -> Value:
    window = _block(op, given, corner)
    return _copy(machine, op, _positioned(given).is_on, lambda: window.write(machine.memory, view.read()))


@rule("amdg.async_tdm_gather")
def gather(machine: Machine, op: Any, given: Any, rows: Value, column: Value, view: View, _: Any) -> Value:
    window = _rows(op, given, rows, column)
    return _copy(machine, op, _positioned(given).is_on, lambda: view.write(window.read(machine.memory)))


@rule("amdg.async_tdm_scatter")
def scatter(machine: Machine, op: Any, given: Any, rows: Value, column: Value, view: View, _: Any) -> Value:
    window = _rows(op, given, rows, column)
    return _copy(machine, op, _positioned(given).is_on, lambda: window.write(machine.memory, view.read()))


@rule("amdg.async_tdm_wait")
def wait(machine: Machine, op: Any, tokens: Value) -> Value:
    """With tokens, the lowering works out the count from them. A barrier follows."""
    group = machine.watch.group
    queue = group.queue(AsyncWork.TENSOR_DATA_MOVER)
    if len(tokens):
        group.learn({queue: max(map(int, tokens))})
    else:
        group.wait(queue, op.num)
    machine.watch.barrier()
    return np.int64(group.clock.get(queue, 0))
