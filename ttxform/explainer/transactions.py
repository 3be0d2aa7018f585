"""How many aligned segments of memory one warp's instructions touch.

With 4-byte elements and segments of 32 bytes, 32 lanes that read neighbours touch 4 segments. If each lane
holds 4 neighbours but must read them one by one, each of the 4 instructions touches 16 segments, and
together they ask for 64 where 16 hold all the data.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ttxform.analysis.addresses import Grid
from ttxform.analysis.axis import AxisInfo
from ttxform.cost.transactions import SECTOR_BYTES
from ttxform.dialects.encodings import layout_of
from ttxform.explainer.access_forms import TensorAccess
from ttxform.linear.gf2 import all_combinations
from ttxform.targets import Target


class Traffic(NamedTuple):
    """For one warp. A stride that is not known counts as long, and the tile's start as aligned."""

    instructions: int
    transactions: int
    least: int
    """The transactions that would do if the same elements lay side by side."""


class _Spacing(NamedTuple):
    run: int
    stride: int
    """In bytes, between neighbours within a run. Each run lies far from all others."""


def segment_bytes(target: Target | None) -> int:
    return 64 if target and not target.is_nvidia else SECTOR_BYTES


def _spacings(access: TensorAccess, info: AxisInfo, grid: Grid) -> list[_Spacing]:
    spacings: list[_Spacing] = []
    for extent, axis, stride in zip(access.tensor.dims, info.axes, grid.strides):
        if stride.constant is not None:
            spacings.append(_Spacing(extent, stride.constant * access.element_bytes // access.unit))
        elif axis.contiguity > 1:
            spacings.append(_Spacing(axis.contiguity, access.element_bytes))
        else:
            spacings.append(_Spacing(axis.constancy, 0))
    return spacings


def _address(element: Sequence[int], spacings: Sequence[_Spacing]) -> tuple[tuple[int, ...], int]:
    runs = tuple(index // spacing.run for index, spacing in zip(element, spacings))
    return runs, sum(index % spacing.run * spacing.stride for index, spacing in zip(element, spacings))


def traffic_of(access: TensorAccess, width: int, info: AxisInfo, grid: Grid, segment: int) -> Traffic:
    layout, spacings = layout_of(access.tensor), _spacings(access, info, grid)
    starts = {_address(layout.coordinates(index), spacings) for index in all_combinations(layout.lane)}
    touched = len({(runs, byte // segment) for runs, byte in starts})
    instructions = max(layout.distinct_registers // width, 1)
    least = -(-len(starts) * width * access.element_bytes // segment)
    return Traffic(instructions, touched * instructions, min(least, touched) * instructions)
