"""Warp specialization and mbarriers. The partitions take turns, each running until it has to wait."""

import threading
from collections.abc import Callable
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from typing import Any

from ttxform.interp.machine import Machine
from ttxform.interp.numbers import Value
from ttxform.interp.rules.shared import View
from ttxform.interp.stops import Unsupported
from ttxform.interp.table import rule


@dataclass
class Barrier:
    count: int
    arrived: int = 0
    awaited_bytes: int = 0
    phase: int = 0


def _slot(view: View) -> int:
    return int(view.slots.flat[0])


def signal(view: View, arrivals: int = 0, awaited_bytes: int = 0) -> None:
    if (barrier := view.storage.barriers.get(_slot(view))) is not None:
        barrier.arrived += arrivals
        barrier.awaited_bytes += awaited_bytes
        if barrier.arrived >= barrier.count and barrier.awaited_bytes == 0:
            barrier.arrived, barrier.phase = 0, barrier.phase ^ 1


class _Turns:
    """Runs jobs on threads, one at a time and in a fixed order."""

    def __init__(self) -> None:
        self._waiting: list[tuple[Callable[[], bool], threading.Semaphore]] = []
        self._failure: BaseException | None = None
        self._turn_over = threading.Semaphore(0)

    def run(self, jobs: list[Callable[[], Value]]) -> list[Value]:
        results: list[Value] = [None] * len(jobs)

        def work(number: int) -> None:
            try:
                self.wait_until(lambda: True)
                results[number] = jobs[number]()
            except BaseException as failure:
                self._failure = self._failure or failure
            self._turn_over.release()

        for number in range(len(jobs)):
            threading.Thread(target=copy_context().run, args=(work, number), daemon=True).start()
            self._turn_over.acquire()
        while self._waiting:
            # If none can go on, the first is woken all the same and reports that.
            ready = next((entry for entry in self._waiting if entry[0]()), self._waiting[0])
            self._waiting.remove(ready)
            ready[1].release()
            self._turn_over.acquire()
        if self._failure is not None:
            raise self._failure
        return results

    def wait_until(self, condition: Callable[[], bool]) -> None:
        self._waiting.append((condition, turn := threading.Semaphore(0)))
        self._turn_over.release()
        turn.acquire()
        if self._failure is not None or not condition():
            raise Unsupported("waits, as do all other partitions")


@rule("ttg.warp_specialize", compact=True)
def specialize(machine: Machine, op: Any) -> Value:
    captures = [machine.values[value] for value in op.partitions.explicitCaptures]
    jobs = [partial(machine.run, region, captures) for region in op.partitions.partitionRegions]
    machine.state[_Turns] = turns = _Turns()
    try:
        return turns.run([partial(machine.run, op.defaultRegion), *jobs])[0]
    finally:
        del machine.state[_Turns]


@rule("ttng.init_barrier", "amdg.init_barrier")
def initialize(machine: Machine, op: Any, view: View) -> None:
    view.storage.barriers[_slot(view)] = Barrier(op.count)


@rule("ttng.barrier_expect")
def expect(machine: Machine, op: Any, view: View, predicate: Value) -> None:
    if predicate:
        signal(view, 1, op.size)


@rule("ttng.arrive_barrier")
def arrive(machine: Machine, op: Any, view: View, predicate: Value) -> None:
    if predicate is None or predicate:
        signal(view, op.count)


@rule("ttng.async_copy_mbarrier_arrive")
def arrive_after_copies(machine: Machine, op: Any, view: View) -> None:
    signal(view, int(op.noIncrement))


@rule("ttng.wait_barrier")
def wait(machine: Machine, op: Any, view: View, phase: Value, predicate: Value, _: Value) -> None:
    """Without partitions, whatever could be waited for has already happened."""
    barrier = view.storage.barriers.get(_slot(view))
    if _Turns in machine.state and barrier is not None and (predicate is None or predicate):
        machine.state[_Turns].wait_until(lambda: barrier.phase != phase & 1)
