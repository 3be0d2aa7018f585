"""Reads types, attributes and their aliases. Text that was seen before is looked up, not read again."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, Signedness, SymbolRefAttr
from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from ttxform.errors import Source, suggest
from ttxform.ir.attribute import Interned
from ttxform.ir.constants import UNIT, string_attr
from ttxform.ir.location_reader import read_location
from ttxform.ir.locations import UNKNOWN, Location
from ttxform.ir.number_reader import read_array, read_dense, read_number
from ttxform.ir.recursion import FRAMES_PER_LOCATION, make_room
from ttxform.ir.scanner import Scanner
from ttxform.ir.types import FLOAT_TYPES, FunctionType, TensorType, index, int_type
from ttxform.limits import MAX_ATTRIBUTE_DEPTH, MAX_ATTRIBUTE_PARTS, MAX_INTEGER_BITS, MAX_LOCATION_DEPTH
from ttxform.linear import LayoutError
from ttxform.releases import NEWEST, OLDEST, Release, Span

InternedT = TypeVar("InternedT", bound=Interned)

_NAME = re.compile(r"[#!][A-Za-z_][A-Za-z0-9_$.-]*+")
_INTEGER_TYPE = re.compile(r"([su]?)i([0-9]{1,9})")
_SIGNEDNESS = {"": Signedness.SIGNLESS, "s": Signedness.SIGNED, "u": Signedness.UNSIGNED}
_LOCATION_DEFINITION = re.compile(r"^[ \t]*+(#[\w$.-]++) *+= *+(?=loc\()", re.MULTILINE)
# The extent of a one-line type or dictionary, which serves as a key without being understood.
_TYPE_SPAN = re.compile(r"[!\w.]++(?:<(?:[^<>\n]++|<(?:[^<>\n]++|<(?:[^<>\n]++|<[^<>\n]*+>)*+>)*+>)*+>)?")
_DICTIONARY_SPAN = re.compile(r"\{[^{}\n]*+\}")


class _Alias(NamedTuple):
    value: Attribute
    depth: int
    parts: int


# Depth is counted in levels of locations. Either kind may hold the other, so they share one allowance.
_ATTRIBUTE_LEVEL = MAX_LOCATION_DEPTH // MAX_ATTRIBUTE_DEPTH


class _Nesting:
    """Tracks how deep and how large the attribute being read is, with its aliases spelled out."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.depth = self.deepest = self.parts = 0

    def include(self, depth: int, parts: int) -> None:
        self.deepest = max(self.deepest, self.depth + depth)
        self.parts = self.parts + parts if self.depth else parts
        if self.deepest > MAX_LOCATION_DEPTH:
            self.scanner.fail(
                f"attributes nest at most {MAX_ATTRIBUTE_DEPTH} deep, and locations {MAX_LOCATION_DEPTH:,}"
            )
        if self.parts > MAX_ATTRIBUTE_PARTS:
            self.scanner.fail(f"with aliases spelled out this has over {MAX_ATTRIBUTE_PARTS:,} parts")

    def __enter__(self) -> None:
        self.include(_ATTRIBUTE_LEVEL, 1)
        self.depth += _ATTRIBUTE_LEVEL

    def __exit__(self, *_: object) -> None:
        self.depth -= _ATTRIBUTE_LEVEL


class _LocationLevel:
    def __init__(self, nesting: _Nesting) -> None:
        self.nesting = nesting

    def __enter__(self) -> None:
        self.nesting.include(1, 1)
        self.nesting.depth += 1
        make_room(self.nesting.depth * FRAMES_PER_LOCATION)

    def __exit__(self, *_: object) -> None:
        self.nesting.depth -= 1


class AttributeReader(Scanner, ABC):
    """`dialects/reader.py` adds the dialects' names."""

    def __init__(self, source: Source, allow_unregistered: bool = False) -> None:
        super().__init__(source)
        self.allow_unregistered = allow_unregistered
        self.oldest, self.newest = OLDEST, NEWEST
        self._aliases: dict[str, _Alias] = {}
        self._types: dict[str, Attribute] = {}
        self._dictionaries: dict[str, dict[str, Attribute]] = {}
        self._nesting = _Nesting(self)
        self.location_level = _LocationLevel(self._nesting)
        # Triton defines most locations below the module, so they are read on demand.
        self._location_starts = {line[1]: line.end() for line in _LOCATION_DEFINITION.finditer(self.text)}
        self._location_ends: dict[int, int] = {}

    def saw_spelling(self, span: Span) -> None:
        """Notes that only the releases of `span` write what was just read."""
        self.oldest, self.newest = max(self.oldest, span.oldest), min(self.newest, span.newest)

    def adopt_aliases(self, other: AttributeReader) -> None:
        """Lets this text use the aliases that another defined."""
        self._aliases |= other._aliases

    def add_alias(self, name: str, value: Attribute) -> None:
        self._aliases[name] = _Alias(value, 1, 1)

    @property
    def release(self) -> Release:
        """The newest release that fits the text. Where spellings are mixed, the newer ones win."""
        return max(self.oldest, self.newest)

    def nesting(self) -> _Nesting:
        return self._nesting

    def type(self) -> Attribute:
        span = _TYPE_SPAN.match(self.text, self.pos)
        if span and not self._nesting.depth and (known := self._types.get(span[0])) is not None:
            self.move_to(span.end())
            return known
        start = self.pos
        read = self._read_type()
        if span and self.text[start : self.pos].rstrip() == span[0]:
            self._types[span[0]] = read
        return read

    def types(self) -> list[Attribute]:
        return self.separated(self.type)

    def result_types(self) -> list[Attribute]:
        """What follows an arrow: one type, or any number in parentheses."""
        return self.delimited("()", self.type) if self.at("(") else [self.type()]

    def function_type(self) -> tuple[list[Attribute], list[Attribute]]:
        inputs = self.delimited("()", self.type)
        self.expect("->")
        return inputs, self.result_types()

    def stripped(self, kind: type[InternedT]) -> InternedT:
        """An attribute of class `kind`, whose name the text may leave out."""
        start = self.pos
        read = self.read_body(kind, start) if self.at("<") else self.attribute()
        if not isinstance(read, kind):
            self.fail(f"expected {kind.spelling()}, but found {read}", start)
        return read

    def attribute(self) -> Attribute:
        first = self.text[self.pos]
        if first == '"':
            return string_attr(self.string())
        if first in "-0123456789":
            return read_number(self)
        if first == "#":
            return self._read_named()
        if first == "@":
            path = [self.symbol()]
            while self.accept("::"):
                path.append(self.symbol())
            return SymbolRefAttr(path[0], path[1:])
        if first in "[{":
            with self._nesting:
                if first == "[":
                    return ArrayAttr(self.delimited("[]", self.attribute))
                return DictionaryAttr(self.dictionary())
        return self._read_keyword_attribute()

    def dictionary(self) -> dict[str, Attribute]:
        span = _DICTIONARY_SPAN.match(self.text, self.pos)
        if span and not self._nesting.depth and (known := self._dictionaries.get(span[0])) is not None:
            self.move_to(span.end())
            return known.copy()
        start = self.pos
        entries: dict[str, Attribute] = {}
        self.delimited("{}", lambda: self._read_entry(entries))
        if span and self.text[start : self.pos].rstrip() == span[0]:
            self._dictionaries[span[0]] = entries.copy()
        return entries

    def optional_dictionary(self) -> dict[str, Attribute]:
        return self.dictionary() if self.text[self.pos] == "{" else {}

    def fields(self, brackets: str, readers: Mapping[str, Callable[[], Any]]) -> dict[str, Any]:
        """`{name = value, ...}` in any order, each value read by its entry of `readers`."""
        values: dict[str, Any] = {}

        def field() -> None:
            start = self.pos
            key = self.identifier("a field name")
            if key not in readers:
                self.fail(f"unknown field '{key}'{suggest(key, readers)}", start)
            if key in values:
                self.fail(f"'{key}' is given twice", start)
            self.expect("=")
            values[key] = readers[key]()

        self.delimited(brackets, field)
        return values

    def location(self) -> Attribute:
        if not self.accept("loc("):
            self.expect_keyword("loc")
            self.expect("(")
        location = read_location(self)
        self.expect(")")
        return location

    def location_alias(self) -> Attribute:
        """A location by its alias. Pasted text often lacks the definition; then it is unknown."""
        start = self.pos
        name = (self.match(_NAME) or self.fail_expecting("a location"))[0]
        if name not in self._aliases:
            if name not in self._location_starts:
                return UNKNOWN
            resume, self.pos = self.pos, self._location_starts[name]
            self._define(name)
            self._location_ends[self._location_starts[name]] = self.pos
            self.pos = resume
        location = self._use_alias(name)
        if location is not UNKNOWN and not isinstance(location, Location):
            self.fail(f"'{name}' is not a location", start)
        return location

    def alias_definition(self) -> None:
        start = self.pos
        name = (self.match(_NAME) or self.fail_expecting("an alias name"))[0]
        self.expect("=")
        if self.pos in self._location_ends:
            self.pos = self._location_ends[self.pos]
        elif name in self._aliases:
            self.fail(f"the alias '{name}' is defined twice", start)
        elif "." in name:
            self.fail("names with a dot belong to dialects and cannot be aliases", start)
        else:
            self._define(name)

    def _define(self, name: str) -> None:
        nesting = self._nesting
        deepest, parts = nesting.deepest, nesting.parts
        nesting.deepest, nesting.parts = nesting.depth, 0
        is_location = self.at("loc(")
        with self.location_level if is_location else nesting:
            outside = nesting.depth
            value = self.type() if name[0] == "!" else self.location() if is_location else self.attribute()
        self._aliases[name] = _Alias(value, nesting.deepest - outside + is_location, nesting.parts)
        if is_location:
            make_room(nesting.deepest * FRAMES_PER_LOCATION)
        nesting.deepest, nesting.parts = deepest, parts

    def _use_alias(self, name: str) -> Attribute:
        alias = self._aliases[name]
        self._nesting.include(alias.depth, alias.parts)
        return alias.value

    def _read_entry(self, entries: dict[str, Attribute]) -> None:
        start = self.pos
        key = self.identifier_or_string("an attribute name")
        if key in entries:
            self.fail(f"the attribute '{key}' is given twice", start)
        entries[key] = self.attribute() if self.accept("=") else UNIT

    def _read_keyword_attribute(self) -> Attribute:
        keyword = self.peek_identifier()
        if keyword in ("true", "false"):
            return read_number(self)
        if keyword == "loc":
            return self.location()
        if self.accept_keyword("unit"):
            return UNIT
        with self._nesting:
            if self.accept_keyword("dense"):
                return read_dense(self)
            if self.accept_keyword("array"):
                return read_array(self)
        return self._read_type("an attribute")

    def _read_type(self, wanted: str = "a type") -> Attribute:
        if self.at("!"):
            return self._read_named()
        if self.at("("):
            with self._nesting:
                inputs, outputs = self.function_type()
            return FunctionType(tuple(inputs), tuple(outputs))
        if self.accept_keyword("tensor"):
            with self._nesting:
                return self._read_tensor()
        word = self.peek_identifier()
        if integer := _INTEGER_TYPE.fullmatch(word):
            if not 0 < int(integer[2]) <= MAX_INTEGER_BITS:
                self.fail(f"integers have 1 to {MAX_INTEGER_BITS} bits")
            scalar = int_type(int(integer[2]), _SIGNEDNESS[integer[1]])
        else:
            scalar = index if word == "index" else FLOAT_TYPES.get(word) or self.fail_expecting(wanted)
        self.move_to(self.pos + len(word))
        return scalar

    def _read_tensor(self) -> TensorType:
        self.expect("<")
        dims = self.extents()
        start = self.pos
        element = self.type()
        if isinstance(element, (TensorType, FunctionType)):
            self.fail(f"a tensor cannot hold {element}", start)
        encoding = self.attribute() if self.accept(",") else None
        self.expect(">")
        return TensorType(element, dims, encoding)

    def _read_named(self) -> Attribute:
        start = self.pos
        name = (self.match(_NAME) or self.fail_expecting("a name after '#' or '!'"))[0]
        if "." not in name and self.text[start + len(name)] == "<":
            return self._read_dialect_attribute(name, start)
        if name in self._aliases:
            return self._use_alias(name)
        if "." not in name:
            if name in self._location_starts:
                self.pos = start
                return self.location_alias()
            self.fail(
                f"the alias '{name}' is not defined: copy its '{name} = ...' line from above the module",
                start,
            )
        return self._read_dialect_attribute(name, start)

    @abstractmethod
    def _read_dialect_attribute(self, name: str, start: int) -> Attribute:
        """What follows a name such as `#ttg.blocked`, or a dialect's alone as in `#gpu<...>`."""

    def read_body(self, kind: type[Interned], start: int) -> Attribute:
        try:
            with self._nesting:
                return kind.read(self)
        except VerifyException as failure:
            self.fail(f"invalid {kind.spelling()}: {failure}", start)
        except LayoutError as failure:
            self.fail(f"invalid {kind.spelling()}: {failure.message}", start)
