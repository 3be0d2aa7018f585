"""What the policy weighs before it specializes a kernel."""

from collections import Counter
from collections.abc import Sequence
from math import prod
from typing import Any

from xdsl.ir import Block

from ttxform.analysis.trends import most_trips
from ttxform.dialects import scf, tt, ttg, ttng
from ttxform.dialects.threads import threads_of
from ttxform.ir.types import bit_width, dims_of
from ttxform.ir.values import users
from ttxform.ir.walk import enclosing, find_all
from ttxform.rewrite.loops import known_trips
from ttxform.transforms.specialization.dots import WAIT_LATE, tile_registers
from ttxform.transforms.specialization.hopper import WGMMA_ROWS
from ttxform.transforms.specialization.partitions import WARP_GROUP
from ttxform.transforms.specialization.plan import Plan
from ttxform.transforms.specialization.transfers import COPYING_WARPS, WIDEST_COPY_BITS, is_inner_dot_loop

_BITS_PER_CYCLE = 2048 * 16
"""An SM's tensor cores add up 2,048 products of 16-bit operands in a cycle."""


def _dots(loop: scf.ForOp) -> list[Any]:
    return find_all(loop, ttng.WarpGroupDotOp)


class Loops:
    """The innermost loops of a kernel that multiply."""

    def __init__(self, kernel: tt.FuncOp) -> None:
        self.warps = threads_of(kernel).warps
        self._loops = list(filter(is_inner_dot_loop, find_all(kernel, scf.ForOp)))

    @property
    def tensor_core_cycles(self) -> int:
        """Of the longest trip."""
        bits = (
            sum(x.d.type.size * x.b.type.dims[0] * bit_width(x.b.type.element_type) for x in _dots(loop))
            for loop in self._loops
        )
        return max(bits, default=0) // _BITS_PER_CYCLE

    @property
    def trips(self) -> int | None:
        """The most that the longest loop can have."""
        trips = [known_trips(loop) or most_trips(loop) for loop in self._loops]
        return None if None in trips else max(filter(None, trips), default=0)

    @property
    def parts(self) -> int:
        """Into how many the rows can be cut, at most 2."""
        rows = (dot.d.type.dims[0] for loop in self._loops for dot in _dots(loop))
        return 2 if min(rows, default=0) >= 2 * WGMMA_ROWS else 1

    @property
    def tile_registers(self) -> int:
        """In each thread of a consumer."""
        most = max((tile_registers(loop, WAIT_LATE) for loop in self._loops), default=0)
        return most * self.warps // (2 * WARP_GROUP) if self.parts > 1 else most

    @property
    def are_chained(self) -> bool:
        """Whether there is arithmetic between the dots of a trip, as in attention."""
        using = (user for loop in self._loops for dot in _dots(loop)[:-1] for user in users(dot.d))
        return not all(isinstance(user, ttng.WarpGroupDotOp | scf.YieldOp) for user in using)

    @property
    def are_persistent(self) -> bool:
        """Whether a loop around them stores one tile after the other."""
        outer = filter(None, (enclosing(loop, scf.ForOp) for loop in self._loops))
        return any(find_all(loop, (tt.StoreOp, tt.DescriptorWriteOp)) for loop in outer)


def plan_estimates(plans: Sequence[Plan]) -> dict[str, Any]:
    """Counts the tiles that arrive late or in small pieces, what both halves have to compute in full, and
    the copies through pointers that a thread of the loader makes in a trip.
    """
    unhidden, repeated, copies = 0, 0, Counter[Block]()
    for plan in plans:
        for op, cuts in plan.consumer_slice(0).ops.items():
            if isinstance(op, tt.LoadOp | ttg.LocalAllocOp) and is_inner_dot_loop(enclosing(op, scf.ForOp)):
                unhidden += isinstance(op, tt.LoadOp) and len(dims_of(op.result.type)) > 1
                if isinstance(op, ttg.LocalAllocOp) and None in cuts and plan.parts > 1:
                    repeated += prod(op.result.type.dims)
        for x in (x for group in plan.groups for x in group.transfers if x.layout and x.allocations):
            unhidden += x.vector * bit_width(x.tile.element_type) < WIDEST_COPY_BITS
            copies[x.load.parent] += x.tile.size // (x.vector * 32 * COPYING_WARPS)
    return {
        "unhidden_loads": unhidden,
        "repeated_elements": repeated,
        "copies": max(copies.values(), default=0),
    }
