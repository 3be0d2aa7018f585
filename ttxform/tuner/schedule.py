"""Shares the budget out among the kernels' searches, and keeps the workshop busy."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from math import inf
from time import monotonic
from typing import Any, NamedTuple

from ttxform.tuner.journal import Journal
from ttxform.tuner.search import Result, Search, key_of
from ttxform.tuner.workshop import Workshop

SECONDS_FOR_EACH = 25
"""The default budget, in processor-seconds for each kernel."""


class Budget(NamedTuple):
    """One of the two is given."""

    seconds: float | None = None
    """On the clock, for all kernels. Each gets a share like its share of the program's time."""
    for_each: float | None = None
    """Processor-seconds for every kernel alike."""


class Schedule:
    def __init__(
        self, searches: Sequence[Search], workshop: Workshop, budget: Budget, journal: Journal
    ) -> None:
        self._searches, self._workshop, self._budget, self._journal = searches, workshop, budget, journal
        self._open = [search for search in searches if not search.obstacle]
        self._resumed = sum(search.spent for search in searches) / workshop.jobs
        self._started: float | None = None
        """It is set by the first result, as no budget should pay for starting the processes."""

    def _elapsed(self) -> float:
        return self._resumed + (0 if self._started is None else monotonic() - self._started)

    def _used(self, search: Search, more: int = 0) -> float:
        """The share of the budget that is gone once the running attempts and `more` have ended."""
        if self._budget.seconds is not None:
            return (self._elapsed() + more * search.cost) / self._budget.seconds
        return (search.spent + (len(search.running) + more) * search.cost) / (self._budget.for_each or 1)

    def progress(self) -> float:
        used = sum(min(self._used(search), 1) for search in self._open)
        return 1 - (len(self._open) - used) / len(self._searches)

    def _has_work(self, search: Search) -> bool:
        # Triton's build tells a kernel's share. One that has a budget of its own also gets to -O.
        is_owed = len(search.results) + len(search.running) < (1 if self._budget.for_each is None else 2)
        return (is_owed or self._used(search, 1) <= 1) and search.next_attempt() is not None

    def _seconds_left(self, search: Search) -> float:
        """For one more compile. Some take many times the usual, and must not overrun the budget by that."""
        if len(search.results) < 2:
            return inf
        whole = self._budget.seconds or self._budget.for_each or 0
        # Processor time is shared by the compiles that run side by side.
        sharing = 1 if self._budget.seconds else 1 + len(search.running)
        return max(whole * (1 - self._used(search)) / sharing, 2 * search.cost, 1)

    def _urgency(self, search: Search) -> tuple[Any, ...]:
        """The least goes first."""
        if self._budget.seconds is None:
            return len(search.running), not search.results
        given = search.spent + (len(search.running) + 1) * search.cost
        return search.reference is not None, given / max(search.microseconds, 1e-9)

    def run(self, on_progress: Callable[[Search], None]) -> None:
        """Ends when each search has its outcome or an obstacle."""
        # One thread more than builders, as there is mostly one that waits for the device.
        threads, pending = self._workshop.jobs + 1, dict[Future[Any], Search]()
        pool = ThreadPoolExecutor(threads)
        try:
            while self._open or pending:
                with_work = list(filter(self._has_work, self._open))
                for search in [each for each in self._open if not each.running and each not in with_work]:
                    self._open.remove(search)
                    if not search.obstacle:
                        pending[pool.submit(self._workshop.conclude, search)] = search
                if with_work and len(pending) < threads:
                    search = min(with_work, key=self._urgency)
                    attempt = search.next_attempt()
                    assert attempt is not None
                    seconds = self._seconds_left(search)
                    search.running[key_of(attempt.variant)] = attempt
                    pending[pool.submit(self._workshop.attempt, search, attempt, seconds)] = search
                    continue
                for done in wait(pending, return_when=FIRST_COMPLETED).done:
                    search, found = pending.pop(done), done.result()
                    if isinstance(found, Result):
                        search.record(found)
                        self._journal.add(search, found)
                        if self._started is None:
                            self._started = monotonic() - found.seconds / self._workshop.jobs
                    else:
                        search.outcome = found
                    on_progress(search)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
