"""Cuts an online softmax from two exponentials an element to about one.

| Where | Instead of a maximum and a sum for each element |
| --- | --- |
| There is one step | The row's maximum comes first, and nothing is rescaled |
| A thread holds several elements of a row | It takes their maximum first, and rescales one sum for all |
| It holds one | Of the step's two exponentials, that of zero is left out |

A row of -inf alone sums to its length, and one with +inf or a NaN to NaN, as before.
"""

from dataclasses import dataclass
from math import inf, prod
from typing import Any

from xdsl.ir import Block, Operation, Region, SSAValue

from ttxform.analysis.dominance import Dominance
from ttxform.analysis.graphs import inputs_first
from ttxform.dialects import arith, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.encodings import is_distributed
from ttxform.ir.clone import clone
from ttxform.ir.control_flow import Slot, slot_of
from ttxform.ir.types import TensorType, element_type, encoding_of
from ttxform.ir.values import set_type
from ttxform.ir.walk import block_ops, find_all
from ttxform.rewrite.canonical import canonicalize
from ttxform.rewrite.dead_code import erase_dead_code
from ttxform.rewrite.relayout import converted
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.slots import add_receivers
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose
from ttxform.transforms.ttgir.partial_reduction import regrouped, repeated, runs_of
from ttxform.transforms.ttx.softmax_states import (
    Softmax,
    State,
    Step,
    is_seen_elsewhere,
    is_start,
    softmax_behind,
    takes_maximum,
)


class _Builder:
    def __init__(self, found: Softmax) -> None:
        self.found, self.axis, self.rewriter = found, found.sum.axis, Rewriter(found.sum)
        self.add = self.rewriter.add
        tile: TensorType = found.sum.srcs[0].type
        self.runs = runs_of(tile, self.axis) if is_distributed(tile) else []
        self.group = prod(run.size for run in self.runs if run.in_registers)
        """The elements of a row that one thread holds."""

    def select(self, condition: SSAValue | None, a: SSAValue | float, b: SSAValue | float) -> SSAValue:
        like = next(x.type for x in (a, b) if isinstance(x, SSAValue))
        a, b = (x if isinstance(x, SSAValue) else self.rewriter.constant(like, x) for x in (a, b))
        return a if condition is None else self.add(arith.SelectOp(condition, a, b))

    def is_empty(self, top: SSAValue) -> SSAValue:
        return self.add(arith.CmpFOp(top, self.rewriter.constant(top.type, -inf), predicate="oeq"))

    def exp(self, x: SSAValue) -> SSAValue:
        copy = clone(self.found.exp, {self.found.exp.operands[0]: x})
        set_type(copy.results[0], x.type)
        return self.add(copy)

    def decay(self, x: SSAValue, top: SSAValue) -> SSAValue:
        return self.exp(self.select(self.is_empty(top), 0, self.add(arith.SubFOp(x, top))))

    def reduce(self, kind: type[arith.FloatBinaryOp], x: SSAValue, axis: int) -> SSAValue[Any]:
        body = Block(arg_types=[element_type(x.type)] * 2)
        body.add_ops([combined := kind(*body.args), tt.ReduceReturnOp([combined.result])])
        return self.add(tt.ReduceOp([x], axis=axis, regions=[Region(body)]))

    def replace(self, old: Operation, new: SSAValue) -> None:
        if new.type != (wanted := old.results[0].type):
            new = converted(self.rewriter, new, encoding_of(wanted))
        self.rewriter.replace_with(old, new)

    def finish(self, tops: SSAValue[Any], totals: SSAValue | None, mask: SSAValue | None = None) -> None:
        """Replaces the two reductions. Without `totals`, each of `tops` that is not masked counts once."""
        self.rewriter.before(self.found.maximum)
        best = self.reduce(arith.MaximumFOp, self.select(mask, tops, -inf), self.axis)
        self.replace(self.found.maximum, best)
        self.rewriter.before(self.found.sum)
        terms = self.decay(tops, repeated(self.rewriter, best, tops.type, self.axis))
        terms = self.select(mask, terms, 0) if totals is None else self.add(arith.MulFOp(totals, terms))
        self.replace(self.found.sum, self.reduce(arith.AddFOp, terms, self.axis))

    def step_alone(self, old: State, step: Step) -> State:
        """With +inf the sum is not NaN yet, but becomes so in the finish."""
        add, x = self.add, step.x
        top = add(arith.MaximumFOp(old.top, x))
        keeps = add(arith.CmpFOp(old.top, x, predicate="ogt"))
        other = self.decay(self.select(keeps, x, old.top), top)
        scaled = add(arith.MulFOp(old.total, self.select(keeps, 1, other)))
        total = add(arith.AddFOp(scaled, self.select(keeps, other, 1)))
        return State(self.select(step.mask, top, old.top), self.select(step.mask, total, old.total))

    def grouped(self, x: SSAValue[Any]) -> SSAValue[TensorType]:
        return regrouped(self.rewriter, x, self.axis, self.runs)

    def step_in_groups(self, old: State, step: Step) -> State:
        add, x = self.add, self.grouped(self.select(step.mask, step.x, -inf))
        last = x.type.rank - 1
        top = add(arith.MaximumFOp(old.top, self.reduce(arith.MaximumFOp, x, last)))
        empty = self.is_empty(top)
        base = self.select(empty, 0, top)
        terms = self.exp(add(arith.SubFOp(x, repeated(self.rewriter, base, x.type, last))))
        scaled = add(arith.MulFOp(old.total, self.exp(add(arith.SubFOp(old.top, base)))))
        total = add(arith.AddFOp(scaled, self.reduce(arith.AddFOp, terms, last)))
        if step.mask is None:
            count = self.rewriter.constant(top.type, self.group)
        else:
            ones = self.select(step.mask, self.rewriter.constant(step.x.type, 1), 0)
            count = self.reduce(arith.AddFOp, self.grouped(ones), last)
        return State(top, self.select(empty, add(arith.AddFOp(old.total, count)), total))

    def rebuild(self) -> None:
        """Builds new states beside the old ones."""
        found, rewriter = self.found, self.rewriter
        kind = found.last.top.type
        if self.group > 1:
            groups = self.grouped(rewriter.constant(kind, 0))
            kind = self.reduce(arith.AddFOp, groups, groups.type.rank - 1).type
        new: dict[State, State] = {}
        for state in found.starts:
            rewriter.after_definition(state.top)
            new[state] = State(rewriter.constant(kind, -inf), rewriter.constant(kind, 0))
        slots: list[tuple[Slot, Slot]] = []
        for state in found.carried:
            if state not in new and (top := slot_of(state.top)) and (total := slot_of(state.total)):
                added = map(State, add_receivers(top, kind), add_receivers(top, kind))
                new |= dict(zip(map(State, top.receivers, total.receivers), added))
                slots.append((top, total))
        take_step = self.step_in_groups if self.group > 1 else self.step_alone
        for state in inputs_first(list(found.steps), lambda x: [] if x in new else [found.steps[x].before]):
            if state not in new:
                rewriter.after_definition(state.total)
                new[state] = take_step(new[found.steps[state].before], found.steps[state])
        for top, total in slots:
            for edge, sent in zip(top.edges, map(State, top.sources, total.sources)):
                edge.send([*edge.values, *new[sent]])
        self.finish(*new[found.last])
        if not is_seen_elsewhere(found):
            # A carried value that feeds only itself would not be dropped.
            for value in (value for state in found.carried for value in state):
                rewriter.replace_all_uses_with(
                    value, rewriter.after_definition(value).constant(value.type, 0)
                )


@dataclass(frozen=True)
class RegroupSoftmax(Pass):
    """Lets an online softmax take a thread's or a row's maximum first, to spare exponentials."""

    name = "ttx-regroup-softmax"

    def run(self, module: ModuleOp) -> None:
        for function in tt.defined_functions(module):
            if any([self._rewrite(op) for op in find_all(function, tt.ReduceOp) if op.parent]):
                canonicalize(function)
            for op in find_all(function, tt.ReduceOp):
                if not op.single_combiner() and takes_maximum(op) and choose("maximum-instruction", op):
                    end = block_ops(op.body)[-1]
                    end.operands = [Rewriter(end).add(arith.MaximumFOp(*op.body.args))]
                    erase_dead_code(op)

    def _rewrite(self, reduce: tt.ReduceOp) -> bool:
        if (found := softmax_behind(reduce)) is None:
            return False
        step = found.steps.get(found.last)
        is_single = step is not None and is_start(step.before)
        if not is_single and not Dominance().dominates(found.last.total, found.maximum):
            return False
        if not choose("regroup-softmax", reduce, seen_elsewhere=is_seen_elsewhere(found)):
            return False
        if step and is_single:
            _Builder(found).finish(step.x, None, step.mask)
        else:
            _Builder(found).rebuild()
        return True
