"""Canonical forms of `ttg.warp_specialize`."""

from xdsl.ir import SSAValue

from ttxform.dialects import ttg
from ttxform.ir.values import erase_results
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule


@rule
def drop_unused_results(op: ttg.WarpSpecializeOp, rewriter: Rewriter) -> None:
    unused = [result.index for result in op.results if result.first_use is None]
    if not unused:
        return
    for block in op.defaultRegion.blocks:
        if isinstance(end := block.last_op, ttg.WarpYieldOp):
            rewriter.revisit_producers(end)
            end.operands = [value for index, value in enumerate(end.operands) if index not in unused]
    erase_results(op, unused)
    rewriter.notify_op_modified(op)


@rule
def drop_needless_captures(op: ttg.WarpSpecializePartitionsOp, rewriter: Rewriter) -> None:
    """Those that no partition uses, and repeats."""
    entries = [region.blocks[0] for region in op.regions]
    kept: dict[SSAValue, int] = {}
    needless: list[int] = []
    for index, capture in enumerate(op.operands):
        if capture not in kept and any(entry.args[index].first_use for entry in entries):
            kept[capture] = index
            continue
        needless.append(index)
        for entry in entries:
            rewriter.replace_all_uses_with(entry.args[index], entry.args[kept.get(capture, index)])
    if needless:
        for entry in entries:
            for index in reversed(needless):
                entry.erase_arg(entry.args[index])
        rewriter.revisit_producers(op)
        op.operands = list(kept)
        rewriter.notify_op_modified(op)


RULES = [drop_unused_results, drop_needless_captures]
