"""How far data travels when a tensor goes from one distributed layout to another."""

from ttxform.linear.gf2 import Span
from ttxform.linear.layout import LinearLayout


def stays_in_thread(source: LinearLayout, result: LinearLayout) -> bool:
    """Whether every thread keeps its elements, and at most renumbers its registers."""
    return source.lane == result.lane and source.warp == result.warp and source.block == result.block


def stays_in_warp(source: LinearLayout, result: LinearLayout) -> bool:
    """Whether every warp already holds the elements that it needs."""
    if source.block != result.block or len(source.warp) != len(result.warp):
        return False
    return all(old == new or (not old and new in source.lane) for old, new in zip(source.warp, result.warp))


def stays_in_cta(source: LinearLayout, result: LinearLayout) -> bool:
    """Whether every CTA already holds the elements that it needs."""
    if source.block == result.block:
        return True
    held = Span(source.register + source.lane + source.warp)
    shifts = (old ^ new for old, new in zip(source.block, result.block))
    return all(basis in held for basis in (*result.register, *result.lane, *result.warp, *shifts))


def lane_register_swaps(source: LinearLayout, result: LinearLayout) -> int:
    """How many bits move between the register index and the lane index."""
    to_lanes = sum(1 for basis in source.register if basis and basis in result.lane)
    to_registers = sum(1 for basis in result.register if basis and basis in source.lane)
    return max(to_lanes, to_registers)
