"""Splits a request for a program to take over into its start, and a wait where the answer is read."""

from typing import Any

from xdsl.ir import SSAValue

from ttxform.dialects import arith, scf, ttg, ttng
from ttxform.dialects.encodings import SwizzledSharedEncoding
from ttxform.dialects.threads import threads_of
from ttxform.ir.diagnostics import error_at
from ttxform.ir.types import i1, i32, i64
from ttxform.ir.values import users
from ttxform.rewrite.loops import add_while_carried
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.nvidia.tma_copies import new_barrier

_ANSWER_BYTES = 16
_ANSWER = ttg.MemDescType(i64, (2,), SwizzledSharedEncoding(1, 1, 1, (0,)), mutable=True)


def _start(buffer: SSAValue, barrier: SSAValue, true: SSAValue, rewriter: Rewriter) -> None:
    rewriter.insert(ttng.BarrierExpectOp(barrier, true, size=_ANSWER_BYTES, fromCTA=0))
    rewriter.insert(ttng.CLCTryCancelOp(buffer, barrier))


def _free(buffer: SSAValue, barrier: SSAValue, rewriter: Rewriter) -> None:
    rewriter.insert([ttng.InvalBarrierOp(barrier), ttg.LocalDeallocOp(barrier), ttg.LocalDeallocOp(buffer)])


def _only_user(value: SSAValue, kind: type) -> Any:
    found = users(value)
    return found[0] if len(found) == 1 and isinstance(found[0], kind) else None


def lower_request(request: ttng.CLCTryCancelSyncOp) -> None:
    if (ctas := threads_of(request).ctas) > 1:
        raise error_at(request, f"cluster launch control works with one CTA, and this kernel has {ctas}")
    loop, stored = request.parent_op(), _only_user(request.response, ttg.LocalAllocOp)
    read = stored and _only_user(stored.result, ttng.CLCLoadResultOp)
    overlaps = isinstance(loop, scf.WhileOp) and read and read.parent is request.parent is loop.after.block
    rewriter = Rewriter(loop if loop and overlaps else request)
    buffer = rewriter.add(ttg.LocalAllocOp(alignment=_ANSWER_BYTES, type=_ANSWER))
    barrier, zero = new_barrier(request, rewriter), rewriter.constant(i32, 0)
    if not (overlaps and isinstance(loop, scf.WhileOp)):
        # The answer is wanted in registers, so it is awaited on the spot.
        _start(buffer, barrier, rewriter.constant(i1, 1), rewriter)
        rewriter.insert(ttng.WaitBarrierOp(barrier, zero))
        answer = rewriter.add(ttg.LocalLoadOp(buffer, type=request.response.type))
        _free(buffer, barrier, rewriter)
        return rewriter.replace_with(request, answer)
    one, true = rewriter.constant(i32, 1), rewriter.constant(i1, 1)
    _, phase, _ = add_while_carried(loop, zero)
    _start(buffer, barrier, true, rewriter.before(request))
    rewriter.before(read).insert(ttng.WaitBarrierOp(barrier, phase, true))
    loop.yield_op.operands[-1] = rewriter.before(loop.yield_op).add(arith.XOrIOp(phase, one))
    _free(buffer, barrier, rewriter.after(loop))
    rewriter.replace_with(stored, buffer)
    rewriter.erase(request)
