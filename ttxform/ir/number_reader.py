"""Numbers, `dense<...>` and `array<...>`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from xdsl.ir import Attribute

from ttxform.ir.constants import IntArray, dense, raw_attr, wrap
from ttxform.ir.floats import float_format
from ttxform.ir.types import TensorType, bit_width, f64, i1, i64, index, is_float, is_int

if TYPE_CHECKING:
    from ttxform.ir.attribute_reader import AttributeReader

_NUMBER = re.compile(
    r"true|false|-?(?:0x[0-9A-Fa-f]{1,400}+|[0-9]{1,400}+(?:\.[0-9]*+(?:[eE][-+]?[0-9]++)?)?)"
)
_HEX_DATA = re.compile(r"0x((?:[0-9A-Fa-f]{2})*+)")


class _Literal(NamedTuple):
    text: str
    offset: int


def _literal(reader: AttributeReader) -> _Literal:
    offset = reader.pos
    return _Literal((reader.match(_NUMBER) or reader.fail_expecting("a number"))[0], offset)


def _raw(reader: AttributeReader, literal: _Literal, scalar: Attribute) -> int:
    text, offset = literal
    if text in ("true", "false"):
        if scalar != i1:
            reader.fail(f"'{text}' is not a value of type {scalar}", offset)
        return -(text == "true")
    if is_float(scalar):
        if "." in text:
            return float_format(scalar).encode(float(text))
        if not text.startswith("0x"):
            reader.fail(f"a value of type {scalar} needs a decimal point, or its bits in hex", offset)
        if int(text, 16) >> bit_width(scalar):
            reader.fail(f"{text} has more bits than {scalar}", offset)
        return int(text, 16)
    if "." in text or not (is_int(scalar) or scalar == index):
        reader.fail(f"{text} is not a value of type {scalar}", offset)
    value = int(text, 16 if "x" in text else 10)
    low, high = (scalar if is_int(scalar) else i64).value_range()
    if not low <= value < high:
        reader.fail(f"{text} does not fit in {scalar}", offset)
    return wrap(value, scalar)


def read_number(reader: AttributeReader) -> Attribute:
    literal = _literal(reader)
    if literal.text in ("true", "false"):
        scalar = i1
    else:
        scalar = reader.type() if reader.accept(":") else f64 if "." in literal.text else i64
    return raw_attr(scalar, _raw(reader, literal, scalar))


def read_array(reader: AttributeReader) -> IntArray:
    reader.expect("<")
    start = reader.pos
    scalar = reader.type()
    if not is_int(scalar):
        reader.fail("only arrays of integers are supported", start)
    values = reader.separated(lambda: _raw(reader, _literal(reader), scalar)) if reader.accept(":") else []
    reader.expect(">")
    return IntArray(tuple(values), scalar)


def read_dense(reader: AttributeReader) -> Attribute:
    reader.expect("<")
    start = reader.pos
    literals: list[_Literal] = []
    data = reader.string() if reader.at('"') else None
    shape = _nested_literals(reader, literals) if data is None else ()
    reader.expect(">")
    reader.expect(":")
    tensor = reader.type()
    if not isinstance(tensor, TensorType):
        reader.fail(f"a dense constant needs a tensor type, not {tensor}", start)
    if data is not None:
        return dense(tensor, _hex_elements(reader, data, tensor, start))
    if shape and (shape != tensor.dims or not literals):
        reader.fail(f"these elements have the shape {list(shape)}, but the type is {tensor}", start)
    return dense(tensor, [_raw(reader, literal, tensor.element_type) for literal in literals])


def _nested_literals(reader: AttributeReader, literals: list[_Literal]) -> tuple[int, ...]:
    start = reader.pos
    if not reader.at("["):
        literals.append(_literal(reader))
        return ()
    with reader.nesting():
        shapes = reader.delimited("[]", lambda: _nested_literals(reader, literals))
    if len(set(shapes)) > 1:
        reader.fail("the rows of this constant differ in length", start)
    return (len(shapes), *(shapes[0] if shapes else ()))


def _hex_elements(reader: AttributeReader, text: str, tensor: TensorType, start: int) -> list[int]:
    scalar = tensor.element_type
    found = _HEX_DATA.fullmatch(text)
    if not found or not (is_int(scalar) or is_float(scalar) or scalar == index):
        reader.fail(f"expected the bytes of a {tensor} in hex", start)
    data, size = bytes.fromhex(found[1]), (bit_width(scalar) + 7) // 8
    if not data or len(data) not in (size, size * tensor.size):
        reader.fail(f"{len(data)} bytes do not make a {tensor}", start)
    words = [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]
    return words if is_float(scalar) else [wrap(word, scalar) for word in words]
