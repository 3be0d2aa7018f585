"""How values change from one iteration of a loop to the next."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from xdsl.ir import BlockArgument, Operation, SSAValue

from ttxform.analysis.graphs import inputs_first
from ttxform.dialects import arith, scf, tt
from ttxform.ir.constants import splat_raw
from ttxform.ir.effects import is_hoistable
from ttxform.ir.traits import Spreads, producer_with
from ttxform.ir.types import bit_width
from ttxform.ir.walk import is_defined_inside


def pure_inputs(value: SSAValue) -> Sequence[SSAValue] | None:
    """The operands of the op that computes `value`, if that op may run anywhere."""
    op = value.owner
    return op.operands if isinstance(op, Operation) and not op.regions and is_hoistable(op) else None


def unspread(value: SSAValue) -> SSAValue:
    """What `value` repeats: a scalar, if all its elements are one."""
    while op := producer_with(value, Spreads):
        value = op.operands[0]
    return value


def slice_in(loop: scf.ForOp, roots: Sequence[SSAValue]) -> list[SSAValue]:
    """What the loop computes on the way to `roots`, inputs first. It ends at values without `pure_inputs`."""

    def inside(values: Sequence[SSAValue]) -> list[SSAValue]:
        return [value for value in values if is_defined_inside(value, loop)]

    return inputs_first(inside(roots), lambda value: inside(pure_inputs(value) or ()))


def is_invariant(value: SSAValue, loop: scf.ForOp) -> bool:
    return all(pure_inputs(part) is not None for part in slice_in(loop, [value]))


class Recurrence(NamedTuple):
    """A carried value to which each iteration adds the same `increment`."""

    loop: scf.ForOp
    initial: SSAValue
    update: arith.AddIOp | tt.AddPtrOp
    increment: SSAValue


def advances_alone(argument: BlockArgument, loop: scf.ForOp) -> bool:
    """Whether a carried index or pointer gets its next value from itself and invariants, by additions."""
    value = loop.next_value(argument)
    while isinstance(op := value.owner, (arith.AddIOp, tt.AddPtrOp)) and is_invariant(op.operands[1], loop):
        value = op.operands[0]
    return value is argument


def recurrence_of(value: SSAValue) -> Recurrence | None:
    loop = value.block.parent_op() if isinstance(value, BlockArgument) else None
    if not isinstance(value, BlockArgument) or not isinstance(loop, scf.ForOp) or value is loop.induction_var:
        return None
    update = loop.next_value(value).owner
    if not isinstance(update, (arith.AddIOp, tt.AddPtrOp)) or value not in update.operands:
        return None
    increment = update.operands[update.operands[0] is value]
    found = Recurrence(loop, loop.initial_value(value), update, increment)
    return found if is_invariant(increment, loop) else None


class Slope(NamedTuple):
    """Each iteration adds the same amount to all elements. It is None if only known at run time."""

    amount: int | None


def slope_of(value: SSAValue, loop: scf.ForOp) -> Slope | None:
    """For index arithmetic, which does not overflow. Pointers count in elements."""
    slopes: dict[SSAValue, Slope | None] = {}
    for part in slice_in(loop, [value]):
        if bit_width(part.type) < 32:
            slopes[part] = Slope(0) if is_invariant(part, loop) else None
        elif part is loop.induction_var:
            slopes[part] = Slope(arith.constant_int(loop.step))
        elif (found := recurrence_of(part)) and found.loop is loop:
            slopes[part] = Slope(arith.constant_int(found.increment)) if is_uniform(found.increment) else None
        elif (operands := pure_inputs(part)) is not None:
            slopes[part] = _slope_through(part.owner, operands, [slopes.get(x, Slope(0)) for x in operands])
        else:
            slopes[part] = None
    return slopes.get(value, Slope(0))


def is_uniform(value: SSAValue) -> bool:
    """Whether all elements are plainly the same."""
    return splat_raw(arith.constant_value(value)) is not None or not hasattr(unspread(value).type, "dims")


def _slope_through(op: Any, operands: Sequence[SSAValue], slopes: list[Slope | None]) -> Slope | None:
    if None in slopes:
        return None
    amounts = [slope.amount for slope in slopes if slope]
    if all(amount == 0 for amount in amounts):
        return Slope(0)
    if op.has_trait(Spreads) or isinstance(op, arith.ExtSIOp):
        return slopes[0]
    if isinstance(op, (arith.AddIOp, arith.SubIOp, tt.AddPtrOp)):
        a, b = amounts
        return Slope(None if a is None or b is None else a - b if isinstance(op, arith.SubIOp) else a + b)
    if isinstance(op, arith.MulIOp) and 0 in amounts:
        fixed = amounts.index(0)
        factor, amount = arith.constant_int(operands[fixed]), amounts[1 - fixed]
        if is_uniform(operands[fixed]):
            return Slope(None if factor is None or amount is None else factor * amount)
    return None
