"""Drops redundant barriers. It needs final layouts, which decide whether a reduction holds a barrier."""

from collections.abc import Callable
from dataclasses import dataclass

from xdsl.ir import Operation

from ttxform.analysis.barriers import synchronizes
from ttxform.analysis.memory import accesses_global
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.barriers import is_added_barrier
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass


def _reaches_a_barrier(start: Operation, step: Callable[[Operation], Operation | None]) -> bool:
    """Whether one comes before any access to global memory, going through the block by `step`."""
    op = step(start)
    while op is not None:
        if synchronizes(op) and not accesses_global(op):
            return True
        if effects_of(op) & Effect.GLOBAL:
            return False
        op = step(op)
    return False


@dataclass(frozen=True)
class DropBarriers(Pass):
    """Removes the barriers that our passes added next to another one, such as a reduction's."""

    name = "ttx-drop-barriers"

    def run(self, module: ModuleOp) -> None:
        for op in filter(is_added_barrier, nested_ops(module)):
            if _reaches_a_barrier(op, lambda x: x.next_op) or _reaches_a_barrier(op, lambda x: x.prev_op):
                Rewriter(op).erase(op)
