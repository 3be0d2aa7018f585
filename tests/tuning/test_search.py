"""The search and the sharing of the budget, on a device whose times are made up."""

from dataclasses import replace
from importlib import import_module
from math import inf
from pathlib import Path

import pytest

from ttxform.devices.isolated import Isolated, Lost
from ttxform.pipeline.config import Config
from ttxform.pipeline.variants import Variant
from ttxform.targets import parse_target
from ttxform.tuner.bench import Timed
from ttxform.tuner.builder import Offer
from ttxform.tuner.journal import Journal
from ttxform.tuner.schedule import Budget, Schedule
from ttxform.tuner.search import DEFAULT, TRITONS, Attempt, Result, Search, decide, key_of
from ttxform.tuner.subjects import Subject
from ttxform.tuner.workshop import Workshop

OFFERS = [Offer("prefetch-loads", 1, False, {"distance": 2}, {"distance": [1, 2, 4]})]
BEST = Variant(counts={"num_warps": 16, "num_stages": 4}, constants={2: 64}, rules={"prefetch-loads": True})


def search_for(name="k", count=1):
    config, launches = Config(parse_target("cuda:90")), [(Path(__file__), count)]
    return Search(
        Subject(name, [Path(name)], "", name, config, {}, launches, [], 23, {2: 64}, True, True, "")
    )


class MadeUp:
    jobs = 1

    def __init__(self, stop_after=10_000):
        self.made, self.stop_after = [], stop_after

    def speedup(self, variant):
        by_warps = {1: 0.3, 2: 0.6, 4: 1, 8: 1.1, 16: 1.2, 32: 0.9}[variant.counts.get("num_warps", 4)]
        gains = variant.constants, variant.rules.get("prefetch-loads"), variant.counts.get("num_stages") == 4
        return by_warps * 1.1 ** sum(map(bool, gains))

    def attempt(self, search, attempt, compile_limit):
        assert len(search.results) < 2 or compile_limit <= 100
        if len(self.made) == self.stop_after:
            raise KeyboardInterrupt
        self.made.append((search.subject.name, key_of(attempt.variant)))
        speedup, text = self.speedup(attempt.variant), str(attempt.variant) * (attempt.variant != TRITONS)
        return Result(attempt, 1, speedup, "", text, 100 / speedup, 64, OFFERS)

    def conclude(self, search):
        variants = [result.attempt.variant for result in search.finalists()]
        return decide(100, [(variant, 100 / self.speedup(variant)) for variant in variants])


def tune(searches, workshop, budget, folder):
    journal = Journal(folder / "progress", "card")
    journal.resume(searches)
    Schedule(searches, workshop, budget, journal).run(lambda _: None)


def test_gains_are_combined(tmp_path):
    tune([search := search_for()], MadeUp(), Budget(for_each=25), tmp_path)
    assert search.outcome.winner == BEST and search.spent <= 25


def test_a_rewrite_that_gains_only_with_other_warps(tmp_path):
    workshop, both = MadeUp(), Variant(counts={"num_warps": 8}, rules={"prefetch-loads": True})
    workshop.speedup = lambda variant: (
        1.5 if variant == both else 0.8 if variant.counts or variant.rules else 1
    )
    tune([search := search_for()], workshop, Budget(for_each=100), tmp_path)
    assert search.outcome.winner == both


def test_the_budget_goes_where_the_time_does(tmp_path, monkeypatch):
    workshop, rare, usual = MadeUp(), search_for("rare"), search_for("usual", count=5)
    monkeypatch.setattr("ttxform.tuner.schedule.monotonic", lambda: len(workshop.made))
    tune([rare, usual], workshop, Budget(seconds=24), tmp_path)
    # One attempt may be under way when the clock starts, and one when it runs out.
    assert len(workshop.made) <= 26 and 2 <= len(rare.results) <= len(usual.results) / 3


def test_starting_up_takes_none_of_the_budget(tmp_path, monkeypatch):
    workshop = MadeUp()
    monkeypatch.setattr(
        "ttxform.tuner.schedule.monotonic", lambda: len(workshop.made) and 60 + len(workshop.made)
    )
    tune([search := search_for()], workshop, Budget(seconds=5), tmp_path)
    assert 4 <= len(search.results) <= 6


class SlowToLower:
    """Stands for the builders and the bench. Every lowering takes 45 seconds."""

    def __init__(self, *_):
        self.start = self.stop = lambda: None

    def call(self, method, *arguments, seconds):
        if method == "lower" and seconds < 45:
            raise Lost("no end")
        return {"transform": ("", str(arguments[-1]), []), "measure": Timed(100, [50], [32])}.get(method, {})


def test_a_kernel_that_is_slow_to_compile_still_gets_its_optimized_build(monkeypatch):
    monkeypatch.setattr("ttxform.tuner.workshop.Isolated", SlowToLower)
    workshop, search = Workshop(None, 1, None, timeout=30), search_for()
    results = [workshop.attempt(search, Attempt(variant), inf) for variant in (TRITONS, DEFAULT, BEST)]
    assert [(each.speedup, each.problem) for each in results] == [(1, ""), (2, ""), (0, "no end")]


def test_an_interrupted_run_goes_on(tmp_path):
    first, second = MadeUp(stop_after=8), MadeUp()
    with pytest.raises(KeyboardInterrupt):
        tune([search_for()], first, Budget(for_each=25), tmp_path)
    with open(tmp_path / "progress", "a") as file:
        file.write('\n{"key": "cut sho')
    tune([search := search_for()], second, Budget(for_each=25), tmp_path)
    # The two that were under way at the interrupt may be made again.
    assert len(set(first.made) & set(second.made)) <= 2 and len(second.made) <= 19
    assert search.outcome.winner == BEST
    assert Journal(tmp_path / "progress", "another card").resume([search_for()]) == 0


def test_noise_does_not_choose():
    other = replace(DEFAULT, counts={"num_warps": 8})
    assert decide(100, [(DEFAULT, 99.5), (other, 99)]).winner == TRITONS
    assert decide(100, [(DEFAULT, 90), (other, 89.5)]).winner == DEFAULT
    assert decide(100, [(DEFAULT, 120), (other, 95)])[:3] == (other, 100, 95)


def test_a_hang_or_a_crash_ends_only_the_child():
    child = Isolated(import_module, "os")
    first = child.call("getpid", seconds=60)
    with pytest.raises(Lost, match="no end after"):
        child.call("system", "sleep 100", seconds=0.1)
    with pytest.raises(Lost, match="died"):
        child.call("_exit", 1, seconds=60)
    assert child.call("getpid", seconds=60) != first
    child.close()
