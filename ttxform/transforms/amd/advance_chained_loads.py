from dataclasses import dataclass

from ttxform.dialects.builtin import ModuleOp
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class AdvanceChainedLoads(Pass):
    """Does nothing, and remains for pipelines that name it: `tritonamdgpu-pipeline` advances such loads."""

    name = "ttx-amd-advance-chained-loads"

    def run(self, module: ModuleOp) -> None:
        pass
