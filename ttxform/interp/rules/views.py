"""Ops that rearrange elements."""

from functools import lru_cache
from typing import Any

import numpy as np

from ttxform.interp.machine import Machine
from ttxform.interp.numbers import I32, Value, signed
from ttxform.interp.table import Function, elementwise, plain, rule
from ttxform.ir.types import TensorType

plain(dict.fromkeys(("tt.splat", "tt.broadcast", "ttg.convert_layout", "gluon.set_auto_layout"), lambda x: x))


@elementwise("tt.make_range")
def make_range(op: Any) -> Function:
    values = np.arange(op.start, op.end, dtype=I32)
    return lambda: values


@elementwise("tt.expand_dims")
def expand_dims(op: Any) -> Function:
    index = (slice(None),) * op.axis + (None,)
    return lambda x: x[index] if x.ndim else x


@elementwise("tt.trans")
def transpose(op: Any) -> Function:
    order = op.order
    return lambda x: x.transpose(order) if x.ndim else x


@rule("tt.unsplat")
def unsplat(machine: Machine, op: Any, x: Value) -> Value:
    return x.reshape(-1)[0]


@rule("tt.join")
def join(machine: Machine, op: Any, a: Value, b: Value) -> Value:
    return np.stack([a, b], axis=-1)


@rule("tt.split")
def split(machine: Machine, op: Any, x: Value) -> Value:
    return [x[..., 0], x[..., 1]]


@rule("tt.gather")
def gather(machine: Machine, op: Any, x: Value, indices: Value) -> Value:
    # An index out of range is undefined. GPUs do not trap on it, and kernels mask the result.
    return np.take_along_axis(x, signed(indices).astype(np.int64) % x.shape[op.axis], op.axis)


@rule("tt.reshape")
def reshape(machine: Machine, op: Any, x: Value) -> Value:
    return _reordered(machine, op, x.reshape(-1)) if op.allow_reorder else x.reshape(op.result.type.dims)


@rule("tt.cat")
def concatenate(machine: Machine, op: Any, a: Value, b: Value) -> Value:
    return _reordered(machine, op, np.concatenate([a.reshape(-1), b.reshape(-1)]))


def _reordered(machine: Machine, op: Any, flat: Value) -> Value:
    if machine.options.reorder:
        machine.reordered = True
        flat = flat[_sources(op.operands[0].type, op.result.type)]
    return flat.reshape(op.result.type.dims)


@lru_cache(maxsize=64)
def _sources(source: TensorType, result: TensorType) -> Value:
    """For each element of the result, which of the operands' it is.

    With layouts, each thread keeps its registers, as on a GPU. Without, any order will do.
    """
    if source.encoding is not None and result.encoding is not None:
        old, new = _elements_by_thread(source), _elements_by_thread(result)
        old = np.hstack([old + start for start in range(0, result.size, source.size)])
        if old.shape == new.shape:
            sources = np.zeros(result.size, np.int64)
            sources[new] = old
            return sources
    return np.random.default_rng(result.size).permutation(result.size)


def _elements_by_thread(tensor: TensorType) -> Value:
    """The row-major index of the element in each thread (row) and register (column)."""
    from ttxform.dialects.encodings import layout_of

    layout = layout_of(tensor).without_zero_registers()
    indices = np.zeros(1, np.int64)
    for basis in (*layout.register, *layout.lane, *layout.warp, *layout.block):
        indices = np.concatenate([indices, indices ^ basis])
    return indices.reshape(-1, layout.size("register"))
