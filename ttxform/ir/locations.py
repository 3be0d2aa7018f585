"""Source locations. xDSL's classes are not interned and lack line and column ranges."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, cast

from xdsl.dialects.builtin import UNKNOWN_LOC, LocationAttr
from xdsl.ir import Attribute

from ttxform.ir.attribute import Interned
from ttxform.ir.strings import quote

if TYPE_CHECKING:
    from ttxform.ir.attribute_writer import AttributeWriter

UNKNOWN = UNKNOWN_LOC
_MAX_MERGED_PARTS = 8


class Location(Interned):
    alias = "loc"

    def spell(self, writer: AttributeWriter) -> str:
        return f"loc({self.write(writer)})"

    def children(self) -> tuple[Attribute, ...]:
        return ()

    def as_xdsl(self) -> LocationAttr:
        """Itself, under the static type that `op.location` is declared with."""
        return cast(LocationAttr, self)


class FileLoc(Location):
    name = "file_loc"
    file: str
    line: int
    column: int = 0
    end: tuple[int, int] | None = None

    def write(self, writer: AttributeWriter) -> str:
        start = f"{quote(self.file)}:{self.line}:{self.column}"
        if self.end is None:
            return start
        line, column = self.end
        return f"{start} to {line if line != self.line else ''}:{column}"


class NameLoc(Location):
    """Triton wraps a location in the Python variable's name, from which SSA names derive."""

    name = "name_loc"
    label: str
    child: Attribute = UNKNOWN

    def children(self) -> tuple[Attribute, ...]:
        return (self.child,)

    def write(self, writer: AttributeWriter) -> str:
        if self.child is UNKNOWN:
            return quote(self.label)
        return f"{quote(self.label)}({writer.nested_location(self.child)})"


class CallSiteLoc(Location):
    name = "callsite_loc"
    callee: Attribute
    caller: Attribute

    def children(self) -> tuple[Attribute, ...]:
        return self.callee, self.caller

    def write(self, writer: AttributeWriter) -> str:
        return f"callsite({writer.nested_location(self.callee)} at {writer.nested_location(self.caller)})"


class FusedLoc(Location):
    name = "fused_loc"
    parts: tuple[Attribute, ...]
    metadata: Attribute | None = None

    def children(self) -> tuple[Attribute, ...]:
        return self.parts

    def write(self, writer: AttributeWriter) -> str:
        metadata = "" if self.metadata is None else f"<{writer.attribute(self.metadata)}>"
        return f"fused{metadata}[{', '.join(map(writer.nested_location, self.parts))}]"


def fuse(locations: Iterable[Attribute], metadata: Attribute | None = None) -> LocationAttr:
    """One location for an op made of several: flat, without repeats or unknowns."""
    parts: dict[Attribute, None] = {}
    for location in locations:
        if isinstance(location, FusedLoc) and location.metadata == metadata:
            parts.update(dict.fromkeys(location.parts))
        elif location is not UNKNOWN:
            parts[location] = None
    if metadata is None and len(parts) <= 1:
        return cast(LocationAttr, next(iter(parts), UNKNOWN))
    return FusedLoc(tuple(parts) or (UNKNOWN,), metadata).as_xdsl()


def merged_location(outer: Attribute, inner: Attribute) -> LocationAttr:
    """For an op that stands for two. It keeps only so many parts, as long chains merge one op at a time."""
    fused = fuse([outer, inner])
    too_long = isinstance(fused, FusedLoc) and len(fused.parts) > _MAX_MERGED_PARTS
    return fuse(cast(FusedLoc, fused).parts[:_MAX_MERGED_PARTS]) if too_long else fused


def walk_location(location: Attribute) -> Iterator[Location]:
    """The location and those inside it, outermost first and callees before callers."""
    pending, seen = [location], set[Location]()
    while pending:
        if isinstance(current := pending.pop(), Location) and current not in seen:
            seen.add(current)
            yield current
            pending.extend(reversed(current.children()))


def source_line(location: Attribute) -> FileLoc | None:
    """The innermost file position: for inlined code, the line inside the callee."""
    return next((part for part in walk_location(location) if isinstance(part, FileLoc)), None)


def variable_name(location: Attribute) -> str | None:
    return next((part.label for part in walk_location(location) if isinstance(part, NameLoc)), None)
