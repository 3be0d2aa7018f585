"""Moves ops to shorten the lives of registers and buffers."""

from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.ir import Block, Operation

from ttxform.analysis.buffers import buffer_operands, may_alias
from ttxform.dialects import arith, scf, tt, ttg
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import DotOperandEncoding
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.values import users
from ttxform.ir.walk import ancestors, enclosing, nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.sinking import sink_conversions_past_deallocs
from ttxform.transforms.base import Pass


def _holder_in(block: Block | None, op: Operation) -> Operation | None:
    """`op`, or the op around it, that stands directly in `block`."""
    return next((outer for outer in (op, *ancestors(op)) if outer.parent is block), None)


def _following(op: Operation, end: Operation) -> Iterator[Operation]:
    while (op := op.next_op) is not None and op is not end:  # pyright: ignore[reportAssignmentType]
        yield op


def _may_overwrite(op: Operation, load: ttg.LocalLoadOp) -> bool:
    if op.regions:
        return any(_may_overwrite(inner, load) for inner in nested_ops(op) if not inner.regions)
    if not effects_of(op) & (Effect.WRITE_SHARED | Effect.FREE):
        return False
    buffers = buffer_operands(op)
    if isinstance(op, tt.CallOp) or op.name.endswith("_wait"):
        # Neither reaches a buffer without naming it; a wait only ends writes that began before the load.
        buffers = buffers if isinstance(op, tt.CallOp) else []
    elif not buffers:
        # A barrier, or an unknown op: other threads may write once it is passed.
        return op.name != "ttng.fence_async_shared"
    return any(may_alias(buffer, load.src) for buffer in buffers)


def _can_delay(op: Operation, user: Operation) -> bool:
    holder = _holder_in(op.parent, user)
    if holder is None:
        return False
    if not isinstance(op, ttg.LocalLoadOp):
        return True
    passed = (*_following(op, holder), holder)
    if not op.src.type.mutable:
        frees = (
            free
            for outer in passed
            for free in (outer, *nested_ops(outer))
            if isinstance(free, ttg.LocalDeallocOp)
        )
        return not any(may_alias(free.src, op.src) for free in frees)
    return not any(_may_overwrite(other, op) for other in passed)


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


def _hoist_allocation(op: ttg.LocalAllocOp, rewriter: Rewriter) -> None:
    """Frees the registers as soon as possible. A splat takes only one, so its buffer may as well wait."""
    source = op.src and op.src.owner
    if not isinstance(source, Operation) or isinstance(source, (arith.ConstantOp, tt.SplatOp)):
        return
    # Out of a loop, a buffer that is written or freed would no longer start afresh on each iteration.
    changes = op.result.type.mutable or any(isinstance(user, ttg.LocalDeallocOp) for user in users(op.result))
    if source.parent is op.parent or not changes:
        rewriter.move_after(op, source)


def _load_b_after_a(dot: tt.DotOp, rewriter: Rewriter) -> None:
    a, b = dot.a.owner, dot.b.owner
    if not isinstance(a, ttg.LocalLoadOp) or not isinstance(b, ttg.LocalLoadOp) or not b.result.has_one_use():
        return
    if (holder := _holder_in(b.parent, a)) is None or a is b:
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
