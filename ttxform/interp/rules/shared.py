"""Shared-memory buffers and copies into them. A copy is complete as soon as it is issued.

A buffer is held by its logical elements, so swizzling and padding do not show. It starts with all
bits set, which is NaN for floats: reading what was never written spoils the result.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ttxform.analysis.axis.analysis import thread_run
from ttxform.interp.claims import check_claims, check_vectors
from ttxform.interp.machine import Machine
from ttxform.interp.memory import BufferSpec
from ttxform.interp.numbers import BOOL, I8, Value, dtype_of, full
from ttxform.interp.rules.access import UPDATES, read
from ttxform.interp.rules.control import synchronize
from ttxform.interp.stops import Fault, Unsupported
from ttxform.interp.table import elementwise, rule


@dataclass
class Storage:
    elements: Value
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
    def allocate(of: Any, initial: Value = None) -> "View":
        dtype = dtype_of(of.element_type)
        unset = np.full(of.size * dtype.itemsize, 1 if dtype == BOOL else 255, np.uint8).view(dtype)
        view = View(Storage(unset), np.arange(of.size).reshape(of.dims))
        if initial is not None:
            view.write(initial)
        return view

    def with_slots(self, slots: Value) -> "View":
        return View(self.storage, slots, self.is_inside)

    def _checked_slots(self) -> Value:
        if not self.is_inside:
            raise Fault("uses a buffer past the end of its ring")
        return self.slots

    def read(self) -> Value:
        return self.storage.elements.take(self._checked_slots())

    def write(self, values: Value) -> None:
        self.storage.elements[self._checked_slots()] = values.reshape(self.slots.shape)


def contents(operand: Value) -> Value:
    """Of an operand that may be in registers or in a buffer."""
    return operand.read() if isinstance(operand, View) else operand


elementwise("ttg.local_dealloc", "ttg.async_commit_group", "ttg.async_wait")(synchronize)


@rule("ttg.local_alloc")
def allocate(machine: Machine, op: Any, initial: Value) -> View:
    return View.allocate(op.result.type, initial)


@rule("ttg.local_load")
def load(machine: Machine, op: Any, view: View, token: None) -> Value:
    return view.read()


@rule("ttg.local_store")
def store(machine: Machine, op: Any, values: Value, view: View) -> None:
    view.write(values)


def _indexed(view: View, indices: Value, axis: int) -> View:
    return view.with_slots(np.take_along_axis(view.slots, indices % view.slots.shape[axis], axis))


@rule("ttg.local_gather")
def gather(machine: Machine, op: Any, view: View, indices: Value, token: None) -> Value:
    return _indexed(view, indices, op.axis).read()


@rule("ttg.local_scatter")
def scatter(machine: Machine, op: Any, view: View, values: Value, indices: Value, token: None) -> None:
    _indexed(view, indices, op.axis).write(values)


@rule("ttg.local_atomic_scatter_rmw")
def scatter_update(
    machine: Machine, op: Any, view: View, values: Value, indices: Value, mask: Value
) -> Value:
    slots, elements = _indexed(view, indices, op.axis).slots, view.storage.elements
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
    """The `contiguity` of an op widens its accesses, whatever the axis analysis finds."""
    if op.contiguity > 1:
        dim, held = thread_run(lanes.type)
        check_vectors(machine, addresses, mask, dim, min(op.contiguity, held), size)


@rule("ttg.async_copy_global_to_local")
def copy_in(machine: Machine, op: Any, addresses: Value, view: View, mask: Value, other: Value) -> None:
    dtype = view.storage.elements.dtype
    check_claims(machine, op.src, op.mask, addresses, mask)
    check_contiguity(machine, op, op.src, addresses, mask, dtype.itemsize)
    view.write(read(machine.memory, addresses, dtype, mask, other))


@rule("ttg.global_scratch_alloc")
def allocate_scratch(machine: Machine, op: Any) -> Value:
    if op not in machine.state:
        machine.state[op] = np.int64(machine.memory.allocate(BufferSpec("scratch", I8, op.nbytes)).address)
    return machine.state[op]
