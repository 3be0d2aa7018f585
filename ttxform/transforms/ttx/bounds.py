"""Emits scalar code that bounds all elements of an index, for guards to test at run time.

For `pid * 1024 + range(1024)` that is `pid * 1024` and `pid * 1024 + 1023`, both as i64.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from xdsl.ir import BlockArgument, Operation, SSAValue

from ttxform.analysis.axis.info import step_of
from ttxform.analysis.dominance import Dominance
from ttxform.analysis.graphs import inputs_first
from ttxform.analysis.induction import pure_inputs, recurrence_of
from ttxform.analysis.ranges import Interval, RangeAnalysis, decide
from ttxform.analysis.ranges.interval import BINARY_RULES, full
from ttxform.dialects import arith, scf, tt
from ttxform.ir.clone import clone
from ttxform.ir.traits import Rearranges, Spreads, producer_with
from ttxform.ir.types import TensorType, bit_width, element_type, i64, is_int
from ttxform.ir.values import producer
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.ttx.divisions import rounded_down

_ADDRESSES = Interval(0, 1 << 60)
_SUMMANDS = Interval(-(1 << 61), 1 << 61)
_BINARY = (
    arith.AddIOp,
    arith.SubIOp,
    arith.MulIOp,
    arith.DivSIOp,
    arith.RemSIOp,
    arith.MinSIOp,
    arith.MaxSIOp,
)


class UnboundedError(Exception):
    """No guard can bound the value, or the guard could never hold."""


class Term(NamedTuple):
    """An i64 scalar. It means what it should, and lies in `range`, if all of `needs` are true."""

    value: SSAValue
    range: Interval
    needs: tuple[SSAValue, ...] = ()


class Span(NamedTuple):
    low: Term
    high: Term

    @property
    def needs(self) -> tuple[SSAValue, ...]:
        return self.low.needs + self.high.needs


class Bounds:
    """Builds its code before `anchor`. `iterations` confines some loops to the iteration with that number.

    With `divide`, scalar divisions of the anchor's block are repeated instead of bounded.
    """

    def __init__(
        self,
        anchor: Operation,
        ranges: RangeAnalysis,
        iterations: Mapping[scf.ForOp, int] = {},
        divide: bool = False,
    ) -> None:
        self._divide = divide
        self.anchor, self.ranges, self.iterations = anchor, ranges, iterations
        self.rewriter = Rewriter(anchor)
        self._dominance = Dominance()
        self._scalars: dict[SSAValue, SSAValue] = {}
        self._spans: dict[SSAValue, Span | None] = {}

    def constant(self, number: int) -> Term:
        return Term(self.rewriter.constant(i64, number), Interval(number, number))

    def combine(self, kind: type[arith.IntBinaryOp], a: Term, b: Term) -> Term:
        """Exact arithmetic: operands that might overflow i64 are guarded."""
        rule = BINARY_RULES[kind.name]
        if not rule(a.range, b.range, 64).fits(64):
            limits = full(32) if kind is arith.MulIOp else _SUMMANDS
            a, b = self.confine(a, limits), self.confine(b, limits)
        exact, needs = rule(a.range, b.range, 64), tuple(dict.fromkeys(a.needs + b.needs))
        if exact.constant is not None:
            return self.constant(exact.constant)._replace(needs=needs)
        return Term(self.rewriter.add(kind(a.value, b.value)), exact, needs)

    def compare(self, predicate: str, a: Term, b: Term) -> tuple[SSAValue, ...]:
        """The conditions under which the comparison is true."""
        known = decide(predicate, a.range, b.range, 64)
        if known is False:
            raise UnboundedError
        test = () if known else (self.rewriter.add(arith.CmpIOp(a.value, b.value, predicate=predicate)),)
        return a.needs + b.needs + test

    def confine(self, term: Term, limits: Interval) -> Term:
        needs = term.needs
        if term.range.low < limits.low:
            needs += self.compare("sge", term._replace(needs=()), self.constant(limits.low))
        if term.range.high > limits.high:
            needs += self.compare("sle", term._replace(needs=()), self.constant(limits.high))
        return Term(term.value, term.range.intersect(limits), needs)

    def within(self, span: Span, limits: Interval) -> Span:
        if span.low is span.high:
            return _point(self.confine(span.low, limits))
        low = self.confine(span.low, Interval(limits.low, full(64).high))
        return Span(low, self.confine(span.high, Interval(full(64).low, limits.high)))

    def of(self, value: SSAValue) -> Span:
        """Bounds for each element of `value` whenever it is computed after the anchor; pointers in bytes."""
        for part in inputs_first([value], self._inputs):
            if part not in self._spans:
                try:
                    self._spans[part] = _sharing_needs(self._evaluate(part))
                except UnboundedError:
                    self._spans[part] = None
        return self._known(value)

    def _known(self, value: SSAValue) -> Span:
        if (span := self._spans.get(value)) is None:
            raise UnboundedError
        return span

    def _is_ready(self, value: SSAValue) -> bool:
        return not isinstance(value.type, TensorType) and (
            value in self._scalars or self._dominance.dominates(value, self.anchor)
        )

    def _inputs(self, value: SSAValue) -> Sequence[SSAValue]:
        if value in self._spans or self._is_ready(value):
            return ()
        if isinstance(value, BlockArgument) and isinstance(loop := value.block.parent_op(), scf.ForOp):
            found = recurrence_of(value)
            return [*loop.bounds, *([found.initial, found.increment] if found else [])]
        return (
            value.owner.operands
            if isinstance(value.owner, (*_BINARY, arith.DivisionOp))
            else pure_inputs(value) or ()
        )

    def _evaluate(self, value: SSAValue) -> Span:
        op, operands = value.owner, pure_inputs(value)
        if self._divide and isinstance(op, arith.DivisionOp) and op.parent is self.anchor.parent:
            operands = op.operands
        ready = self._is_ready(value)
        scalar = not isinstance(value.type, TensorType)
        if scalar and not ready and operands is not None and all(map(self._is_ready, operands)):
            assert isinstance(op, Operation)
            self.rewriter.insert(clone(op, self._scalars))
            ready = True
        if not is_int(element := element_type(value.type)) and not isinstance(element, tt.PointerType):
            raise UnboundedError
        if (number := arith.constant_int(value)) is not None:
            return _point(self.constant(number))
        if ready:
            return _point(self._widened(value))
        if isinstance(value, BlockArgument):
            return self._in_loop(value)
        if isinstance(op, tt.MakeRangeOp):
            return Span(self.constant(op.start), self.constant(op.end - 1))
        if isinstance(op, tt.AddPtrOp):
            return self._add(self._known(op.ptr), self._scaled(self._known(op.offset), step_of(value.type)))
        casts = (arith.ExtSIOp, arith.TruncIOp) if is_int(element) else tt.BitcastOp
        if keeping := producer_with(value, Rearranges) or producer(value, casts):
            return self._fitted(self._known(keeping.operands[0]), value)
        if isinstance(op, _BINARY):
            return self._fitted(self._binary(op, self._known(op.lhs), self._known(op.rhs)), value)
        raise UnboundedError

    def _widened(self, value: SSAValue) -> Term:
        here = self._scalars.get(value, value)
        if isinstance(value.type, tt.PointerType):
            return Term(self.rewriter.add(tt.PtrToIntOp(here, type=i64)), _ADDRESSES)
        # A copy runs where the original might not, so what is known about the original may not hold.
        known = self.ranges.at(value, self.anchor) if here is value else self._anywhere(value)
        return Term(here if here.type == i64 else self.rewriter.add(arith.ExtSIOp(here, type=i64)), known)

    def _anywhere(self, value: SSAValue) -> Interval:
        return self.ranges[value] if value.owner.parent is self.anchor.parent else full(bit_width(value.type))

    def _fitted(self, span: Span, value: SSAValue) -> Span:
        """Adds that the op which computes `value` did not wrap."""
        op, width = value.owner, bit_width(value.type)
        trusted = value in self.ranges.indices and width >= 32
        if trusted or width >= 64 or producer_with(value, Spreads) or isinstance(op, arith.ExtSIOp):
            return span
        return self.within(span, full(width))

    def _each(self, build: Callable[[Term, Term], Term], a: Span, b: Span) -> Span:
        low = build(a.low, b.low)
        return Span(low, low if a.low is a.high and b.low is b.high else build(a.high, b.high))

    def _pairwise(self, kind: type[arith.IntBinaryOp], a: Span, b: Span) -> Span:
        return self._each(lambda x, y: self.combine(kind, x, y), a, b)

    def _add(self, a: Span, b: Span) -> Span:
        return self._pairwise(arith.AddIOp, a, b)

    def _scaled(self, span: Span, factor: int) -> Span:
        if abs(factor) < 1 << 20:
            span = self.within(span, full(42))
        low, high = self._pairwise(arith.MulIOp, span, _point(self.constant(factor)))
        return Span(low, high) if factor >= 0 else Span(high, low)

    def _at_least(self, span: Span, least: int) -> Span:
        return self.within(span, Interval(least, full(64).high))

    def _remainder(self, a: Span, b: Span) -> Span:
        a, b = self._at_least(a, 0), self._at_least(b, 1)
        zero = self.constant(0)._replace(needs=a.low.needs + b.low.needs)
        return Span(zero, self.combine(arith.SubIOp, b.high, self.constant(1)))

    def _binary(self, op: Any, a: Span, b: Span) -> Span:
        if isinstance(op, arith.SubIOp):
            division = rounded_down(op.rhs)
            if isinstance(division, arith.DivSIOp) and division.lhs is op.lhs:
                return self._remainder(a, self._known(division.rhs))
            return self._pairwise(arith.SubIOp, a, Span(b.high, b.low))
        if isinstance(op, arith.MulIOp):
            for span, other in ((a, op.rhs), (b, op.lhs)):
                if (factor := arith.constant_int(other)) is not None:
                    return self._scaled(span, factor)
            return self._pairwise(arith.MulIOp, self._at_least(a, 0), self._at_least(b, 0))
        if isinstance(op, arith.RemSIOp):
            return self._remainder(a, b)
        if isinstance(op, arith.DivSIOp):
            a, b = self._at_least(a, 0), self._at_least(b, 1)
            zero = self.constant(0)._replace(needs=a.low.needs + b.low.needs)
            # A division here would cost what the guard is to save.
            excess = self.combine(arith.AddIOp, self.combine(arith.SubIOp, a.low, b.high), self.constant(1))
            least = self.combine(arith.MinSIOp, self.combine(arith.MaxSIOp, excess, zero), self.constant(1))
            return Span(least, a.high)
        return self._pairwise(type(op), a, b)

    def _in_loop(self, value: BlockArgument) -> Span:
        loop = value.block.parent_op()
        if not isinstance(loop, scf.ForOp) or loop.unsignedCmp:
            raise UnboundedError
        if value is loop.induction_var and loop not in self.iterations:
            last = self.combine(arith.SubIOp, self._known(loop.upperBound).high, self.constant(1))
            return Span(self._known(loop.lowerBound).low, last)
        if value is loop.induction_var:
            start, increment = self._known(loop.lowerBound), self._known(loop.step)
        elif found := recurrence_of(value):
            start = self._known(found.initial)
            increment = self._scaled(self._known(found.increment), step_of(value.type))
        else:
            raise UnboundedError
        if loop in self.iterations:
            return self._fitted(self._add(start, self._scaled(increment, self.iterations[loop])), value)
        # Shifting by the step's highest bit gives no fewer trips than dividing by the step.
        shift = self.constant(max(arith.constant_int(loop.step) or 1, 1).bit_length() - 1)
        length = self.combine(
            arith.SubIOp, self._known(loop.upperBound).high, self._known(loop.lowerBound).low
        )
        trips = self.combine(arith.ShRSIOp, self.combine(arith.SubIOp, length, self.constant(1)), shift)
        steps = Span(self.constant(0), trips)
        if not increment.needs and (amount := increment.low.range.union(increment.high.range).constant):
            total = self._scaled(steps, amount)
        else:
            total = self._pairwise(arith.MulIOp, self._at_least(increment, 0), steps)
        return self._fitted(self._add(start, total), value)


def _sharing_needs(span: Span) -> Span:
    """If one end wraps, the other bounds nothing either."""
    if span.low is span.high:
        return span
    needs = tuple(dict.fromkeys(span.needs))
    return Span(span.low._replace(needs=needs), span.high._replace(needs=needs))


def _point(term: Term) -> Span:
    return Span(term, term)
