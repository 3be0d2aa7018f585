"""Kernels in which the first of a group of programs works for all, as after `ttx-merge-programs`.

One such program says nothing alone, so they are run, and compared with the original, in whole groups.
"""

from collections.abc import Iterable

from ttxform.analysis.versions import MERGED
from ttxform.dialects import tt
from ttxform.ir.constants import splat_raw

Program = tuple[int, ...]


def group_size(function: tt.FuncOp) -> int:
    return min(max(splat_raw(function.attributes.get(MERGED)) or 1, 1), 1024)


def whole_groups(programs: Iterable[Program], size: int, grid: tuple[int, ...]) -> list[list[Program]]:
    firsts = dict.fromkeys((x - x % size, y, z) for x, y, z in programs)
    return [[(x, y, z) for x in range(first, min(first + size, grid[0]))] for first, y, z in firsts]
