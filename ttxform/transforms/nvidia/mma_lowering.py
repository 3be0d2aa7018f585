"""`--triton-nvidia-mma-lowering`. The work is done in `tmem/issue.py`."""

from dataclasses import dataclass

from ttxform.analysis.tensor_memory import uses_tensor_memory
from ttxform.dialects.builtin import ModuleOp
from ttxform.rewrite.driver import apply_patterns
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class MMALowering(Pass):
    """Gives each synchronous tcgen05 dot a barrier to wait on, and copies its scales to tensor memory."""

    name = "triton-nvidia-mma-lowering"

    def run(self, module: ModuleOp) -> None:
        if uses_tensor_memory(module):
            from ttxform.transforms.nvidia.tmem import issue

            apply_patterns(module, issue.RULES)
