"""Carries out attempts: it owns the processes that compile and the one that has the device."""

import hashlib
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from math import inf
from queue import LifoQueue
from typing import Any

from ttxform.bridge.builds import Binary
from ttxform.devices.device import NoGpu
from ttxform.devices.isolated import Isolated, Lost
from ttxform.errors import TtxformError
from ttxform.pipeline.plan import Plan
from ttxform.pipeline.variants import Variant
from ttxform.targets import Target, parse_target
from ttxform.tuner.bench import Bench, Rejected, Timed
from ttxform.tuner.builder import Builder
from ttxform.tuner.search import DEFAULT, TRITONS, Attempt, Outcome, Result, Search, decide, key_of
from ttxform.tuner.subjects import Subject

_ROUNDS, _FINAL_ROUNDS = 12, 40
_PATIENCE = 4
"""Times the limit, for Triton's build and that of `-O`, on which all else rests, and for several runs."""


class _Clock:
    """Adds up the time of work, without that of waiting for a turn."""

    def __init__(self, compile_limit: float = inf) -> None:
        self.seconds, self.compile_limit = 0.0, compile_limit

    @contextmanager
    def running(self) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        finally:
            self.seconds += time.monotonic() - started


class Workshop:
    """Its methods may be called from many threads."""

    def __init__(self, plan: Plan, jobs: int, interpreted: Target | None, timeout: float) -> None:
        self.jobs, self._timeout = jobs, timeout
        self._builders = [Isolated(Builder, plan) for _ in range(jobs)]
        self._idle = LifoQueue[Isolated]()
        for builder in self._builders:
            self._idle.put(builder)
        self._bench, self._device_turn = Isolated(Bench, interpreted), threading.Lock()
        self._binaries: dict[tuple[str, str], dict[str, Binary]] = {}

    def describe_device(self) -> tuple[Target, str]:
        try:
            target, card = self._bench.call("describe", seconds=self._timeout)
        except NoGpu as failure:
            failure.notes.append("tuning times kernels on an NVIDIA GPU; --no-gpu only tries the steps out")
            raise
        return parse_target(target), card

    def close(self) -> None:
        for process in (*self._builders, self._bench):
            process.close()

    def _compile(self, clock: _Clock, variant: Variant, method: str, *arguments: Any) -> Any:
        limit = self._timeout * (_PATIENCE if variant in (TRITONS, DEFAULT) else 1)
        builder = self._idle.get()
        try:
            builder.start()
            with clock.running():
                return builder.call(method, *arguments, seconds=min(limit, clock.compile_limit))
        finally:
            self._idle.put(builder)

    def binary(
        self, subject: Subject, variant: Variant, clock: _Clock | None = None, text: str = ""
    ) -> Binary:
        """It is built again if an earlier run measured it. `text` is its TTGIR, if at hand."""
        kept, key, clock = self._binaries.setdefault(subject.identity, {}), key_of(variant), clock or _Clock()
        if key not in kept and variant == TRITONS:
            kept[key] = self._compile(clock, variant, "lower", subject, subject.text, "ttir")
        elif key not in kept:
            text = text or self._compile(clock, variant, "transform", subject, variant)[0]
            kept[key] = self._compile(clock, variant, "lower", subject, text, "llir")
        return kept[key]

    def _measure(self, clock: _Clock, subject: Subject, binaries: Sequence[Binary], rounds: int) -> Timed:
        reference = self.binary(subject, TRITONS, None if binaries else clock)
        seconds = self._timeout * (1 if len(binaries) == 1 else _PATIENCE)
        with self._device_turn:
            self._bench.start()
            try:
                with clock.running():
                    return self._bench.call("measure", subject, reference, binaries, rounds, seconds=seconds)
            except TtxformError as failure:
                # A fault ends all CUDA work of a process, and stray stores may have hit anything.
                if not isinstance(failure, Rejected):
                    self._bench.stop()
                raise

    def attempt(self, search: Search, attempt: Attempt, compile_limit: float) -> Result:
        subject, result, clock = search.subject, Result(attempt), _Clock(compile_limit)
        try:
            if attempt.variant == TRITONS:
                result.microseconds, result.speedup = self._measure(clock, subject, [], _ROUNDS).reference, 1
                return result
            text, bare, result.offers = self._compile(
                clock, attempt.variant, "transform", subject, attempt.variant
            )
            result.text = hashlib.sha256(bare.encode()).hexdigest()[:16]
            if same := next(
                (each for each in list(search.results.values()) if each.text == result.text), None
            ):
                result.speedup, result.microseconds, result.registers = (
                    same.speedup,
                    same.microseconds,
                    same.registers,
                )
                return result
            timed = self._measure(
                clock, subject, [self.binary(subject, attempt.variant, clock, text)], _ROUNDS
            )
            result.microseconds, result.registers = timed.times[0], timed.registers[0]
            result.speedup = timed.reference / result.microseconds
        except TtxformError as failure:
            result.problem = failure.message
        finally:
            result.seconds = clock.seconds
        return result

    def conclude(self, search: Search) -> Outcome:
        """Checks and times the finalists afresh and for longer, so that a lucky first timing does not win."""
        subject, clock = search.subject, _Clock()
        variants = [result.attempt.variant for result in search.finalists()]
        assert search.reference is not None
        outcome = decide(search.reference.microseconds, [])
        # If a finalist fails now, it has a race or worse. Nothing that is like it is then trusted.
        with suppress(TtxformError):
            binaries = [self.binary(subject, variant) for variant in variants]
            timed = self._measure(clock, subject, binaries, _FINAL_ROUNDS)
            outcome = decide(timed.reference, list(zip(variants, timed.times)))
        with self._device_turn, suppress(Lost):
            self._bench.call("forget", subject, seconds=self._timeout)
        kept = self._binaries.get(subject.identity, {})
        self._binaries[subject.identity] = {key: kept[key] for key in kept.keys() & {key_of(outcome.winner)}}
        return outcome
