"""Constants, and the values that they hold."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import HasFolder

from ttxform.ir.constants import constant_type, number_attr, splat_raw
from ttxform.ir.constraints import INT
from ttxform.ir.fields import result_def
from ttxform.ir.floats import float_format
from ttxform.ir.foreign import xdsl_attribute
from ttxform.ir.op import Op, require
from ttxform.ir.properties import attr_prop
from ttxform.ir.traits import ConstantLike, Pure
from ttxform.ir.types import TensorType, element_type, i1, is_float, is_int

if TYPE_CHECKING:
    from ttxform.ir.op_text import Reader, Writer


class _FoldsToValue(HasFolder):
    """Through which xDSL's `ConstantLike.get_constant_value` finds the value."""

    @classmethod
    def fold(cls, op: Operation) -> Sequence[Attribute]:
        return [xdsl_attribute(op.properties["value"])]


class ConstantOp(Op):
    name = "arith.constant"
    value: Attribute = attr_prop()
    result = result_def()
    traits = traits_def(Pure(), ConstantLike(), _FoldsToValue())

    @staticmethod
    def of(value: Attribute) -> ConstantOp:
        return ConstantOp.create(properties={"value": value}, result_types=[constant_type(value) or value])

    @staticmethod
    def number(of: Attribute, number: float) -> ConstantOp:
        """A scalar or splat of type `of`."""
        return ConstantOp.of(number_attr(of, number))

    def infer_types(self) -> Sequence[Attribute]:
        return [constant_type(self.value) or self.value]

    def result_name(self, index: int) -> str:
        scalar = self.result.type
        if isinstance(scalar, TensorType) or is_float(scalar):
            return "cst"
        if scalar == i1:
            return "true" if splat_raw(self.value) else "false"
        return f"c{splat_raw(self.value)}" + (f"_i{scalar.bitwidth}" if is_int(scalar) else "")

    @classmethod
    def read(cls, reader: Reader) -> Op:
        attributes = reader.optional_dictionary()
        start = reader.pos
        value = reader.attribute()
        if constant_type(value) is None:
            reader.fail("expected a number or a dense tensor", start)
        op = cls.of(value)
        op.attributes = attributes
        return op

    def write(self, writer: Writer) -> str:
        return f"{writer.attribute_dictionary(self, elide=('value',))} {writer.attribute(self.value)}"

    def verify_(self) -> None:
        if constant_type(self.value) != self.result.type:
            require(False, f"has the value {self.value}, which is no {self.result.type}")
        require(not is_int(self.result.type) or INT.allows(self.result.type), "needs a signless integer")


def constant_value(value: SSAValue | None) -> Attribute | None:
    """The attribute of the `arith.constant` that defines `value`."""
    owner = getattr(value, "op", None)
    return owner.properties["value"] if isinstance(owner, ConstantOp) else None


def constant_int(value: SSAValue | None) -> int | None:
    """The value of an integer scalar or splat constant, signed: `true` is -1."""
    raw = splat_raw(constant_value(value))
    return None if raw is None or value is None or is_float(element_type(value.type)) else raw


def constant_float(value: SSAValue | None) -> float | None:
    raw = splat_raw(constant_value(value))
    if raw is None or value is None or not is_float(scalar := element_type(value.type)):
        return None
    return float_format(scalar).decode(raw)
