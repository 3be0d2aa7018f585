"""States a kernel's specialization as a candidate, and carries it out if it is taken."""

from typing import Any

from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import target_of
from ttxform.transforms.choices import choose
from ttxform.transforms.specialization.assembly import Schedule
from ttxform.transforms.specialization.dots import ROTATE
from ttxform.transforms.specialization.estimates import loop_estimates, plan_estimates
from ttxform.transforms.specialization.hopper import plans_for, specialized
from ttxform.transforms.specialization.scopes import Unsuitable

_ALLOWED = {
    "parts": (1, 2),
    "slots": (2, 3, 4, 5, 6),
    "store_slots": (1, 2),
    "overlap": tuple(range(ROTATE + 1)),
    "resident": (0, 1),
    "tile_registers": (152, 184, 216),
    "loader_registers": (40, 56, 88, 120),
}


def specialize(module: ModuleOp, kernel: tt.FuncOp, is_marked: bool, slots: int = 4) -> None:
    target: Any = target_of(module)
    proposed = Schedule(2, slots, 2, ROTATE, 1, 184, 56)
    parameters = {name: (value, _ALLOWED[name]) for name, value in proposed._asdict().items()}
    rewrite = "specialize-marked-warps" if is_marked else "specialize-warps"
    later = dict.fromkeys(("unhidden_loads", "repeated_elements"))
    if not (candidate := choose(rewrite, kernel, parameters, **loop_estimates(kernel), **later)):
        return
    schedule = Schedule(**candidate.parameters)
    try:
        if candidate.weigh(**plan_estimates(plans_for(kernel, schedule.parts))):
            module.take_contents(specialized(module, schedule, target))
    except Unsuitable as reason:
        candidate.refuse(str(reason))
