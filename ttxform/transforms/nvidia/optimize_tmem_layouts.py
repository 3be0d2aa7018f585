"""`--triton-nvidia-optimize-tmem-layouts`. The work is done in `tmem/halves.py` and `tmem/layouts.py`."""

from dataclasses import dataclass

from ttxform.analysis.tensor_memory import uses_tensor_memory
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import find_all
from ttxform.rewrite.driver import apply_patterns
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class OptimizeTMemLayouts(Pass):
    """Fits loads and stores of tensor memory to the splits, joins, reductions and copies around them."""

    name = "triton-nvidia-optimize-tmem-layouts"

    def run(self, module: ModuleOp) -> None:
        if not uses_tensor_memory(module):
            return
        from ttxform.dialects import ttng
        from ttxform.transforms.nvidia.tmem import halves, layouts

        apply_patterns(module, halves.RULES)
        for load in find_all(module, ttng.TMEMLoadOp):
            layouts.relayout_load(load)
        for store in find_all(module, ttng.TMEMStoreOp):
            layouts.relayout_store(store)
