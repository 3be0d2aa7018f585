"""Integer ranges from constants, program ids, loop bounds, assumptions and branch conditions."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from xdsl.ir import BlockArgument, Operation, SSAValue

from ttxform.analysis.flow import ForwardAnalysis
from ttxform.analysis.ranges.conditions import Conditions
from ttxform.analysis.ranges.interval import BINARY_RULES, Interval, decide, full, satisfying, spanning
from ttxform.analysis.ranges.overflow import Magnitudes, index_arithmetic, is_integer
from ttxform.dialects import arith, scf, tt
from ttxform.ir.constants import DenseAttr, splat_raw
from ttxform.ir.traits import moved_elements
from ttxform.ir.types import bit_width
from ttxform.ir.walk import nested_ops

_INT32_MAX = 2**31 - 1
_TRUTHS = {True: Interval(-1, -1), False: Interval(0, 0), None: Interval(-1, 0)}
_EXACT_ROUNDS = 16
"""A loop this short is followed trip by trip; in others, bounds that keep moving are given up."""


class RangeAnalysis(ForwardAnalysis[Interval]):
    """`ranges[value]` holds all elements of `value`; `ranges.at(value, op)` adds what is known at `op`.

    Arithmetic wraps, unless `trust_indices` rules out the overflows that would send an access out of bounds.
    Without `branches`, only assumptions narrow a value. `given` sets the ranges of some values.
    """

    def __init__(
        self,
        root: Operation,
        *,
        trust_indices: bool = False,
        branches: bool = True,
        given: Mapping[SSAValue, Interval] = {},
    ) -> None:
        super().__init__()
        ops = nested_ops(root)
        self.conditions = Conditions(ops, branches)
        self.root = root
        self.indices = index_arithmetic(ops, self.magnitudes) if trust_indices else ()
        self._given = given
        self.facts.update(given)
        for region in root.regions:
            self.run(region)

    @cached_property
    def magnitudes(self) -> Magnitudes:
        return Magnitudes(self.root)

    def width(self, value: SSAValue) -> int:
        return bit_width(value.type)

    def unknown(self, value: SSAValue) -> Interval:
        return full(self.width(value))

    def join(self, first: Interval, second: Interval, value: SSAValue) -> Interval:
        return first.union(second)

    def at(self, value: SSAValue, user: Operation) -> Interval:
        found = self[value]
        if value in self.conditions.about and user.parent is not None:
            for _, predicate, other in self.conditions.holding(value, user.parent):
                found = satisfying(predicate, found, self._bound(other), self.width(value))
        return found

    def _bound(self, value: SSAValue) -> Interval:
        # An assumption also covers earlier ops, for which its bound may not be up to date yet.
        constant = arith.constant_int(value)
        if constant is not None:
            return Interval(constant, constant)
        return self[value] if value in self._given or self._is_settled(value) else self.unknown(value)

    @staticmethod
    def _is_settled(value: SSAValue) -> bool:
        owner = value.owner
        block = owner.parent if isinstance(owner, Operation) else owner
        return (
            block is not None
            and block.parent is not None
            and block.parent.first_block is block
            and (isinstance(block.parent_op(), tt.FuncOp))
        )

    def truth(self, condition: SSAValue, user: Operation) -> bool | None:
        known = self.at(condition, user).constant
        return None if known is None else known != 0

    def is_non_negative(self, value: SSAValue, user: Operation) -> bool:
        return self.at(value, user).low >= 0

    def trips(self, loop: scf.ForOp) -> int | None:
        """The most iterations that the loop can make."""
        lower, upper, step = (self.at(bound, loop) for bound in loop.bounds)
        if loop.unsignedCmp and min(lower.low, upper.low, step.low) < 0:
            return None
        return max(0, -((lower.low - upper.high) // max(step.low, 1)))

    def induction(self, loop: scf.ForOp) -> Interval:
        lower, upper, step = (self.at(bound, loop) for bound in loop.bounds)
        if step.high <= 0 or (loop.unsignedCmp and min(lower.low, upper.low) < 0):
            return self.unknown(loop.induction_var)
        last = upper.high - 1
        if lower.constant is not None and step.constant is not None:
            last -= (last - lower.low) % step.low
        return Interval(lower.low, max(lower.low, last))

    def around(self, argument: BlockArgument, arriving: Interval, rounds: int) -> Interval:
        known, loop = self[argument], argument.block.parent_op()
        if arriving.within(known):
            return known
        trips = self.trips(loop) if isinstance(loop, scf.ForOp) else None
        if isinstance(loop, scf.ForOp) and trips is not None:
            if rounds >= trips:
                return known
            total = self._accumulated(loop, argument, trips)
            if total is not None and (rounds < 4 or total.within(known)):
                return total
        if rounds < 2 or (trips is not None and trips <= _EXACT_ROUNDS):
            return arriving
        limits = self.unknown(argument)
        return Interval(
            limits.low if arriving.low < known.low else known.low,
            limits.high if arriving.high > known.high else known.high,
        )

    def _accumulated(self, loop: scf.ForOp, argument: BlockArgument, trips: int) -> Interval | None:
        """The values of a carried `x` that each trip replaces with `x + step`."""
        update = loop.next_value(argument).owner
        if not isinstance(update, arith.AddIOp) or argument not in update.operands:
            return None
        step = self.at(update.rhs if update.lhs is argument else update.lhs, update)
        start = self.at(loop.initial_value(argument), loop)
        total = Interval(
            start.low + min(step.low, 0) * (trips - 1), start.high + max(step.high, 0) * (trips - 1)
        )
        return self._fit(total, update.result)

    def _fit(self, exact: Interval, value: SSAValue) -> Interval:
        width = self.width(value)
        if exact.fits(width):
            return exact
        if width >= 32 and value in self.indices:
            return full(width).intersect(exact)
        return exact.wrapped(width)

    def transfer(self, op: Operation) -> None:
        results = op.results
        if not results or not is_integer(results[0]):
            return
        if (exact := self.evaluate(op)) is not None:
            for result in results:
                if result not in self._given:
                    self.facts[result] = self._fit(exact, result)

    def evaluate(self, op: Operation) -> Interval | None:
        """The results of `op` before they are cut to their type's width."""
        operands = op.operands
        if (rule := BINARY_RULES.get(op.name)) is not None:
            return rule(self.at(operands[0], op), self.at(operands[1], op), self.width(operands[0]))
        match op:
            case arith.ConstantOp():
                if isinstance(op.value, DenseAttr):
                    return spanning(op.value.raw)
                return None if (raw := splat_raw(op.value)) is None else Interval(raw, raw)
            case arith.CmpIOp():
                lhs, rhs = self.at(op.lhs, op), self.at(op.rhs, op)
                return _TRUTHS[decide(op.predicate, lhs, rhs, self.width(op.lhs))]
            case arith.ExtSIOp() | arith.TruncIOp() | arith.IndexCastOp():
                return self.at(op.src, op)
            case arith.ExtUIOp() | arith.IndexCastUIOp():
                return self.at(op.src, op).unsigned(bit_width(op.src.type))
            case arith.SelectOp():
                chosen, other = self.at(op.true_value, op), self.at(op.false_value, op)
                return {True: chosen, False: other, None: chosen.union(other)}[self.truth(op.condition, op)]
            case tt.MakeRangeOp():
                return Interval(op.start, op.end - 1)
            case tt.GetProgramIdOp():
                return Interval(0, _INT32_MAX)
            case tt.GetNumProgramsOp():
                return Interval(1, _INT32_MAX)
            case tt.HistogramOp():
                return Interval(0, self.unknown(op.results[0]).high)
            case _ if moved := moved_elements(op):
                return spanning(end for operand in moved for end in self.at(operand, op))
        return None
