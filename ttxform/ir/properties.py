"""An op's own attributes. They are stored as MLIR stores them, and read and set as Python values.

A property at its default is not stored, so equal ops have equal `properties`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, cast

from xdsl.dialects.builtin import IntegerAttr, StringAttr, SymbolRefAttr, UnitAttr
from xdsl.ir import Attribute

from ttxform.ir.attribute import Interned
from ttxform.ir.attribute_writer import int_list
from ttxform.ir.constants import UNIT, IntArray, bool_attr, int_attr, string_attr
from ttxform.ir.foreign import own_attribute
from ttxform.ir.types import IntegerType, i1, i32

if TYPE_CHECKING:
    from ttxform.ir.attribute_reader import AttributeReader
    from ttxform.ir.attribute_writer import AttributeWriter
    from ttxform.ir.op import Op

REQUIRED: Any = object()


class Property:
    """Holds any attribute as it is. Subclasses convert, and give the short syntax of formats."""

    name: str
    description = "an attribute"
    python_type: Any = Attribute

    def __init__(self, default: Any = REQUIRED) -> None:
        self.default = default
        self.default_attribute = None if default is REQUIRED or default is None else self.wrap(default)

    def wrap(self, value: Any) -> Attribute | None:
        return own_attribute(value)

    def unwrap(self, attribute: Any) -> Any:
        return attribute

    def allows(self, attribute: Attribute) -> bool:
        return True

    def read(self, reader: AttributeReader) -> Attribute | None:
        return reader.attribute()

    def write(self, attribute: Any, writer: AttributeWriter) -> str:
        return writer.attribute(attribute)

    def store(self, properties: dict[str, Attribute], attribute: Attribute | None) -> None:
        default = self.default_attribute
        if attribute is None or (default is not None and attribute == default):
            properties.pop(self.name, None)
        else:
            properties[self.name] = attribute

    def __get__(self, op: Op | None, _: object = None) -> Any:
        if op is None:
            return self
        stored = op.properties.get(self.name)
        return self.default if stored is None else self.unwrap(stored)

    def __set__(self, op: Op, value: Any) -> None:
        self.store(op.properties, None if value is None else self.wrap(value))


class TypedProperty(Property):
    def __init__(self, kind: type[Attribute], default: Any = REQUIRED) -> None:
        self.kind, self.python_type, self.description = kind, kind, f"of the kind '{kind.name}'"
        super().__init__(default)

    def allows(self, attribute: Attribute) -> bool:
        return isinstance(attribute, self.kind)

    def read(self, reader: AttributeReader) -> Attribute | None:
        return reader.stripped(self.kind) if issubclass(self.kind, Interned) else reader.attribute()

    def write(self, attribute: Any, writer: AttributeWriter) -> str:
        return writer.stripped(attribute) if "." in self.kind.name else writer.attribute(attribute)


class IntProperty(Property):
    python_type = int

    def __init__(self, scalar: IntegerType, default: Any = REQUIRED) -> None:
        self.scalar, self.description = scalar, f"an i{scalar.bitwidth}"
        super().__init__(default)

    def wrap(self, value: Any) -> Attribute:
        return int_attr(value, self.scalar)

    def unwrap(self, attribute: Any) -> Any:
        return attribute.value.data

    def allows(self, attribute: Attribute) -> bool:
        return isinstance(attribute, IntegerAttr) and attribute.type == self.scalar

    def read(self, reader: AttributeReader) -> Attribute:
        start = reader.pos
        value = reader.integer()
        if self.scalar.normalized_value(value) is None:
            reader.fail(f"{value} does not fit in {self.scalar}", start)
        return self.wrap(value)

    def write(self, attribute: Any, writer: AttributeWriter) -> str:
        return str(self.unwrap(attribute))


class BoolProperty(IntProperty):
    python_type = bool

    def wrap(self, value: Any) -> Attribute:
        return bool_attr(value)

    def unwrap(self, attribute: Any) -> bool:
        return attribute.value.data != 0

    def read(self, reader: AttributeReader) -> Attribute:
        return bool_attr(reader.boolean())

    def write(self, attribute: Any, writer: AttributeWriter) -> str:
        return writer.attribute(attribute)


class EnumProperty(IntProperty):
    """An integer in the generic form; a keyword in custom syntax and a string in Python."""

    def __init__(self, cases: Mapping[str, int], scalar: IntegerType, default: Any = REQUIRED) -> None:
        self.cases, self.names = cases, {number: name for name, number in cases.items()}
        super().__init__(scalar, default)
        self.description, self.python_type = f"one of {', '.join(cases)}", cast(Any, Literal)[*cases]

    def wrap(self, value: Any) -> Attribute:
        if value not in self.cases:
            raise ValueError(f"{value!r} is not {self.description}")
        return int_attr(self.cases[value], self.scalar)

    def unwrap(self, attribute: Any) -> str:
        return self.names[attribute.value.data]

    def allows(self, attribute: Any) -> bool:
        return super().allows(attribute) and attribute.value.data in self.names

    def read(self, reader: AttributeReader) -> Attribute:
        start = reader.pos
        if (word := reader.identifier_or_string(self.description)) not in self.cases:
            reader.fail(f"expected {self.description}, but found {word!r}", start)
        return self.wrap(word)


class UnitProperty(Property):
    description = "given without a value"
    python_type = bool

    def wrap(self, value: Any) -> Attribute | None:
        return UNIT if value else None

    def unwrap(self, attribute: Any) -> bool:
        return True

    def allows(self, attribute: Attribute) -> bool:
        return isinstance(attribute, UnitAttr)

    def read(self, reader: AttributeReader) -> Attribute:
        return UNIT

    def write(self, attribute: Any, writer: AttributeWriter) -> str:
        return ""


class StringProperty(Property):
    description = "a string"
    python_type = str

    def wrap(self, value: Any) -> Attribute:
        return string_attr(value)

    def unwrap(self, attribute: Any) -> str:
        return attribute.data

    def allows(self, attribute: Attribute) -> bool:
        return isinstance(attribute, StringAttr)


class SymbolProperty(Property):
    description = "a symbol"
    python_type = str

    def wrap(self, value: Any) -> Attribute:
        return SymbolRefAttr(value)

    def unwrap(self, attribute: Any) -> str:
        return attribute.root_reference.data

    def allows(self, attribute: Attribute) -> bool:
        return isinstance(attribute, SymbolRefAttr)


class IntsProperty(Property):
    python_type = Sequence[int]

    def __init__(self, scalar: IntegerType, default: Any = REQUIRED) -> None:
        self.scalar, self.description = scalar, f"an array<i{scalar.bitwidth}>"
        super().__init__(default)

    def wrap(self, value: Any) -> Attribute:
        return IntArray(tuple(value), self.scalar)

    def unwrap(self, attribute: Any) -> tuple[int, ...]:
        return attribute.values

    def allows(self, attribute: Attribute) -> bool:
        return isinstance(attribute, IntArray) and attribute.element_type == self.scalar

    def read(self, reader: AttributeReader) -> Attribute:
        return self.wrap(reader.integers()) if reader.at("[") else reader.attribute()

    def write(self, attribute: Any, writer: AttributeWriter) -> str:
        return int_list(attribute.values)


def numbered(names: str, start: int = 0) -> dict[str, int]:
    """The cases of an enum that counts up from `start`."""
    return {name: number for number, name in enumerate(names.split(), start)}


def _field(field: Property) -> Any:
    return field


def attr_prop(kind: type[Attribute] | None = None, default: Any = REQUIRED) -> Any:
    """Any attribute, or one of class `kind`. A default of None makes it optional."""
    return Property(default) if kind is None else TypedProperty(kind, default)


def int_prop(scalar: IntegerType = i32, default: int = REQUIRED) -> int:
    return _field(IntProperty(scalar, default))


def opt_int_prop(scalar: IntegerType = i32) -> int | None:
    return _field(IntProperty(scalar, None))


def bool_prop(default: bool = REQUIRED) -> bool:
    return _field(BoolProperty(i1, default))


def opt_bool_prop() -> bool | None:
    return _field(BoolProperty(i1, None))


def unit_prop() -> bool:
    return _field(UnitProperty(False))


def str_prop(default: str = REQUIRED) -> str:
    return _field(StringProperty(default))


def opt_str_prop() -> str | None:
    return _field(StringProperty(None))


def symbol_prop() -> str:
    return _field(SymbolProperty())


def enum_prop(cases: Mapping[str, int], default: str = REQUIRED, scalar: IntegerType = i32) -> str:
    return _field(EnumProperty(cases, scalar, default))


def opt_enum_prop(cases: Mapping[str, int], scalar: IntegerType = i32) -> str | None:
    return _field(EnumProperty(cases, scalar, None))


def ints_prop(scalar: IntegerType = i32, default: tuple[int, ...] = REQUIRED) -> tuple[int, ...]:
    return _field(IntsProperty(scalar, default))


def opt_ints_prop(scalar: IntegerType = i32) -> tuple[int, ...] | None:
    return _field(IntsProperty(scalar, None))
