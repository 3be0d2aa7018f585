"""Integer and float arithmetic."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from xdsl.ir import Attribute
from xdsl.irdl import traits_def

from ttxform.dialects.arith.constant import constant_int
from ttxform.dialects.flags import (
    FAST_MATH,
    NO_FAST_MATH,
    NO_OVERFLOW_FLAGS,
    OVERFLOW,
    ROUNDING_MODES,
    FastMathFlags,
    OverflowFlags,
)
from ttxform.ir.constraints import FLOAT_LIKE, INT_OR_INDEX_LIKE
from ttxform.ir.effects import MaybeSpeculatable
from ttxform.ir.fields import operand_def, result_def
from ttxform.ir.op import Op
from ttxform.ir.properties import attr_prop, opt_enum_prop, unit_prop
from ttxform.ir.traits import Commutative, Elementwise, NoMemoryEffect, Pure, SameType

_BINARY_TYPE = "attr-dict `:` type($result)"


class SameTypeOp(Op):
    """An elementwise op whose operands and results are all of one type."""

    traits = traits_def(Elementwise(), SameType())

    def infer_types(self) -> Sequence[Attribute]:
        return [self.operands[0].type] * len(self.result_fields)


class IntBinaryOp(SameTypeOp):
    lhs = operand_def(INT_OR_INDEX_LIKE)
    rhs = operand_def(INT_OR_INDEX_LIKE)
    result = result_def()
    traits = traits_def(Pure())
    syntax = f"$lhs `,` $rhs {_BINARY_TYPE}"


class WrappingOp(IntBinaryOp):
    overflowFlags: OverflowFlags = attr_prop(OverflowFlags, NO_OVERFLOW_FLAGS)
    syntax = f"$lhs `,` $rhs {OVERFLOW} {_BINARY_TYPE}"


class ExactOp(IntBinaryOp):
    isExact = unit_prop()
    syntax = f"$lhs `,` $rhs (`exact` $isExact^)? {_BINARY_TYPE}"


class DivisionOp(IntBinaryOp):
    """Undefined for a zero divisor, and if signed for the smallest value over -1."""

    signed: ClassVar[bool] = True
    traits = traits_def(NoMemoryEffect(), MaybeSpeculatable())

    def speculatable(self) -> bool:
        return constant_int(self.rhs) not in (None, 0, -1 if self.signed else 0)


class ExactDivisionOp(DivisionOp):
    isExact = unit_prop()
    syntax = ExactOp.syntax


class ExtendedMulOp(SameTypeOp):
    lhs = operand_def(INT_OR_INDEX_LIKE)
    rhs = operand_def(INT_OR_INDEX_LIKE)
    low = result_def()
    high = result_def()
    traits = traits_def(Pure(), Commutative())
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs)"


class FloatOp(SameTypeOp):
    fastmath: FastMathFlags = attr_prop(FastMathFlags, NO_FAST_MATH)
    result = result_def(FLOAT_LIKE)
    traits = traits_def(Pure())


class FloatUnaryOp(FloatOp):
    operand = operand_def(FLOAT_LIKE)
    syntax = f"$operand {FAST_MATH} {_BINARY_TYPE}"


class FloatBinaryOp(FloatOp):
    lhs = operand_def(FLOAT_LIKE)
    rhs = operand_def(FLOAT_LIKE)
    syntax = f"$lhs `,` $rhs {FAST_MATH} {_BINARY_TYPE}"


class RoundingOp(FloatBinaryOp):
    roundingmode = opt_enum_prop(ROUNDING_MODES)
    syntax = f"$lhs `,` $rhs ($roundingmode^)? {FAST_MATH} {_BINARY_TYPE}"


class AddIOp(WrappingOp):
    name = "arith.addi"
    traits = traits_def(Commutative())


class MulIOp(WrappingOp):
    name = "arith.muli"
    traits = traits_def(Commutative())


class SubIOp(WrappingOp):
    name = "arith.subi"


class ShLIOp(WrappingOp):
    name = "arith.shli"


class ShRSIOp(ExactOp):
    name = "arith.shrsi"


class ShRUIOp(ExactOp):
    name = "arith.shrui"


SHIFTS = (ShLIOp, ShRSIOp, ShRUIOp)


class DivSIOp(ExactDivisionOp):
    name = "arith.divsi"


class DivUIOp(ExactDivisionOp):
    name = "arith.divui"
    signed = False


class RemSIOp(DivisionOp):
    name = "arith.remsi"


class CeilDivSIOp(DivisionOp):
    name = "arith.ceildivsi"


class FloorDivSIOp(DivisionOp):
    name = "arith.floordivsi"


class RemUIOp(DivisionOp):
    name = "arith.remui"
    signed = False


class CeilDivUIOp(DivisionOp):
    name = "arith.ceildivui"
    signed = False


class AndIOp(IntBinaryOp):
    name = "arith.andi"
    traits = traits_def(Commutative())


class OrIOp(IntBinaryOp):
    name = "arith.ori"
    traits = traits_def(Commutative())


class XOrIOp(IntBinaryOp):
    name = "arith.xori"
    traits = traits_def(Commutative())


class MaxSIOp(IntBinaryOp):
    name = "arith.maxsi"
    traits = traits_def(Commutative())


class MinSIOp(IntBinaryOp):
    name = "arith.minsi"
    traits = traits_def(Commutative())


class MaxUIOp(IntBinaryOp):
    name = "arith.maxui"
    traits = traits_def(Commutative())


class MinUIOp(IntBinaryOp):
    name = "arith.minui"
    traits = traits_def(Commutative())


class MulSIExtendedOp(ExtendedMulOp):
    name = "arith.mulsi_extended"


class MulUIExtendedOp(ExtendedMulOp):
    name = "arith.mului_extended"


class AddFOp(RoundingOp):
    name = "arith.addf"
    traits = traits_def(Commutative())


class MulFOp(RoundingOp):
    name = "arith.mulf"
    traits = traits_def(Commutative())


class SubFOp(RoundingOp):
    name = "arith.subf"


class DivFOp(RoundingOp):
    name = "arith.divf"


class RemFOp(FloatBinaryOp):
    name = "arith.remf"


class MaximumFOp(FloatBinaryOp):
    name = "arith.maximumf"
    traits = traits_def(Commutative())


class MinimumFOp(FloatBinaryOp):
    name = "arith.minimumf"
    traits = traits_def(Commutative())


class MaxNumFOp(FloatBinaryOp):
    name = "arith.maxnumf"
    traits = traits_def(Commutative())


class MinNumFOp(FloatBinaryOp):
    name = "arith.minnumf"
    traits = traits_def(Commutative())


class NegFOp(FloatUnaryOp):
    name = "arith.negf"
