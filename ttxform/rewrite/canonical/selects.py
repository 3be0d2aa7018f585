"""Canonical forms of `arith.select`."""

from ttxform.dialects import arith
from ttxform.ir.types import i1, is_int
from ttxform.ir.values import producer
from ttxform.rewrite.canonical.integers import negated, scalar_int
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.rules import rule

# By the first two letters of a predicate: what choosing its left operand gives, and its right one.
_EXTREMES = {
    "sl": (arith.MinSIOp, arith.MaxSIOp),
    "sg": (arith.MaxSIOp, arith.MinSIOp),
    "ul": (arith.MinUIOp, arith.MaxUIOp),
    "ug": (arith.MaxUIOp, arith.MinUIOp),
}


@rule
def resolve_inner_select(op: arith.SelectOp, rewriter: Rewriter) -> None:
    """select(p, select(p, a, b), c) -> select(p, a, c)"""
    for arm in (2, 1):
        if (inner := producer(op.operands[arm], arith.SelectOp)) and inner.condition is op.condition:
            return rewriter.set_operand(op, arm, inner.operands[arm])


@rule
def select_on_plain_condition(op: arith.SelectOp, rewriter: Rewriter) -> None:
    """select(p ^ true, a, b) -> select(p, b, a)"""
    if condition := negated(op.condition):
        rewriter.replace(op, arith.SelectOp(condition, op.false_value, op.true_value))


@rule
def extend_condition(op: arith.SelectOp, rewriter: Rewriter) -> None:
    """select(p, 1, 0) -> extui p; select(p, false, true) -> p ^ true"""
    of = op.result.type
    if not is_int(of):
        return
    arms = scalar_int(op.true_value), scalar_int(op.false_value)
    if of == i1 and arms == (0, -1):
        rewriter.replace(op, arith.XOrIOp(op.condition, op.false_value))
    elif arms == (1, 0):
        rewriter.replace(op, arith.ExtUIOp(op.condition, type=of))
    elif arms == (0, 1):
        opposite = rewriter.add(arith.XOrIOp(op.condition, rewriter.constant(i1, 1)))
        rewriter.replace(op, arith.ExtUIOp(opposite, type=of))


@rule
def select_extreme(op: arith.SelectOp, rewriter: Rewriter) -> None:
    """select(a < b, a, b) -> min(a, b)"""
    condition, a, b = op.operands
    test = producer(condition, arith.CmpIOp)
    if test and test.operands in ([a, b], [b, a]) and (kinds := _EXTREMES.get(test.predicate[:2])):
        rewriter.replace(op, kinds[test.lhs is not a](test.lhs, test.rhs))


RULES = [resolve_inner_select, select_on_plain_condition, extend_condition, select_extreme]
