"""Constant attributes, exact to the bit.

A *raw* value is how one element is held: an integer as a signed Python int, so `true` is -1,
and a float as its bit pattern.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from xdsl.dialects.builtin import IntegerAttr, Signedness, StringAttr, UnitAttr
from xdsl.ir import Attribute

from ttxform.ir.attribute import Interned
from ttxform.ir.floats import float_format
from ttxform.ir.types import IntegerType, TensorType, bit_width, element_type, i1, i32, is_float, is_int

if TYPE_CHECKING:
    from ttxform.ir.attribute_writer import AttributeWriter

UNIT = UnitAttr()
_LONGEST_PLAIN_DENSE = 100


def to_signed(value: int, width: int) -> int:
    """`value` wrapped to `width` bits and read as signed."""
    half = (1 << width) >> 1
    return ((value + half) & ((1 << width) - 1)) - half


def to_unsigned(value: int, width: int) -> int:
    return value & ((1 << width) - 1)


def divide_toward_zero(x: int, y: int) -> int:
    return x // y if (x < 0) == (y < 0) else -(-x // y)


def wrap(value: int, scalar: Attribute) -> int:
    """The raw value that an integer type holds for `value`."""
    unsigned = is_int(scalar) and scalar.signedness.data is Signedness.UNSIGNED
    return (to_unsigned if unsigned else to_signed)(value, bit_width(scalar))


@cache
def int_attr(value: int, scalar: Attribute = i32) -> IntegerAttr:
    """An integer attribute; a value that does not fit wraps around."""
    return IntegerAttr(wrap(value, scalar), scalar)  # pyright: ignore[reportCallIssue, reportArgumentType]


TRUE, FALSE = int_attr(-1, i1), int_attr(0, i1)


def bool_attr(value: bool) -> IntegerAttr:
    return TRUE if value else FALSE


@cache
def string_attr(text: str) -> StringAttr:
    return StringAttr(text)


def spell_raw(raw: int, scalar: Attribute) -> str:
    if is_float(scalar):
        return float_format(scalar).spell(raw)
    if scalar == i1:
        return "true" if raw else "false"
    return str(raw)


class FloatBits(Interned):
    """A scalar float. xDSL's FloatAttr goes through a Python float, which changes NaNs."""

    name = "float"
    bits: int
    type: Attribute

    @property
    def value(self) -> float:
        return float_format(self.type).decode(self.bits)

    def spell(self, writer: AttributeWriter) -> str:
        return f"{spell_raw(self.bits, self.type)} : {writer.attribute(self.type)}"


class DenseAttr(Interned):
    """A tensor of raw values in row-major order. A splat holds one; build with `dense`."""

    name = "dense"
    type: TensorType
    raw: tuple[int, ...]

    @property
    def is_splat(self) -> bool:
        return len(self.raw) == 1

    def elements(self) -> tuple[int, ...]:
        return self.raw * self.type.size if self.is_splat else self.raw

    def spell(self, writer: AttributeWriter) -> str:
        return f"dense<{self._spell_elements()}> : {writer.attribute(self.type)}"

    def _spell_elements(self) -> str:
        scalar = self.type.element_type
        if len(self.raw) > _LONGEST_PLAIN_DENSE and (width := bit_width(scalar)) % 8 == 0:
            data = b"".join(to_unsigned(raw, width).to_bytes(width // 8, "little") for raw in self.raw)
            return f'"0x{data.hex().upper()}"'
        rows = [spell_raw(raw, scalar) for raw in self.raw]
        for extent in reversed(self.type.dims) if len(rows) > 1 else ():
            rows = [f"[{', '.join(rows[start : start + extent])}]" for start in range(0, len(rows), extent)]
        return "".join(rows)


def dense(tensor: TensorType, raw: Iterable[int]) -> DenseAttr:
    values = tuple(raw)
    return DenseAttr(tensor, values[:1] if len(set(values)) == 1 else values)


class IntArray(Interned):
    """`array<i32: 1, 0>`"""

    name = "array"
    values: tuple[int, ...]
    element_type: IntegerType = i32

    def get_values(self) -> tuple[int, ...]:
        return self.values

    def spell(self, writer: AttributeWriter) -> str:
        values = ", ".join([spell_raw(value, self.element_type) for value in self.values])
        return f"array<{writer.attribute(self.element_type)}{': ' * bool(values)}{values}>"


def raw_attr(of: Attribute, raw: int) -> Attribute:
    """The scalar or splat constant of type `of` with this raw value; integers wrap around."""
    scalar = element_type(of)
    if isinstance(of, TensorType):
        return DenseAttr(of, (raw if is_float(scalar) else wrap(raw, scalar),))
    return FloatBits(raw, of) if is_float(of) else int_attr(raw, of)


def number_attr(of: Attribute, number: float) -> Attribute:
    """The scalar or splat constant of type `of` that is nearest to `number`."""
    scalar = element_type(of)
    return raw_attr(of, float_format(scalar).encode(number) if is_float(scalar) else int(number))


def splat_raw(constant: Attribute | None) -> int | None:
    """The one raw value of a scalar or splat constant; None for anything else."""
    if constant is None:
        return None
    if type(constant) is DenseAttr:
        return constant.raw[0] if len(constant.raw) == 1 else None
    if type(constant) is FloatBits:
        return constant.bits
    return constant.value.data if type(constant) is IntegerAttr else None


def constant_type(constant: Attribute) -> Attribute | None:
    return constant.type if isinstance(constant, (DenseAttr, FloatBits, IntegerAttr)) else None
