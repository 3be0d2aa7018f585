"""Canonical forms of `ttg.warp_specialize`."""

from xdsl.ir import SSAValue

from ttxform.dialects import ttg
from ttxform.ir.control_flow import Slot, slots_of
from ttxform.rewrite.canonical.carried import drop_unused_values
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule


@rule
def merge_repeated_captures(op: ttg.WarpSpecializePartitionsOp, rewriter: Rewriter) -> None:
    """Lets the partitions use the first of the arguments that capture one value."""
    firsts: dict[SSAValue, Slot] = {}
    for slot in slots_of(op):
        if any(argument.first_use for argument in slot.receivers):
            for argument, first in zip(slot.receivers, firsts.setdefault(slot.sources[0], slot).receivers):
                rewriter.replace_all_uses_with(argument, first)


@rule
def drop_captures_without_partitions(op: ttg.WarpSpecializePartitionsOp, rewriter: Rewriter) -> None:
    if op.operands and not op.regions:
        rewriter.revisit_producers(op)
        op.operands = []
        rewriter.notify_op_modified(op)


RULES = [merge_repeated_captures, drop_captures_without_partitions, drop_unused_values]
