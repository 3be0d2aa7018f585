"""Forked processes that can be stopped in mid-task, and of which one may die without the others.

The standard library's pools can do only one of the two.
"""

import multiprocessing
import signal
from collections.abc import Callable, Generator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from ttxform.bridge.process import stop_workers
from ttxform.cli.signals import interrupt_on

Result = TypeVar("Result")
_SECONDS_TO_CLEAN_UP = 3


def _serve(task: Callable[[int], Any], connection: Connection, parents_ends: list[Connection]) -> None:
    with suppress(KeyboardInterrupt, EOFError, OSError):
        # Ctrl-C reaches the whole group, but the parent decides.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        interrupt_on(signal.SIGTERM)
        for end in parents_ends:
            end.close()
        while True:
            connection.send(task(connection.recv()))
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    stop_workers()


def in_processes(
    task: Callable[[int], Result], count: int, jobs: int, died: Callable[[int], Result]
) -> Generator[Result, None, None]:
    """`task(0)` to `task(count - 1)` in order, or `died(exit code)`. Closing it stops the processes."""
    context = multiprocessing.get_context("fork")
    processes: dict[Any, Any] = {}
    running: dict[Any, int] = {}
    results: dict[int, Result] = {}
    waiting = list(reversed(range(count)))

    def start_process() -> Any:
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(task, theirs, [ours, *processes]))
        process.start()
        processes[ours] = process
        theirs.close()
        return ours

    try:
        for number in range(count):
            while number not in results:
                while waiting and len(running) < jobs:
                    idle = next((end for end in processes if end not in running), None) or start_process()
                    running[idle] = waiting.pop()
                    with suppress(OSError):
                        idle.send(running[idle])
                ready: list[Any] = wait(list(running))
                for end in ready:
                    try:
                        results[running[end]] = end.recv()
                    except (EOFError, OSError):
                        processes[end].join()
                        results[running[end]] = died(processes.pop(end).exitcode)
                    del running[end]
            yield results.pop(number)
    finally:
        for end, process in processes.items():
            process.terminate() if end in running else end.close()
        for process in processes.values():
            process.join(_SECONDS_TO_CLEAN_UP)
            process.kill()
            process.join()
