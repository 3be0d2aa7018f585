from dataclasses import dataclass

from xdsl.ir import Operation

from ttxform.dialects import scf
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.effects import is_hoistable
from ttxform.ir.walk import find_all
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.amd.prologue import producers_beside
from ttxform.transforms.base import Pass


def _clear_the_way(first: scf.IfOp) -> None:
    between, op = list[Operation](), first.next_op
    while op is not None and not isinstance(op, scf.IfOp):
        if not is_hoistable(op) or first in producers_beside(op):
            return
        between.append(op)
        op = op.next_op
    if op is not None and op.condition is first.condition:
        rewriter = Rewriter(first)
        for moved in between:
            rewriter.move_before(moved, first)


@dataclass(frozen=True)
class PrepareIfCombining(Pass):
    """Makes two branches on one condition adjacent, so that `canonicalize` merges them."""

    name = "tritonamdgpu-prepare-if-combining"

    def run(self, module: ModuleOp) -> None:
        for branch in find_all(module, scf.IfOp):
            _clear_the_way(branch)
