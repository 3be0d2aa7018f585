"""Ping-pong for the chained schedule, whose body already alternates between a dot and accesses to memory."""

from xdsl.ir import Operation

from ttxform.dialects import scf, tt, ttg
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.amd.pingpong.markers import (
    barrier,
    can_stagger,
    cut,
    fenced_meeting,
    meeting,
    priority,
    stagger,
)


def _memory_after(dot: Operation) -> Operation | None:
    """The wait or LDS write that starts the segment after a dot."""
    op = dot.next_op
    while op is not None and not isinstance(op, ttg.AsyncWaitOp | ttg.LocalStoreOp):
        op = None if isinstance(op, tt.DotOp) else op.next_op
    return op


def two_dots(loop: scf.ForOp, dots: list[tt.DotOp]) -> None:
    starts = [start for dot in dots if dot.parent is loop.body and (start := _memory_after(dot))]
    if len(starts) != 2 or not can_stagger(loop):
        return
    rewriter = Rewriter(dots[0])
    rewriter.insert([meeting(), cut()])
    for start, end in zip(starts, (dots[1], loop.yield_op)):
        rewriter.before(start).insert(cut())
        if isinstance(start, ttg.AsyncWaitOp):
            rewriter.after(start).insert([priority(1), cut()])
        else:
            rewriter.insert([barrier(loop), priority(1)])
        completion, meets = fenced_meeting(loop)
        rewriter.before(end).insert([cut(), priority(0), completion])
        if end is dots[1]:
            rewriter.insert([*meets, cut()])
    stagger(loop)
