"""Shared-memory encodings that list their bases: `#ttg.shared_linear` and `#ttg.padded_shared`."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING

from ttxform.dialects.encodings.base import SharedEncoding, computed
from ttxform.dialects.encodings.cga import CGA, cga_of_layout
from ttxform.dialects.encodings.checks import (
    require,
    require_permutation,
    require_powers_of_two,
    smallest_layout,
)
from ttxform.dialects.encodings.fields import Fields, Printed, read_count, write_fields
from ttxform.linear import SHARED_INPUTS, LayoutError, LinearLayout, Shape, Tile, is_power_of_two, row_major
from ttxform.linear.padding import Padding, padded_size

if TYPE_CHECKING:
    from ttxform.ir.attribute_reader import AttributeReader
    from ttxform.ir.attribute_writer import AttributeWriter


class ExplicitSharedEncoding(SharedEncoding):
    """Fits exactly one shape."""

    layout: LinearLayout

    @computed
    def rank(self) -> int:
        return self.layout.rank

    @computed
    def cga(self) -> CGA:
        return cga_of_layout(self.layout)

    @computed
    def order(self) -> tuple[int, ...]:
        return self.layout.order("offset", row_major(self.rank))

    def build_layout(self, shape: Shape) -> LinearLayout:
        if shape != self.layout.shape:
            raise LayoutError(
                f"{self.spelling()} describes the shape {list(self.layout.shape)}, not {list(shape)}"
            )
        return self.layout


class SharedLinearEncoding(ExplicitSharedEncoding):
    name = "ttg.shared_linear"

    alignment: int = 16

    @classmethod
    def read(cls, reader: AttributeReader) -> SharedLinearEncoding:
        reader.expect("<")
        fields = Fields(reader)
        require("alignment" not in fields, "write the alignment after the closing brace")
        reader.expect(",")
        reader.expect_keyword("alignment")
        reader.expect("=")
        alignment = read_count(reader)
        reader.expect(">")
        return cls(smallest_layout(offset=fields.bases("offset"), block=fields.bases("block", ())), alignment)

    def write(self, writer: AttributeWriter) -> str:
        bases = {"offset": self.layout.bases("offset"), "block": self.layout.bases("block") or None}
        return f"<{{{write_fields(bases, writer)}}}, alignment = {self.alignment}>"

    def verify(self) -> None:
        require(is_power_of_two(self.alignment), f"an alignment is 1, 2, 4 and so on, not {self.alignment}")
        require(self.layout.is_surjective, "the bases leave some elements with no offset")
        moving = sum(1 for basis in self.layout.offset + self.layout.block if basis)
        require(
            moving == self.layout.span.rank, "two offsets hold one element, and not because of a zero basis"
        )


def plain_shared_layout(shape: Sequence[int], order: Sequence[int], cga: CGA = ()) -> LinearLayout:
    """Elements one after another, `order[0]` fastest."""
    return Tile(shape, cga, SHARED_INPUTS).repeat(order, "offset").finish()


class PaddedSharedEncoding(ExplicitSharedEncoding):
    """`layout` is the linear component: it maps unpadded offsets to elements, and may permute rows."""

    name = "ttg.padded_shared"

    padding: Padding

    @classmethod
    def read(cls, reader: AttributeReader) -> PaddedSharedEncoding:
        def pair() -> tuple[int, int]:
            interval = read_count(reader)
            reader.expect(":")
            reader.expect("+")
            return interval, read_count(reader)

        reader.expect("<")
        padding = tuple(reader.delimited("[]", pair))
        fields = Fields(reader)
        reader.expect(">")
        if "offset" in fields:
            bases = {name: fields.bases(name) for name in SHARED_INPUTS}
            fields.reject_others()
            return cls(smallest_layout(None, **bases), padding)
        order, shape = fields.integers("order", ()), fields.integers("shape", ())
        fields.reject_others()
        require(len(order) == len(shape), "order needs one entry for each of shape")
        require(order, "expected order and shape, or offset and block")
        require_permutation(order)
        require_powers_of_two("the extents of shape", shape)
        return cls(plain_shared_layout(shape, order), padding)

    def write(self, writer: AttributeWriter) -> str:
        fields: Printed = {"order": self.order, "shape": self.layout.shape}
        if self.layout != plain_shared_layout(self.layout.shape, self.order):
            fields = {name: self.layout.bases(name) for name in SHARED_INPUTS}
        pairs = ", ".join(f"{interval}:+{pad}" for interval, pad in self.padding)
        return f"<[{pairs}] {{{write_fields(fields, writer)}}}>"

    def verify(self) -> None:
        intervals = [interval for interval, _ in self.padding]
        require(intervals, "the list of paddings is empty")
        require_powers_of_two("the intervals", intervals)
        require_powers_of_two("the paddings", [pad for _, pad in self.padding])
        require(len(set(intervals)) == len(intervals), "two paddings have the same interval")
        require(all(self.layout.offset), "a zero basis would store elements twice in a padded buffer")
        require(
            self.layout.is_one_hot,
            "a padded buffer cannot be swizzled: its bases are single bits, with none repeated",
        )
        require(self.layout.is_surjective, "the bases skip a bit, so some elements have no offset")

    def padded_size(self, shape: Sequence[int]) -> int:
        """Elements in one CTA's allocation, pads included. A ring's buffers are padded apart too."""
        return padded_size(prod(self.shape_per_cta(shape)), self.padding)
