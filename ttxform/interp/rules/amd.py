"""AMD's ops: buffer accesses, slices of registers and scaled casts."""

from itertools import product
from typing import Any

import numpy as np

from ttxform.dialects.history import release_of
from ttxform.dialects.threads import target_of
from ttxform.interp.claims import check_shared_scales
from ttxform.interp.machine import Machine
from ttxform.interp.numbers import F64, I64, Value, dtype_of, rounded, signed, unsigned
from ttxform.interp.rules.access import UPDATES, read, swap_if_equal, update, write
from ttxform.interp.rules.control import synchronize
from ttxform.interp.rules.dots import scale_factors, unpack_fp4
from ttxform.interp.rules.shared import View, box, check_contiguity
from ttxform.interp.table import elementwise, plain, rule
from ttxform.ir.concurrency import AsyncWork
from ttxform.releases import Lowering
from ttxform.targets import Family

_WINDOW_BYTES = (1 << 31) - 2

elementwise(
    *[f"amdg.{name}" for name in ("cond_barrier", "memory_counter_wait", "instruction_sched_hint")],
    *[
        f"rocdl.{name}"
        for name in ("s.setprio", "s.barrier", "iglp.opt", "sched.barrier", "sched.group.barrier")
    ],
    "llvm.fence",
)(synchronize)
plain({"amdg.in_thread_transpose": lambda x: x})


@rule("rocdl.workitem.id.x")
def thread_id(machine: Machine, op: Any) -> Value:
    """Gives 0. Scheduling uses the number only to choose the warps that stop at a barrier."""
    return dtype_of(op.res.type).type(0)


def _lanes(machine: Machine, op: Any, base: Value, offsets: Value, mask: Value) -> tuple[Value, Value]:
    """The addresses of a buffer op, and the lanes that reach memory.

    The offset in bytes has 32 bits and no sign. Outside the window nothing faults: a load gives 0
    and a store is dropped.
    """
    size = dtype_of(op.ptr.type.pointee).itemsize
    if hasattr(op, "contiguity"):
        check_contiguity(machine, op, op.offsets, base + signed(offsets).astype(I64) * size, mask, size)
    distances = unsigned(offsets * size).astype(I64)
    inside = distances + size <= _WINDOW_BYTES
    if not inside.all() and (missed := ~inside if mask is None else ~inside & mask).any():
        machine.outside_window.setdefault(op, int(np.broadcast_to(signed(offsets), missed.shape)[missed][0]))
    return base + distances, inside if mask is None else inside & mask


def _buffer_load(machine: Machine, op: Any, base: Value, offsets: Value, mask: Value, other: Value) -> Value:
    addresses, active = _lanes(machine, op, base, offsets, mask)
    values = read(machine.memory, addresses, dtype_of(op.ptr.type.pointee), active)
    return values if mask is None or other is None else np.where(mask, values, other)


@rule("amdg.buffer_load")
def load(
    machine: Machine, op: Any, base: Value, offsets: Value, _: Value, mask: Value, other: Value
) -> Value:
    return _buffer_load(machine, op, base, offsets, mask, other)


@rule("amdg.buffer_load_to_local")
def load_to_local(machine: Machine, op: Any, view: View, base: Value, offsets: Value, *rest: Value) -> None:
    mask, other, _ = rest
    with machine.watch.asynchronously(machine.watch.group.queue(AsyncWork.COPY)):
        view.write(_buffer_load(machine, op, base, offsets, mask, other))


@rule("amdg.buffer_store")
def store(
    machine: Machine, op: Any, values: Value, base: Value, offsets: Value, _: Value, mask: Value
) -> None:
    addresses, active = _lanes(machine, op, base, offsets, mask)
    write(machine.memory, addresses, values, active)


@rule("amdg.buffer_atomic_rmw")
def atomic_update(
    machine: Machine, op: Any, base: Value, offsets: Value, values: Value, *rest: Value
) -> Value:
    addresses, active = _lanes(machine, op, base, offsets, rest[-1])
    return update(machine.memory, addresses, UPDATES[op.atomic_rmw_op], [values], active)


@rule("amdg.buffer_atomic_cas")
def atomic_swap(machine: Machine, op: Any, base: Value, offsets: Value, *operands: Value) -> Value:
    addresses, active = _lanes(machine, op, base, offsets, None)
    return update(machine.memory, addresses, swap_if_equal, list(operands[:2]), active)


@rule("amdg.async_copy_local_to_global")
def copy_out(machine: Machine, op: Any, view: View, addresses: Value, mask: Value) -> None:
    with machine.watch.asynchronously(machine.watch.group.queue(AsyncWork.COPY)):
        write(machine.memory, addresses, view.read(), mask)


@rule("amdg.local_load_packed_transposed")
def load_repacked(machine: Machine, op: Any, view: View, token: None) -> Value:
    """Bytes that pair fp4 along M or N become bytes that pair them along K."""
    encoding, packed = op.result.type.encoding, unsigned(view.read())
    k, other = encoding.k_dim, packed.ndim - 2 + encoding.op_idx
    shape = [extent * 2 if dim == other else extent for dim, extent in enumerate(packed.shape)]
    nibbles = np.moveaxis(np.stack([packed & 15, packed >> 4], other + 1).reshape(shape), k, 0)
    return np.moveaxis(nibbles[0::2] | nibbles[1::2] << 4, 0, k).view(dtype_of(op.result.type))


@rule("amdg.extract_slice")
def extract_slice(machine: Machine, op: Any, x: Value) -> Value:
    return x[box(op.static_offsets, op.result.type.dims)]


@rule("amdg.concat")
def concatenate(machine: Machine, op: Any, tiles: Value) -> Value:
    whole = np.empty(op.result.type.dims, tiles[0].dtype)
    corners = product(*[range(0, extent, step) for extent, step in zip(whole.shape, tiles[0].shape)])
    for corner, tile in zip(corners, tiles):
        whole[box(corner, tile.shape)] = tile
    return whole


def _fp8_registers_per_scale(op: Any) -> int:
    target = target_of(op)
    is_cdna3 = target is not None and target.family is Family.CDNA3
    return 1 if is_cdna3 and release_of(op).has(Lowering.FP8_SCALE_PER_ELEMENT_ON_CDNA3) else 4


@rule("amdg.scaled_upcast_fp4", "amdg.scaled_upcast_fp8")
def scaled_upcast(machine: Machine, op: Any, x: Value, scale: Value) -> Value:
    is_fp4 = op.name.endswith("fp4")
    values = unpack_fp4(x, op.axis) if is_fp4 else x.astype(F64)
    factors = scale_factors(scale)
    for axis, (wanted, given) in enumerate(zip(values.shape, factors.shape)):
        factors = factors.repeat(wanted // given, axis)
    check_shared_scales(machine, op.output.type, factors, 8 if is_fp4 else _fp8_registers_per_scale(op))
    return rounded(values * factors, dtype_of(op.output.type))
