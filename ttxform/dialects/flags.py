"""The overflow and fast-math flags of `arith` and `math` ops."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from ttxform.ir.attribute import Interned
from ttxform.ir.properties import numbered

if TYPE_CHECKING:
    from ttxform.ir.attribute_reader import AttributeReader
    from ttxform.ir.attribute_writer import AttributeWriter


class Flags(Interned):
    flags: tuple[str, ...] = ()
    known: ClassVar[tuple[str, ...]]
    separator: ClassVar[str]
    all_flags: ClassVar[str | None] = None

    @classmethod
    def read(cls, reader: AttributeReader) -> Interned:
        start = reader.pos
        words = reader.delimited("<>", reader.identifier)
        for word in words:
            if word not in (*cls.known, "none", cls.all_flags):
                reader.fail(f"unknown flag '{word}': expected {', '.join(cls.known)} or none", start)
        return cls(tuple(flag for flag in cls.known if flag in words or cls.all_flags in words))

    def write(self, writer: AttributeWriter) -> str:
        if self.all_flags and self.flags == self.known:
            return f"<{self.all_flags}>"
        return f"<{self.separator.join(self.flags) or 'none'}>"


class OverflowFlags(Flags):
    name = "arith.overflow"
    known = ("nsw", "nuw")
    separator = ", "


class FastMathFlags(Flags):
    name = "arith.fastmath"
    known = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")
    separator = ","
    all_flags = "fast"


NO_OVERFLOW_FLAGS, NO_FAST_MATH = OverflowFlags(), FastMathFlags()
ROUNDING_MODES = numbered("to_nearest_even downward upward toward_zero to_nearest_away")

# How the flags appear in an op's `syntax`.
OVERFLOW = "(`overflow` `` $overflowFlags^)?"
FAST_MATH = "(`fastmath` `` $fastmath^)?"
