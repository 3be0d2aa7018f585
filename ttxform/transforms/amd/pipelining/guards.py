"""Guards for the ops of a prologue or an epilogue.

Each op first stands in a `ttg.mask`, and gets its guard once the conditions are folded. A guard that is known
to hold then costs nothing.
"""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Block, Operation, Region, SSAValue

from ttxform.dialects import amdg, arith, tt, ttg
from ttxform.ir.constants import string_attr
from ttxform.ir.types import i32
from ttxform.ir.values import types_of
from ttxform.ir.walk import block_ops, find_all
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.amd.prologue import PART
from ttxform.transforms.pipelining.expander import Part
from ttxform.transforms.pipelining.guards import guard, run_if


def defer_guard(op: Operation, condition: SSAValue, part: Part) -> Sequence[SSAValue]:
    """A dot goes in an `scf.if` at once, so that its time is saved."""
    if isinstance(op, tt.LoadOp) and part is Part.PROLOGUE:
        op.attributes[PART] = string_attr("prologue")
    if isinstance(op, tt.AnyDotOp):
        return run_if(op, condition, [op.operands[2]])
    rewriter, end = Rewriter(op), ttg.MaskReturnOp(list(op.results))
    mask = rewriter.insert(ttg.MaskOp(condition, type=types_of(op.results), regions=[Region(Block([end]))]))
    rewriter.move_before(op, end)
    return mask.results


def _guard(op: Any, condition: SSAValue) -> Sequence[SSAValue]:
    if isinstance(op, amdg.AsyncTDMCopyGlobalToLocalOp | amdg.AsyncTDMGatherOp):
        rewriter = Rewriter(op)
        predicate = rewriter.add(arith.ExtUIOp(condition, type=i32))
        op.desc = rewriter.add(amdg.UpdateTensorDescriptorOp(op.desc, pred=predicate, type=op.desc.type))
    elif not isinstance(op, amdg.AsyncTDMWaitOp | ttg.BarrierOp):
        return guard(op, condition)
    return op.results


def resolve_guards(root: Operation) -> None:
    for mask in find_all(root, ttg.MaskOp):
        rewriter, (*ops, end) = Rewriter(mask), block_ops(mask.region.block)
        for op in ops:
            rewriter.move_before(op, mask)
            uses = [(use.operation, use.index, result.index) for result in op.results for use in result.uses]
            values = _guard(op, mask.pred)
            for user, index, result in uses:
                user.operands[index] = values[result]
        rewriter.replace_with(mask, *end.operands)
