"""Warp specialization. The partitions take turns, each running until it has to wait."""

import threading
from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from typing import Any

from xdsl.ir import Region

from ttxform.interp.machine import Machine
from ttxform.interp.numbers import Value
from ttxform.interp.races.clocks import Group
from ttxform.interp.stops import Unsupported
from ttxform.interp.table import rule


class Turns:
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

    def wait_until(self, condition: Callable[[], bool]) -> bool:
        """Returns False if all others wait too, so that the condition can never come true."""
        self._waiting.append((condition, turn := threading.Semaphore(0)))
        self._turn_over.release()
        turn.acquire()
        if self._failure is not None:
            raise Unsupported("waits for a partition that has failed")
        return condition()


@rule("ttg.warp_specialize", compact=True)
def specialize(machine: Machine, op: Any) -> Value:
    """All warps meet at a barrier before the partitions start, and after they end."""
    watch, regions = machine.watch, op.partitions.partitionRegions
    captures = [machine.values[value] for value in op.partitions.explicitCaptures]

    def run(group: Group, region: Region, arguments: list[Value]) -> Value:
        watch.group = group
        return machine.run(region, arguments)

    watch.barrier()
    default, workers = watch.group, [Group(watch.group.clock) for _ in regions]
    jobs = [partial(run, group, region, captures) for group, region in zip(workers, regions)]
    machine.state[Turns], watch.in_partitions = Turns(), True
    try:
        results = machine.state[Turns].run([partial(run, default, op.defaultRegion, []), *jobs])[0]
    finally:
        del machine.state[Turns]
    watch.group, watch.in_partitions = default, False
    for group in workers:
        default.learn(group.barrier())
    watch.barrier()
    return results
