"""Canonical forms of `cf.br` and `cf.cond_br`."""

from collections.abc import Sequence
from typing import cast

from xdsl.ir import Block, Region, SSAValue

from ttxform.dialects import arith, cf
from ttxform.ir.types import i1
from ttxform.ir.values import users
from ttxform.ir.walk import block_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule


def _jump(op: cf.CondBranchOp, target: Block, values: Sequence[SSAValue], rewriter: Rewriter) -> None:
    rewriter.replace(op, cf.BranchOp(list(values), successors=[target]))


@rule
def absorb_successor(op: cf.BranchOp, rewriter: Rewriter) -> None:
    """A block that is only reached from here joins this one."""
    target = op.dest
    if target is op.parent or not target.has_one_use() or any(v.owner is target for v in op.operands):
        return
    for argument, value in zip(target.args, op.operands):
        rewriter.replace_all_uses_with(argument, value)
    for moved in block_ops(target):
        rewriter.move_before(moved, op)
    rewriter.erase(op)
    cast(Region, target.parent).detach_block(target)


def _only_jump(block: Block) -> cf.BranchOp | None:
    """The branch of a block that does nothing else, and whose arguments nothing else uses."""
    jump = block.first_op
    if isinstance(jump, cf.BranchOp) and all(user is jump for value in block.args for user in users(value)):
        return jump
    return None


@rule
def bypass_empty_blocks(op: cf.BranchingOp, rewriter: Rewriter) -> None:
    for index, (target, edge) in enumerate(zip(list(op.successors), op.edges())):
        values = edge.values
        passed: set[Block] = set()
        while target not in passed and (jump := _only_jump(target)):
            passed.add(target)
            given: dict[SSAValue, SSAValue] = dict(zip(target.args, values))
            target, values = jump.dest, [given.get(value, value) for value in jump.operands]
        if passed and target not in passed:
            op.set_edge(index, target, values)
            rewriter.notify_op_modified(op)


@rule
def take_known_branch(op: cf.CondBranchOp, rewriter: Rewriter) -> None:
    if (condition := arith.constant_int(op.condition)) is not None:
        taken = 0 if condition else 1
        _jump(op, op.successors[taken], op.edges()[taken].values, rewriter)


@rule
def merge_equal_targets(op: cf.CondBranchOp, rewriter: Rewriter) -> None:
    """Turns a branch to one block into a jump. It selects differing arguments, unless others jump there."""
    (target, other), (taken, skipped) = op.successors, (edge.values for edge in op.edges())
    if target is not other:
        return
    if list(taken) == list(skipped) or all(use.operation is op for use in target.uses):
        values = [
            a if a is b else rewriter.add(arith.SelectOp(op.condition, a, b)) for a, b in zip(taken, skipped)
        ]
        _jump(op, target, values, rewriter)


@rule
def propagate_condition(op: cf.CondBranchOp, rewriter: Rewriter) -> None:
    """Replaces the condition by a constant in a successor that no other edge leads to."""
    for target, truth in zip(op.successors, (1, 0)):
        if target.has_one_use() and target is not op.parent:
            uses = [use for use in op.condition.uses if use.operation.parent is target]
            known = rewriter.constant(i1, truth) if uses else op.condition
            for use in uses:
                rewriter.set_operand(use.operation, use.index, known)


RULES = [absorb_successor, take_known_branch, bypass_empty_blocks, merge_equal_targets, propagate_condition]
