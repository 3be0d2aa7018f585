"""Distributed encodings that list their bases: `#ttg.linear` and `#ttg.generic_linear`."""

from __future__ import annotations

from typing import Self

from ttxform.dialects.encodings.base import DistributedEncoding, computed
from ttxform.dialects.encodings.cga import CGA, cga_of_layout
from ttxform.dialects.encodings.checks import require, smallest_layout
from ttxform.dialects.encodings.fields import Fields, Printed
from ttxform.linear import DISTRIBUTED_INPUTS, LinearLayout, Shape, bits_of
from ttxform.releases import Release


class ExplicitEncoding(DistributedEncoding):
    layout: LinearLayout

    @classmethod
    def from_fields(cls, fields: Fields) -> Self:
        return cls(smallest_layout(None, **{name: fields.bases(name) for name in DISTRIBUTED_INPUTS}))

    def printed(self, release: Release) -> Printed:
        return {name: self.layout.bases(name) for name in DISTRIBUTED_INPUTS}

    @computed
    def rank(self) -> int:
        return self.layout.rank

    @computed
    def cga(self) -> CGA:
        return cga_of_layout(self.layout)

    def build_layout(self, shape: Shape) -> LinearLayout:
        own = self.layout
        if shape == own.shape:
            return own
        fitted = own.map(
            shape, lambda basis: [value * (value < extent) for value, extent in zip(basis, shape)]
        )
        if fitted.span.rank < (wrapped := own.map(shape, tuple)).span.rank:
            # Dropping a whole coordinate of a mixed basis lost an element that no other basis reaches.
            fitted = wrapped
        kept = [new for old, new in zip(own.register, fitted.register) if new or not old]
        for dim in own.register_order:
            kept += [bit * fitted.stride(dim) for bit in bits_of(shape[dim]) if bit >= own.shape[dim]]
        return fitted.with_columns(register=kept)


class LinearEncoding(ExplicitEncoding):
    name = "ttg.linear"
    alias = "linear"

    def verify(self) -> None:
        require(
            self.layout.is_one_hot and self.layout.is_surjective,
            "in #ttg.linear, each bit of each dimension must be the basis of exactly one input bit",
        )


class GenericLinearEncoding(ExplicitEncoding):
    """Like `#ttg.linear`, but warp bases may mix dimensions and depend on one another."""

    name = "ttg.generic_linear"
    alias = "generic_linear"

    @classmethod
    def from_fields(cls, fields: Fields) -> Self:
        return super().from_fields(fields)

    @property
    def is_generic(self) -> bool:
        return True

    def verify(self) -> None:
        require(self.layout.is_surjective, "the bases leave some elements with no thread")
        for name in ("register", "lane", "block"):
            require(
                all(sum(map(bool, basis)) <= 1 for basis in self.layout.bases(name)),
                f"a {name} basis steps along several dimensions at once",
            )


def explicit_encoding(layout: LinearLayout, source: DistributedEncoding | None = None) -> ExplicitEncoding:
    """`#ttg.linear`, unless the layout or the encoding that it came from needs the generic form."""
    if (source is not None and source.is_generic) or not layout.is_one_hot:
        return GenericLinearEncoding(layout)
    return LinearEncoding(layout)
