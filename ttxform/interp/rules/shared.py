"""Shared-memory buffers and copies into them. A copy's data moves at once; reading it early is a race.

A buffer is held by its logical elements, so swizzling and padding do not show. It starts with all
bits set, which is NaN for floats: reading what was never written spoils the result.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ttxform.analysis.axis.analysis import thread_run
from ttxform.dialects.history import release_of
from ttxform.dialects.threads import target_of
from ttxform.interp.claims import check_claims, check_vectors
from ttxform.interp.machine import Machine
from ttxform.interp.memory import BufferSpec
from ttxform.interp.numbers import BOOL, I8, Value, dtype_of, full
from ttxform.interp.races.buffers import History
from ttxform.interp.races.watch import Watch
from ttxform.interp.rules.access import UPDATES, read
from ttxform.interp.stops import Fault, Unsupported
from ttxform.interp.table import rule
from ttxform.ir.concurrency import AsyncWork
from ttxform.releases import Lowering


@dataclass
class Storage:
    elements: Value
    watch: Watch
    history: History
    barriers: dict[int, Any] = field(default_factory=dict)
    """The mbarriers that live here, by slot."""


@dataclass(frozen=True)
class View:
    """A memory descriptor: for each of its elements, a slot of the storage."""

    storage: Storage
    slots: Value
    is_inside: bool = True
    """Indexing past a ring of buffers is harmless until the result is used."""

    @staticmethod
    def allocate(machine: Machine, op: Any, initial: Value, is_shared: bool = True) -> "View":
        of = op.result.type
        dtype = dtype_of(of.element_type)
        unset = np.full(of.size * dtype.itemsize, 1 if dtype == BOOL else 255, np.uint8).view(dtype)
        storage = Storage(unset, machine.watch, machine.watch.history(op, is_shared))
        view = View(storage, np.arange(of.size).reshape(of.dims))
        if initial is not None:
            view.write(initial)
        return view

    def with_slots(self, slots: Value) -> "View":
        return View(self.storage, slots, self.is_inside)

    def accessed(self, writes: bool) -> Value:
        """The slots, for an access that is then checked for races."""
        if not self.is_inside:
            raise Fault("uses a buffer past the end of its ring")
        self.storage.watch.access_buffer(self.storage.history, self.slots, writes)
        return self.slots

    def read(self) -> Value:
        return self.storage.elements.take(self.accessed(writes=False))

    def write(self, values: Value) -> None:
        self.storage.elements[self.accessed(writes=True)] = values.reshape(self.slots.shape)


def contents(operand: Value) -> Value:
    """The elements of an operand that may be in registers or in a buffer."""
    return operand.read() if isinstance(operand, View) else operand


@rule("ttg.local_alloc")
def allocate(machine: Machine, op: Any, initial: Value) -> View:
    return View.allocate(machine, op, initial)


@rule("ttg.local_dealloc")
def free(machine: Machine, op: Any, view: View) -> None:
    machine.watch.access_buffer(view.storage.history, view.slots, writes=True, frees=True)


@rule("ttg.local_load")
def load(machine: Machine, op: Any, view: View, token: None) -> Value:
    return view.read()


@rule("ttg.local_store")
def store(machine: Machine, op: Any, values: Value, view: View) -> None:
    view.write(values)


def _indexed(view: View, indices: Value, axis: int, writes: bool) -> Value:
    return np.take_along_axis(view.accessed(writes), indices % view.slots.shape[axis], axis)


@rule("ttg.local_gather")
def gather(machine: Machine, op: Any, view: View, indices: Value, token: None) -> Value:
    return view.storage.elements[_indexed(view, indices, op.axis, writes=False)]


@rule("ttg.local_scatter")
def scatter(machine: Machine, op: Any, view: View, values: Value, indices: Value, token: None) -> None:
    view.storage.elements[_indexed(view, indices, op.axis, writes=True)] = values


@rule("ttg.local_atomic_scatter_rmw")
def scatter_update(
    machine: Machine, op: Any, view: View, values: Value, indices: Value, mask: Value
) -> Value:
    slots, elements = _indexed(view, indices, op.axis, writes=True), view.storage.elements
    old = np.zeros(values.shape, values.dtype)
    for lane in zip(*full(np.True_ if mask is None else mask, values.shape).nonzero()):
        old[lane] = elements[slots[lane]]
        elements[slots[lane]] = UPDATES[op.atomic_rmw_op](old[lane], values[lane])
    return old


@rule("ttg.memdesc_index")
def index(machine: Machine, op: Any, ring: View, number: Value) -> View:
    is_inside = ring.is_inside and 0 <= number < len(ring.slots)
    return View(ring.storage, ring.slots[number if is_inside else 0], bool(is_inside))


@rule("ttg.memdesc_subslice")
def subslice(machine: Machine, op: Any, view: View) -> View:
    return view.with_slots(view.slots[box(op.offsets, op.result.type.dims)])


def box(corner: Any, dims: Any) -> tuple[slice, ...]:
    return tuple(slice(start, start + extent) for start, extent in zip(corner, dims))


@rule("ttg.memdesc_trans")
def transpose(machine: Machine, op: Any, view: View) -> View:
    return view.with_slots(view.slots.transpose(op.order))


@rule("ttg.memdesc_reshape")
def reshape(machine: Machine, op: Any, view: View) -> View:
    return view.with_slots(view.slots.reshape(op.result.type.dims))


@rule("ttg.memdesc_reinterpret")
def reinterpret(machine: Machine, op: Any, view: View) -> View:
    old, new = op.src.type, op.result.type
    if (old.dims, old.element_type, old.encoding) != (new.dims, new.element_type, new.encoding):
        raise Unsupported("depends on where a buffer's bytes are, which the interpreter does not follow")
    return view


def check_contiguity(machine: Machine, op: Any, lanes: Any, addresses: Value, mask: Value, size: int) -> None:
    """Checks the vectors that an op's `contiguity` claims: lowering trusts it over the axis analysis."""
    if op.contiguity > 1:
        dim, held = thread_run(lanes.type)
        check_vectors(machine, addresses, mask, dim, min(op.contiguity, held), size)


@rule("ttg.async_copy_global_to_local")
def copy_in(machine: Machine, op: Any, addresses: Value, view: View, mask: Value, other: Value) -> None:
    dtype = view.storage.elements.dtype
    check_claims(machine, op.src, op.mask, addresses, mask)
    check_contiguity(machine, op, op.src, addresses, mask, dtype.itemsize)
    with machine.watch.asynchronously(machine.watch.group.queue(AsyncWork.COPY)):
        view.write(read(machine.memory, addresses, dtype, mask, other))


@rule("ttg.async_commit_group")
def commit(machine: Machine, op: Any, _: Value) -> Value:
    """Closes a group of copies. The token is the number of the group."""
    return np.int64(machine.watch.group.queue(AsyncWork.COPY).commit())


@rule("ttg.async_wait", "amdg.async_wait")
def wait(machine: Machine, op: Any, tokens: Value) -> Value:
    """Waits for copies. AMD's wait counts instructions, which are not followed, so it completes all."""
    group, target = machine.watch.group, target_of(op)
    queue = group.queue(AsyncWork.COPY)
    named = [int(token) for token in tokens if token is not None]
    if named and target is not None and target.is_amd and release_of(op).has(Lowering.AMD_WAITS_FROM_TOKENS):
        group.learn({queue: max(named)})
    elif op.name == "ttg.async_wait":
        group.wait(queue, op.num)
    else:
        group.learn({queue: queue.commit()})
    # Each thread waits for its own copies, so Triton puts a barrier next.
    machine.watch.barrier()
    return np.int64(group.clock.get(queue, 0))


@rule("ttg.global_scratch_alloc")
def allocate_scratch(machine: Machine, op: Any) -> Value:
    if op not in machine.state:
        machine.state[op] = np.int64(machine.memory.allocate(BufferSpec("scratch", I8, op.nbytes)).address)
    return machine.state[op]
