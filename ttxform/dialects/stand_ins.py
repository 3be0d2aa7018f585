"""Lets xDSL's own `Parser` read our types and attributes, by lending it our reader."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from xdsl.ir import Attribute, Data, TypeAttribute
from xdsl.parser import AttrParser

from ttxform.dialects.reader import DialectReader
from ttxform.errors import Source, TtxformError
from ttxform.ir.attribute import Interned
from ttxform.ir.foreign import own_attribute, resume_parser, xdsl_attribute

T = TypeVar("T")
_HEX_DENSE = re.compile(r'dense<[^">]*?0x')


class _LentReader(DialectReader):
    """Reads on from where `parser` stands, with its aliases.

    It also takes over what xDSL gets wrong in Triton's text, for this one parser: floats in hex inside
    `dense<>`, which xDSL reads as integers, and locations, whose aliases are defined after their use.
    """

    def __init__(self, parser: Any) -> None:
        super().__init__(
            Source(parser.lexer.input.name, parser.lexer.input.content), parser.ctx.allow_unregistered
        )
        self.parser, self._seen_aliases = parser, 0
        parse_attribute = parser.parse_optional_attribute

        def attribute() -> Attribute | None:
            if _HEX_DENSE.match(self.text, parser.pos) or self.text.startswith("#llvm.", parser.pos):
                return xdsl_attribute(self.lend(self.attribute))
            return parse_attribute()

        parser.lent_reader, parser.parse_optional_attribute = self, attribute
        parser.parse_optional_location = lambda: self.lend(self.location) if self._at_location() else None

    def _at_location(self) -> bool:
        return self.text.startswith("loc(", self.parser.pos)

    def lend(self, read: Callable[[], T]) -> T:
        parser: AttrParser = self.parser
        if len(aliases := parser.attribute_aliases) > self._seen_aliases:
            for name, value in list(aliases.items())[self._seen_aliases :]:
                self.add_alias(name, own_attribute(value))
            self._seen_aliases = len(aliases)
        self.pos = parser.pos
        try:
            result = read()
        except TtxformError as failure:
            parser.raise_error(failure.message)
        resume_parser(parser, self.pos)
        return result


@cache
def stand_in(kind: type[Interned]) -> type[Attribute]:
    """A `Data` class with the name of `kind`. What it parses is a `kind`, and it has no instances itself."""

    def parse_parameter(parser: AttrParser) -> Attribute:
        reader = getattr(parser, "lent_reader", None) or _LentReader(parser)
        return reader.lend(lambda: reader.read_body(kind, reader.pos))

    members = {
        "name": kind.name,
        "parse_parameter": staticmethod(parse_parameter),
        "__new__": lambda _, it: it,
    }
    return type(kind.__name__, (Data, TypeAttribute) if issubclass(kind, TypeAttribute) else (Data,), members)
