"""Rewrites a loop and the loops in its body as one loop. With one inner loop of L trips, at least 1:

    for _ in range(outer trips * L):
        if position == 0:      i += step; the code before the inner loop; j = lower
        if j is in range:      the inner body; j += step
        if position == L - 1:  the code after the inner loop
        position = 0 if position == L - 1 else position + 1

A further inner loop starts at the position at which the one before it ends. The result is Triton's op for
op, with its idle constants and comparisons, so that the two can be compared. `canonicalize` follows.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import prod

from xdsl.ir import Attribute, BlockArgument, Operation, SSAValue

from ttxform.analysis.pipelining import invites_pipelining
from ttxform.dialects import arith, scf
from ttxform.ir.clone import ValueMap, clone
from ttxform.ir.constants import int_attr
from ttxform.ir.types import bit_width, i1, int_type
from ttxform.ir.values import users
from ttxform.ir.walk import block_ops, holder_in, is_defined_inside, nested_ops
from ttxform.rewrite.loops import add_carried, known_trips, new_for
from ttxform.rewrite.rewriter import Body, Rewriter
from ttxform.transforms.pipelining.guards import placeholder
from ttxform.transforms.pipelining.inner_bounds import InnerBounds
from ttxform.transforms.pipelining.schedule import NUM_STAGES, body_ops, inputs_of, number_on

_INHERITED = ("tt.warp_specialize", "tt.disallow_acc_multi_buffer")


def flatten(outer: scf.ForOp, inner: list[InnerBounds], never_empty: bool) -> scf.ForOp:
    """Replaces `outer`. Invariant bounds must be hoisted. With `never_empty`, inner bodies always run."""
    return _Flattening(outer, inner, never_empty).run()


def _may_wrap(outer: scf.ForOp, inner: Sequence[scf.ForOp]) -> bool:
    """Whether the trips must be counted in 64 bits. A program is taken to run under 2^31 matrix products."""
    loops = (outer, *inner)
    if any(loop.unsignedCmp or bit_width(loop.step.type) < 32 for loop in loops):
        return True
    constants = (arith.constant_int(bound) or 0 for loop in loops for bound in loop.bounds)
    if any(abs(number) >> 28 for number in constants) or prod(known_trips(x) or 1 for x in loops) >> 30:
        return True
    return not any(map(invites_pipelining, nested_ops(outer)))


class _Counting:
    """Inserts the arithmetic on numbers of trips, all of one type."""

    def __init__(self, rewriter: Rewriter, outer: scf.ForOp, inner: Sequence[scf.ForOp]) -> None:
        self.rewriter, self.is_wide = rewriter, _may_wrap(outer, inner)
        self.type = int_type(64 if self.is_wide else max(bit_width(x.step.type) for x in (outer, *inner)))

    def number(self, number: int) -> SSAValue:
        return self.rewriter.constant(self.type, number)

    def plus(self, first: SSAValue, second: SSAValue) -> SSAValue:
        return self.rewriter.add(arith.AddIOp(first, second))

    def minus(self, value: SSAValue, number: int) -> SSAValue:
        return self.rewriter.add(arith.SubIOp(value, self.number(number)))

    def at_least(self, number: int, value: SSAValue) -> SSAValue:
        return self.rewriter.add(arith.MaxSIOp(self.number(number), value))

    def compare(self, first: SSAValue, predicate: str, second: SSAValue) -> SSAValue:
        return self.rewriter.add(arith.CmpIOp(first, second, predicate=predicate))

    def _extended(self, value: SSAValue, unsigned: bool = False) -> SSAValue:
        extend = arith.ExtUIOp if unsigned else arith.ExtSIOp
        return value if value.type == self.type else self.rewriter.add(extend(value, type=self.type))

    def trips(self, loop: scf.ForOp, values: ValueMap | None = None) -> SSAValue:
        """Negative if the lower bound is above the upper."""
        bounds = [(values or {}).get(bound, bound) for bound in loop.bounds]
        lower, upper, step = [self._extended(x, loop.unsignedCmp) for x in bounds] if self.is_wide else bounds
        span = self.rewriter.add(arith.SubIOp(upper, lower))
        return self._extended(self.rewriter.add(arith.CeilDivSIOp(span, step)))

    def positions(self, start: SSAValue, lengths: Iterable[SSAValue]) -> SSAValue:
        """Adds the positions that inner loops of these lengths take. An empty one takes one too."""
        for length in lengths:
            start = self.plus(start, self.at_least(1, length))
        return start


@dataclass
class _Part:
    """An inner loop and the code before it, with the arguments of the fused loop that hold their state."""

    bounds: InnerBounds
    before: list[Operation]
    outputs: list[SSAValue]
    """What `before` computes for later code."""
    length: BlockArgument = field(init=False)
    counter: BlockArgument = field(init=False)
    carried: list[BlockArgument] = field(init=False)
    kept: list[BlockArgument] = field(init=False)
    """For `outputs`."""

    @property
    def loop(self) -> scf.ForOp:
        return self.bounds.loop


def _cut(outer: scf.ForOp, inner: list[InnerBounds]) -> tuple[list[_Part], list[Operation]]:
    """The parts of the outer body, and the code after the last."""
    rest, parts = body_ops(outer), list[_Part]()
    for bounds in inner:
        position = rest.index(bounds.loop)
        before, rest = rest[:position], rest[position + 1 :]
        own = set(before)
        values = (value for op in before for value in op.results)
        outputs = [x for x in values if any(holder_in(outer.body, user) not in own for user in users(x))]
        parts.append(_Part(bounds, before, list(outputs)))
    return parts, rest


class _Flattening:
    def __init__(self, outer: scf.ForOp, inner: list[InnerBounds], never_empty: bool) -> None:
        self.outer, self.never_empty = outer, never_empty
        self.parts, self.epilogue = _cut(outer, inner)
        self.rewriter = Rewriter(outer)
        self.count = _Counting(self.rewriter, outer, [bounds.loop for bounds in inner])
        self.values: ValueMap = {}
        """For each value of the nest, the fused loop's."""
        self.latest: dict[BlockArgument, SSAValue] = {}
        """For each argument of the fused loop, what the trip has made of it so far."""

    def run(self) -> scf.ForOp:
        count, outer, rewriter = self.count, self.outer, self.rewriter
        lengths = [count.number(0) if part.bounds.varies else count.trips(part.loop) for part in self.parts]
        fixed = [length for part, length in zip(self.parts, lengths) if not part.bounds.varies]
        self.fixed_period = count.minus(count.positions(count.number(0), fixed), len(self.parts) - 1)
        self.fused = new_for(count.number(0), self._total_trips(), count.number(1))
        self._add_state(lengths)
        rewriter.insert(self.fused)
        rewriter.before(self.fused.yield_op)
        self.values.update(zip(outer.iter_args, self.outer_values))
        if len(fixed) == len(lengths):
            self.latest[self.period] = self.fixed_period
        for number, part in enumerate(self.parts):
            earlier = (self.latest[before.length] for before in self.parts[:number])
            start = count.minus(count.positions(count.number(0), earlier), number)
            self._start(part, start)
            self._step(part, start)
        self._finish()
        wraps, following = self._at_last_position(), count.plus(self.position, count.number(1))
        self.latest[self.position] = rewriter.add(arith.SelectOp(wraps, count.number(0), following))
        self.fused.yield_op.operands = [self.latest[argument] for argument in self.fused.iter_args]
        self._inherit_attributes()
        rewriter.replace_with(outer, *(self.fused.final_value(x) for x in self.outer_values))
        return self.fused

    def _copy(self, ops: Iterable[Operation], values: ValueMap) -> None:
        self.rewriter.insert([clone(op, values) for op in ops])

    def _new(self, values: Iterable[SSAValue]) -> list[SSAValue]:
        return [self.values.get(value, value) for value in values]

    def _varying_lengths(self, counter: SSAValue) -> dict[scf.ForOp, SSAValue]:
        """The trips of the inner loops whose bounds depend on the outer `counter`."""
        values: ValueMap = {self.outer.induction_var: counter}
        lengths: dict[scf.ForOp, SSAValue] = {}
        for loop, steps, varies in (part.bounds for part in self.parts):
            if varies:
                self._copy([op for op in steps if op.results[0] not in values], values)
                lengths[loop] = self.count.trips(loop, values)
        return lengths

    def _total_trips(self) -> SSAValue:
        count, outer = self.count, self.outer
        trips = count.at_least(0, count.trips(outer)) if count.is_wide else count.trips(outer)
        fixed = self.rewriter.add(arith.MulIOp(trips, self.fixed_period))
        summing = self.rewriter.build_for(
            outer.lowerBound,
            outer.upperBound,
            outer.step,
            [fixed],
            lambda counter, total: count.positions(total, self._varying_lengths(counter).values()),
        )
        summing.unsignedCmp = outer.unsignedCmp
        return summing.results[0]

    def _carry(self, initial: Iterable[SSAValue]) -> list[BlockArgument]:
        arguments = [add_carried(self.fused, value)[0] for value in initial]
        for argument in arguments:
            argument.location = self.outer.location
            self.latest[argument] = argument
        return arguments

    def _undefined(self, types: Iterable[Attribute]) -> list[SSAValue]:
        return [placeholder(of, self.rewriter) for of in types]

    def _add_state(self, lengths: list[SSAValue]) -> None:
        outer, parts = self.outer, self.parts
        before_first = self.rewriter.add(arith.SubIOp(outer.lowerBound, outer.step))
        self.position, self.counter = self._carry([self.count.number(0), before_first])
        self.outer_values = self._carry(outer.initArgs)
        for part, length in zip(parts, lengths):
            (part.length,) = self._carry([length])
        (self.period,) = self._carry([self.fixed_period])
        for part in parts:
            (part.counter,) = self._carry(self._undefined([part.loop.step.type]))
        for part in parts:
            starts = zip(part.loop.initArgs, self._undefined(part.loop.result_types))
            part.carried = self._carry(blank if is_defined_inside(x, outer) else x for x, blank in starts)
        for part in parts:
            part.kept = self._carry(self._undefined(value.type for value in part.outputs))

    def _update_if(self, condition: SSAValue, arguments: list[BlockArgument], then: Body) -> None:
        """Gives `arguments` the values that `then` computes, if `condition` holds."""
        branch = self.rewriter.build_if(condition, then, lambda: [self.latest[x] for x in arguments])
        self.latest.update(zip(arguments, branch.results))

    def _start(self, part: _Part, start: SSAValue) -> None:
        """Runs the code before an inner loop. For the first, also steps the outer loop."""
        outer, loop, is_first = self.outer, part.loop, part is self.parts[0]
        restarted = {
            x: value for x, value in zip(part.carried, loop.initArgs) if is_defined_inside(value, outer)
        }
        lengths = [other.length for other in self.parts]

        def then() -> list[SSAValue]:
            stepped = self._step_outer_loop() if is_first else []
            self._copy(part.before, self.values)
            return self._new([loop.lowerBound, *part.outputs, *restarted.values()]) + stepped

        state = [part.counter, *part.kept, *restarted, *[self.counter, *lengths, self.period] * is_first]
        self._update_if(self.count.compare(self.position, "eq", start), state, then)
        self.values.update(zip(part.outputs, (self.latest[x] for x in part.kept)))
        self.values[outer.induction_var] = self.latest[self.counter]

    def _step_outer_loop(self) -> list[SSAValue]:
        """Returns the next outer counter, the lengths of the inner loops for it, and the period."""
        counter = self.values[self.outer.induction_var] = self.count.plus(self.counter, self.outer.step)
        varying = self._varying_lengths(counter)
        lengths = [varying.get(part.loop, part.length) for part in self.parts]
        return [counter, *lengths, self.count.positions(self.fixed_period, varying.values())]

    def _step(self, part: _Part, start: SSAValue) -> None:
        """Runs one trip of an inner loop."""
        count, loop, state = self.count, part.loop, [part.counter, *part.carried]
        end = count.plus(start, self.latest[part.length])
        limits = count.compare(self.position, "sge", start), count.compare(self.position, "slt", end)
        in_range = self.rewriter.add(arith.AndIOp(*limits))
        self.values.update(zip(loop.body.args, (self.latest[x] for x in state)))
        if self.never_empty:
            in_range = self.rewriter.constant(i1, 1)
            self.latest.update(zip(part.carried, part.carried))

        def then() -> list[SSAValue]:
            self._copy(body_ops(loop), self.values)
            return [
                count.plus(*self._new([loop.induction_var, loop.step])),
                *self._new(loop.yield_op.operands),
            ]

        self._update_if(in_range, state, then)
        self.values.update(zip(loop.results, (self.latest[x] for x in part.carried)))

    def _at_last_position(self) -> SSAValue:
        return self.count.compare(self.position, "eq", self.count.minus(self.latest[self.period], 1))

    def _finish(self) -> None:
        """Runs the code after the last inner loop, and hands on the values of the outer loop.

        One whose old value only the first position reads may change at any position. An inner value that
        starts from outside the nest is reset here, which keeps an accumulator out of the loads' dependences.
        """
        outer, first = self.outer, self.parts[0]
        rest = block_ops(outer.body)[len(first.before) + 1 :]
        read_later = {
            first.loop.step,
            *(x for op in (*block_ops(first.loop.body), *rest) for x in inputs_of(op)),
        }
        slots = list(zip(self.outer_values, outer.iter_args, outer.yield_op.operands))
        results = [value for op in self.epilogue for value in op.results]
        late = {slot: new for value in results for slot, _, new in slots if new is value}
        late |= {slot: new for slot, old, new in slots if old in read_later}
        early = {slot: new for slot, _, new in slots if slot not in late}
        self.latest.update(zip(early, self._new(early.values())))
        for part in self.parts:
            late |= {
                x: v for x, v in zip(part.carried, part.loop.initArgs) if not is_defined_inside(v, outer)
            }

        def then() -> list[SSAValue]:
            self._copy(self.epilogue, self.values)
            return self._new(late.values())

        self._update_if(self._at_last_position(), list(late), then)

    def _inherit_attributes(self) -> None:
        """Triton's other attributes speak of the old loops' trips or of the places of their values."""
        attributes = self.fused.attributes
        loops = (self.outer, *(part.loop for part in self.parts))
        for name, value in (item for loop in reversed(loops) for item in loop.attributes.items()):
            if name in _INHERITED or not name.startswith(("tt.", "ttg.")):
                attributes[name] = value
        if stages := [number for loop in loops if (number := number_on(loop, NUM_STAGES)) is not None]:
            attributes[NUM_STAGES] = int_attr(max(stages))
