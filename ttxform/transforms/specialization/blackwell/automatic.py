"""The pass that specializes marked loops from sm_100 on."""

from dataclasses import dataclass

from ttxform.dialects import scf, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import enclosing, find_all
from ttxform.transforms.base import Pass


def _marked_loops(module: ModuleOp) -> list[scf.LoopOp]:
    """Those that are in no partition yet, outer ones first."""
    marked = (x for x in find_all(module, scf.LoopOp) if "tt.warp_specialize" in x.attributes)
    return [loop for loop in marked if not enclosing(loop, ttg.WarpSpecializeOp)]


@dataclass(frozen=True)
class AutomaticWarpSpecialization(Pass):
    """Gives the descriptor loads and the dots of a loop with `warp_specialize=True` their own warps."""

    name = "tritongpu-automatic-warp-specialization"
    num_stages: int = 3

    def run(self, module: ModuleOp) -> None:
        refused = 0
        while loops := _marked_loops(module)[refused:]:
            from ttxform.transforms.specialization.blackwell.fitting import specialize

            refused += not specialize(module, loops[0], max(1, self.num_stages))
