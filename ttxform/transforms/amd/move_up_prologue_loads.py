from dataclasses import dataclass

from ttxform.dialects.builtin import ModuleOp
from ttxform.transforms.amd.prologue import move_up_prologue_loads
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class MoveUpPrologueLoads(Pass):
    """Starts the first loads of a pipelined loop early, though never above a write that they may read."""

    name = "tritonamdgpu-move-up-prologue-loads"

    def run(self, module: ModuleOp) -> None:
        move_up_prologue_loads(module)
