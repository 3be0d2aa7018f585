"""`--tritongpu-promote-lhs-to-tmem`. The work is done in `tmem/operands.py`."""

from dataclasses import dataclass

from ttxform.analysis.tensor_memory import uses_tensor_memory
from ttxform.dialects.builtin import ModuleOp
from ttxform.rewrite.driver import apply_patterns
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class PromoteLHSToTMem(Pass):
    """Passes a computed left operand to its MMA through tensor memory, and not shared memory."""

    name = "tritongpu-promote-lhs-to-tmem"

    def run(self, module: ModuleOp) -> None:
        if uses_tensor_memory(module):
            from ttxform.transforms.nvidia.tmem.operands import promote_lhs

            apply_patterns(module, [promote_lhs])
