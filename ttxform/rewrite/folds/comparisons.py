"""Folds of comparisons and `select`."""

import math
import operator
from collections.abc import Callable

from ttxform.dialects import arith
from ttxform.dialects.intrinsics import POISON
from ttxform.ir.constants import DenseAttr, FloatBits, raw_attr, splat_raw
from ttxform.ir.types import bit_width, i1
from ttxform.ir.values import producer
from ttxform.rewrite.folding import Constant, Folded, constant_of, folds, normalizes
from ttxform.rewrite.folds.evaluation import evaluate, evaluate_unsigned

# By the last two letters of a predicate.
RELATIONS: dict[str, Callable[[float, float], bool]] = {
    name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")
}


@folds(arith.CmpIOp)
def _compare_ints(op: arith.CmpIOp, lhs: Constant, rhs: Constant) -> Folded:
    a, b = op.operands
    if (rhs is None and a is not b) or lhs is POISON or rhs is POISON:
        return None
    predicate = op.predicate
    holds = RELATIONS[predicate[-2:]]
    if a is b:
        return raw_attr(op.result.type, int(holds(0, 0)))
    test = predicate, splat_raw(rhs)
    if test == ("ne", 0) and (wide := producer(a, (arith.ExtSIOp, arith.ExtUIOp))) and wide.src.type == i1:
        return wide.src
    if test in (("ne", 0), ("eq", -1)) and bit_width(a.type) == 1:
        return a
    return (evaluate_unsigned if predicate[0] == "u" else evaluate)(
        op, lambda x, y: int(holds(x, y)), lhs, rhs
    )


@normalizes(arith.CmpIOp)
def _compare_with_constant_on_right(op: arith.CmpIOp) -> bool:
    a, b = op.operands
    if constant_of(a) is None or constant_of(b) is not None:
        return False
    op.lhs, op.rhs, op.predicate = b, a, arith.SWAPPED_PREDICATES[op.predicate]
    return True


@folds(arith.CmpFOp)
def _compare_floats(op: arith.CmpFOp, lhs: Constant, rhs: Constant) -> Folded:
    known = [constant.value for constant in (lhs, rhs) if isinstance(constant, FloatBits)]
    unordered = any(map(math.isnan, known))
    if len(known) < 2 and not unordered:
        return None
    predicate = op.predicate
    fixed = {"true": True, "false": False, "ord": not unordered, "uno": unordered}
    if predicate in fixed:
        return raw_attr(i1, int(fixed[predicate]))
    return raw_attr(i1, int(predicate[0] == "u" if unordered else RELATIONS[predicate[1:]](*known)))


@folds(arith.SelectOp)
def _select(op: arith.SelectOp, condition: Constant, if_true: Constant, if_false: Constant) -> Folded:
    chooser, a, b = op.operands
    if a is b:
        return a
    if (chosen := splat_raw(condition)) is not None:
        return a if chosen else b
    if if_true is POISON or if_false is POISON:
        return b if if_true is POISON else a
    if splat_raw(if_true) == -1 and splat_raw(if_false) == 0 and a.type == i1:
        return chooser
    test = producer(chooser, arith.CmpIOp)
    if test and test.operands in ([a, b], [b, a]) and test.predicate in ("eq", "ne"):
        return b if test.predicate == "eq" else a
    if isinstance(condition, DenseAttr):
        return evaluate(op, lambda flag, x, y: x if flag else y, condition, if_true, if_false)
    return None
