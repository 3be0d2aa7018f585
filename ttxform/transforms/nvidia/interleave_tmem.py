"""`--triton-nvidia-interleave-tmem`. The work is done in `tmem/sinking.py`."""

from dataclasses import dataclass

from ttxform.analysis.tensor_memory import uses_tensor_memory
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import find_all
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class InterleaveTMem(Pass):
    """Moves loads and allocations of tensor memory down to their first users."""

    name = "triton-nvidia-interleave-tmem"

    def run(self, module: ModuleOp) -> None:
        if uses_tensor_memory(module):
            from ttxform.dialects import ttng
            from ttxform.transforms.nvidia.tmem.sinking import sink

            for op in find_all(module, (ttng.TMEMLoadOp, ttng.TMEMAllocOp)):
                sink(op)
