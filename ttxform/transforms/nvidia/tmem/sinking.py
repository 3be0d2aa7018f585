"""Moves loads and allocations of tensor memory down, so that registers and columns are held less long."""

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import ttng
from ttxform.ir.effects import is_hoistable
from ttxform.ir.values import users
from ttxform.ir.walk import holder_in
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.nvidia.tmem.accesses import ends_contents


def _with_followers(op: Operation) -> list[Operation]:
    """`op`, and the pure ops right after it that are each the only user of the one before."""
    chain = [op]
    while (following := op.next_op) and is_hoistable(following):
        if [user for result in op.results for user in users(result)] != [following]:
            break
        chain.append(op := following)
    return chain


def _sink_once(op: Operation, buffer: SSAValue) -> bool:
    chain = _with_followers(op)
    readers = {
        holder_in(op.parent, user) for link in chain for result in link.results for user in users(result)
    }
    start = stop = chain[-1].next_op
    # Like Triton, it stays above the last op before the terminator.
    while stop and stop.next_op and stop.next_op.next_op and stop not in readers:
        if ends_contents(stop, buffer):
            break
        stop = stop.next_op
    if stop is None or stop is start:
        return False
    rewriter = Rewriter(op)
    for link in chain:
        rewriter.move_before(link, stop)
    return True


def sink(op: ttng.TMEMLoadOp | ttng.TMEMAllocOp) -> None:
    buffer = op.src if isinstance(op, ttng.TMEMLoadOp) else op.result
    while _sink_once(op, buffer):
        pass
