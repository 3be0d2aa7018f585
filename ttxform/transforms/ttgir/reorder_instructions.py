"""Moves ops to shorten the lives of registers and buffers."""

from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.ir import Operation

from ttxform.analysis.memory import may_alias
from ttxform.dialects import arith, scf, tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import DotOperandEncoding
from ttxform.ir.concurrency import CompletesAsync, ProxyFence, Rendezvous
from ttxform.ir.effects import Effect, effects_of, operands_written
from ttxform.ir.values import users
from ttxform.ir.walk import enclosing, holder_in, nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.sinking import sink_conversions_past_deallocs
from ttxform.transforms.base import Pass


def _following(op: Operation, end: Operation) -> Iterator[Operation]:
    """The ops that follow, up to `end`, or to the end of the block if that is not ahead."""
    current = op.next_op
    while current is not None and current is not end:
        yield current
        current = current.next_op


def _may_overwrite(op: Operation, load: ttg.LocalLoadOp) -> bool:
    """Whether an op without regions may write what is read."""
    if isinstance(op, ttg.LocalDeallocOp):
        return may_alias(op.src, load.src)
    if not load.src.type.mutable or not effects_of(op) & Effect.WRITE_SHARED:
        return False
    # Passing a barrier can tell other warps that the buffer is theirs to fill.
    if op.has_trait(Rendezvous):
        return True
    # A wait only ends writes that began before the load.
    if op.has_trait(CompletesAsync) or op.has_trait(ProxyFence):
        return False
    buffers = [x for x in operands_written(op) or op.operands if isinstance(x.type, ttg.MemDescType)]
    return not buffers or any(may_alias(buffer, load.src) for buffer in buffers)


def _can_delay(op: Operation, user: Operation) -> bool:
    holder = holder_in(op.parent, user)
    if holder is None or not isinstance(op, ttg.LocalLoadOp):
        return holder is not None
    passed = (inner for outer in (*_following(op, holder), holder) for inner in (outer, *nested_ops(outer)))
    return not any(_may_overwrite(other, op) for other in passed if not other.regions)


def _fills_many_registers(op: Operation) -> bool:
    if isinstance(op, ttg.ConvertLayoutOp):
        return isinstance(op.result.type.encoding, DotOperandEncoding)
    return isinstance(op, ttg.LocalLoadOp)


def _sink_into_loops(ops: list[Operation], rewriter: Rewriter) -> None:
    """Repeats the work on each iteration rather than hold the registers through the loop."""
    moves: list[tuple[Operation, Operation]] = []
    for op in ops:
        if _fills_many_registers(op) and op.results[0].has_one_use():
            (user,) = users(op.results[0])
            if enclosing(user, scf.ForOp) is not enclosing(op, scf.ForOp) and _can_delay(op, user):
                moves.append((op, user))
    for op, user in moves:
        rewriter.move_before(op, user)


def _writes_memory(op: Operation) -> bool:
    """Whether `op` writes to an address that it is given: waits and barriers do not count."""
    if isinstance(op, ttg.LocalAllocOp):
        return op.src is not None and op.result.type.mutable
    writes = Effect.WRITE_GLOBAL | Effect.WRITE_SHARED | Effect.WRITE_TMEM
    is_wait = (op.has_trait(CompletesAsync) and not operands_written(op)) or not op.operands
    return not op.regions and not is_wait and bool(effects_of(op) & writes)


def _holds_back_buffers(op: Operation) -> bool:
    """Whether buffers stay above `op`, to save memory. As in Triton, they pass a region that waits."""
    ops = [inner for inner in (op, *nested_ops(op)) if not inner.regions]
    return any(map(_writes_memory, ops)) and not (op.regions and Effect.UNKNOWN in map(effects_of, ops))


def _hoist_allocation(op: ttg.LocalAllocOp, rewriter: Rewriter) -> None:
    """Frees the registers as soon as possible. A splat takes only one, so its buffer may as well wait."""
    source = op.src and op.src.owner
    if not isinstance(source, Operation) or isinstance(source, (arith.ConstantOp, tt.SplatOp)):
        return
    # Out of a loop, a buffer that is written or freed would no longer start afresh on each iteration.
    changes = op.result.type.mutable or any(isinstance(user, ttg.LocalDeallocOp) for user in users(op.result))
    holder = holder_in(source.parent, op)
    if holder is None or (holder is not op and changes):
        return
    # Past a write, the buffer would be live beside the scratch of the conversion that feeds it.
    passed = [*_following(source, holder), *([] if holder is op else [holder])]
    if not any(map(_holds_back_buffers, passed)):
        rewriter.move_after(op, source)


def _load_b_after_a(dot: tt.DotOp, rewriter: Rewriter) -> None:
    a, b = dot.a.owner, dot.b.owner
    if not isinstance(a, ttg.LocalLoadOp) or not isinstance(b, ttg.LocalLoadOp) or not b.result.has_one_use():
        return
    if (holder := holder_in(b.parent, a)) is None or a is b:
        return
    between = list(_following(b, holder))
    comes_first = (between[-1] if between else b).next_op is holder
    if comes_first and not any(effects_of(op) & Effect.WRITES for op in (*between, holder)):
        rewriter.move_after(b, a)


@dataclass(frozen=True)
class ReorderInstructions(Pass):
    """Moves conversions, buffers and their loads to lower the pressure on registers and shared memory."""

    name = "tritongpu-reorder-instructions"

    def run(self, module: ModuleOp) -> None:
        ops, rewriter = nested_ops(module), Rewriter(module)
        for block in dict.fromkeys(
            op.parent for op in ops if isinstance(op, ttg.LocalDeallocOp) and op.parent
        ):
            sink_conversions_past_deallocs(block, rewriter)
        _sink_into_loops(ops, rewriter)
        for op in ops:
            if isinstance(op, ttg.LocalAllocOp):
                _hoist_allocation(op, rewriter)
        for op in ops:
            if isinstance(op, (tt.TransOp, ttg.MemDescTransOp)) and isinstance(op.src.owner, Operation):
                rewriter.move_after(op, op.src.owner)
        for op in ops:
            if isinstance(op, tt.DotOp):
                _load_b_after_a(op, rewriter)
