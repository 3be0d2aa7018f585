"""Folds of integer arithmetic. A commutative op's constant is on the right by the time they match."""

import operator
from collections.abc import Callable

from xdsl.ir import Operation, SSAValue

from ttxform.dialects import arith
from ttxform.ir.constants import divide_toward_zero, raw_attr, splat_raw, to_unsigned
from ttxform.ir.types import bit_width
from ttxform.ir.values import producer
from ttxform.rewrite.folding import Constant, Folded, folds
from ttxform.rewrite.folds.evaluation import evaluate, evaluate_unsigned


def _is_one(op: Operation, constant: Constant) -> bool:
    raw = splat_raw(constant)
    return raw == 1 or (raw == -1 and bit_width(op.results[0].type) == 1)


def _other_operand(op: Operation | None, value: SSAValue) -> SSAValue | None:
    """What a binary op combines `value` with, if it takes `value`."""
    if op is None:
        return None
    a, b = op.operands
    return a if b is value else b if a is value else None


def _are_complements(a: SSAValue, b: SSAValue) -> bool:
    for plain, inverted in ((a, b), (b, a)):
        if (xor := producer(inverted, arith.XOrIOp)) and xor.lhs is plain:
            return arith.constant_int(xor.rhs) == -1
    return False


@folds(arith.AddIOp)
def _add(op: arith.AddIOp, lhs: Constant, rhs: Constant) -> Folded:
    a, b = op.operands
    if splat_raw(rhs) == 0:
        return a
    if (difference := producer(a, arith.SubIOp)) and difference.rhs is b:
        return difference.lhs
    if (difference := producer(b, arith.SubIOp)) and difference.rhs is a:
        return difference.lhs
    return evaluate(op, operator.add, lhs, rhs)


@folds(arith.SubIOp)
def _subtract(op: arith.SubIOp, lhs: Constant, rhs: Constant) -> Folded:
    a, b = op.operands
    if a is b:
        return raw_attr(a.type, 0)
    if splat_raw(rhs) == 0:
        return a
    if addend := _other_operand(producer(a, arith.AddIOp), b):
        return addend
    if (difference := producer(b, arith.SubIOp)) and difference.lhs is a:
        return difference.rhs
    return evaluate(op, operator.sub, lhs, rhs)


@folds(arith.MulIOp)
def _multiply(op: arith.MulIOp, lhs: Constant, rhs: Constant) -> Folded:
    if splat_raw(rhs) == 0:
        return op.rhs
    return op.lhs if _is_one(op, rhs) else evaluate(op, operator.mul, lhs, rhs)


_QUOTIENTS: dict[type, Callable[[int, int], int]] = {
    arith.DivSIOp: divide_toward_zero,
    arith.DivUIOp: operator.floordiv,
    arith.FloorDivSIOp: operator.floordiv,
    arith.CeilDivSIOp: lambda a, b: -(-a // b),
    arith.CeilDivUIOp: lambda a, b: -(-a // b),
}


@folds(*_QUOTIENTS)
def _divide(op: arith.DivisionOp, lhs: Constant, rhs: Constant) -> Folded:
    """Folds a division. 0 / x and x / x may ignore x = 0, where division is undefined."""
    a, b = op.operands
    if _is_one(op, rhs) or splat_raw(lhs) == 0:
        return a
    if a is b:
        return raw_attr(a.type, 1)
    product = producer(a, arith.MulIOp)
    exact = product and ("nsw" if op.signed else "nuw") in product.overflowFlags.flags
    if exact and isinstance(op, arith.ExactDivisionOp) and (factor := _other_operand(product, b)):
        return factor

    def quotient(x: int, y: int) -> int | None:
        overflows = y == -1 and x == -(1 << bit_width(a.type) - 1)
        return None if y == 0 or overflows else _QUOTIENTS[type(op)](x, y)

    return (evaluate if op.signed else evaluate_unsigned)(op, quotient, lhs, rhs)


@folds(arith.RemSIOp, arith.RemUIOp)
def _remainder(op: arith.DivisionOp, lhs: Constant, rhs: Constant) -> Folded:
    a, b = op.operands
    if a is b or _is_one(op, rhs) or splat_raw(lhs) == 0:
        return raw_attr(a.type, 0)
    return (evaluate if op.signed else evaluate_unsigned)(
        op, lambda x, y: x - y * divide_toward_zero(x, y) if y else None, lhs, rhs
    )


@folds(arith.AndIOp)
def _and(op: arith.AndIOp, lhs: Constant, rhs: Constant) -> Folded:
    a, b = op.operands
    mask = splat_raw(rhs)
    if mask == 0:
        return b
    if mask == -1 or a is b or _other_operand(producer(a, arith.AndIOp), b):
        return a
    if _other_operand(producer(b, arith.AndIOp), a):
        return b
    return raw_attr(a.type, 0) if _are_complements(a, b) else evaluate(op, operator.and_, lhs, rhs)


@folds(arith.OrIOp)
def _or(op: arith.OrIOp, lhs: Constant, rhs: Constant) -> Folded:
    a, b = op.operands
    mask = splat_raw(rhs)
    if mask == 0 or a is b:
        return a
    if mask == -1 or _are_complements(a, b):
        return raw_attr(a.type, -1)
    return evaluate(op, operator.or_, lhs, rhs)


@folds(arith.XOrIOp)
def _xor(op: arith.XOrIOp, lhs: Constant, rhs: Constant) -> Folded:
    a, b = op.operands
    if splat_raw(rhs) == 0:
        return a
    if a is b:
        return raw_attr(a.type, 0)
    return (
        _other_operand(producer(a, arith.XOrIOp), b)
        or _other_operand(producer(b, arith.XOrIOp), a)
        or evaluate(op, operator.xor, lhs, rhs)
    )


@folds(arith.ShLIOp, arith.ShRSIOp, arith.ShRUIOp)
def _shift(op: arith.IntBinaryOp, lhs: Constant, rhs: Constant) -> Folded:
    a, b = op.operands
    left, signed = isinstance(op, arith.ShLIOp), isinstance(op, arith.ShRSIOp)
    if splat_raw(rhs) == 0 or splat_raw(lhs) in (0, -1 if signed else 0):
        return a
    if a is b and not left:
        return raw_attr(a.type, 0)

    def shifted(x: int, count: int) -> int | None:
        return None if not 0 <= count < bit_width(a.type) else x << count if left else x >> count

    return (evaluate if signed else evaluate_unsigned)(op, shifted, lhs, rhs)


@folds(arith.MaxSIOp, arith.MinSIOp, arith.MaxUIOp, arith.MinUIOp)
def _extreme(op: arith.IntBinaryOp, lhs: Constant, rhs: Constant) -> Folded:
    a, b = op.operands
    if a is b:
        return a
    choose = max if isinstance(op, (arith.MaxSIOp, arith.MaxUIOp)) else min
    signed = isinstance(op, (arith.MaxSIOp, arith.MinSIOp))
    if (bound := splat_raw(rhs)) is not None:
        width = bit_width(a.type)
        lowest = -(1 << width - 1) if signed else 0
        limits = lowest, lowest + (1 << width) - 1
        if (bound := bound if signed else to_unsigned(bound, width)) in limits:
            return b if bound == choose(limits) else a
    return (evaluate if signed else evaluate_unsigned)(op, choose, lhs, rhs)
