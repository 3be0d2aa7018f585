"""`#ttg.nvmma_shared`: the shared-memory layouts that TMA writes and `wgmma` and `tcgen05` read."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from ttxform.dialects.encodings.base import SharedEncoding, computed
from ttxform.dialects.encodings.cga import CGA
from ttxform.dialects.encodings.checks import require, require_cga
from ttxform.dialects.encodings.fields import Fields, Printed
from ttxform.linear import (
    SHARED_INPUTS,
    LayoutError,
    LinearLayout,
    Shape,
    Tile,
    bits_of,
    row_major,
    shape_per_cta,
)
from ttxform.releases import Release, Spelling

LARGEST_BOX = 256
"""TMA moves at most this many elements along a dimension at once."""


class NVMMASharedEncoding(SharedEncoding):
    name = "ttg.nvmma_shared"

    swizzling_byte_width: int
    transposed: bool
    element_bit_width: int
    fp4_padded: bool = False
    """Eight bytes of padding follow every eight bytes of packed fp4 values."""
    rank: int = 2
    cga: CGA = ()

    @classmethod
    def from_fields(cls, fields: Fields) -> NVMMASharedEncoding:
        width, bits = fields.integer("swizzlingByteWidth"), fields.integer("elementBitWidth")
        transposed, padded, cga = fields.flag("transposed"), fields.flag("fp4Padded"), fields.cga()
        rank = fields.integer("rank", len(cga[0]) if cga else 2)
        fields.reject_others()
        return cls(width, transposed, bits, padded, rank, cga)

    def printed(self, release: Release) -> Printed:
        implied = self.rank == 2 or (self.cga and release.has(Spelling.RANK_IMPLIED_BY_CGA))
        return {
            "swizzlingByteWidth": self.swizzling_byte_width,
            "transposed": self.transposed,
            "elementBitWidth": self.element_bit_width,
            "fp4Padded": self.fp4_padded or None,
            "rank": None if implied else self.rank,
            "CGALayout": self.cga or None,
        }

    def verify(self) -> None:
        require(self.element_bit_width > 0, "elements of 0 bits cannot be laid out")
        require(
            self.swizzling_byte_width in (0, 32, 64, 128),
            f"a swizzle spans 32, 64 or 128 bytes, or 0 for none, not {self.swizzling_byte_width}",
        )
        require(0 < self.rank <= 64, f"a buffer has 1 to 64 dimensions, not {self.rank}")
        require_cga(self.cga, self.rank)

    @computed
    def alignment(self) -> int:
        return 128 * self.max_phase

    @property
    def vec(self) -> int:
        return 128 // self.element_bit_width if self.swizzling_byte_width else 1

    @property
    def per_phase(self) -> int:
        return 128 // self.swizzling_byte_width if self.swizzling_byte_width else 1

    @property
    def max_phase(self) -> int:
        return max(self.swizzling_byte_width // 16, 1)

    @computed
    def order(self) -> tuple[int, ...]:
        order = row_major(self.rank)
        return (0, *order[:-1]) if self.transposed else order

    def build_layout(self, shape: Shape) -> LinearLayout:
        tile = Tile(shape, self.cga, SHARED_INPUTS)
        col, *others = self.order
        box = [min(extent, LARGEST_BOX) for extent in tile.per_cta]
        if self.swizzling_byte_width:
            box[col] = 8 * self.swizzling_byte_width // self.element_bit_width >> self.fp4_padded
            if tile.per_cta[col] < box[col] or prod(box[d] for d in others) < 8:
                raise LayoutError(
                    f"a swizzle of {self.swizzling_byte_width} bytes needs at least 8 rows of {box[col]} "
                    f"elements, which {list(tile.per_cta)} does not have"
                )
        elif self.fp4_padded:
            box[col] = min(box[col], LARGEST_BOX // 2)
        if self.fp4_padded and box[col] >= 8:
            tile.step("offset", col, 8).skip("offset", 2)
        tile.step("offset", col, box[col] // tile.covered[col])
        rows = [dim for dim in others for _ in bits_of(box[dim])]
        for i, dim in enumerate(rows):
            shift = self.vec * ((1 << i) // self.per_phase % self.max_phase)
            tile.step("offset", dim, 2).shear("offset", col, shift >> self.fp4_padded)
        return tile.repeat(
            range(self.rank) if self.swizzling_byte_width else row_major(self.rank), "offset"
        ).finish()


def default_nvmma_encoding(
    shape: Sequence[int], order: Sequence[int], element_bits: int, cga: CGA = (), fp4_padded: bool = False
) -> NVMMASharedEncoding:
    """The encoding with the widest swizzle that the shape allows.

    >>> default_nvmma_encoding((64, 32), (1, 0), 16).swizzling_byte_width
    64
    """
    extents = shape_per_cta(shape, cga)
    row_bytes = extents[order[0]] * element_bits // 8 << fp4_padded
    width = next((w for w in (128, 64, 32) if row_bytes >= w and row_bytes % w == 0), 0)
    if prod(extents[dim] for dim in order[1:]) < 8:
        width = 0
    transposed = len(order) > 1 and order[0] == 0
    return NVMMASharedEncoding(width, transposed, element_bits, fp4_padded, len(shape), cga)
