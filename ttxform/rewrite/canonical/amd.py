"""Canonical forms of `amdg` ops."""

from ttxform.dialects import amdg
from ttxform.ir.values import producer
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule


@rule
def take_concatenated_tile(op: amdg.ExtractSliceOp, rewriter: Rewriter) -> None:
    """A slice that is exactly one operand of a `concat` is that operand."""
    concat, tile = producer(op.source, amdg.ConcatOp), op.result.type
    if concat is None or concat.sources[0].type is not tile:
        return
    index = 0
    for offset, extent, whole in zip(op.static_offsets, tile.dims, op.source.type.dims):
        if offset % extent:
            return
        index = index * (whole // extent) + offset // extent
    rewriter.replace_with(op, concat.sources[index])


@rule
def drop_lone_concat(op: amdg.ConcatOp, rewriter: Rewriter) -> None:
    if len(op.sources) == 1 and op.sources[0].type is op.result.type:
        rewriter.replace_with(op, op.sources[0])


RULES = [take_concatenated_tile, drop_lone_concat]
