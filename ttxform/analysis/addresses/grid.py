"""A tensor of integers or addresses, as its first element and the distances between neighbours.

`base + rows[:, None] * pitch + columns[None, :]` over f16, with `base` and `pitch` multiples of 16,
starts at 0 modulo 16 and has the strides (0 modulo 32, even) and (2, even), in bytes. If `rows` is
loaded from memory, the first stride is still 0 modulo 32, but no longer even.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ttxform.analysis.addresses.congruence import UNKNOWN, ZERO, Congruence, exactly


class Stride(NamedTuple):
    size: Congruence
    """Holds for each pair of neighbours along the dimension."""
    even: bool = True
    """All those pairs are equally far apart, whatever the distance turns out to be."""

    @property
    def constant(self) -> int | None:
        return self.size.constant


STILL = Stride(ZERO)


class Grid(NamedTuple):
    """A scalar has no strides, and a dimension of extent 1 has the stride 0."""

    first: Congruence
    strides: tuple[Stride, ...] = ()

    @property
    def is_uniform(self) -> bool:
        return all(stride.size == ZERO for stride in self.strides)

    @property
    def constant(self) -> int | None:
        return self.every.constant

    @property
    def every(self) -> Congruence:
        """Holds for all elements."""
        return self.line_starts(None)

    def line_starts(self, dim: int | None) -> Congruence:
        """Holds for the first element of each line along `dim`."""
        starts = self.first
        for axis, stride in enumerate(self.strides):
            if axis != dim:
                starts += stride.size * UNKNOWN
        return starts

    def plus(self, other: Grid) -> Grid:
        strides = [Stride(a.size + b.size, a.even and b.even) for a, b in zip(self.strides, other.strides)]
        return Grid(self.first + other.first, tuple(strides))

    def scaled(self, factor: Congruence) -> Grid:
        """Times a number that is the same for all elements."""
        return Grid(self.first * factor, tuple([Stride(s.size * factor, s.even) for s in self.strides]))

    def times(self, other: Grid) -> Grid:
        if other.is_uniform:
            return self.scaled(other.first)
        if self.is_uniform:
            return other.scaled(self.first)
        mine, theirs = self.every, other.every
        sizes = [a.size * theirs + b.size * mine for a, b in zip(self.strides, other.strides)]
        return uneven(self.first * other.first, sizes)

    def either(self, other: Grid) -> Grid:
        """One of the two, as a whole."""
        strides = [Stride(a.size | b.size, a.even and b.even) for a, b in zip(self.strides, other.strides)]
        return Grid(self.first | other.first, tuple(strides))

    def fitted(self, dims: tuple[int, ...], width: int) -> Grid:
        """The one form of these facts for a tensor of this shape and element width."""
        sizes = [
            ZERO if extent == 1 else stride.size.wrapped(width) for stride, extent in zip(self.strides, dims)
        ]
        strides = [Stride(size, old.even or size.modulus == 0) for size, old in zip(sizes, self.strides)]
        return Grid(self.first.wrapped(width), tuple(strides))


def uneven(first: Congruence, sizes: Iterable[Congruence]) -> Grid:
    return Grid(first, tuple([Stride(size, even=False) for size in sizes]))


def scattered(every: Congruence, rank: int) -> Grid:
    """Elements of which nothing else is known."""
    return uneven(every, [every + every * exactly(-1)] * rank)
