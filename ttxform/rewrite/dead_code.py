"""Erases dead code in one sweep, for less than the pattern driver takes to."""

from xdsl.ir import Operation

from ttxform.ir.effects import is_dead
from ttxform.ir.links import unlink
from ttxform.ir.walk import nested_ops
from ttxform.rewrite.blocks import erase_unreachable_blocks


def erase_dead_code(root: Operation) -> None:
    for region in root.regions:
        if region.first_block is not region.last_block:
            erase_unreachable_blocks(region)
    for op in reversed(nested_ops(root)):
        for result in op.results:
            if result.first_use is not None:
                break
        else:
            if is_dead(op):
                unlink(op)
                op.drop_all_references()
