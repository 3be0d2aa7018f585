"""The cures that let a loop be pipelined, as changes to inlined TTIR."""

from dataclasses import dataclass
from typing import Any

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import inputs_first
from ttxform.analysis.induction import pure_inputs
from ttxform.dialects import arith, scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.explainer.edits import Anchor, Edit
from ttxform.ir.constants import number_attr
from ttxform.ir.types import dims_of, i1, i32, with_element
from ttxform.ir.walk import block_ops, is_defined_inside
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.pipelining.schedule import NUM_STAGES


@dataclass(frozen=True)
class Stages(Edit):
    """`tl.range(..., num_stages=count)`"""

    at: Anchor
    count: int

    def change(self, module: ModuleOp) -> None:
        for loop in self.at.find(module):
            loop.attributes[NUM_STAGES] = number_attr(i32, self.count)


def counter_of(loop: scf.WhileOp) -> tuple[int, SSAValue, SSAValue] | None:
    """For `while i < end: ...; i += step`: the place of `i` among the carried values, `end` and `step`."""
    carried, test = list[SSAValue](loop.before.block.args), loop.condition_op.condition.owner
    forwarded = list(loop.condition_op.args)
    if not isinstance(test, arith.CmpIOp) or test.predicate != "slt" or test.lhs not in forwarded:
        return None
    if (
        len(block_ops(loop.before.block)) != 2
        or set(forwarded) != set(carried)
        or len(forwarded) != len(carried)
    ):
        return None
    slot, inside = carried.index(test.lhs), loop.after.block.args[forwarded.index(test.lhs)]
    update = loop.yield_op.operands[slot].owner
    if not isinstance(update, arith.AddIOp) or update.lhs is not inside:
        return None
    return (
        None
        if any(is_defined_inside(x, loop) for x in (test.rhs, update.rhs))
        else (slot, test.rhs, update.rhs)
    )


@dataclass(frozen=True)
class CountedLoop(Edit):
    """A `while` loop that only counts becomes a `for` loop."""

    at: Anchor

    def change(self, module: ModuleOp) -> None:
        for loop in self.at.find(module):
            if counter := counter_of(loop):
                _count(loop, *counter)


def _count(loop: scf.WhileOp, slot: int, end: SSAValue, step: SSAValue) -> None:
    rewriter, slots = Rewriter(loop), [x.index for x in loop.condition_op.args]  # pyright: ignore[reportAttributeAccessIssue]

    def body(counter: SSAValue, *carried: SSAValue) -> list[SSAValue]:
        return rewriter.copy_body(loop.after.block, [counter if n == slot else carried[n] for n in slots])

    counted = rewriter.build_for(loop.inits[slot], end, step, list(loop.inits), body)
    rewriter.replace_with(loop, *(counted.results[n] for n in slots))


@dataclass(frozen=True)
class MaskedLoads(Edit):
    """The loads under an `if` go before it, with its condition in their masks."""

    at: Anchor

    def change(self, module: ModuleOp) -> None:
        for branch in self.at.find(module):
            for op in block_ops(branch.thenRegion.block):
                if isinstance(op, tt.LoadOp):
                    _hoist(op, branch)
                elif not op.results or pure_inputs(op.results[0]) is None:
                    break


def _hoist(load: tt.LoadOp, branch: scf.IfOp) -> None:
    def inner(values: Any) -> list[SSAValue]:
        return [value for value in values if is_defined_inside(value, branch)]

    rewriter = Rewriter(branch)
    for value in inputs_first(inner(load.operands), lambda value: inner(pure_inputs(value) or ())):
        if isinstance(value.owner, Operation):
            rewriter.move_before(value.owner, branch)
    mask = branch.operands[0]
    if dims_of(load.result.type):
        mask = rewriter.add(tt.SplatOp(mask, type=with_element(load.result.type, i1)))
    load.mask = rewriter.add(arith.AndIOp(mask, load.mask)) if load.mask else mask
    rewriter.move_before(load, branch)
