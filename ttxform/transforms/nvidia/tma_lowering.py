"""Lowers descriptor ops to TMA copies, with their buffers, barriers and waits."""

from dataclasses import dataclass

from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import find_all
from ttxform.rewrite.driver import apply_patterns
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class TMALowering(Pass):
    """Turns descriptor ops into TMA copies, and the creation of a descriptor into a tensor map."""

    name = "triton-nvidia-tma-lowering"

    def run(self, module: ModuleOp) -> None:
        if find_all(module, (tt.DescriptorAccessOp, tt.MakeTensorDescOp)):
            from ttxform.transforms.nvidia.tma_copies import PATTERNS

            apply_patterns(module, PATTERNS)
        else:
            apply_patterns(module)
