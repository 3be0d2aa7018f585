"""Barriers in shared memory. A phase ends when its arrivals and its bytes are all there.

Whoever waits for that sees all that the arriving warps had seen, and the copies that brought the bytes.
"""

from typing import Any

from xdsl.ir import Operation

from ttxform.dialects.threads import threads_of
from ttxform.interp.machine import Machine
from ttxform.interp.numbers import Value
from ttxform.interp.races.clocks import NOTHING, Agent, Clock, joined
from ttxform.interp.races.race import located
from ttxform.interp.rules.shared import View
from ttxform.interp.rules.warps import Turns
from ttxform.interp.stops import Fault, Stop, Unsupported
from ttxform.interp.table import rule
from ttxform.ir.concurrency import AsyncWork


class Barrier(Agent):
    """Its ticks are its phases."""

    def __init__(self, op: Operation | None = None, count: int = 0) -> None:
        super().__init__()
        self.count, self.arrived, self.awaited_bytes = count, 0, 0
        self.last_op = op
        self.gathered: Clock = {}
        self.released: Clock = {}
        """What the end of the latest phase tells those who wait."""

    def signal(self, op: Operation, arrivals: int = 0, awaited_bytes: int = 0, seen: Clock = NOTHING) -> None:
        self.last_op, self.gathered = op, joined(self.gathered, seen)
        self.arrived += arrivals
        self.awaited_bytes += awaited_bytes
        if self.count and self.arrived >= self.count and self.awaited_bytes == 0:
            self.arrived, self.released = 0, {**self.gathered, self: self.commit()}

    def has_left(self, parity: int) -> bool:
        return (self.tick - 1) & 1 != parity

    def deadlock(self, parity: int) -> Stop:
        lacks = [f"{self.count - self.arrived} of its {self.count} arrivals"] * (self.arrived < self.count)
        lacks += [f"{self.awaited_bytes} bytes"] * (self.awaited_bytes > 0)
        state = f"lacks {' and '.join(lacks)}" if lacks else "was sent more bytes than it expects"
        notes = [f"the last op to signal or initialize it is {located(self.last_op)}"] if self.last_op else []
        return Fault(f"waits for a phase of parity {parity} that can never complete: it {state}", notes=notes)


def barrier_in(view: View) -> Barrier:
    """One that nothing initialized, as in a fragment of a kernel, has the count 0."""
    barriers, slot = view.storage.barriers, view.slots.item(0)
    return barriers.get(slot) or barriers.setdefault(slot, Barrier())


def arrive_after(machine: Machine, op: Operation, view: View, kind: AsyncWork, arrivals: int = 1) -> None:
    """Arrives once all that is in the group's queue of this kind is complete."""
    group = machine.watch.group
    queue = group.queue(kind)
    barrier_in(view).signal(op, arrivals, seen={**group.barrier(), queue: queue.commit()})


@rule("ttng.init_barrier", "amdg.init_barrier")
def initialize(machine: Machine, op: Any, view: View) -> None:
    view.storage.barriers[view.slots.item(0)] = Barrier(op, op.count)


@rule("ttng.barrier_expect")
def expect(machine: Machine, op: Any, view: View, predicate: Value) -> None:
    if predicate:
        barrier_in(view).signal(op, 1, op.size, machine.watch.group.barrier())


@rule("ttng.arrive_barrier")
def arrive(machine: Machine, op: Any, view: View, predicate: Value) -> None:
    """Lets one thread arrive for all, after a barrier."""
    if predicate is None or predicate:
        barrier_in(view).signal(op, op.count, seen=machine.watch.group.barrier())


@rule("ttng.async_copy_mbarrier_arrive")
def arrive_after_copies(machine: Machine, op: Any, view: View) -> None:
    """Lets every thread arrive, after adding to the count unless it is told not to."""
    arrive_after(machine, op, view, AsyncWork.COPY, threads_of(op).per_cta * bool(op.noIncrement))


@rule("ttng.wait_barrier")
def wait(machine: Machine, op: Any, view: View, phase: Value, predicate: Value, _: Value) -> None:
    if predicate is not None and not predicate:
        return
    barrier, parity, group = barrier_in(view), int(phase) & 1, machine.watch.group
    turns = machine.state.get(Turns) if barrier.count else None
    completes = turns.wait_until(lambda: barrier.has_left(parity)) if turns else barrier.has_left(parity)
    machine.watch.group = group
    if completes and barrier.count:
        group.learn(barrier.released)
    elif barrier.count and threads_of(op).ctas == 1:
        raise barrier.deadlock(parity)
    elif turns:
        raise Unsupported("waits for other CTAs, whose arrivals the interpreter does not count")
    else:
        group.learn({**barrier.gathered, barrier: barrier.commit()})
