"""Makes a barrier that is set up for one phase at a time live as long as its function."""

from typing import Any

from xdsl.ir import Block, Operation, SSAValue

from ttxform.analysis.dominance import Dominance
from ttxform.analysis.graphs import reachable
from ttxform.analysis.memory import bases
from ttxform.dialects import arith, scf, tt, ttg, ttng
from ttxform.dialects.threads import threads_of
from ttxform.ir.concurrency import Rendezvous, StartsAsync
from ttxform.ir.types import i32, i64
from ttxform.ir.values import users
from ttxform.ir.walk import ancestors, block_ops, enclosing, holder_in
from ttxform.rewrite.loops import add_carried, add_if_result, add_while_carried
from ttxform.rewrite.rewriter import Rewriter

_ALIASING = (ttg.MemDescViewOp, arith.SelectOp)
_STRUCTURED = (scf.ForOp, scf.WhileOp, scf.IfOp)


def _aliases_of(buffer: SSAValue) -> list[SSAValue]:
    return [op.results[0] for op in users(buffer) if isinstance(op, _ALIASING)]


def _crosses_ctas(op: Operation) -> bool:
    if isinstance(op, (ttng.AsyncSharedStoreOp, ttng.CLCTryCancelOp)):
        return True
    spreads = any(getattr(op, field, None) for field in ("multicast", "multicastCTA", "descs", "two_ctas"))
    return spreads or getattr(op, "fromCTA", None) is not None


def _waits_after(op: Operation | None, waits: list[Any], pred: SSAValue | None) -> bool:
    """Whether every path from `op` to the end of its block waits, wherever `pred` holds."""
    while op is not None:
        if op in waits and ((own := waits[waits.index(op)].pred) in (None, pred) or arith.constant_int(own)):
            return True
        if isinstance(op, scf.IfOp):
            arms = op.regions[:1] if op.condition is pred else op.regions
            if all(arm.first_block and _waits_after(arm.block.first_op, waits, pred) for arm in arms):
                return True
        op = op.next_op
    return False


def _is_awaited(arrival: ttng.ArriveBarrierOp, waits: list[Any], home: Block | None) -> bool:
    for level in (arrival, *ancestors(arrival)):
        if _waits_after(level, waits, arrival.pred):
            return True
        if level.parent is home:
            break
    return False


def _exclude_each_other(first: Operation, second: Operation) -> bool:
    common = next(outer for outer in ancestors(first) if outer.is_ancestor(second))
    return isinstance(common, scf.IfOp) and common.thenRegion.is_ancestor(
        first
    ) != common.thenRegion.is_ancestor(second)


def _one_wait_per_phase(init: Operation, waits: list[Any], ops: list[Operation]) -> bool:
    """Whether the waits count the phases. Copies and dots must be waited for, but arrivals need not be."""
    loop = enclosing(init, scf.LoopOp)
    return (
        all(enclosing(wait, scf.LoopOp) is loop for wait in waits)
        and all(_exclude_each_other(wait, other) for n, wait in enumerate(waits) for other in waits[:n])
        and all(_is_awaited(op, waits, init.parent) for op in ops if isinstance(op, ttng.ArriveBarrierOp))
    )


def _carry_phase(ops: list[Operation], phase: SSAValue, waits: list[Any], one: SSAValue) -> SSAValue:
    """Gives the waits among and inside `ops` the phase, and returns what it is after them."""
    for op in ops:
        if op in waits:
            wait, rewriter = waits[waits.index(op)], Rewriter(op).after(op)
            wait.phase, flipped = phase, rewriter.add(arith.XOrIOp(phase, one))
            phase = flipped if wait.pred is None else rewriter.add(arith.SelectOp(wait.pred, flipped, phase))
        elif not any(map(op.is_ancestor, waits)):
            continue
        elif isinstance(op, scf.IfOp):
            arms = [block_ops(arm.first_block) if arm.first_block else [] for arm in op.regions]
            then, otherwise = (_carry_phase(arm, phase, waits, one) for arm in arms)
            phase = add_if_result(op, then, otherwise)
        elif isinstance(op, scf.ForOp):
            argument, phase = add_carried(op, phase)
            op.set_next(argument, _carry_phase(block_ops(op.body), argument, waits, one))
        elif isinstance(op, scf.WhileOp):
            tested, argument, phase = add_while_carried(op, phase)
            op.condition_op.operands[-1] = _carry_phase(block_ops(op.before.block), tested, waits, one)
            op.yield_op.operands[-1] = _carry_phase(block_ops(op.after.block), argument, waits, one)
    return phase


def extend_lifetime(alloc: ttg.LocalAllocOp) -> None:
    barrier, function = alloc.result, enclosing(alloc, tt.FuncOp)
    if alloc.src is not None or barrier.type.element_type != i64 or barrier.type.rank != 1 or not function:
        return
    aliases = reachable([barrier], _aliases_of)
    ops = list({op: None for alias in aliases for op in users(alias) if not isinstance(op, _ALIASING)})
    inits, invals, waits = (
        [op for op in ops if isinstance(op, kind)]
        for kind in (ttng.InitBarrierOp, ttng.InvalBarrierOp, ttng.WaitBarrierOp)
    )
    if len(inits) != 1 or len(invals) != 1 or not waits or any(bases(x) != [barrier] for x in aliases):
        return
    if not all(op.has_trait(Rendezvous) or op.has_trait(StartsAsync) for op in ops):
        return
    if (
        all(map(any, barrier.type.encoding.cga))
        and barrier.type.size == threads_of(alloc).ctas
        and not any(map(_crosses_ctas, ops))
    ):
        return
    init: Any = inits[0]
    inval, order, waiting = invals[0], Dominance(), list[Any](waits)
    if any(wait.alloc not in aliases or arith.constant_int(wait.phase) != 0 for wait in waiting):
        return
    inside = all(order.dominates(init, op) and holder_in(init.parent, op) for op in ops if op is not init)
    around = [
        outer
        for op in ops
        for outer in ancestors(op)
        if function.is_ancestor(outer) and outer is not function
    ]
    if not inside or not all(isinstance(outer, _STRUCTURED) for outer in around):
        return
    entry = function.body.blocks[0]
    # Between blocks there may be a loop that carries no phase.
    if inval.parent is not init.parent or (outermost := holder_in(entry, init)) is None:
        return
    loop = enclosing(init, scf.LoopOp)
    if loop and not _one_wait_per_phase(init, waiting, ops):
        return

    rewriter = Rewriter(outermost)
    if loop:
        outermost = [outer for outer in ancestors(init) if isinstance(outer, scf.LoopOp)][-1]
        zero, one = (rewriter.before(outermost).constant(i32, number) for number in (0, 1))
        _carry_phase([outermost], zero, waiting, one)
    rewriter.move_before(alloc, block_ops(entry)[0])
    rewriter.move_after(init, alloc)
    init.alloc = barrier
    for end in function.returns():
        rewriter.before(end).location = inval.location
        rewriter.insert(ttng.InvalBarrierOp(barrier))
    rewriter.erase(inval)
