"""What the axis analysis knows about one value.

Cut a line of a tensor into aligned runs. `[8, 9, 10, 11, 24, 25, 26, 27]` counts up within runs of 4
(contiguity) that start at multiples of 8 (divisibility). `[6, 6, 2, 2]` is equal within runs of 2
(constancy). Shorter runs have new starts, so divisibility falls with contiguity:

>>> Axis(4, 8, 1).cut(2)
Axis(contiguity=2, divisibility=2, constancy=1)
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from math import gcd
from typing import NamedTuple

from xdsl.ir import Attribute

from ttxform.dialects.tt import PointerType
from ttxform.ir.types import bit_width, dims_of, element_type

MAX = 1 << 62


class Axis(NamedTuple):
    """Lower bounds along one dimension. For pointers, divisibility is in bytes."""

    contiguity: int = 1
    divisibility: int = 1
    constancy: int = 1

    @property
    def common_divisor(self) -> int:
        """Divides every element of an integer tensor."""
        return self.divisibility if self.contiguity == 1 else 1

    def cut(self, contiguity: int, step: int = 1) -> Axis:
        """Shortens the runs to at most this length. Neighbours in a run are `step` apart."""
        if contiguity >= self.contiguity:
            return self
        return Axis(contiguity, gcd(self.divisibility, contiguity * step), self.constancy)


class AxisInfo(NamedTuple):
    """One `Axis` for each dimension; a scalar has one. `value` is set if all elements are that integer."""

    axes: tuple[Axis, ...]
    value: int | None = None

    @property
    def contiguity(self) -> tuple[int, ...]:
        return tuple([axis.contiguity for axis in self.axes])

    @property
    def divisibility(self) -> tuple[int, ...]:
        return tuple([axis.divisibility for axis in self.axes])

    @property
    def constancy(self) -> tuple[int, ...]:
        return tuple([axis.constancy for axis in self.axes])

    @property
    def common_divisor(self) -> int:
        """Divides every element."""
        return max([axis.common_divisor for axis in self.axes])

    def __str__(self) -> str:
        return (
            f"contiguity = {list(self.contiguity)}, divisibility = {list(self.divisibility)}, "
            f"constancy = {list(self.constancy)}, "
            f"constant_value = {'<none>' if self.value is None else self.value}"
        )


def info_of(axes: Iterable[Axis], value: int | None = None) -> AxisInfo:
    """Builds an `AxisInfo`; what divides every element is shared between the dimensions."""
    axes = tuple(axes)
    if len(axes) > 1 and (common := max([axis.common_divisor for axis in axes])) > 1:
        axes = tuple([Axis(c, max(d, common), k) for c, d, k in axes])
    return AxisInfo(axes, value)


def plain_info(axes: Iterable[Axis], value: int | None = None) -> AxisInfo:
    """Builds an `AxisInfo` whose dimensions learn nothing from each other, as not every release lets them."""
    return AxisInfo(tuple(axes), value)


def extents(of: Attribute) -> tuple[int, ...]:
    return dims_of(of) or (1,)


@cache
def unknown_info(rank: int) -> AxisInfo:
    return AxisInfo((Axis(),) * rank)


def power_of_two_in(number: int) -> int:
    return min(number & -number, MAX) or MAX


def constant_info(number: int, dims: tuple[int, ...]) -> AxisInfo:
    return AxisInfo(tuple([Axis(1, power_of_two_in(number), extent) for extent in dims]), number)


def pointee_bits(of: Attribute) -> int:
    """The width of what a pointer, or each pointer of a tensor, points to; 8 for other types."""
    scalar = element_type(of)
    return bit_width(scalar.pointee) if isinstance(scalar, PointerType) else 8


def step_of(of: Attribute) -> int:
    """How far apart the neighbours of a contiguous run are: 1, or the pointee's bytes."""
    return max(1, pointee_bits(of) // 8)


def joined_divisibility(a: Axis, b: Axis) -> int:
    if a.contiguity == b.contiguity or MAX in (a.contiguity, b.contiguity):
        return gcd(a.divisibility, b.divisibility)
    return gcd(a.divisibility, b.divisibility, a.contiguity, b.contiguity)


def join(first: AxisInfo, second: AxisInfo) -> AxisInfo:
    """What holds for a value that is one or the other."""
    axes = [
        Axis(gcd(a.contiguity, b.contiguity), joined_divisibility(a, b), gcd(a.constancy, b.constancy))
        for a, b in zip(first.axes, second.axes)
    ]
    return plain_info(axes, first.value if first.value == second.value else None)


def implies(known: AxisInfo, claimed: AxisInfo, step: int) -> bool:
    """Whether all that is `claimed` follows from what is `known`."""
    return all(
        all(map(int.__ge__, axis.cut(claim.contiguity, step), claim))
        for axis, claim in zip(known.axes, claimed.axes)
    )


def best(first: AxisInfo, second: AxisInfo) -> AxisInfo:
    """What holds if both do. The starts of the longer runs are starts of the shorter ones too."""
    axes = [Axis(*map(max, a, b)) for a, b in zip(first.axes, second.axes)]
    return info_of(axes, second.value if first.value is None else first.value)
