"""The search for one kernel: a descent from `-O`, one move at a time. Others build and time."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from ttxform.pipeline.tuned_file import parse_variant
from ttxform.pipeline.variants import PLAIN, TRITON, Variant
from ttxform.tuner.builder import Offer
from ttxform.tuner.moves import Move, moved, moves, second_moves
from ttxform.tuner.subjects import Subject

TRITONS, DEFAULT = Variant(TRITON), Variant()
NOISE = 1.015
"""A gain smaller than this is not believed."""
_HARMFUL, _HOPELESS = 0.9, 0.6
_FINALISTS = 3


class Attempt(NamedTuple):
    variant: Variant
    move: Move = {}
    base: float = 1
    """The speedup of the variant that the move was made on."""


@dataclass
class Result:
    attempt: Attempt
    seconds: float = 0
    """Of processor and device time."""
    speedup: float = 0
    """Over Triton's build. It is 0 if there is a problem."""
    problem: str = ""
    text: str = ""
    """A digest of the TTGIR. Many moves change nothing, and the same text is measured once."""
    microseconds: float = 0
    registers: int | None = None
    offers: list[Offer] = field(default_factory=list)


class Outcome(NamedTuple):
    """From the last timing, which no choice but that among the finalists has biased."""

    winner: Variant
    triton: float
    """Microseconds for one launch, as are the next two."""
    best: float
    default: float | None


def key_of(variant: Variant) -> str:
    return json.dumps(variant.as_json(), sort_keys=True)


class Search:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.results: dict[str, Result] = {}
        self.running: dict[str, Attempt] = {}
        self.best: Result | None = None
        """Of ours. Moves are made on it."""
        self.outcome: Outcome | None = None
        self._next: tuple[object, Attempt | None] = None, None

    @property
    def reference(self) -> Result | None:
        return self.results.get(key_of(TRITONS))

    @property
    def obstacle(self) -> str:
        return self.subject.obstacle or (self.reference.problem if self.reference else "")

    @property
    def microseconds(self) -> float:
        """What the program spends in the kernel."""
        return self.subject.count * self.reference.microseconds if self.reference else 0

    @property
    def spent(self) -> float:
        return sum(result.seconds for result in self.results.values())

    @property
    def cost(self) -> float:
        """The seconds that one more attempt may take."""
        return fmean([result.seconds for result in list(self.results.values())[-4:]] or [0])

    def record(self, result: Result) -> None:
        key = key_of(result.attempt.variant)
        self.running.pop(key, None)
        self.results[key] = result
        if result.speedup > (self.best.speedup * NOISE if self.best else 0) and key != key_of(TRITONS):
            self.best = result

    def next_attempt(self) -> Attempt | None:
        """None if all are made, or if those that are running must be waited for."""
        if self._next[0] != (state := (len(self.results), len(self.running))):
            known = self.results.keys() | self.running.keys()
            self._next = state, next((x for x in self._attempts() if key_of(x.variant) not in known), None)
        return self._next[1]

    def _attempts(self) -> Iterator[Attempt]:
        if self.obstacle:
            return
        yield Attempt(TRITONS)
        if self.reference is None:
            return
        yield Attempt(DEFAULT)
        default = self.results.get(key_of(DEFAULT))
        if default and default.speedup * NOISE < 1:
            yield Attempt(Variant(PLAIN))
        if (best := self.best or default) is None:
            return
        variant = best.attempt.variant
        # Without -O nothing is offered, and a move on such a build goes back to -O.
        offers = default.offers if default and variant.pipeline == PLAIN else best.offers
        yield from self._made_on(
            best, self._in_turn(list(moves(self.subject, variant, offers, best.registers)))
        )
        # A rewrite that lost may yet gain together with a second move.
        by_text = {each.text: each for each in reversed(self.results.values())}
        rewritten = [each for each in by_text.values() if each.attempt.move.keys() & {"rules", "constants"}]
        for other in sorted(rewritten, key=lambda each: -each.speedup):
            if other is not best and other.speedup > _HOPELESS * best.speedup:
                variant, move, _ = other.attempt
                yield from self._made_on(other, second_moves(self.subject, variant, move, other.offers))

    def _made_on(self, base: Result, some: Iterable[Move]) -> Iterator[Attempt]:
        usual = {"num_warps": self.subject.config.num_warps, "num_stages": self.subject.config.stages}
        for move in some:
            build = {name: x for name, x in moved(base.attempt.variant, move).items() if usual.get(name) != x}
            yield Attempt(parse_variant(build), move, base.speedup or 1)

    def _in_turn(self, possible: list[Move]) -> list[Move]:
        """First what gained on an earlier variant, then what is new, then what did no harm there."""
        made = [(each.attempt.move, each.speedup / each.attempt.base) for each in self.results.values()]
        made += [(attempt.move, 0) for attempt in self.running.values()]

        def gain(move: Move) -> float | None:
            return next((ratio for other, ratio in reversed(made) if other == move), None)

        gaining = sorted(
            (move for move, _ in made if move and (gain(move) or 0) > NOISE), key=lambda m: -(gain(m) or 0)
        )
        new = [move for move in possible if gain(move) is None]
        harmless = sorted(
            (move for move in possible if (gain(move) or 0) > _HARMFUL), key=lambda m: -(gain(m) or 0)
        )
        # A count that gained earlier has been overtaken by the best's own.
        counts = self.best.attempt.variant.counts if self.best else {}
        return [*(move for move in gaining if not move.keys() & counts.keys()), *new, *harmless]

    def finalists(self) -> list[Result]:
        """The default first, and then the fastest others. Of variants with one text, the first found."""
        default, by_text = self.results.get(key_of(DEFAULT)), dict[str, Result]()
        first = [default] if default and default.speedup else []
        for each in (*first, *(each for each in self.results.values() if each.speedup > 1)):
            by_text.setdefault(each.text, each)
        return first + sorted([*by_text.values()][len(first) :], key=lambda each: -each.speedup)[:_FINALISTS]


def decide(triton: float, finalists: list[tuple[Variant, float]]) -> Outcome:
    """A build must gain more than noise over a plainer one: Triton's, and then `-O` as it is."""
    default = next((time for variant, time in finalists if variant == DEFAULT), None)
    winner, best = (DEFAULT, default) if default and default * NOISE < triton else (TRITONS, triton)
    variant, time = min(finalists, key=lambda pair: pair[1], default=(winner, best))
    return (
        Outcome(variant, triton, time, default)
        if time * NOISE < best
        else Outcome(winner, triton, best, default)
    )
