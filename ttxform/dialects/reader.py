"""Reads the types and attributes that dialects define, and keeps those of unknown dialects as text."""

import re

from xdsl.ir import Attribute

from ttxform.dialects.history import NAME_SPANS
from ttxform.dialects.intrinsics import LLVMAttr
from ttxform.dialects.registry import explain_unknown_attribute, find_attribute, is_known_dialect
from ttxform.ir.attribute import Interned
from ttxform.ir.attribute_reader import AttributeReader
from ttxform.ir.opaque import OpaqueAttr, OpaqueType

_OPAQUE_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+"|->|[#!][\w$.-]++|[^<>"#!\0-]++|[^\0]')


class DialectReader(AttributeReader):
    def read_body(self, kind: type[Interned], start: int) -> Attribute:
        if span := NAME_SPANS.get(kind.spelling()):
            self.saw_spelling(span)
        return super().read_body(kind, start)

    def _read_dialect_attribute(self, name: str, start: int) -> Attribute:
        if "." not in name:
            return self._read_enclosed(name, start)
        if kind := find_attribute(name):
            return self.read_body(kind, start)
        if name.startswith("#llvm."):
            return LLVMAttr(self._read_opaque(name).pieces)
        if self.allow_unregistered and not is_known_dialect(name[1:]):
            return self._read_opaque(name)
        self.fail(explain_unknown_attribute(name), start)

    def _read_enclosed(self, dialect: str, start: int) -> Attribute:
        """`#dialect<name ...>`, which is how MLIR writes a body that is not in angle brackets."""
        opening = self.pos
        self.expect("<")
        name = f"{dialect}.{self.peek_identifier()}"
        if kind := find_attribute(name):
            self.identifier()
            read = self.read_body(kind, start)
            self.expect(">")
            return read
        if not self.allow_unregistered or is_known_dialect(name[1:]):
            self.fail(explain_unknown_attribute(name), start)
        self.pos = opening
        return self._read_opaque(dialect)

    def _read_opaque(self, name: str) -> OpaqueAttr:
        pieces: list[str | Attribute] = [name]
        depth = 0
        with self._nesting:
            while depth or (len(pieces) == 1 and self.at("<")):
                token = (_OPAQUE_TOKEN.match(self.text, self.pos) or self.fail_expecting("'>'"))[0]
                self.pos += len(token)
                depth += (token == "<") - (token == ">")
                pieces.append(self._use_alias(token) if token in self._aliases else token)
        self.move_to(self.pos)
        return (OpaqueType if name[0] == "!" else OpaqueAttr)(tuple(pieces))
