"""Folds of structured control flow."""

from ttxform.dialects import arith, scf
from ttxform.ir.values import producer
from ttxform.rewrite.folding import normalizes


@normalizes(scf.IfOp)
def _branch_on_plain_condition(op: scf.IfOp) -> bool:
    negation = producer(op.condition, arith.XOrIOp)
    if negation is None or not arith.constant_int(negation.rhs) or op.elseRegion.first_block is None:
        return False
    op.condition, op.regions = negation.lhs, op.regions[::-1]
    return True
