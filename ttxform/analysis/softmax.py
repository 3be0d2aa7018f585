"""Recognises the factor by which an online softmax rescales what it has summed so far."""

import math

from xdsl.ir import SSAValue

from ttxform.dialects import arith
from ttxform.dialects.math import Exp2Op, ExpOp

# By predicate: the arm that `select(x predicate -inf, ...)` takes whenever x is above -inf.
_ARM_IF_ABOVE_MINUS_INF = {"ogt": 1, "ugt": 1, "one": 1, "une": 1, "oeq": 2, "ueq": 2}


def is_decay_factor(value: SSAValue) -> bool:
    """Whether `value` is exp(c * (old - max(old, x))) with c >= 0, and so from 0 to 1, or NaN."""
    if not isinstance(power := value.owner, (ExpOp, Exp2Op)):
        return False
    exponent = power.operands[0].owner
    if isinstance(exponent, arith.MulFOp) and (arith.constant_float(exponent.rhs) or 0) > 0:
        exponent = exponent.lhs.owner
    return isinstance(exponent, arith.SubFOp) and _is_maximum_with(exponent.rhs, exponent.lhs)


def _is_maximum_with(value: SSAValue, old: SSAValue) -> bool:
    op = value.owner
    if isinstance(op, (arith.MaxNumFOp, arith.MaximumFOp)):
        return old in op.operands
    # Kernels replace a maximum of -inf. Then `old` is -inf or NaN too, and so is the difference.
    if not isinstance(op, arith.SelectOp) or not isinstance(test := op.operands[0].owner, arith.CmpFOp):
        return False
    arm, maximum = _ARM_IF_ABOVE_MINUS_INF.get(test.predicate), test.lhs.owner
    guards = arm and op.operands[arm] is test.lhs and arith.constant_float(test.rhs) == -math.inf
    return bool(guards) and isinstance(maximum, arith.MaxNumFOp) and old in maximum.operands
