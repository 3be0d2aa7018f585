"""Drops the tokens that order the accesses to tensor memory, once nothing is left to schedule."""

from typing import Any

from xdsl.ir import Operation, OpResult, SSAValue

from ttxform.dialects import ttg, ttng
from ttxform.dialects.intrinsics import PoisonOp
from ttxform.ir.constants import IntArray
from ttxform.ir.fields import RESULT_SEGMENTS
from ttxform.ir.traits import IsolatedFromAbove
from ttxform.ir.types import i32
from ttxform.ir.values import erase_results
from ttxform.ir.walk import ancestors, find_all
from ttxform.rewrite.rewriter import Rewriter


def remove_tokens(root: Operation, poison: OpResult) -> None:
    """Poison takes their place in loops and branches, whose dead slots are left for `canonicalize`.

    `poison` stands at the start of the function.
    """
    accesses: list[Any] = find_all(root, (ttng.TMEMAllocOp, ttng.TokenOrderedOp))
    for op in accesses:
        if isinstance(op, ttng.TokenOrderedOp):
            setattr(op, op.dependency_field, None)
    poisons: dict[Any, SSAValue] = {poison.op.parent: poison}
    for op in accesses:
        if (token := op.token) is None:
            continue
        if token.first_use is not None:
            outward: list[Any] = [op, *ancestors(op)]
            scope = next(inner for inner in outward if inner.parent_op().has_trait(IsolatedFromAbove))
            if (entry := scope.parent_region().first_block) not in poisons:
                poisons[entry] = Rewriter(root).at_start(entry).add(PoisonOp(type=ttg.ASYNC_TOKEN))
            Rewriter(op).replace_all_uses_with(token, poisons[entry])
        if op.sized_results:
            sizes = [0 if token in group else len(group) for group in op.result_groups()]
            op.properties[RESULT_SEGMENTS] = IntArray(tuple(sizes), i32)
        erase_results(op, [token.index])
