"""Reorders a loop of dependent dots, so that the tensor cores have work during its arithmetic.

Attention's last dot moves into the next trip, behind that trip's first:

    s = dot(q, k[i]); p = softmax(s); acc = dot(p, v[i], acc * scale)

    s = dot(q, k[i]); acc = dot(p, v[i - 1], acc); next = softmax(s); acc *= scale; p = next

Each value is still computed by the same ops from the same operands.
"""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.analysis.memory import bases
from ttxform.dialects import arith, scf, ttg, ttng
from ttxform.ir.clone import ValueMap, clone
from ttxform.ir.effects import is_effect_free, only_reads
from ttxform.ir.types import TensorType
from ttxform.ir.values import users
from ttxform.ir.walk import block_ops, holder_in, is_defined_inside, nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.specialization.waits import Dot, RingOf, Wait, can_be_asynchronous, rings_used

_SIGNALS = (ttng.WaitBarrierOp, ttng.ArriveBarrierOp)


def _is_fence(op: Operation | None) -> bool:
    return isinstance(op, ttng.FenceAsyncSharedOp)


def _with_fence(wait: Operation) -> list[Operation]:
    """A fence right behind the wait for a slot belongs to it."""
    following: Any = wait.next_op
    return [wait, following] if isinstance(wait, ttng.WaitBarrierOp) and _is_fence(following) else [wait]


class Overlap:
    """The ways to reorder one loop of a consumer."""

    def __init__(self, loop: scf.ForOp, ring_of: RingOf) -> None:
        self.loop, self._ring_of = loop, ring_of
        self.dots = [op for op in block_ops(loop.body) if isinstance(op, Dot)]

    @property
    def _body(self) -> list[Operation]:
        return block_ops(self.loop.body)[:-1]

    @property
    def is_possible(self) -> bool:
        def is_simple(op: Operation) -> bool:
            if isinstance(op, _SIGNALS):
                return all(ring.readers for ring in self._rings(op))
            return _is_fence(op) or (not isinstance(op, scf.ForOp | scf.IfOp) and only_reads(op))

        return (
            len(self.dots) > 1
            and all(map(can_be_asynchronous, self.dots))
            and all(map(is_simple, self._body))
        )

    def _rings(self, op: Operation) -> Any:
        return rings_used(op, self._ring_of)

    def _inputs(self, op: Operation) -> list[Operation]:
        """The ops of the trip that must come before `op`, with the waits for the slots that it reads."""
        owners = (x.owner for inner in (op, *nested_ops(op)) for x in inner.operands)
        found = [x for x in owners if isinstance(x, Operation) and x.parent is self.loop.body]
        if isinstance(op, Dot | ttg.LocalLoadOp) and (rings := self._rings(op)):
            waits = (x for x in self._body if isinstance(x, ttng.WaitBarrierOp) and rings & self._rings(x))
            found += [x for wait in waits for x in _with_fence(wait)]
        return found

    def _dependents(self, value: SSAValue) -> dict[Operation, None]:
        def using(*values: SSAValue) -> list[Any]:
            return [holder_in(self.loop.body, user) for x in values for user in users(x)]

        return reachable(using(value), lambda op: using(*op.results))

    def compute_late(self) -> None:
        """Sinks the tensors that need no dot, such as masks and reads of slots, to their first use."""
        after_dots = {op for dot in self.dots for op in (dot, *self._dependents(dot.d))}
        for op in reversed(self._body):
            is_movable = isinstance(op, ttg.LocalLoadOp) or is_effect_free(op)
            if (
                op in after_dots
                or not is_movable
                or not any(isinstance(x.type, TensorType) for x in op.results)
            ):
                continue
            using = {holder_in(self.loop.body, user) for result in op.results for user in users(result)}
            rings, stop = self._rings(op), op.next_op
            while stop and stop.next_op and stop not in using:
                if isinstance(stop, ttng.ArriveBarrierOp) and rings & self._rings(stop):
                    break
                stop = stop.next_op
            Rewriter(op).move_before(op, stop or op)

    @property
    def independent_dots(self) -> list[Dot]:
        """Those after the first whose operands take no arithmetic on tensors."""

        def is_ready(dot: Dot) -> bool:
            needed = reachable(self._inputs(dot), self._inputs)
            return not any(isinstance(x.type, TensorType) for op in needed for x in op.results)

        return list(filter(is_ready, self.dots[1:]))

    def issue_early(self) -> None:
        """Moves the independent dots up behind the first."""
        previous: Operation = self.dots[0]
        for dot in self.independent_dots:
            moving = reachable([dot], self._inputs)
            for op in [op for op in self._body if op in moving and previous.is_before_in_block(op)]:
                Rewriter(op).move_after(op, previous)
                previous = op
        self.dots = [op for op in self._body if isinstance(op, Dot)]

    def share_fences(self) -> None:
        """Lets one fence serve the dots that are issued together, by waiting for all their slots first."""
        shared: Operation | None = None
        for op in self._body:
            wait: Any = op.prev_op
            if _is_fence(op) and isinstance(wait, ttng.WaitBarrierOp):
                if shared is None:
                    shared = op
                    continue
                moving = reachable([wait], self._inputs)
                for other in [x for x in self._body if x in moving and shared.is_before_in_block(x)]:
                    Rewriter(other).move_before(other, shared)
                Rewriter(op).erase(op)
            elif not isinstance(op, Dot) and any(isinstance(x.type, TensorType) for x in op.results):
                shared = None

    @property
    def can_rotate(self) -> bool:
        last, loop = self.dots[-1], self.loop
        if users(last.d) != [loop.yield_op] or last not in self._dependents(self.dots[0].d):
            return False
        buffers = (base for x in (last.a, last.b) if isinstance(x.type, ttg.MemDescType) for base in bases(x))
        waiting = self._dependents(self._accumulator)
        return not any(is_defined_inside(x, loop) for x in buffers) and not any(
            op is not last and op is not loop.yield_op and not is_effect_free(op) for op in waiting
        )

    @property
    def _accumulator(self) -> Any:
        return self.loop.iter_args[next(iter(self.dots[-1].d.uses)).index]

    def _stages(self) -> tuple[list[Operation], list[Operation]]:
        """The ops that stay in their trip, and those that move to the next. Views of buffers are in both."""
        last, body = self.dots[-1], self._body
        read = [self._rings(op) for op in body if op is not last and isinstance(op, Dot | ttg.LocalLoadOp)]
        late: list[Operation] = [last]
        for op in body:
            rings = self._rings(op) & self._rings(last) if isinstance(op, _SIGNALS) else None
            if rings and (isinstance(op, ttng.ArriveBarrierOp) or not any(rings & other for other in read)):
                late += _with_fence(op)

        def views(op: Operation) -> list[Operation]:
            return [x for x in self._inputs(op) if isinstance(x, ttg.MemDescViewOp)]

        with_views = reachable(late, views)
        return [op for op in body if op not in late], [op for op in body if op in with_views]

    def _after_the_last_dot(self, early: Sequence[Operation]) -> list[Operation]:
        """What needs its result, and what would overwrite the registers that hold its A."""
        ops = set(self._dependents(self._accumulator))
        value = self.dots[-1].a
        while isinstance(op := value.owner, ttg.ConvertLayoutOp | arith.TruncFOp) and value.has_one_use():
            ops.add(op)
            value = op.operands[0]
        return [op for op in early if op in ops]

    def rotate(self) -> scf.ForOp:
        """Peels the first trip's early stage and the last trip's late one. Returns the new loop."""
        loop, last, accumulator = self.loop, self.dots[-1], self._accumulator
        early, late = self._stages()
        ending = self._after_the_last_dot(early)
        ready = [self.dots[0], *self.independent_dots]
        split = 1 + early.index(
            next(a for a, b in zip(self.dots, self.dots[1:]) if b not in ready or b is last)
        )
        head, tail = ([op for op in ops if op not in ending] for ops in (early[:split], early[split:]))
        inputs = dict.fromkeys(x for op in late for x in op.operands if is_defined_inside(x, loop))
        crossing = [x for x in inputs if x.owner not in late]
        others = [x for x in loop.iter_args if x is not accumulator]
        rewriter = Rewriter(loop)

        def run(ops: Sequence[Operation], values: ValueMap) -> ValueMap:
            rewriter.insert([clone(op, values) for op in ops])
            return values

        def carried(values: ValueMap) -> list[SSAValue]:
            return [values.get(x, x) for x in (*map(loop.next_value, others), *crossing)]

        def finish(state: Sequence[SSAValue]) -> SSAValue:
            return run(late, dict(zip(crossing, state[len(others) :])))[last.d]

        def trip(counter: SSAValue, *state: SSAValue) -> list[SSAValue]:
            values = run(head, {loop.induction_var: counter, **dict(zip(others, state))})
            result = finish(state)
            run(tail, values)
            values[accumulator] = rewriter.add(Wait([result], pendings=0))
            return carried(run(ending, values))

        lower, upper, step = loop.bounds
        made: list[scf.ForOp] = []

        def all_trips() -> list[SSAValue]:
            first = run(early, dict(zip(loop.body.args, (lower, *loop.initArgs))))
            second = rewriter.add(arith.AddIOp(lower, step))
            made.append(rotated := rewriter.build_for(second, upper, step, carried(first), trip))
            rotated.unsignedCmp, rotated.attributes = loop.unsignedCmp, dict(loop.attributes)
            results: list[SSAValue] = list(rotated.results[: len(others)])
            results.insert(loop.iter_args.index(accumulator), finish(rotated.results))
            return results

        runs = rewriter.add(arith.CmpIOp(lower, upper, predicate="ult" if loop.unsignedCmp else "slt"))
        rewriter.replace_with(loop, *rewriter.build_if(runs, all_trips, lambda: list(loop.initArgs)).results)
        return made[0]
