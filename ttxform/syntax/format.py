"""The notation of `Op.syntax`: MLIR's declarative assembly format, parsed into elements.

    $field              an operand, property, region or successor
    `word`  `,`         a keyword or punctuation; `` drops the space that would follow, ` ` adds one
    attr-dict           the remaining attributes; attr-dict-with-keyword puts `attributes` before them
    type($a)            the field's types; also type(operands) and type(results).
                        type($a, $b) is one type for both. qualified(type($a)) keeps the type's name
    functional-type(operands, results)
    (... $a^ ...)?      only if the anchor ^ is present; (... ^ ...):(...)? has an alternative
    oilist(`a` ... | `b` ...)    optional clauses, read in any order
    custom<name>($a, ...)        the op's own `read_name(reader, parts)` and `write_name(writer)`,
                                 which brings its own leading space, stand for these fields

Result types that the syntax leaves out come from the op's `infer_types`.
"""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

_TOKEN = re.compile(r"`[^`]*`|\$?[\w-]+|\S")


class Element(NamedTuple):
    kind: str
    text: str = ""
    fields: tuple[str, ...] = ()
    branches: tuple[tuple[Element, ...], ...] = ()
    """Of an optional group, its elements and their alternative; of an oilist, its clauses."""

    def mentioned_fields(self) -> list[str]:
        nested = [name for branch in self.branches for inner in branch for name in inner.mentioned_fields()]
        return [*self.fields, *nested]


class _FormatParser:
    def __init__(self, syntax: str) -> None:
        self.tokens = ["", *reversed(_TOKEN.findall(syntax))]
        self.anchor: Element | None = None

    def accept(self, token: str) -> bool:
        return self.tokens[-1] == token and bool(self.tokens.pop())

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise ValueError(f"expected {token!r} in an op's syntax, before {self.tokens[-1]!r}")

    def sequence(self) -> tuple[Element, ...]:
        elements: list[Element] = []
        while self.tokens[-1] not in ("", ")", "|"):
            elements.append(self.element())
            if self.accept("^"):
                self.anchor = elements[-1]
        return tuple(elements)

    def arguments(self) -> tuple[str, ...]:
        self.expect("(")
        names: list[str] = []
        while not self.accept(")"):
            names.append(self.tokens.pop().lstrip("$"))
            self.accept(",")
        return tuple(names)

    def element(self) -> Element:
        token = self.tokens.pop()
        if token[0] == "`":
            return Element("literal" if token[1:-1].strip() else "space", token[1:-1])
        if token[0] == "$" or token == "operands":
            return Element("field", fields=(token.lstrip("$"),))
        if token in ("attr-dict", "attr-dict-with-keyword"):
            return Element("attr-dict", "attributes" if token.endswith("keyword") else "")
        if token in ("type", "functional-type"):
            return Element(token, fields=self.arguments())
        if token == "custom":
            self.expect("<")
            name = self.tokens.pop()
            self.expect(">")
            return Element("custom", name, self.arguments())
        if token == "(":
            return self.optional_group()
        self.expect("(")
        branches = [self.sequence()]
        while token == "oilist" and self.accept("|"):
            branches.append(self.sequence())
        self.expect(")")
        if token == "qualified":
            return branches[0][0]._replace(text="qualified")
        if token != "oilist":
            raise ValueError(f"unknown directive {token!r} in an op's syntax")
        return Element("oilist", branches=tuple(branches))

    def optional_group(self) -> Element:
        self.anchor = None
        present, absent = self.sequence(), ()
        anchor = self.anchor
        self.expect(")")
        if self.accept(":"):
            self.expect("(")
            absent = self.sequence()
            self.expect(")")
        self.expect("?")
        if anchor is None:
            raise ValueError("an optional group in an op's syntax needs an anchor")
        return Element("optional", fields=anchor.fields[:1], branches=(present, absent))


@cache
def parse_format(syntax: str) -> tuple[Element, ...]:
    return _FormatParser(syntax).sequence()
