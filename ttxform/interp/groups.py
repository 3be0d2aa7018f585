"""Kernels whose programs work for others, as after `ttx-merge-programs` and `ttx-longest-first`.

A sample of them must do the work of the same sample of the original. Merged ones are run in whole groups.
"""

from collections.abc import Iterable

from ttxform.analysis.versions import MERGED, PERSISTENT, REVERSED
from ttxform.dialects import tt
from ttxform.ir.constants import splat_raw

Program = tuple[int, ...]
MULTIPROCESSORS = 2
"""What `%nsmid` reads: few, so that a small grid has several waves."""


def group_size(function: tt.FuncOp) -> int:
    merged, waves = (splat_raw(function.attributes.get(mark)) or 0 for mark in (MERGED, PERSISTENT))
    return min(max(merged, waves * MULTIPROCESSORS, 1), 1024)


def whole_groups(programs: Iterable[Program], size: int, grid: tuple[int, ...]) -> list[list[Program]]:
    firsts = dict.fromkeys((x - x % size, y, z) for x, y, z in programs)
    return [[(x, y, z) for x in range(first, min(first + size, grid[0]))] for first, y, z in firsts]


def working_for(program: Program, function: tt.FuncOp, grid: tuple[int, ...]) -> Program:
    axis = splat_raw(function.attributes.get(REVERSED))
    return tuple(grid[n] - 1 - index if n == axis else index for n, index in enumerate(program))
