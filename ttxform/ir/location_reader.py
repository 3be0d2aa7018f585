"""What stands inside `loc(...)`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from xdsl.ir import Attribute

from ttxform.ir.locations import UNKNOWN, CallSiteLoc, FileLoc, NameLoc, fuse

if TYPE_CHECKING:
    from ttxform.ir.attribute_reader import AttributeReader

# The usual spelling of a place in a file, in one step.
_POINT = re.compile(r'"([^"\\\n]*+)":([0-9]{1,9}+):([0-9]{1,9}+)(?=\))')


def read_location(reader: AttributeReader) -> Attribute:
    if (first := reader.text[reader.pos]) == "#":
        return reader.location_alias()
    if first == '"':
        return _file_or_name(reader)
    if reader.accept_keyword("unknown"):
        return UNKNOWN
    with reader.location_level:
        if reader.accept_keyword("callsite"):
            reader.expect("(")
            callee = read_location(reader)
            reader.expect_keyword("at")
            caller = read_location(reader)
            reader.expect(")")
            return CallSiteLoc(callee, caller)
        if not reader.accept_keyword("fused"):
            reader.fail_expecting("a location")
        metadata = None
        if reader.accept("<"):
            metadata = reader.attribute()
            reader.expect(">")
        return fuse(reader.delimited("[]", lambda: read_location(reader)), metadata)


def _file_or_name(reader: AttributeReader) -> Attribute:
    if point := reader.match(_POINT):
        return FileLoc(point[1], int(point[2]), int(point[3]), None)
    text = reader.string()
    if reader.accept(":"):
        line = reader.integer()
        column = reader.integer() if reader.accept(":") else 0
        if not reader.accept_keyword("to"):
            return FileLoc(text, line, column, None)
        end_line = line if reader.at(":") else reader.integer()
        reader.expect(":")
        end = end_line, reader.integer()
        return FileLoc(text, line, column, None if end == (line, column) else end)
    if not reader.accept("("):
        return NameLoc(text, UNKNOWN)
    with reader.location_level:
        child = read_location(reader)
    reader.expect(")")
    return NameLoc(text, child)
