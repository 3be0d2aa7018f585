"""Caps the stages that loops ask for. `pipeline/retreat.py` sets the cap for a kernel that does not fit."""

from dataclasses import dataclass

from ttxform.analysis.pipelining import stages_of
from ttxform.dialects import scf
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.constants import int_attr
from ttxform.ir.walk import find_all
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class LimitStages(Pass):
    """Lowers each loop's own `num_stages` to at most this many; 0 sets no limit."""

    name = "ttx-limit-stages"
    num_stages: int = 0

    def run(self, module: ModuleOp) -> None:
        for loop in find_all(module, scf.ForOp) if self.num_stages > 0 else ():
            if stages_of(loop, 0) > self.num_stages:
                loop.attributes["tt.num_stages"] = int_attr(self.num_stages)
