"""The loads that the pipeliner puts before a loop, and how far they can move up."""

from xdsl.ir import Operation

from ttxform.analysis.graphs import inputs_first
from ttxform.dialects import scf, tt
from ttxform.dialects.intrinsics import AssumeOp
from ttxform.ir.concurrency import CompletesAsync
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.walk import block_ops, find_all, nested_ops
from ttxform.rewrite.rewriter import Rewriter

PART = "amd.pipeliner_part"


def producers_beside(op: Operation) -> list[Operation]:
    """The ops of the block of `op` whose results it uses, itself or in its regions."""
    owners = (operand.owner for user in (op, *nested_ops(op)) for operand in user.operands)
    return [owner for owner in owners if isinstance(owner, Operation) and owner.parent is op.parent]


def _stops_loads(op: Operation) -> bool:
    """Whether `op` is a loop, or may write global memory or let another thread's writes through."""
    from ttxform.dialects.ttg import AsyncCommitGroupOp

    if isinstance(op, scf.IfOp):
        return any(map(_stops_loads, nested_ops(op)))
    if isinstance(op, (AssumeOp, AsyncCommitGroupOp)) or op.has_trait(CompletesAsync):
        return False
    return isinstance(op, scf.LoopOp) or bool(effects_of(op) & (Effect.WRITE_GLOBAL | Effect.OTHER))


def _move_up(load: tt.LoadOp) -> None:
    assert load.parent is not None
    ops, needed = block_ops(load.parent), inputs_first([load], producers_beside)
    pinned = {op for op in needed if effects_of(op) & ~Effect.READ_GLOBAL} | {load.ptr.owner}
    start = ops.index(load)
    while start and ops[start - 1] not in pinned and not _stops_loads(ops[start - 1]):
        start -= 1
    late, moved, rewriter = set(ops[start:]), set(needed), Rewriter(load)
    first_to_stay = next(op for op in ops[start:] if op not in moved)
    for op in needed:
        if op in late:
            rewriter.move_before(op, first_to_stay)


def move_up_prologue_loads(root: Operation) -> None:
    """Moves each as early in its block as it may go, with what it needs. They keep their order."""
    for load in reversed(find_all(root, tt.LoadOp)):
        if PART in load.attributes and not load.isVolatile:
            _move_up(load)
