"""Makes one block of a kernel that returns early, so that all of it can be copied into a branch."""

from typing import cast

from xdsl.ir import Block, Operation

from ttxform.dialects import cf, scf, tt
from ttxform.ir.walk import block_ops
from ttxform.rewrite.loops import new_if
from ttxform.rewrite.rewriter import Rewriter


def nest_early_returns(function: tt.FuncOp) -> bool:
    """Turns branches that never meet again into `scf.if`. Tells whether the body is then one block."""
    entry, *others = function.body.blocks
    if not others:
        return True
    if function.function_type.outputs or not all(
        isinstance(block.last_op, (tt.ReturnOp, cf.CondBranchOp))
        and (block is entry or (not block.args and (block.has_one_use() or _only_returns(block))))
        for block in function.body.blocks
    ):
        return False
    finish, pending = tt.ReturnOp.create(location=function.location), [entry]
    while pending:
        block = pending.pop()
        end = cast(Operation, block.last_op)
        rewriter = Rewriter(end)
        if isinstance(end, cf.CondBranchOp):
            branch = rewriter.insert(new_if(end.condition))
            for arm, target in zip(branch.regions, list(end.successors)):
                if not _only_returns(target):
                    rewriter.erase(arm.block.last_op)
                    for op in block_ops(target):
                        arm.block.add_op(target.detach_op(op))
                    pending.append(arm.block)
        rewriter.before(end).insert(finish if block is entry else scf.YieldOp([]))
        rewriter.erase(end)
    for block in others:
        function.body.erase_block(block)
    return True


def _only_returns(block: Block) -> bool:
    return block.first_op is block.last_op and isinstance(block.last_op, tt.ReturnOp)
