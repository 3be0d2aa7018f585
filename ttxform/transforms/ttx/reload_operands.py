"""Has each trip of a loop read a `wgmma`'s A from shared memory, where it would be held in registers.

ptxas 12 can overwrite those: see `nvidia/mma/held_operands.py`. This runs last, so that no pass undoes it.
"""

from dataclasses import dataclass

from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.traits import WarpGroupDot
from ttxform.ir.walk import nested_ops
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class ReloadOperands(Pass):
    """Keeps a `wgmma`'s invariant A in shared memory, since ptxas 12 may overwrite it in registers."""

    name = "ttx-reload-operands"

    def run(self, module: ModuleOp) -> None:
        if any(op.has_trait(WarpGroupDot) for op in nested_ops(module)):
            from ttxform.transforms.nvidia.mma.held_operands import reload_held_operands

            reload_held_operands(module)
