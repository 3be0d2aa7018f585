"""`--triton-nvidia-gpu-hoist-mbarrier-lifecycle`. The work is done in `barrier_lifetimes.py`."""

from dataclasses import dataclass

from ttxform.dialects import ttg
from ttxform.dialects.builtin import ModuleOp, inherited_int
from ttxform.dialects.threads import NUM_CTAS
from ttxform.ir.walk import find_all
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class HoistMBarrierLifecycle(Pass):
    """Initializes once per kernel each barrier that other CTAs signal, which spares cluster barriers."""

    name = "triton-nvidia-gpu-hoist-mbarrier-lifecycle"

    compute_capability: int = 90

    def run(self, module: ModuleOp) -> None:
        if self.compute_capability >= 90 and (inherited_int(module, NUM_CTAS) or 1) > 1:
            from ttxform.transforms.nvidia.barrier_lifetimes import extend_lifetime

            for alloc in find_all(module, ttg.LocalAllocOp):
                extend_lifetime(alloc)
