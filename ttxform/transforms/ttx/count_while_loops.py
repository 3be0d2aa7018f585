"""Turns `while i < n: ...; i += step` into a `for` loop, which the pipeliners take."""

from dataclasses import dataclass
from typing import NamedTuple

from xdsl.ir import BlockArgument, SSAValue

from ttxform.analysis.memory import accesses_global, is_write
from ttxform.analysis.pipelining import invites_pipelining
from ttxform.dialects import arith, scf, tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.values import producer
from ttxform.ir.walk import block_ops, find_all, is_defined_inside, nested_ops
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.base import Pass
from ttxform.transforms.choices import choose

_RISING = {"slt": (0, False), "sgt": (1, False), "ult": (0, True), "ugt": (1, True)}
"""For each predicate, which operand is the counter, and whether it is unsigned."""


class _Count(NamedTuple):
    counter: BlockArgument
    upper: SSAValue
    step: SSAValue
    unsigned: bool


def _is_positive(step: SSAValue) -> bool:
    return (arith.constant_int(step) or 0) > 0 or producer(step, tt.GetNumProgramsOp) is not None


def _count_of(loop: scf.WhileOp) -> _Count | None:
    before, after, end = loop.before.block, loop.after.block, loop.condition_op
    test = producer(end.condition, arith.CmpIOp)
    if test is None or block_ops(before) != [test, end] or test.predicate not in _RISING:
        return None
    side, unsigned = _RISING[test.predicate]
    counter, upper = test.operands[side], test.operands[1 - side]
    if not isinstance(counter, BlockArgument) or counter not in end.args or is_defined_inside(upper, loop):
        return None
    if counter.block is not before or test.result in end.args:
        return None
    current = after.args[list(end.args).index(counter)]
    update = producer(loop.yield_op.operands[counter.index], arith.AddIOp)
    if update is None or current not in update.operands:
        return None
    step = update.operands[update.operands[0] is current]
    return (
        _Count(counter, upper, step, unsigned)
        if _is_positive(step) and not is_defined_inside(step, loop)
        else None
    )


def _rewrite(loop: scf.WhileOp, count: _Count) -> None:
    """The counter is carried too, for the value that it has after the loop."""
    rewriter, arguments, forwarded = Rewriter(loop), loop.before.block.args, list(loop.condition_op.args)

    def body(counter: SSAValue, *carried: SSAValue) -> list[SSAValue]:
        now: dict[SSAValue, SSAValue] = dict(zip(arguments, carried))
        now[count.counter] = counter
        return rewriter.copy_body(loop.after.block, [now.get(value, value) for value in forwarded])

    new = rewriter.build_for(loop.inits[count.counter.index], count.upper, count.step, loop.inits, body)
    new.unsignedCmp, new.attributes = count.unsigned, loop.attributes.copy()
    final: dict[SSAValue, SSAValue] = dict(zip(arguments, new.results))
    rewriter.replace_with(loop, *(final.get(value, value) for value in forwarded))


@dataclass(frozen=True)
class CountWhileLoops(Pass):
    """Turns a `while` loop that counts, and that loads for a dot, into a `for` loop to be pipelined."""

    name = "ttx-count-while-loops"

    def run(self, module: ModuleOp) -> None:
        for loop in find_all(module, scf.WhileOp):
            ops = nested_ops(loop)
            if not any(map(invites_pipelining, ops)) or any(isinstance(op, scf.LoopOp) for op in ops):
                continue
            if find_all(loop, tt.LOADS) and (count := _count_of(loop)):
                writes = sum(accesses_global(op) and is_write(op) for op in ops)
                if choose("count-while-loops", loop, writes=writes):
                    _rewrite(loop, count)
