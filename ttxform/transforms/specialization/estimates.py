"""What the policy weighs before it specializes a kernel."""

from collections.abc import Sequence
from math import prod
from typing import Any

from ttxform.analysis.trends import most_trips
from ttxform.dialects import scf, tt, ttg, ttng
from ttxform.ir.types import bit_width, dims_of
from ttxform.ir.walk import enclosing, find_all
from ttxform.rewrite.loops import known_trips
from ttxform.transforms.specialization.plan import Plan
from ttxform.transforms.specialization.transfers import WIDEST_COPY_BITS, is_inner_dot_loop

_BITS_PER_CYCLE = 2048 * 16
"""Of the products that an SM's tensor cores add up, each counted with the width of an operand."""


def _tensor_core_cycles(loop: scf.ForOp) -> int:
    dots: list[Any] = find_all(loop, ttng.WarpGroupDotOp)
    bits = (dot.d.type.size * dot.b.type.dims[0] * bit_width(dot.b.type.element_type) for dot in dots)
    return sum(bits) // _BITS_PER_CYCLE


def loop_estimates(kernel: tt.FuncOp) -> dict[str, Any]:
    """Of a trip of the innermost loop that has the most to multiply. Unknown trips are taken to be many."""
    loops = list(filter(is_inner_dot_loop, find_all(kernel, scf.ForOp)))
    trips = [known_trips(loop) or most_trips(loop) for loop in loops]
    is_persistent = any(
        find_all(outer, (tt.StoreOp, tt.DescriptorWriteOp))
        for loop in loops
        if (outer := enclosing(loop, scf.ForOp))
    )
    is_chained = any(
        not isinstance(user, ttng.WarpGroupDotOp | scf.YieldOp)
        for loop in loops
        for dot in find_all(loop, ttng.WarpGroupDotOp)[:-1]
        for user in (use.operation for use in dot.d.uses)
    )
    return {
        "tensor_core_cycles": max(map(_tensor_core_cycles, loops), default=0),
        "trips": None if None in trips else sum(filter(None, trips)),
        "nothing_to_overlap": not (is_chained or is_persistent),
    }


def plan_estimates(plans: Sequence[Plan]) -> dict[str, Any]:
    """Counts the tiles that consumers wait for in a loop, and what both halves have to compute in full."""
    unhidden = repeated = 0
    for plan in plans:
        for op, cuts in plan.consumer_slice(0).ops.items():
            if isinstance(op, tt.LoadOp | ttg.LocalAllocOp) and is_inner_dot_loop(enclosing(op, scf.ForOp)):
                unhidden += isinstance(op, tt.LoadOp) and len(dims_of(op.result.type)) > 1
                if isinstance(op, ttg.LocalAllocOp) and None in cuts and plan.parts > 1:
                    repeated += prod(op.result.type.dims)
        transfers = (x for group in plan.groups for x in group.transfers if x.layout and x.allocations)
        unhidden += sum(x.vector * bit_width(x.tile.element_type) < WIDEST_COPY_BITS for x in transfers)
    return {"unhidden_loads": unhidden, "repeated_elements": repeated}
