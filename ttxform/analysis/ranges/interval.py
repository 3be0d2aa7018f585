"""Intervals of signed integers, and arithmetic on them.

Results are exact integers that may not fit the type; the analysis decides what overflow means.

>>> BINARY_RULES["arith.muli"](Interval(-2, 3), Interval(4, 5), 32)
Interval(low=-10, high=15)
>>> decide("ult", Interval(0, 7), Interval(-1, -1), 32)
True
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from ttxform.ir.constants import divide_toward_zero


class Interval(NamedTuple):
    """Both ends are included and read as signed, so `true` is -1."""

    low: int
    high: int

    @property
    def constant(self) -> int | None:
        return self.low if self.low == self.high else None

    def within(self, other: Interval) -> bool:
        return other.low <= self.low and self.high <= other.high

    def fits(self, width: int) -> bool:
        return self.within(full(width))

    def union(self, other: Interval) -> Interval:
        return Interval(min(self.low, other.low), max(self.high, other.high))

    def intersect(self, other: Interval) -> Interval:
        """Facts that contradict each other describe code that never runs; `self` then stands."""
        low, high = max(self.low, other.low), min(self.high, other.high)
        return Interval(low, high) if low <= high else self

    def unsigned(self, width: int) -> Interval:
        """The same bit patterns, read as unsigned."""
        if self.low >= 0:
            return self
        size = 1 << width
        return Interval(self.low + size, self.high + size) if self.high < 0 else Interval(0, size - 1)

    def wrapped(self, width: int) -> Interval:
        """What is left of these integers in `width` bits."""
        limits = full(width)
        shift = (self.low - limits.low) >> width << width
        moved = Interval(self.low - shift, self.high - shift)
        return moved if moved.high <= limits.high else limits


@cache
def full(width: int) -> Interval:
    half = 1 << max(width - 1, 0)
    return Interval(-half, half - 1)


def spanning(values: Iterable[int]) -> Interval:
    found = list(values)
    return Interval(min(found), max(found))


Transfer = Callable[[Interval, Interval, int], Interval]


def _corners(combine: Callable[[int, int], int]) -> Transfer:
    return lambda a, b, width: spanning(combine(x, y) for x in a for y in b)


def _unsigned(rule: Transfer) -> Transfer:
    return lambda a, b, width: rule(a.unsigned(width), b.unsigned(width), width + 1).wrapped(width)


def _quotient(divide: Callable[[int, int], int]) -> Transfer:
    def rule(a: Interval, b: Interval, width: int) -> Interval:
        divisors = [y for y in (*b, -1, 1) if y and b.low <= y <= b.high]
        return spanning(divide(x, y) for x in a for y in divisors) if divisors else full(width)

    return rule


def _remainder(a: Interval, b: Interval, width: int) -> Interval:
    most = max(abs(b.low), abs(b.high)) - 1
    if most < 0:
        return full(width)
    if b.low == b.high > 0 and a.low >= 0 and a.low // b.low == a.high // b.low:
        return Interval(a.low % b.low, a.high % b.low)
    if a.low >= 0 and a.high < b.low:
        return a
    return Interval(max(min(a.low, 0), -most), min(max(a.high, 0), most))


def _shift(move: Callable[[int, int], int]) -> Transfer:
    def rule(a: Interval, b: Interval, width: int) -> Interval:
        return _corners(move)(a, b, width) if b.low >= 0 and b.high < width else full(width)

    return rule


def _shift_right(a: Interval, b: Interval, width: int) -> Interval:
    return _corners(int.__rshift__)(a, b.intersect(Interval(0, width - 1)), width) if b.high >= 0 else a


def _bits(a: Interval, b: Interval) -> Interval:
    """All integers with no more significant bits than the operands have."""
    size = 1 << max((x if x >= 0 else ~x).bit_length() for x in (*a, *b))
    return Interval(0 if a.low >= 0 and b.low >= 0 else -size, size - 1)


def _not(a: Interval) -> Interval:
    return Interval(~a.high, ~a.low)


def _and(a: Interval, b: Interval, width: int) -> Interval:
    if a.low == a.high and b.low == b.high:
        return Interval(a.low & b.low, a.low & b.low)
    if highs := [x.high for x in (a, b) if x.low >= 0]:
        return Interval(0, min(highs))
    return Interval(_bits(a, b).low, min(a.high, b.high) if a.high < 0 > b.high else max(a.high, b.high))


def _or(a: Interval, b: Interval, width: int) -> Interval:
    return _not(_and(_not(a), _not(b), width))


def _xor(a: Interval, b: Interval, width: int) -> Interval:
    if a.low == a.high and b.low == b.high:
        return Interval(a.low ^ b.low, a.low ^ b.low)
    return _bits(a, b)


BINARY_RULES: dict[str, Transfer] = {
    "arith.addi": lambda a, b, width: Interval(a.low + b.low, a.high + b.high),
    "arith.subi": lambda a, b, width: Interval(a.low - b.high, a.high - b.low),
    "arith.muli": _corners(int.__mul__),
    "arith.divsi": _quotient(divide_toward_zero),
    "arith.floordivsi": _quotient(int.__floordiv__),
    "arith.ceildivsi": _quotient(lambda x, y: -(-x // y)),
    "arith.divui": _unsigned(_quotient(int.__floordiv__)),
    "arith.ceildivui": _unsigned(_quotient(lambda x, y: -(-x // y))),
    "arith.remsi": _remainder,
    "arith.remui": _unsigned(_remainder),
    "arith.shli": _shift(int.__lshift__),
    "arith.shrsi": _shift_right,
    "arith.shrui": _unsigned(_shift_right),
    "arith.andi": _and,
    "arith.ori": _or,
    "arith.xori": _xor,
    "arith.minsi": _corners(min),
    "arith.maxsi": _corners(max),
    "arith.minui": _unsigned(_corners(min)),
    "arith.maxui": _unsigned(_corners(max)),
    "tt.mulhiui": _unsigned(lambda a, b, w: Interval(a.low * b.low >> w - 1, a.high * b.high >> w - 1)),
}


def decide(predicate: str, a: Interval, b: Interval, width: int) -> bool | None:
    """The outcome of `arith.cmpi`, if it is the same for all values in the intervals."""
    if predicate in ("eq", "ne"):
        if a.high < b.low or b.high < a.low:
            return predicate == "ne"
        return predicate == "eq" if a.low == a.high == b.low == b.high else None
    if predicate[0] == "u":
        a, b = a.unsigned(width), b.unsigned(width)
    if predicate[1] == "g":
        a, b = b, a
    slack = predicate[2] == "e"
    return True if a.high < b.low + slack else False if a.low >= b.high + slack else None


def satisfying(predicate: str, a: Interval, b: Interval, width: int) -> Interval:
    """The part of `a` that stands in this relation to some value of `b`."""
    if predicate == "eq":
        return a.intersect(b)
    if predicate == "ne":
        return a.intersect(Interval(a.low + (b.constant == a.low), a.high - (b.constant == a.high)))
    if predicate[0] == "u":
        found = satisfying("s" + predicate[1:], a.unsigned(width), b.unsigned(width), width)
        return a.intersect(found.wrapped(width))
    gap = predicate[2] == "t"
    return a.intersect(
        Interval(a.low, b.high - gap) if predicate[1] == "l" else Interval(b.low + gap, a.high)
    )
