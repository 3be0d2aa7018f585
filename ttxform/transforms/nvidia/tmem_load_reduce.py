"""`--triton-nvidia-tmem-load-reduce`. The work is done in `tmem/reductions.py`."""

from dataclasses import dataclass

from ttxform.analysis.tensor_memory import uses_tensor_memory
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import target_of
from ttxform.rewrite.driver import apply_patterns
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class TMemLoadReduce(Pass):
    """From sm_103 on, takes the minimum or maximum of each row while it is loaded from tensor memory."""

    name = "triton-nvidia-tmem-load-reduce"

    def run(self, module: ModuleOp) -> None:
        target = target_of(module)
        if target is not None and target.capability >= 103 and uses_tensor_memory(module):
            from ttxform.transforms.nvidia.tmem.reductions import reduce_in_load

            apply_patterns(module, [reduce_in_load])
