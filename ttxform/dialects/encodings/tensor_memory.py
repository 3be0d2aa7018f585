"""Encodings of Blackwell's tensor memory: 128 rows of 32-bit cells."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ttxform.dialects.encodings.base import Encoding, MemoryEncoding, computed
from ttxform.dialects.encodings.cga import CGA, cga_splits, split_cga
from ttxform.dialects.encodings.checks import require, require_cga, require_powers_of_two
from ttxform.dialects.encodings.fields import Fields, Printed, write_fields
from ttxform.linear import TENSOR_MEMORY_INPUTS, LayoutError, LinearLayout, Shape, Tile, is_power_of_two
from ttxform.releases import Release, Spelling

if TYPE_CHECKING:
    from ttxform.ir.attribute_reader import AttributeReader
    from ttxform.ir.attribute_writer import AttributeWriter


class TensorMemoryLayout(MemoryEncoding):
    """Inputs: row, col (in elements) and block."""

    @computed
    def rank(self) -> int:
        return 2

    @classmethod
    def read(cls, reader: AttributeReader) -> Encoding:
        return cls.from_fields(Fields(reader, "<>"))

    def write(self, writer: AttributeWriter) -> str:
        return f"<{write_fields(self.printed(writer.release), writer)}>"

    @staticmethod
    def _read_cga(fields: Fields) -> CGA:
        if "CTASplitM" not in fields and "CTASplitN" not in fields:
            if "CGALayout" in fields:
                fields.saw_spelling(Spelling.TENSOR_MEMORY_CGA)
            return fields.cga()
        fields.saw_spelling(Spelling.TENSOR_MEMORY_CGA.earlier)
        splits = fields.integer("CTASplitM", 1), fields.integer("CTASplitN", 1)
        require_powers_of_two("CTASplitM and CTASplitN", splits)
        return split_cga(splits, splits, (0, 1))

    def _printed_cga(self, release: Release) -> Printed:
        if release.has(Spelling.TENSOR_MEMORY_CGA):
            return {"CGALayout": self.cga or None}
        rows, cols = cga_splits(self.cga, 2)
        return {"CTASplitM": rows if rows > 1 else None, "CTASplitN": cols if cols > 1 else None}


class TensorMemoryEncoding(TensorMemoryLayout):
    name = "ttng.tensor_memory_encoding"
    alias = "tmem"

    block_m: int
    block_n: int
    col_stride: int
    cga: CGA = ()
    two_ctas: bool = False
    fp4_padded: bool = False

    @classmethod
    def from_fields(cls, fields: Fields) -> TensorMemoryEncoding:
        block_m, block_n, col_stride = map(fields.integer, ("blockM", "blockN", "colStride"))
        cga, two_ctas, padded = cls._read_cga(fields), fields.flag("twoCTAs"), fields.flag("fp4Padded")
        fields.reject_others()
        return cls(block_m, block_n, col_stride, cga, two_ctas, padded)

    def printed(self, release: Release) -> Printed:
        block: Printed = {"blockM": self.block_m, "blockN": self.block_n, "colStride": self.col_stride}
        flags: Printed = {"twoCTAs": self.two_ctas or None, "fp4Padded": self.fp4_padded or None}
        return block | self._printed_cga(release) | flags

    def verify(self) -> None:
        require_cga(self.cga, 2)
        require(self.block_m in (64, 128), f"a tcgen05 tile has 64 or 128 rows, but blockM is {self.block_m}")
        require(
            is_power_of_two(self.block_n) and self.block_n <= 512,
            f"a tile has 1, 2, 4 and so on to 512 columns, but blockN is {self.block_n}",
        )
        require(
            self.col_stride in (1, 2, 4), f"columns lie 1, 2 or 4 apart, but colStride is {self.col_stride}"
        )
        require(
            not self.fp4_padded or self.col_stride == 1, "fp4Padded leaves no room for a colStride above 1"
        )
        require(
            not self.two_ctas or self.cga[:1] in ((), ((1, 0),)),
            "a pair of CTAs shares out the rows, so with twoCTAs the CGALayout starts with [1, 0]",
        )

    def build_layout(self, shape: Shape) -> LinearLayout:
        tile = Tile(shape, self.cga, TENSOR_MEMORY_INPUTS)
        rows, cols = tile.per_cta
        if rows < self.block_m:
            raise LayoutError(f"blockM = {self.block_m} needs at least that many rows in a CTA, not {rows}")
        tile.skip("col", self.col_stride << self.fp4_padded).step("col", 1, min(self.block_n, cols))
        tile.step("row", 0, self.block_m)
        if self.block_m == 64 and self.two_ctas:
            if tile.covered[1] == 1:
                raise LayoutError("twoCTAs with blockM = 64 needs at least two columns")
            tile.bases["row"].append(tile.bases["col"].pop())
        elif self.block_m == 64:
            # Each warp reads 16 rows of a tile, so a second tile fills the other half of its 32.
            tile.step("row", 0 if rows > 64 else 1, 2)
            tile.bases["row"].insert(4, tile.bases["row"].pop())
        return tile.repeat((0, 1), "col").finish()


class TensorMemoryScalesEncoding(TensorMemoryLayout):
    """The scales of a block-scaled MMA: 32 rows, copied for each of the four warps."""

    name = "ttng.tensor_memory_scales_encoding"
    alias = "tmem_scales"

    cga: CGA = ()
    block_rep_order: str = "mnThenK"

    @classmethod
    def from_fields(cls, fields: Fields) -> TensorMemoryScalesEncoding:
        cga, order = cls._read_cga(fields), fields.keyword("blockRepOrder", ("mnThenK", "kThenMn"))
        fields.reject_others()
        return cls(cga, order)

    def printed(self, release: Release) -> Printed:
        order = None if self.block_rep_order == "mnThenK" else self.block_rep_order
        return self._printed_cga(release) | {"blockRepOrder": order}

    def verify(self) -> None:
        require_cga(self.cga, 2)

    def build_layout(self, shape: Shape) -> LinearLayout:
        tile = Tile(shape, self.cga, TENSOR_MEMORY_INPUTS).step("row", 0, 32).skip("row", 4)
        tile.step("col", 1, 4).step("col", 0, 2)
        if self.block_rep_order == "mnThenK":
            return tile.repeat((0, 1), "col").finish()
        return tile.step("col", 0, 2 if tile.per_cta[0] > 64 else 1).repeat((1, 0), "col").finish()
