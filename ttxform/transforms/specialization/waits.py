"""Makes a consumer's dots asynchronous. Each is waited for when its result is needed, and no sooner.

A slot goes back to the loader after the wait for the last dot that reads it. A dot that only accumulates
stays in flight into the next trip, which then releases the slot of the trip before:

    wait full[i];  d = dot(slot[i], acc);  wait for all but 1;  arrive empty[i - 1] unless i is the first
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from xdsl.ir import Block, Operation, SSAValue

from ttxform.analysis.memory import bases
from ttxform.dialects import scf, ttg, ttng
from ttxform.ir.clone import clone
from ttxform.ir.effects import is_effect_free
from ttxform.ir.types import TensorType, bit_width, f32, i1, i32
from ttxform.ir.values import users
from ttxform.ir.walk import block_ops, follows, is_defined_inside
from ttxform.rewrite.loops import add_carried
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.specialization.rings import Ring

Dot = ttng.WarpGroupDotOp
Wait = ttng.WarpGroupDotWaitOp
RingOf = Mapping[SSAValue, Ring]
"""For the allocation of each ring's buffers and barriers."""


def rings_used(op: Operation, ring_of: RingOf) -> set[Ring]:
    handles = (x for x in op.operands if isinstance(x.type, ttg.MemDescType))
    return {ring_of[base] for handle in handles for base in bases(handle) if base in ring_of}


def can_be_asynchronous(dot: Dot) -> bool:
    """The lowering packs narrow accumulators and adds up partial sums of fp8 right behind the instruction."""
    a: Any = dot.a.type
    in_pieces = bit_width(a.element_type) == 8 and dot.d.type.element_type == f32
    return bit_width(dot.d.type) == 32 and not (in_pieces and dot.maxNumImpreciseAcc <= a.dims[-1])


def _reads(op: Operation, value: SSAValue) -> bool:
    """The hardware orders dots that follow one another in an accumulator."""
    if isinstance(op, Dot) and can_be_asynchronous(op):
        return op.a is value
    return value in op.operands


def _only_fills_registers(op: Operation) -> bool:
    """A mask, say. Computed before a wait, it would take registers while the dots still hold theirs."""
    return not op.regions and (is_effect_free(op) or isinstance(op, ttg.LocalLoadOp))


def _sink_fences(wait: Wait) -> None:
    """ptxas 12 segfaults if a proxy fence is the last op with an effect before a wait for dots in flight."""
    ops = block_ops(cast(Block, wait.parent))
    for op in reversed(ops[: ops.index(wait)]):
        if isinstance(op, ttng.FenceAsyncSharedOp):
            Rewriter(op).move_after(op, wait)
        elif not is_effect_free(op):
            return


def _wait(rewriter: Rewriter, values: Iterable[SSAValue], pendings: int) -> Wait:
    wait = rewriter.insert(Wait(list(dict.fromkeys(values)), pendings=pendings))
    for value, done in zip(list(wait.inputs), wait.outputs):
        if isinstance(value.type, TensorType):
            for use in [use for use in value.uses if follows(use.operation, wait)]:
                use.operation.operands[use.index] = done
    return wait


@dataclass
class _InFlight:
    dot: Dot
    releases: list[ttng.ArriveBarrierOp] = field(default_factory=list)


class _Waits:
    """For one block."""

    def __init__(self, block: Block, ring_of: RingOf, rotated: bool, frugal: bool) -> None:
        self.rotated, self.frugal = rotated, frugal
        self.ring_of, self.flying, self.waits = ring_of, list[_InFlight](), list[Wait]()
        *ops, end = block_ops(block)
        self._after_waits: set[Operation] = set()
        """The arithmetic on results of dots, which is what later dots are to overlap."""
        self._overlapped = False
        """Whether some of it has run under the dots in flight."""
        for op in ops:
            self._visit(op)
            if any(isinstance(x.owner, Wait) or x.owner in self._after_waits for x in op.operands):
                self._after_waits.add(op)
                self._overlapped |= bool(self.flying) and not isinstance(op, Dot)
        loop = block.parent_op()
        if not rotated and isinstance(loop, scf.ForOp) and self.flying and self._may_stay(loop):
            self._carry(loop)
        else:
            self._complete(len(self.flying), end)

    def _own_buffers(self, dot: Dot) -> list[SSAValue]:
        """Its operands in shared memory that no ring holds. A wait keeps them allocated."""
        buffers = (x for x in (dot.a, dot.b) if isinstance(x.type, ttg.MemDescType))
        return [x for x in buffers if not any(base in self.ring_of for base in bases(x))]

    def _held_slot(self, op: Operation) -> Operation | None:
        """An earlier wait for a slot that a dot in flight still reads, so that repeating it costs nothing.

        ptxas moves a wait for `wgmma` up past all arithmetic that does not need it, which undoes the
        overlap. It does not move it past the loop that a wait for an mbarrier becomes.
        """
        rings = {ring for x in self.flying for ring in rings_used(x.dot, self.ring_of)}
        deferred = [release for x in self.flying for release in x.releases]
        earlier = op.prev_op
        while earlier and rings and not isinstance(earlier, scf.ForOp | scf.IfOp):
            if isinstance(earlier, ttng.WaitBarrierOp) and rings & rings_used(earlier, self.ring_of):
                return earlier
            if isinstance(earlier, ttng.ArriveBarrierOp) and earlier not in deferred:
                rings -= rings_used(earlier, self.ring_of)
            earlier = earlier.prev_op
        return None

    def _complete(self, count: int, op: Operation) -> None:
        """Waits before `op` for the oldest dots."""
        if not count:
            return
        held = self._overlapped and not self.rotated and self._held_slot(op)
        done, self.flying = self.flying[:count], self.flying[count:]
        accumulated = {other.dot.c for other in (*done, *self.flying)}
        results = [x.dot.d for x in done if x.dot.d not in accumulated]
        buffers = [buffer for x in done for buffer in self._own_buffers(x.dot)]
        while (
            (previous := op.prev_op) and previous not in self._after_waits and _only_fills_registers(previous)
        ):
            op = previous
        rewriter = Rewriter(op)
        if held:
            rewriter.insert(clone(held))
        self._overlapped = False
        self.waits.append(_wait(rewriter, [*results, *buffers], len(self.flying)))
        for release in (release for x in done for release in x.releases):
            if release.is_before_in_block(op):
                rewriter.move_before(release, op)

    def _visit(self, op: Operation) -> None:
        if isinstance(op, ttng.ArriveBarrierOp):
            rings = rings_used(op, self.ring_of)
            if readers := [x for x in self.flying if rings & rings_used(x.dot, self.ring_of)]:
                readers[-1].releases.append(op)
        elif isinstance(op, scf.ForOp | scf.IfOp | Wait) or (
            isinstance(op, Dot) and not can_be_asynchronous(op)
        ):
            self._complete(len(self.flying), op)
            if isinstance(op, Wait):
                Rewriter(op).replace_with(op, *op.inputs)
        else:
            needed = [number for number, x in enumerate(self.flying, 1) if _reads(op, x.dot.d)]
            if (
                self.frugal
                and isinstance(op, Dot)
                and any(isinstance(x.dot.a.type, TensorType) for x in self.flying)
            ):
                needed = [len(self.flying)]
            self._complete(max(needed, default=0), op)
            if isinstance(op, Dot):
                if not op.c.has_one_use() and any(op.c is x.dot.d for x in self.flying):
                    self._complete(len(self.flying), op)
                op.isAsync = True
                self.flying.append(_InFlight(op))

    def _may_stay(self, loop: scf.ForOp) -> bool:
        """Whether the dots that are in flight at the end of a trip need not be waited for there."""
        first = self.waits[0] if self.waits else None
        if any(isinstance(op, scf.ForOp | scf.IfOp) for op in block_ops(loop.body)):
            return False
        for dot in (x.dot for x in self.flying):
            if any(is_defined_inside(buffer, loop) for x in self._own_buffers(dot) for buffer in bases(x)):
                return False
            # An A in registers would stay live beside the next trip's, and ptxas would serialize all dots.
            if (
                isinstance(dot.a.type, TensorType) and is_defined_inside(dot.a, loop)
            ) or not dot.d.has_one_use():
                return False
        for argument in self._arguments(loop):
            early = [op for op in users(argument) if first is None or not follows(op, first)]
            if len(early) > 1 or any(_reads(op, argument) for op in early):
                return False
        return True

    def _arguments(self, loop: scf.ForOp) -> list[Any]:
        results = {x.dot.d for x in self.flying}
        return [argument for argument in loop.iter_args if loop.next_value(argument) in results]

    def _carry(self, loop: scf.ForOp) -> None:
        arguments, last = self._arguments(loop), self.flying[-1].dot
        if self.waits:
            first = self.waits[0]
            later = [x for x in arguments if any(follows(user, first) for user in users(x))]
            wait = _wait(Rewriter(first).after(first), [*first.outputs, *later], first.pendings)
            Rewriter(first).replace_with(first, *first.inputs)
        else:
            wait = _wait(Rewriter(last).after(last), [last.d], len(self.flying))
        outside, inside = Rewriter(loop), Rewriter(wait).after(wait)
        buffers = [buffer for x in self.flying for buffer in self._own_buffers(x.dot)]
        results = [loop.final_value(argument) for argument in arguments]
        behind = Rewriter(loop).after(loop)
        _wait(behind, [*results, *(base for x in buffers for base in bases(x))], 0)
        started, ran = add_carried(loop, outside.constant(i1, 0))
        loop.set_next(started, outside.constant(i1, 1))
        for release in (release for x in self.flying for release in x.releases):
            barrier = cast(ttg.MemDescIndexOp, release.alloc.owner)
            previous, final = add_carried(loop, outside.constant(i32, 0))
            loop.set_next(previous, barrier.index)
            for rewriter, index, exists in (inside, previous, started), (behind, final, ran):
                rewriter.insert(
                    ttng.ArriveBarrierOp(
                        rewriter.add(ttg.MemDescIndexOp(barrier.src, index)), exists, count=1
                    )
                )
            Rewriter(release).erase(release)


def place_waits(block: Block, ring_of: RingOf, rotated: bool = False, frugal: bool = False) -> None:
    """A wait that is there already marks a place at which all dots must be complete.

    In a `rotated` loop no dot outlives its trip, and ptxas may move the waits: holding them cost 2% there.
    If `frugal`, a dot that holds A in registers is complete before the next dot takes more.
    """
    _Waits(block, ring_of, rotated, frugal)
    for wait in [op for op in block.ops if isinstance(op, Wait)]:
        _sink_fences(wait)
