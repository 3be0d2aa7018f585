"""Versioning: two copies of some code, with one uniform guard that picks between them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from xdsl.ir import Block, Operation, SSAValue

from ttxform.analysis.versions import MERGED, RARE, VERSIONS
from ttxform.dialects import arith, scf, tt
from ttxform.ir.clone import ValueMap, clone
from ttxform.ir.constants import UNIT
from ttxform.ir.effects import is_effect_free, is_hoistable
from ttxform.ir.traits import ConstantLike
from ttxform.ir.types import TensorType, i1
from ttxform.ir.values import types_of, users
from ttxform.ir.walk import block_ops, holder_in, nested_ops
from ttxform.rewrite.loops import new_if
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.policy import MAX_COPIED_OPS


def usual_block(function: tt.FuncOp) -> Block:
    """The function's body or, if that already has rare copies, the usual one."""
    block = cast(Block, function.body.first_block)
    while isinstance(last := block.last_op and block.last_op.prev_op, scf.IfOp):
        if last.attributes.keys().isdisjoint((RARE, MERGED)):
            break
        if not all(map(is_effect_free, block_ops(block)[:-2])):
            break
        block = last.thenRegion.block
    return block


def ops_under(block: Block) -> list[Operation]:
    return [inner for op in block_ops(block) for inner in (op, *nested_ops(op))]


def why_not_copied(ops: Sequence[Operation]) -> str:
    """Empty if they may be versioned. Triton specializes warps, and counts descriptors, for one copy only."""
    if len(ops) > MAX_COPIED_OPS:
        return f"over {MAX_COPIED_OPS} ops would be copied"
    special = any(
        "tt.warp_specialize" in op.attributes
        or isinstance(op, (tt.MakeTensorDescOp, tt.DescriptorAccessOp))
        or op.dialect_name() in ("ttg", "ttng")
        for op in ops
    )
    return "descriptors, warp specialization and TTGIR cannot be copied" if special else ""


def all_of(rewriter: Rewriter, conditions: Sequence[SSAValue]) -> SSAValue:
    first, *others = list(dict.fromkeys(conditions)) or [rewriter.constant(i1, 1)]
    for other in others:
        first = rewriter.add(arith.AndIOp(first, other))
    return first


def outlives_block(start: Operation) -> bool:
    """Whether a later block uses what the ops from `start` on compute, which a branch would hide."""
    block = cast(Block, start.parent)
    ops = block_ops(block)
    results = [result for op in ops[ops.index(start) :] for result in op.results]
    return any(holder_in(block, user) is None for result in results for user in users(result))


def add_fast_path(start: Operation, guard: SSAValue, values: ValueMap, rare: bool) -> scf.IfOp:
    """Runs a copy of the ops from `start` to the end of its block if `guard` holds, and else the originals.

    The copy uses what `values` gives in place of outside values. `values` gains all that it defines.
    """
    block = cast(Block, start.parent)
    *ops, end = block_ops(block)
    moved = dict.fromkeys(ops[ops.index(start) :])
    # Each arm gets its own index tensors, so that it can pick its own layouts for them.
    for op in reversed(ops[: ops.index(start)]):
        sinks = op.results and isinstance(op.results[0].type, TensorType) and not op.has_trait(ConstantLike)
        if (
            sinks
            and is_hoistable(op)
            and all(holder_in(block, user) in moved for r in op.results for user in users(r))
        ):
            moved[op] = None
    rewriter = Rewriter(end)
    rewriter.location = start.location
    branch = rewriter.insert(new_if(guard, types_of(end.operands)))
    branch.attributes[VERSIONS] = UNIT
    if rare:
        branch.attributes[RARE] = UNIT
    fast_end, slow_end = branch.yields
    for op in ops:
        if op in moved:
            rewriter.before(fast_end).insert(clone(op, values))
            rewriter.move_before(op, slow_end)
    fast_end.operands = [values.get(value, value) for value in end.operands]
    slow_end.operands = list(end.operands)
    end.operands = list(branch.results)
    return branch
