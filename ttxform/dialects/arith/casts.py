"""Conversions between number types."""

from __future__ import annotations

from typing import ClassVar

from xdsl.irdl import traits_def

from ttxform.dialects.flags import (
    FAST_MATH,
    NO_OVERFLOW_FLAGS,
    OVERFLOW,
    ROUNDING_MODES,
    FastMathFlags,
    OverflowFlags,
)
from ttxform.ir.constraints import FLOAT, FLOAT_LIKE, INT, INT_LIKE, INT_OR_INDEX_LIKE, any_of, like
from ttxform.ir.fields import operand_def, result_def
from ttxform.ir.op import Op, require
from ttxform.ir.properties import attr_prop, opt_enum_prop, unit_prop
from ttxform.ir.traits import Elementwise, Pure
from ttxform.ir.types import bit_width, element_type, index

_NUMBER_LIKE = like(any_of(INT, FLOAT))
_CAST_TYPES = "attr-dict `:` type($src) `to` type($result)"


class CastOp(Op):
    """MLIR calls the operand `in`, which Python reserves."""

    src = operand_def()
    result = result_def()
    traits = traits_def(Pure(), Elementwise())
    syntax = f"$src {_CAST_TYPES}"
    widening: ClassVar[int | None] = None
    """The sign that the result's width minus the operand's must have."""

    def verify_(self) -> None:
        old, new = bit_width(self.src.type), bit_width(self.result.type)
        if self.widening not in (None, (new > old) - (new < old)):
            wanted = {1: "wider than", 0: "as wide as", -1: "narrower than"}[self.widening or 0]
            require(
                False, f"needs a result {wanted} its operand, but casts {self.src.type} to {self.result.type}"
            )


class IndexConversionOp(CastOp):
    src = operand_def(INT_OR_INDEX_LIKE)
    result = result_def(INT_OR_INDEX_LIKE)

    def verify_(self) -> None:
        indices = [element_type(value.type) == index for value in (self.src, self.result)]
        require(sum(indices) == 1, "casts between an index and an integer")


class ExtSIOp(CastOp):
    name = "arith.extsi"
    src = operand_def(INT_LIKE)
    result = result_def(INT_LIKE)
    widening = 1


class ExtUIOp(CastOp):
    name = "arith.extui"
    src = operand_def(INT_LIKE)
    result = result_def(INT_LIKE)
    widening = 1
    nonNeg = unit_prop()
    syntax = f"$src (`nneg` $nonNeg^)? {_CAST_TYPES}"


class TruncIOp(CastOp):
    name = "arith.trunci"
    src = operand_def(INT_LIKE)
    result = result_def(INT_LIKE)
    widening = -1
    overflowFlags: OverflowFlags = attr_prop(OverflowFlags, NO_OVERFLOW_FLAGS)
    syntax = f"$src {OVERFLOW} {_CAST_TYPES}"


class ExtFOp(CastOp):
    name = "arith.extf"
    src = operand_def(FLOAT_LIKE)
    result = result_def(FLOAT_LIKE)
    widening = 1
    fastmath: FastMathFlags | None = attr_prop(FastMathFlags, None)
    syntax = f"$src {FAST_MATH} {_CAST_TYPES}"


class TruncFOp(CastOp):
    name = "arith.truncf"
    src = operand_def(FLOAT_LIKE)
    result = result_def(FLOAT_LIKE)
    widening = -1
    roundingmode = opt_enum_prop(ROUNDING_MODES)
    fastmath: FastMathFlags | None = attr_prop(FastMathFlags, None)
    syntax = f"$src ($roundingmode^)? {FAST_MATH} {_CAST_TYPES}"


class SIToFPOp(CastOp):
    name = "arith.sitofp"
    src = operand_def(INT_LIKE)
    result = result_def(FLOAT_LIKE)


class UIToFPOp(CastOp):
    name = "arith.uitofp"
    src = operand_def(INT_LIKE)
    result = result_def(FLOAT_LIKE)
    nonNeg = unit_prop()
    syntax = f"$src (`nneg` $nonNeg^)? {_CAST_TYPES}"


class FPToSIOp(CastOp):
    name = "arith.fptosi"
    src = operand_def(FLOAT_LIKE)
    result = result_def(INT_LIKE)


class FPToUIOp(CastOp):
    name = "arith.fptoui"
    src = operand_def(FLOAT_LIKE)
    result = result_def(INT_LIKE)


class BitcastOp(CastOp):
    name = "arith.bitcast"
    src = operand_def(_NUMBER_LIKE)
    result = result_def(_NUMBER_LIKE)
    widening = 0


class IndexCastOp(IndexConversionOp):
    name = "arith.index_cast"


class IndexCastUIOp(IndexConversionOp):
    name = "arith.index_castui"
    nonNeg = unit_prop()
    syntax = f"$src (`nneg` $nonNeg^)? {_CAST_TYPES}"
