"""States a kernel's specialization as a candidate, and carries it out if it is taken."""

from typing import Any

from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import target_of
from ttxform.transforms import policy
from ttxform.transforms.choices import choose
from ttxform.transforms.specialization.assembly import Schedule
from ttxform.transforms.specialization.dots import ISSUE_EARLY, ROTATE
from ttxform.transforms.specialization.estimates import Loops, plan_estimates
from ttxform.transforms.specialization.hopper import plans_for, specialized
from ttxform.transforms.specialization.persistence import can_persist
from ttxform.transforms.specialization.scopes import Unsuitable

_ALLOWED = {
    "parts": (1, 2),
    "slots": (2, 3, 4, 6),
    "store_slots": (1, 2),
    "overlap": tuple(range(ROTATE + 1)),
    "spare_registers": (16, 24, 40),
    "loader_registers": (40, 56, 88),
    "turns": (1, 4, 8, 16),
    "occupancy": (1, 2, 3),
}


def _proposed(loops: Loops, parts: int, may_persist: bool) -> Schedule:
    """Each case is the fastest of those that were timed."""
    usual = Schedule(
        parts=parts,
        slots=policy.RING_SLOTS,
        store_slots=2,
        overlap=ROTATE,
        spare_registers=policy.SPARE_REGISTERS,
        loader_registers=56,
        turns=1,
        occupancy=1,
    )
    if parts == 1:
        return usual._replace(spare_registers=24, occupancy=3)
    if loops.tile_registers > policy.CROWDED_REGISTERS:
        return usual._replace(overlap=ISSUE_EARLY, spare_registers=16, loader_registers=40)
    if loops.are_chained:
        return usual
    return usual._replace(
        loader_registers=88, turns=policy.TURNS if may_persist and not loops.are_persistent else 1
    )


def specialize(
    module: ModuleOp, kernel: tt.FuncOp, stages: int, is_marked: bool, is_plain: bool = False
) -> None:
    """A plain specialization, without `-O`, has rings of `stages` slots and keeps each program's work."""
    target: Any = target_of(module)
    loops, may_persist = Loops(kernel), not is_plain and can_persist(kernel)
    parts = 2 if is_marked else loops.parts
    proposed = _proposed(loops, parts, may_persist)
    proposed = proposed._replace(slots=stages) if is_plain else proposed
    candidate = choose(
        "specialize-marked-warps" if is_marked else "specialize-warps" if parts > 1 else "specialize-loads",
        kernel,
        {name: (value, _ALLOWED[name]) for name, value in proposed._asdict().items()},
        warps=loops.warps,
        tensor_core_cycles=loops.tensor_core_cycles,
        trips=loops.trips,
        trips_of_four_warps=loops.trips if loops.warps == 4 else None,
        tile_registers=loops.tile_registers,
        is_one_product=not loops.are_chained,
        nothing_to_overlap=not (loops.are_chained or loops.are_persistent or may_persist),
        **dict.fromkeys(("unhidden_loads", "repeated_elements", "copies")),
    )
    if not candidate:
        return
    schedule = Schedule(**candidate.parameters | ({} if may_persist else {"turns": 1}))
    try:
        if candidate.weigh(**plan_estimates(plans_for(kernel, schedule.parts, stages))):
            module.take_contents(specialized(module, schedule, stages, target))
    except Unsuitable as reason:
        candidate.refuse(str(reason))
