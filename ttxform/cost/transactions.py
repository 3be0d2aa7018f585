"""The traffic of an access to global memory: the aligned segments that one warp's instructions touch.

With 4-byte elements and sectors of 32 bytes, 32 lanes that read neighbours touch 4 sectors. If each lane
holds 4 neighbours but must read them one by one, each of the 4 instructions touches 16 sectors, and
together they ask for 64 where 16 hold all the data.
"""

from functools import cache
from typing import NamedTuple

from ttxform.analysis.axis import Axis
from ttxform.linear import LinearLayout
from ttxform.linear.gf2 import all_combinations
from ttxform.targets import Target

SECTOR_BYTES = 32
LINE_BYTES = 128


class Spacing(NamedTuple):
    """How the addresses along one dimension lie. Each run lies far from all others."""

    run: int
    stride: int
    """In bytes, between neighbours within a run."""


class Traffic(NamedTuple):
    """For one warp. The tile's start counts as aligned."""

    instructions: int
    transactions: int
    least: int
    """The transactions that would do if the same elements lay side by side."""


def segment_bytes(target: Target | None) -> int:
    return 64 if target and not target.is_nvidia else SECTOR_BYTES


def proved_spacing(axis: Axis, element_bytes: int) -> Spacing:
    return Spacing(axis.contiguity, element_bytes) if axis.contiguity > 1 else Spacing(axis.constancy, 0)


@cache
def traffic(
    layout: LinearLayout, spacings: tuple[Spacing, ...], width: int, element_bytes: int, segment: int
) -> Traffic:
    starts: set[tuple[tuple[int, ...], int]] = set()
    for lane in all_combinations(layout.lane):
        places = list(zip(layout.coordinates(lane), spacings))
        runs = tuple(index // run for index, (run, _) in places)
        starts.add((runs, sum(index % run * stride for index, (run, stride) in places)))
    touched = len({(runs, byte // segment) for runs, byte in starts})
    instructions = max(layout.distinct_registers // width, 1)
    least = -(-len(starts) * width * element_bytes // segment)
    return Traffic(instructions, touched * instructions, min(least, touched) * instructions)
