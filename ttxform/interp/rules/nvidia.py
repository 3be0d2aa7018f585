"""NVIDIA's ops: TMA copies, warp-group dots, tensor memory and the fifth generation of MMA."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from typing import Any

import numpy as np

from ttxform.dialects.history import release_of
from ttxform.interp.machine import Machine
from ttxform.interp.numbers import Value, dtype_of, is_float, unsigned
from ttxform.interp.rules.control import synchronize
from ttxform.interp.rules.descriptors import Descriptor, Window, block_at, rows_at
from ttxform.interp.rules.dots import multiply_add, scaled
from ttxform.interp.rules.mbarriers import arrive_after, barrier_in
from ttxform.interp.rules.shared import View, contents
from ttxform.interp.stops import Unsupported
from ttxform.interp.table import elementwise, rule
from ttxform.ir.concurrency import AsyncWork
from ttxform.releases import Lowering

_ORDERING_OPS = """fence_async_shared fence_mbarrier_init_release_cluster cluster_arrive inval_barrier
    tensormap_fenceproxy_acquire tmem_wait"""
elementwise(*[f"ttng.{name}" for name in _ORDERING_OPS.split()])(synchronize)


@rule("ttng.cluster_barrier", "ttng.cluster_wait")
def meet_cluster(machine: Machine, op: Any) -> None:
    machine.watch.barrier(of_cluster=True)


@rule("ttng.tensormap_create")
def create_map(machine: Machine, op: Any, place: Value, base: Value, _: Value, *layout: Value) -> None:
    """Makes a descriptor. Dimensions come inner first, and strides in bytes without the inner one."""
    extents, byte_strides, _ = layout
    size = dtype_of(op.global_address.type.pointee).itemsize
    strides = (*(int(stride) // size for stride in byte_strides[::-1]), 1)
    inner, *outer = map(int, extents)
    # Padded fp4 is counted in values there, and in bytes here.
    shape = (*outer[::-1], inner // 2 if op.elem_type == op.PADDED_FP4 else inner)
    machine.state[Descriptor, int(place)] = Descriptor(int(base), shape, strides, op.fill_mode == 1)


@rule("ttng.reinterpret_tensor_descriptor")
def find_map(machine: Machine, op: Any, place: Value) -> Descriptor | None:
    """A pipelined loop also names the maps of iterations that do not exist, but copies through none."""
    return machine.state.get((Descriptor, int(place)))


def _fetch(machine: Machine, op: Any, window: Window, place: View, view: View) -> None:
    barrier = barrier_in(place)
    with machine.watch.asynchronously(barrier):
        view.write(values := window.read(machine.memory))
    # A barrier expects one CTA's share.
    of = op.result.type
    shares = prod(of.dims) // prod(of.encoding.shape_per_cta(of.dims))
    barrier.signal(op, awaited_bytes=-values.nbytes // shares)


@contextmanager
def _committed(machine: Machine, kind: AsyncWork) -> Iterator[None]:
    """For an asynchronous op that is a group of its own."""
    queue = machine.watch.group.queue(kind)
    with machine.watch.asynchronously(queue):
        yield
    queue.commit()


@rule("ttng.async_tma_copy_global_to_local")
def copy_in(
    machine: Machine, op: Any, descriptor: Descriptor, corner: Value, offsets: Value, *rest: Value
) -> None:
    barrier, view, predicate = rest
    if offsets:
        raise Unsupported("is in im2col mode, which the interpreter cannot run")
    padded = getattr(op.desc.type.encoding, "fp4_padded", False)
    if padded and not release_of(op).has(Lowering.PADDED_FP4_COORDINATES):
        corner = [*corner[:-1], corner[-1] // 2]
    if predicate:
        _fetch(machine, op, block_at(descriptor, op.desc.type, corner), barrier, view)


@rule("ttng.async_tma_gather")
def gather(
    machine: Machine, op: Any, descriptor: Descriptor, rows: Value, column: Value, *rest: Value
) -> None:
    barrier, view, predicate = rest
    if predicate:
        _fetch(machine, op, rows_at(descriptor, op.desc.type, rows, column), barrier, view)


@rule("ttng.async_tma_copy_local_to_global")
def copy_out(machine: Machine, op: Any, descriptor: Descriptor, corner: Value, view: View) -> None:
    with _committed(machine, AsyncWork.BULK_STORE):
        block_at(descriptor, op.desc.type, corner).write(machine.memory, view.read())


@rule("ttng.async_tma_reduce")
def reduce_out(machine: Machine, op: Any, descriptor: Descriptor, corner: Value, view: View) -> None:
    with _committed(machine, AsyncWork.BULK_STORE):
        block_at(descriptor, op.desc.type, corner).reduce(machine.memory, view.read(), op.kind, op.desc.type)


@rule("ttng.async_tma_scatter")
def scatter(
    machine: Machine, op: Any, descriptor: Descriptor, rows: Value, column: Value, view: View
) -> None:
    with _committed(machine, AsyncWork.BULK_STORE):
        rows_at(descriptor, op.desc.type, rows, column).write(machine.memory, view.read())


@rule("ttng.async_tma_store_wait")
def wait_for_stores(machine: Machine, op: Any) -> None:
    machine.watch.group.wait(machine.watch.group.queue(AsyncWork.BULK_STORE), op.pendings)


@rule("ttng.warp_group_dot")
def warp_group_dot(machine: Machine, op: Any, a: Value, b: View, c: Value, use_c: Value) -> Value:
    with _committed(machine, AsyncWork.WARP_GROUP_DOT):
        result = multiply_add(contents(a), b.read(), c if use_c is None or use_c else np.zeros_like(c))
    machine.watch.start_dot(result)
    if not op.isAsync:
        machine.watch.wait_for_dots(0)
    return result


@rule("ttng.warp_group_dot_wait", compact=True)
def wait_for_dots(machine: Machine, op: Any, values: Value) -> Value:
    machine.watch.wait_for_dots(op.pendings)
    return list(values)


def _with_token(op: Any, *values: Value) -> list[Value]:
    return [*values, None][: len(op.results)]


@rule("ttng.tmem_alloc")
def allocate(machine: Machine, op: Any, initial: Value) -> Value:
    return _with_token(op, View.allocate(machine, op, initial, is_shared=False))


@rule("ttng.tmem_load")
def load(machine: Machine, op: Any, view: View, token: None) -> Value:
    values = view.read()
    if op.red is None:
        return _with_token(op, values)
    extremes = {"max": (np.fmax, np.maximum), "min": (np.fmin, np.minimum)}[op.redOp.keyword][bool(op.NaN)]
    return [values, *[None] * (op.token is not None), extremes.reduce(abs(values) if op.abs else values, -1)]


@rule("ttng.tmem_store")
def store(machine: Machine, op: Any, view: View, token: None, values: Value, predicate: Value) -> None:
    if predicate:
        view.write(values)


@rule("ttng.tmem_subslice")
def subslice(machine: Machine, op: Any, view: View) -> View:
    return view.with_slots(view.slots.take(op.offset + np.arange(op.result.type.dims[op.dim]), op.dim))


def _scale_rows(view: View, rows: int) -> Value:
    """A buffer as a matrix. One of another shape holds scales in chunks of 128 by 4, laid out as 32x4x4."""
    values = view.read()
    if values.ndim == 2 and len(values) == rows:
        return values
    if rows % 128 or values.size % (4 * rows):
        raise Unsupported("takes packed scales that do not fill whole chunks")
    return values.reshape(rows // 128, -1, 32, 4, 4).transpose(0, 3, 2, 1, 4).reshape(rows, -1)


@rule("ttng.tmem_copy")
def copy(machine: Machine, op: Any, source: View, target: View, barrier: View | None) -> None:
    with _committed(machine, AsyncWork.TENSOR_MEMORY_DOT):
        target.write(_scale_rows(source, len(target.slots)))
    if barrier is not None:
        arrive_after(machine, op, barrier, AsyncWork.TENSOR_MEMORY_DOT)


def _accumulate(a: Value, b: Value, d: View, use_d: Value) -> None:
    d.write(multiply_add(a, b, d.read() if use_d else np.zeros(d.slots.shape, d.storage.elements.dtype)))


@contextmanager
def _issued(machine: Machine, op: Any, barriers: Value, arrivals: Value) -> Iterator[None]:
    group = machine.watch.group
    with _committed(machine, AsyncWork.TENSOR_MEMORY_DOT):
        yield
    if not op.is_async:
        group.wait(group.queue(AsyncWork.TENSOR_MEMORY_DOT), 0)
    for place, arrives in zip(barriers, arrivals):
        if arrives:
            arrive_after(machine, op, place, AsyncWork.TENSOR_MEMORY_DOT)


@rule("ttng.tc_gen5_mma")
def mma(machine: Machine, op: Any, a: View, b: View, d: View, token: None, *control: Value) -> None:
    use_d, predicate, barriers, arrivals = control
    if not predicate:
        return
    with _issued(machine, op, barriers, arrivals):
        left, right = a.read(), b.read()
        if op.is_unsigned and not is_float(left.dtype):
            left, right = unsigned(left), unsigned(right)
        _accumulate(left, right, d, use_d)


@rule("ttng.tc_gen5_mma_scaled")
def scaled_mma(machine: Machine, op: Any, a: View, b: View, d: View, token: None, *rest: Value) -> None:
    a_scale, b_scale, use_d, predicate, barriers, arrivals = rest
    if not predicate:
        return
    with _issued(machine, op, barriers, arrivals):
        rows, columns = d.slots.shape
        left = scaled(a.read(), op.a_type, _scale_rows(a_scale, rows), a.slots.shape[0] == rows)
        right = scaled(b.read().T, op.b_type, _scale_rows(b_scale, columns), b.slots.shape[1] == columns)
        _accumulate(left, right.T, d, use_d)


@rule("ttng.tc_gen5_commit")
def commit(machine: Machine, op: Any, barrier: View, predicate: Value, _: Value) -> None:
    if predicate is None or predicate:
        arrive_after(machine, op, barrier, AsyncWork.TENSOR_MEMORY_DOT)


# Cluster launch control. The hardware may refuse any request, and here it refuses all.
_REFUSAL = np.zeros(2, np.int64)


@rule("ttng.clc_try_cancel_sync")
def request_program(machine: Machine, op: Any) -> Value:
    return _REFUSAL


@rule("ttng.clc_try_cancel")
def start_request(machine: Machine, op: Any, answer: View, place: View) -> None:
    barrier = barrier_in(place)
    with machine.watch.asynchronously(barrier):
        answer.write(_REFUSAL)
    barrier.signal(op, awaited_bytes=-_REFUSAL.nbytes)


@rule("ttng.clc_load_result")
def read_answer(machine: Machine, op: Any, answer: View) -> Value:
    return answer.read()[0]


@rule("ttng.clc_is_canceled")
def is_granted(machine: Machine, op: Any, answer: Value) -> Value:
    return answer != 0


@rule("ttng.clc_get_program_id")
def granted_program(machine: Machine, op: Any, answer: Value) -> Value:
    """Undefined, as nothing was granted."""
    return np.int32(0)
