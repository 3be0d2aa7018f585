"""Canonical forms of `scf.while`. Needless values are dropped in `carried.py`."""

from typing import cast

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import arith, scf
from ttxform.ir.types import i1
from ttxform.ir.values import append_result, producer, users
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.canonical.branches import only_yields, replace_uses_inside
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule
from ttxform.rewrite.slots import drop_values


def _forward(loop: scf.WhileOp, value: SSAValue) -> tuple[SSAValue, SSAValue]:
    """Passes one more value on from the first region: gives the body's argument and the loop's result."""
    body, end = loop.after.block, loop.condition_op
    end.operands = [*end.operands, value]
    return body.insert_arg(value.type, len(body.args), loop.location), append_result(loop, value.type)


@rule
def propagate_condition(op: scf.WhileOp, rewriter: Rewriter) -> None:
    """Replaces the condition by a constant in the body, be it passed on or compared again."""
    condition, *forwarded = op.condition_op.operands
    test = producer(condition, arith.CmpIOp)
    for value, argument in zip(forwarded, op.after.block.args):
        if value is condition and argument.first_use is not None:
            rewriter.replace_all_uses_with(argument, rewriter.constant(i1, 1))
        if test is None or value not in test.operands:
            continue
        operands = [argument if operand is value else operand for operand in test.operands]
        outcomes = {test.predicate: 1, arith.NEGATED_PREDICATES[test.predicate]: 0}
        for again in dict.fromkeys(users(argument)):
            if isinstance(again, arith.CmpIOp) and again.operands == operands and again.predicate in outcomes:
                rewriter.replace_with(again, rewriter.constant(i1, outcomes[again.predicate]))


@rule
def forward_in_order(op: scf.WhileOp, rewriter: Rewriter) -> None:
    """A first region that passes all its arguments on does so in their order."""
    arguments, forwarded = op.before.block.args, op.condition_op.args
    if len(arguments) != len(forwarded) or arguments == forwarded or set(arguments) != set(forwarded):
        return
    old = dict(zip(forwarded, zip(op.after.block.args, op.results)))
    for argument in arguments:
        for before, after in zip(old[argument], _forward(op, argument)):
            rewriter.replace_all_uses_with(before, after)
    drop_values(op.results[: len(forwarded)])
    rewriter.notify_op_modified(op)


@rule
def sink_branch_into_body(op: scf.WhileOp, rewriter: Rewriter) -> None:
    """What the first region does last, and only if the loop goes on, opens the body instead."""
    end, body = op.condition_op, op.after.block
    branch = end.prev_op
    if not isinstance(branch, scf.IfOp) or branch.condition is not end.condition:
        return
    if not only_yields(branch.elseRegion):
        return
    used = [operand for user in nested_ops(branch.thenRegion) for operand in user.operands]
    local = [v for v in dict.fromkeys(used) if op.before.block in (v.owner, getattr(v.owner, "parent", None))]
    replace_uses_inside(branch.thenRegion, {value: _forward(op, value)[0] for value in local}, rewriter)
    skipped = list(branch.yields[-1].operands)
    taken = dict[SSAValue, SSAValue](
        zip(branch.results, rewriter.inline_body(branch.thenRegion.block, cast(Operation, body.first_op)))
    )
    for value, argument in zip(end.args, body.args):
        if value in taken:
            rewriter.replace_all_uses_with(argument, taken[value])
    rewriter.replace_with(branch, *skipped)


@rule
def inline_finished_loop(op: scf.WhileOp, rewriter: Rewriter) -> None:
    """Replaces a loop with a false condition by its first region, which runs once."""
    if arith.constant_int(op.condition_op.condition) == 0:
        rewriter.replace_with(op, *rewriter.inline_body(op.before.block, op, op.inits)[1:])


RULES = [propagate_condition, forward_in_order, sink_branch_into_body, inline_finished_loop]
