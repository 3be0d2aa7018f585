"""Padding in shared memory. It is not linear, so it is applied to offsets after the layout."""

from collections.abc import Sequence

Padding = tuple[tuple[int, int], ...]
"""Pairs (interval, pad): `pad` unused elements follow every `interval` elements."""


def padded_offset(offset: int, padding: Sequence[tuple[int, int]]) -> int:
    """Where an element sits once the pads before it are counted.

    >>> [padded_offset(offset, [(2, 1)]) for offset in range(5)]
    [0, 1, 3, 4, 6]
    """
    return offset + sum(offset // interval * pad for interval, pad in padding)


def padded_size(elements: int, padding: Sequence[tuple[int, int]]) -> int:
    """The elements with their pads. No pad follows the last element."""
    return padded_offset(elements - 1, padding) + 1
