"""Types and attributes of dialects that ttxform does not know, kept as they were written."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xdsl.ir import Attribute, TypeAttribute

from ttxform.ir.attribute import Interned

if TYPE_CHECKING:
    from ttxform.ir.attribute_writer import AttributeWriter


class OpaqueAttr(Interned):
    """Pieces of text, with the attributes that aliases inside them stood for."""

    name = "opaque"
    pieces: tuple[str | Attribute, ...]

    def spell(self, writer: AttributeWriter) -> str:
        return "".join(piece if isinstance(piece, str) else writer.attribute(piece) for piece in self.pieces)


class OpaqueType(OpaqueAttr, TypeAttribute):
    pass
