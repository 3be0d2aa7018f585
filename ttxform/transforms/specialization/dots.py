"""Spends a consumer's spare registers on keeping the tensor cores busy."""

from typing import Any

from xdsl.ir import Operation, Region

from ttxform.analysis.trends import most_trips
from ttxform.cost.registers import held_words
from ttxform.dialects import scf
from ttxform.ir.types import element_type, is_float
from ttxform.ir.walk import find_all, is_defined_inside
from ttxform.transforms.specialization.overlap import Overlap
from ttxform.transforms.specialization.waits import Dot, RingOf, place_waits

WAIT_AT_ONCE, WAIT_LATE, ISSUE_EARLY, ROTATE = range(4)
"""The degrees of overlap. Each includes those before it."""
_LONG = 3
"""The trips from which rotation pays for its second copy of the body."""


def tile_registers(loop: scf.ForOp, overlap: int) -> int:
    """What a loop's accumulators and operands take at once."""
    dots: list[Any] = find_all(loop, Dot)
    sums = [dot.c for dot in dots]
    carried = sum(held_words(x.type) for x in loop.iter_args if x in sums or is_float(element_type(x.type)))
    fresh = [
        held_words(dot.d.type)
        for dot in dots
        if not any(use.operation is loop.yield_op for use in dot.d.uses)
    ]
    operands = [held_words(dot.a.type) for dot in dots if is_defined_inside(dot.a, loop)]
    return carried + sum(fresh) + (sum(operands) if overlap >= ROTATE else max(operands, default=0))


def schedule_dots(region: Region, ring_of: RingOf, overlap: int, registers: int) -> None:
    """Overlaps each loop as far as `registers` allow."""
    loops = [loop for loop in find_all(region, scf.ForOp) if not find_all(loop, scf.ForOp)]
    degrees = {
        loop: next(
            (x for x in range(overlap, WAIT_LATE, -1) if tile_registers(loop, x) <= registers), WAIT_LATE
        )
        for loop in loops
    }
    crowded = [loop for loop in loops if tile_registers(loop, WAIT_LATE) > registers]
    rotated: list[Operation] = []
    for loop, degree in degrees.items():
        if not (reorder := Overlap(loop, ring_of)).is_possible:
            continue
        reorder.compute_late()
        if degree >= ISSUE_EARLY:
            reorder.issue_early()
        if degree >= ROTATE and (most_trips(loop) or _LONG) >= _LONG and reorder.can_rotate:
            rotated.append(loop := reorder.rotate())
        Overlap(loop, ring_of).share_fences()
    if overlap >= WAIT_LATE:
        place_waits(region.block, ring_of)
        for op in find_all(region, (scf.ForOp, scf.IfOp)):
            for block in (block for inner in op.regions for block in inner.blocks):
                place_waits(block, ring_of, rotated=op in rotated, frugal=op in crowded)
