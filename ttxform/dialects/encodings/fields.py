"""The `{key = value, ...}` text of an encoding, in both directions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from xdsl.ir import Attribute

from ttxform.errors import suggest
from ttxform.linear import Basis
from ttxform.releases import Span

if TYPE_CHECKING:
    from ttxform.ir.attribute_reader import AttributeReader
    from ttxform.ir.attribute_writer import AttributeWriter

T = TypeVar("T")

Printed = dict[str, Any]
"""Fields in the order of the text. One whose value is None is left out."""

_LARGEST = 2**31 - 1


def write_fields(fields: Printed, writer: AttributeWriter) -> str:
    return ", ".join(
        [f"{key} = {_write(value, writer)}" for key, value in fields.items() if value is not None]
    )


def _write(value: Any, writer: AttributeWriter) -> str:
    match value:
        case bool():
            return "true" if value else "false"
        case tuple():
            return f"[{', '.join([_write(item, writer) for item in value])}]"
        case dict():
            return f"{{{write_fields(value, writer)}}}"
        case Attribute():
            return writer.attribute(value)
        case _:
            return str(value)


def read_count(reader: AttributeReader) -> int:
    start = reader.pos
    value = reader.integer()
    if not 0 <= value <= _LARGEST:
        reader.fail(f"expected an integer from 0 to {_LARGEST}", start)
    if reader.at(": i"):
        reader.expect(":")
        reader.type()
    return value


class Fields:
    """Fields as they were read. Each getter checks the kind of its value and points at a wrong one."""

    def __init__(self, reader: AttributeReader, brackets: str = "{}") -> None:
        self._reader = reader
        self._start = reader.pos
        self._values: dict[str, tuple[Any, int]] = {}
        self._asked: list[str] = []
        reader.delimited(brackets, self._read_field)

    def _read_field(self) -> None:
        reader, start = self._reader, self._reader.pos
        key = reader.identifier("a field name")
        if key in self._values:
            reader.fail(f"'{key}' is given twice", start)
        reader.expect("=")
        self._values[key] = self._read_value(), start

    def _read_value(self) -> Any:
        reader = self._reader
        if reader.at("#"):
            return reader.attribute()
        if reader.at(("[", "{")):
            with reader.nesting():
                return Fields(reader) if reader.at("{") else tuple(reader.delimited("[]", self._read_value))
        if reader.peek_identifier():
            word = reader.identifier()
            return {"true": True, "false": False}.get(word, word)
        return read_count(reader)

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def saw_spelling(self, span: Span) -> None:
        self._reader.saw_spelling(span)

    def _get(self, key: str, default: Any) -> Any:
        self._asked.append(key)
        if key in self._values:
            return self._values[key][0]
        if default is None:
            self._reader.fail(f"the field '{key}' is missing", self._start)
        return default

    def _fail(self, key: str, wanted: str) -> NoReturn:
        self._reader.fail(f"'{key}' must be {wanted}", self._values[key][1])

    def integer(self, key: str, default: int | None = None) -> int:
        value = self._get(key, default)
        return value if type(value) is int else self._fail(key, "an integer")

    def flag(self, key: str) -> bool:
        value = self._get(key, False)
        return value if type(value) is bool else self._fail(key, "true or false")

    def keyword(self, key: str, choices: tuple[str, ...]) -> str:
        """Reads a field that is one of some words. The first is the default."""
        value = self._get(key, choices[0])
        return value if value in choices else self._fail(key, " or ".join(choices))

    def integers(self, key: str, default: tuple[int, ...] | None = None) -> tuple[int, ...]:
        value = self._get(key, default)
        return value if _is_integers(value) else self._fail(key, "a list of integers")

    def bases(self, key: str, default: tuple[Basis, ...] | None = None) -> tuple[Basis, ...]:
        value = self._get(key, default)
        is_bases = type(value) is tuple and all(map(_is_integers, value))
        return value if is_bases else self._fail(key, "a list of lists of integers")

    def cga(self) -> tuple[Basis, ...]:
        if "CTAsPerCGA" in self:
            self._fail("CTAsPerCGA", "replaced by CGALayout: it is from a Triton older than 3.6")
        return self.bases("CGALayout", ())

    def attribute(self, key: str, kind: type[T], wanted: str) -> T:
        value = self._get(key, None)
        return value if isinstance(value, kind) else self._fail(key, wanted)

    def nested(self, key: str) -> Fields:
        return self.attribute(key, Fields, "fields in braces")

    def reject_others(self) -> None:
        """Fails on a field that nothing asked for. Triton ignores those in the other encodings."""
        for key, (_, start) in self._values.items():
            if key not in self._asked:
                self._reader.fail(f"there is no field '{key}'{suggest(key, self._asked)}", start)


def _is_integers(value: Any) -> bool:
    return type(value) is tuple and all(type(item) is int for item in value)
