"""Comparisons and `select`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from xdsl.ir import Attribute
from xdsl.irdl import traits_def

from ttxform.dialects.flags import FAST_MATH, NO_FAST_MATH, FastMathFlags
from ttxform.ir.constraints import BOOL_LIKE, FLOAT_LIKE, INT_OR_INDEX_LIKE
from ttxform.ir.fields import operand_def, result_def
from ttxform.ir.op import Op, require
from ttxform.ir.properties import attr_prop, enum_prop, numbered
from ttxform.ir.traits import Elementwise, Pure
from ttxform.ir.types import TensorType, i1, i64, with_element

if TYPE_CHECKING:
    from ttxform.ir.op_text import Reader, Writer


_OPPOSITES = {"eq": "ne", "slt": "sge", "sle": "sgt", "ult": "uge", "ule": "ugt"}
NEGATED_PREDICATES = _OPPOSITES | {second: first for first, second in _OPPOSITES.items()}
SWAPPED_PREDICATES = {name: name.translate(str.maketrans("lg", "gl")) for name in NEGATED_PREDICATES}
"""The integer predicate that says the same with the operands exchanged."""


class CompareOp(Op):
    result = result_def(BOOL_LIKE)
    traits = traits_def(Pure(), Elementwise())

    def infer_types(self) -> Sequence[Attribute]:
        return [with_element(self.operands[0].type, i1)]

    def verify_(self) -> None:
        lhs, rhs = self.operand_types
        if lhs != rhs:
            require(False, f"cannot compare {lhs} with {rhs}")


class CmpIOp(CompareOp):
    name = "arith.cmpi"
    predicate = enum_prop(numbered("eq ne slt sle sgt sge ult ule ugt uge"), scalar=i64)
    lhs = operand_def(INT_OR_INDEX_LIKE)
    rhs = operand_def(INT_OR_INDEX_LIKE)
    syntax = "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)"


class CmpFOp(CompareOp):
    name = "arith.cmpf"
    predicate = enum_prop(
        numbered("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"), scalar=i64
    )
    fastmath: FastMathFlags = attr_prop(FastMathFlags, NO_FAST_MATH)
    lhs = operand_def(FLOAT_LIKE)
    rhs = operand_def(FLOAT_LIKE)
    syntax = f"$predicate `,` $lhs `,` $rhs {FAST_MATH} attr-dict `:` type($lhs)"


class SelectOp(Op):
    name = "arith.select"
    condition = operand_def(BOOL_LIKE)
    true_value = operand_def()
    false_value = operand_def()
    result = result_def()
    traits = traits_def(Pure(), Elementwise())

    def infer_types(self) -> Sequence[Attribute]:
        return [self.true_value.type]

    @classmethod
    def read(cls, reader: Reader) -> Op:
        operands = reader.values()
        attributes = reader.optional_dictionary()
        reader.expect(":")
        start = reader.pos
        types = reader.types()
        if len(types) > 2:
            reader.fail("expected the result's type, after the condition's if that is a tensor", start)
        reader.check_types(operands, [types[0] if len(types) == 2 else i1, types[-1], types[-1]], start)
        return cls.create(operands=operands, result_types=types[-1:], attributes=attributes)

    def write(self, writer: Writer) -> str:
        head = f" {writer.values(self.operands)}{writer.attribute_dictionary(self)}"
        condition = [self.condition.type] if isinstance(self.condition.type, TensorType) else []
        return f"{head} : {writer.types([*condition, self.result.type])}"

    def verify_(self) -> None:
        require(
            self.true_value.type == self.false_value.type == self.result.type, "needs arms of its result type"
        )
