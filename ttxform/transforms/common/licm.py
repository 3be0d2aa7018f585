from dataclasses import dataclass

from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.effects import is_hoistable
from ttxform.rewrite.hoisting import invariant_ops, loops_innermost_first
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass


@dataclass(frozen=True)
class LoopInvariantCodeMotion(Pass):
    """Moves invariant computations out of loops."""

    name = "loop-invariant-code-motion"

    def run(self, module: ModuleOp) -> None:
        for loop in loops_innermost_first(module):
            rewriter = Rewriter(loop)
            for op in filter(is_hoistable, invariant_ops(loop)):
                rewriter.move_before(op, loop)
