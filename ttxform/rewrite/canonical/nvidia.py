"""Canonical forms of `ttng` ops."""

from ttxform.dialects import arith, ttg, ttng
from ttxform.ir.values import producer
from ttxform.rewrite.canonical.layouts import moves_nothing
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule

_Predicated = (
    ttng.BarrierExpectOp
    | ttng.WaitBarrierOp
    | ttng.ArriveBarrierOp
    | ttng.AsyncTMACopyGlobalToLocalOp
    | ttng.AsyncTMAGatherOp
    | ttng.TCGen5CommitOp
    | ttng.TMEMStoreOp
)


@rule
def erase_disabled(op: _Predicated, rewriter: Rewriter) -> None:
    """Erases an op whose predicate is false, unless it gives a token that orders others."""
    if arith.constant_int(op.pred) == 0 and not op.results:
        rewriter.erase(op)


@rule
def store_without_converting(op: ttng.TMEMStoreOp, rewriter: Rewriter) -> None:
    if (conversion := producer(op.src, ttg.ConvertLayoutOp)) and moves_nothing(conversion):
        op.src = conversion.src
        rewriter.notify_op_modified(op)


RULES = [erase_disabled, store_without_converting]
