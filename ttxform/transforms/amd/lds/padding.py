"""Searches the padding and the order of rows for a buffer that is filled straight from global memory.

One instruction of a warp writes one unbroken chunk, so pads can only fall between chunks. Rows that are
read together must therefore lie in different chunks, and rows that are not can share one.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

from ttxform.dialects.encodings import LinearEncoding, PaddedSharedEncoding
from ttxform.linear import LinearLayout, bits_of, log2

_MAX_ROUNDS = 3
Rows = tuple[int, ...]


def padded_tile(
    tile: Sequence[int], contiguous: int, rows: Rows, chunk: int, pad: int
) -> PaddedSharedEncoding:
    """`rows` lists the bits of the row index, from the one that moves the offset least."""

    def along(dim: int, value: int) -> tuple[int, int]:
        return (value, 0) if dim == 0 else (0, value)

    offsets = [along(contiguous, bit) for bit in bits_of(tile[contiguous])] + [
        along(1 - contiguous, bit) for bit in rows
    ]
    return PaddedSharedEncoding(LinearLayout.from_bases(tile, offset=offsets, block=[]), ((chunk, pad),))


def _swaps(rows: Rows) -> Iterator[Rows]:
    for first, second in combinations(rows, 2):
        yield tuple({first: second, second: first}.get(bit, bit) for bit in rows)


def best_padding(
    tile: Sequence[int],
    contiguous: int,
    chunk: int,
    pads: Sequence[int],
    cycles: Callable[[PaddedSharedEncoding], int],
) -> PaddedSharedEncoding:
    """For each pad: the best run of row bits to share a chunk, improved by swaps. Smaller pads win ties."""
    bits = tuple(bits_of(tile[1 - contiguous]))
    sharing = min(len(bits), log2(max(1, chunk // tile[contiguous])))
    starts = [
        bits[at : at + sharing] + bits[:at] + bits[at + sharing :] for at in range(len(bits) - sharing + 1)
    ]

    def best_for(pad: int) -> PaddedSharedEncoding:
        def cost(rows: Rows) -> int:
            return cycles(padded_tile(tile, contiguous, rows, chunk, pad))

        rows = min(reversed(starts), key=cost)
        for _ in range(_MAX_ROUNDS):
            if (better := min((rows, *_swaps(rows)), key=cost)) == rows:
                break
            rows = better
        return padded_tile(tile, contiguous, rows, chunk, pad)

    return min(map(best_for, pads), key=cycles)


def copy_source(shared: PaddedSharedEncoding, vector: int, lanes: int, warps: int) -> LinearEncoding:
    """The layout of the pointers: lane l must fetch the l-th vector of its warp's chunk."""
    offsets = list(shared.layout.bases("offset"))

    def take(count: int) -> list[Sequence[int]]:
        return [offsets.pop(0) if offsets else (0, 0) for _ in bits_of(count)]

    register, lane, warp = take(vector), take(lanes), take(warps)
    return LinearEncoding(
        LinearLayout.from_bases(
            shared.layout.shape, register=[*register, *offsets], lane=lane, warp=warp, block=[]
        )
    )
