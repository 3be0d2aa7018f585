"""Specializes a copy of a kernel for Hopper, with rings as deep as its shared memory allows."""

from typing import Any

from xdsl.ir import Operation

from ttxform.analysis.axis import AxisAnalysis
from ttxform.cost.registers import MAXNREG
from ttxform.cost.shared_memory import SharedMemory
from ttxform.dialects import scf, tt, ttng
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import NUM_WARPS, threads_of
from ttxform.errors import TtxformError
from ttxform.ir.constants import int_attr
from ttxform.ir.walk import enclosing, find_all
from ttxform.rewrite.dead_code import erase_dead_code
from ttxform.syntax.verify import verify
from ttxform.targets import Target
from ttxform.transforms.specialization.assembly import Schedule, assemble
from ttxform.transforms.specialization.partitions import WARP_GROUP
from ttxform.transforms.specialization.persistence import make_persistent
from ttxform.transforms.specialization.plan import Plan
from ttxform.transforms.specialization.rings import Ring
from ttxform.transforms.specialization.scopes import Unsuitable, scopes_of

WGMMA_ROWS = 64
_SLACK_BYTES = 512
"""For what later passes may add."""


def plans_for(kernel: tt.FuncOp, parts: int, stages: int) -> list[Plan]:
    warps = threads_of(kernel).warps
    if warps not in (WARP_GROUP, 2 * WARP_GROUP):
        raise Unsuitable(f"it has {warps} warps")
    for dot in find_all(kernel, ttng.WarpGroupDotOp) if parts > 1 else ():
        of: Any = dot.d.type
        if of.dims[0] < parts * WGMMA_ROWS or of.encoding.warps_per_cta != (warps, 1):
            raise Unsuitable(f"a product of {of.dims[0]} rows is too small for {parts} warp groups")
    axes = AxisAnalysis(kernel)
    return [Plan(scope, parts, stages, axes) for scope in scopes_of(kernel)]


def _choose_depths(plan: Plan, schedule: Schedule, budget: int) -> int:
    """Deepens the rings of loops in turns, and returns the bytes of all.

    One that an innermost loop reads needs two slots, as its release may wait for the next trip's tiles.
    """
    loads: dict[Ring, None] = {}
    others: dict[Ring, None] = {}
    for user, ring in plan.rings.items():
        op = user if isinstance(user, Operation) else user.transfers[0].load
        if loop := enclosing(op, scf.ForOp):
            (others if op is user or find_all(loop, scf.ForOp) else loads)[ring] = None
    for ring in loads:
        ring.depth = 2
    taken = sum(ring.depth * ring.slot_bytes for ring in set(plan.rings.values()))
    if taken > budget:
        raise Unsuitable("its rings do not fit in shared memory")
    wishes = [ring for _ in range(2, schedule.slots) for ring in loads]
    wishes[len(loads) : len(loads)] = list(others) * (schedule.store_slots - 1)
    for ring in wishes:
        if taken + ring.slot_bytes <= budget:
            ring.depth, taken = ring.depth + 1, taken + ring.slot_bytes
    return taken


def _build(module: ModuleOp, schedule: Schedule, stages: int, target: Target, budget: int) -> int:
    """Returns the most bytes that the rings of one scope take."""
    (kernel,) = tt.defined_functions(module)
    if schedule.turns > 1:
        make_persistent(kernel, schedule.turns)
    warps, plans = threads_of(kernel).warps, plans_for(kernel, schedule.parts, stages)
    taken = [_choose_depths(plan, schedule, budget) for plan in plans]
    starts = {assemble(plan, schedule, warps, target) for plan in plans}
    if len(starts) > 1:
        raise Unsuitable("its branches need different numbers of warps")
    if starts and schedule.occupancy > 1:
        module.attributes[MAXNREG] = int_attr(*starts)
    if schedule.parts > 1:
        module.attributes[NUM_WARPS] = int_attr(WARP_GROUP)
    erase_dead_code(kernel)
    verify(module)
    return max(taken, default=0)


def specialized(module: ModuleOp, schedule: Schedule, stages: int, target: Target) -> ModuleOp:
    """Raises Unsuitable. Only a built kernel shows what memory it needs beside the rings, so it may retry."""
    reserved = target.multiprocessor.reserved_shared_bytes
    budget = limit = (target.shared_memory_bytes + reserved) // schedule.occupancy - reserved - _SLACK_BYTES
    while True:
        copy = module.clone()
        try:
            in_rings = _build(copy, schedule, stages, target, budget)
        except TtxformError as error:
            raise Unsuitable(f"its layouts do not survive the cut: {error.message}") from None
        excess = SharedMemory(copy, target, copy.release).bytes(tt.defined_functions(copy)[0]) - limit
        if excess <= 0:
            return copy
        budget = in_rings - excess
