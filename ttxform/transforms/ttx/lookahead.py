"""The operands that a load in a loop will have some iterations later."""

from typing import cast

from xdsl.ir import BlockArgument, Operation, SSAValue

from ttxform.analysis.induction import advances_alone, pure_inputs, slice_in
from ttxform.analysis.versions import is_rare
from ttxform.dialects import arith, scf, tt, ttg
from ttxform.ir.clone import ValueMap, clone
from ttxform.ir.effects import Effect, effects_of
from ttxform.ir.traits import ConvertsLayout, producer_with
from ttxform.ir.walk import block_ops, enclosing, find_all, nested_ops
from ttxform.rewrite.rewriter import Rewriter

# Each load has its operands traced, and each loop is copied. Beyond these there is enough in flight anyway.
_MAX_LOOPS, _MAX_LOADS = 32, 64


def loops_with_predictable_loads(root: Operation) -> list[tuple[scf.ForOp, list[tt.LoadOp]]]:
    """The innermost loops, each with the loads whose later addresses can be computed ahead."""
    loops = [
        op
        for op in find_all(root, scf.ForOp)
        if not (
            op.unsignedCmp or is_rare(op) or find_all(op, scf.LoopOp) or enclosing(op, ttg.WarpSpecializeOp)
        )
    ]
    return [(loop, loads) for loop in loops[:_MAX_LOOPS] if (loads := _predictable_loads(loop))]


def _is_grid_size(op: object) -> bool:
    return isinstance(op.src.owner if isinstance(op, arith.ExtSIOp) else op, tt.GetNumProgramsOp)


def _predictable_loads(loop: scf.ForOp) -> list[tt.LoadOp]:
    """The loads of every iteration whose operands follow from the iteration's number alone."""

    def is_cheap(value: SSAValue) -> bool:
        if pure_inputs(value) is not None:
            return producer_with(value, ConvertsLayout) is None
        return value is loop.induction_var or (
            value in loop.iter_args and advances_alone(cast(BlockArgument, value), loop)
        )

    def moves(load: tt.LoadOp) -> bool:
        parts = slice_in(loop, [load.ptr])
        # A loop that counts rounds of the grid is often launched with so many programs that it runs once.
        inputs = [x.owner for part in parts for x in pure_inputs(part) or ()]
        return any(part in loop.body.args for part in parts) and not any(map(_is_grid_size, inputs))

    loads = [op for op in block_ops(loop.body) if isinstance(op, tt.LoadOp) and not op.isVolatile]
    if len(loads) > _MAX_LOADS:
        return []
    return [op for op in loads if moves(op) and all(map(is_cheap, slice_in(loop, op.operands)))]


def compute(rewriter: Rewriter, loop: scf.ForOp, roots: list[SSAValue], values: ValueMap) -> list[SSAValue]:
    """Repeats the pure ops that lead from the loop's arguments, as `values` gives them, to `roots`."""
    for part in slice_in(loop, roots):
        if part not in values and isinstance(part.owner, Operation):
            rewriter.insert(clone(part.owner, values))
    return [values.get(root, root) for root in roots]


def advanced(rewriter: Rewriter, loop: scf.ForOp, now: ValueMap) -> ValueMap:
    """The induction variable and recurrences one iteration after `now`."""
    counter = loop.induction_var
    following: ValueMap = {counter: rewriter.add(arith.AddIOp(now[counter], loop.step))}
    for argument in loop.iter_args:
        if advances_alone(argument, loop):
            yielded = loop.next_value(argument)
            [following[argument]] = compute(rewriter, loop, [yielded], now)
    return following


def only_adds_up(loop: scf.ForOp) -> bool:
    """Whether the loop is plain arithmetic on loads. ptxas unrolls that, unless a prefetch adds a branch."""
    return not any(
        op.regions or effects_of(op) & Effect.WRITES or isinstance(op, tt.AnyDotOp) for op in nested_ops(loop)
    )
