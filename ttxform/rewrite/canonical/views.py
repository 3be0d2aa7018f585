"""Canonical forms of `broadcast`, `expand_dims` and `reshape`."""

from ttxform.dialects import tt
from ttxform.ir.values import producer
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule


@rule
def splat_directly(op: tt.BroadcastOp | tt.ExpandDimsOp | tt.ReshapeOp, rewriter: Rewriter) -> None:
    """view(splat x) -> splat x"""
    if (splat := producer(op.src, tt.SplatOp)) and not (isinstance(op, tt.ReshapeOp) and op.efficient_layout):
        rewriter.replace(op, tt.SplatOp(splat.src, type=op.result.type))


@rule
def merge_broadcasts(op: tt.BroadcastOp, rewriter: Rewriter) -> None:
    if inner := producer(op.src, tt.BroadcastOp):
        rewriter.set_operand(op, 0, inner.src)


@rule
def broadcast_last(op: tt.ExpandDimsOp, rewriter: Rewriter) -> None:
    """expand_dims(broadcast x) -> broadcast(expand_dims x), if x has an encoding that can be expanded"""
    inner = producer(op.src, tt.BroadcastOp)
    if inner and inner.src.type.encoding is op.src.type.encoding:
        broadcast = tt.BroadcastOp(
            rewriter.add(tt.ExpandDimsOp(inner.src, axis=op.axis)), type=op.result.type
        )
        broadcast.location = inner.location
        rewriter.replace(op, broadcast)


@rule
def merge_reshapes(op: tt.ReshapeOp, rewriter: Rewriter) -> None:
    """Merges two reshapes, unless this one must keep an order that the inner one chose and others see."""
    inner = producer(op.src, tt.ReshapeOp)
    if inner is None or op.efficient_layout:
        return
    if op.allow_reorder or not inner.allow_reorder or inner.result.has_one_use():
        op.allow_reorder |= inner.allow_reorder
        rewriter.set_operand(op, 0, inner.src)


@rule
def undo_expand_dims(op: tt.ReshapeOp, rewriter: Rewriter) -> None:
    inner = producer(op.src, tt.ExpandDimsOp)
    if inner and inner.src.type is op.result.type and not op.allow_reorder and not op.efficient_layout:
        rewriter.replace_with(op, inner.src)


RULES = [splat_directly, merge_broadcasts, broadcast_last, merge_reshapes, undo_expand_dims]
