from dataclasses import dataclass

from ttxform.cost.registers import MAXNREG
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.constants import int_attr
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class LimitRegisters(Pass):
    """Caps the registers of each thread on NVIDIA, as Triton's `maxnreg` option does."""

    name = "ttx-limit-registers"
    count: int

    def run(self, module: ModuleOp) -> None:
        module.attributes[MAXNREG] = int_attr(self.count)
