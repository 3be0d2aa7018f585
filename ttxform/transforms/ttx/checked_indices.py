"""Cheaper arithmetic on an index that an assertion holds within `0 <= i < n`.

It gives other values only where the assertion fails, and it fails in the same cases.
"""

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.analysis.induction import unspread
from ttxform.analysis.ranges import Interval, RangeAnalysis
from ttxform.dialects import arith, tt
from ttxform.ir.effects import is_pointwise
from ttxform.ir.types import bit_width
from ttxform.ir.values import producer, users
from ttxform.ir.walk import follows
from ttxform.rewrite.rewriter import Rewriter
from ttxform.transforms.choices import choose
from ttxform.transforms.ttx.divisions import SIGNED_DIVISIONS, SMALL_DIVIDENDS, divide_small


def _negated(value: SSAValue) -> SSAValue | None:
    op = producer(value, arith.XOrIOp)
    return op.lhs if op and arith.constant_int(op.rhs) in (-1, 1) else None


def _asserted_index(condition: SSAValue) -> tuple[SSAValue, int] | None:
    """`i` and `n`, if the condition is `0 <= i & i < n`."""
    both = producer(condition, arith.AndIOp)
    low, high = (producer(x, arith.CmpIOp) for x in both.operands) if both else (None, None)
    if not low or not high or (low.predicate, high.predicate) != ("sge", "slt") or low.lhs is not high.lhs:
        return None
    end = arith.constant_int(high.rhs)
    return (low.lhs, end) if arith.constant_int(low.rhs) == 0 and end and end > 0 else None


def _is_small_where_masked(index: SSAValue, mask: SSAValue, end: int, function: tt.FuncOp) -> bool:
    """Whether the index follows from what loads give where `mask` is false, and lies below `end` there."""

    def inputs(value: SSAValue) -> list[SSAValue]:
        op = value.owner
        return list(op.operands) if isinstance(op, Operation) and is_pointwise(op) else []

    given: dict[SSAValue, Interval] = {}
    for leaf in (x for x in reachable([index], inputs) if not inputs(x) and arith.constant_int(x) is None):
        load = producer(leaf, tt.LoadOp)
        if not load or load.mask is not mask or (other := arith.constant_int(load.other)) is None:
            return False
        given[leaf] = Interval(other, other)
    return RangeAnalysis(function, given=given)[index].within(Interval(0, end - 1))


def _wrapped(index: SSAValue, end: int) -> arith.SelectOp | None:
    """The op, if the index is `x + end if x < 0 else x`, as for Python's negative indices."""
    if not (select := producer(index, arith.SelectOp)):
        return None
    test, total = producer(select.condition, arith.CmpIOp), producer(select.true_value, arith.AddIOp)
    if not test or not total or test.predicate != "slt" or not test.lhs is total.lhs is select.false_value:
        return None
    return select if (arith.constant_int(test.rhs), arith.constant_int(total.rhs)) == (0, end) else None


def use_asserted_range(check: tt.AssertOp, function: tt.FuncOp) -> None:
    condition, mask = unspread(check.condition), None
    if either := producer(condition, arith.OrIOp):
        condition, mask = either.lhs, _negated(either.rhs)
    if (either and mask is None) or not (found := _asserted_index(condition)):
        return
    index, end = found
    divisions = [
        op
        for op in users(index)
        if isinstance(op, SIGNED_DIVISIONS)
        and bit_width(index.type) >= 32
        and end <= SMALL_DIVIDENDS
        and 1 < (arith.constant_int(op.rhs) or 0) <= SMALL_DIVIDENDS
        and follows(op, check)
    ]
    select = (
        _wrapped(index, end) if bit_width(index.type) == 32 and index.owner.parent is check.parent else None
    )
    if not divisions and not select:
        return
    known = mask is None or _is_small_where_masked(index, mask, end, function)
    if not choose("asserted-ranges", check, illegal="" if known else "a masked index may have any value"):
        return
    for op in divisions:
        divide_small(op, end, Rewriter(op))
    if select:
        Rewriter(select).replace(select, arith.MinUIOp(select.true_value, select.false_value))
