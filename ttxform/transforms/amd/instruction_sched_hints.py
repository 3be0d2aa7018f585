from dataclasses import dataclass

from ttxform.dialects import scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.history import is_available
from ttxform.errors import TtxformError
from ttxform.ir.walk import find_all
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.amd.matrix.chains import role_of
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class InsertInstructionSchedHints(Pass):
    """Marks the loops with chained dots, whose instructions Triton 3.6 and 3.7 then interleave."""

    name = "triton-amdgpu-insert-instruction-sched-hints"
    variant: str = "none"

    def __post_init__(self) -> None:
        if self.variant.lower() not in ("none", "attention"):
            raise TtxformError(f"unknown scheduling variant '{self.variant}'; there are none and attention")

    def run(self, module: ModuleOp) -> None:
        if self.variant.lower() == "none" or not is_available("amdg.instruction_sched_hint", module):
            return
        from ttxform.dialects import amdg

        for loop in find_all(module, scf.ForOp):
            if any(role_of(dot).is_head for dot in find_all(loop, tt.AnyDotOp)):
                hint = amdg.InstructionSchedHintOp(variant=amdg.SchedHintVariant("attention"))
                Rewriter(loop).at_start(loop.body).insert(hint)
