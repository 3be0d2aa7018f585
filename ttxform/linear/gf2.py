"""Vectors over GF(2), stored as the bits of Python integers."""

from collections.abc import Iterable, Sequence


def is_power_of_two(n: int) -> bool:
    return n > 0 and n & (n - 1) == 0


def log2(n: int) -> int:
    """Rounds down; anything below 2 gives 0."""
    return max(n, 1).bit_length() - 1


def bits_of(size: int) -> list[int]:
    """The powers of two below `size`: 8 gives [1, 2, 4]."""
    return [1 << i for i in range(log2(size))]


def combine(vectors: Sequence[int], selection: int) -> int:
    """The XOR of the vectors whose position is a set bit of `selection`."""
    total = 0
    for vector in vectors:
        if selection & 1:
            total ^= vector
        selection >>= 1
    return total


def all_combinations(vectors: Iterable[int]) -> list[int]:
    """`combine(vectors, i)` for every i, in order."""
    images = [0]
    for vector in vectors:
        images += [image ^ vector for image in images]
    return images


class Span:
    """The span of a list of vectors, kept in echelon form.

    >>> span = Span([0b011, 0b110, 0b101])
    >>> span.rank, 0b001 in span, span.solve(0b101)
    (2, False, 3)
    """

    __slots__ = ("_count", "_pivots")

    def __init__(self, vectors: Iterable[int] = ()) -> None:
        # Highest bit -> (reduced vector, the selection of added vectors that sums to it).
        self._pivots: dict[int, tuple[int, int]] = {}
        self._count = 0
        for vector in vectors:
            self.add(vector)

    @property
    def rank(self) -> int:
        return len(self._pivots)

    def add(self, vector: int) -> bool:
        """Appends a vector, and says whether the span grew."""
        rest, selection = self._reduce(vector)
        if rest:
            self._pivots[rest.bit_length()] = rest, selection | 1 << self._count
        self._count += 1
        return rest != 0

    def solve(self, vector: int) -> int | None:
        """A selection of the added vectors that sums to `vector`, using the earliest ones."""
        rest, selection = self._reduce(vector)
        return None if rest else selection

    def __contains__(self, vector: int) -> bool:
        return self._reduce(vector)[0] == 0

    def _reduce(self, vector: int) -> tuple[int, int]:
        selection = 0
        while vector and (pivot := self._pivots.get(vector.bit_length())):
            vector ^= pivot[0]
            selection ^= pivot[1]
        return vector, selection
