"""`#ttg.amd_mfma`: the accumulator of CDNA's matrix instructions, on 64 lanes."""

from __future__ import annotations

from ttxform.dialects.encodings.base import NO_SWIZZLE, MmaEncoding, Swizzle, computed, k_dim, non_k_dim
from ttxform.dialects.encodings.cga import CGA
from ttxform.dialects.encodings.checks import require, require_cga
from ttxform.dialects.encodings.fields import Fields, Printed
from ttxform.linear import LayoutError, LinearLayout, Shape, Tile, row_major
from ttxform.releases import Release

LANES = 64


class AMDMfmaEncoding(MmaEncoding):
    name = "ttg.amd_mfma"

    version: int
    warps_per_cta: tuple[int, ...]
    instr_shape: tuple[int, ...]
    """[m, n, k]."""
    is_transposed: bool
    cga: CGA = ()
    tiles_per_warp: tuple[int, ...] = ()
    """Adjacent instruction tiles of one warp. Leave it empty for one tile in every dimension."""
    element_bit_width: int = 32

    @classmethod
    def from_fields(cls, fields: Fields) -> AMDMfmaEncoding:
        tiles = fields.integers("tilesPerWarp", ())
        return cls(
            fields.integer("version", 0),
            fields.integers("warpsPerCTA"),
            fields.integers("instrShape"),
            fields.flag("isTransposed"),
            fields.cga(),
            tiles if set(tiles) - {1} else (),
            fields.integer("elementBitWidth", 32),
        )

    def printed(self, release: Release) -> Printed:
        return {
            "version": self.version,
            "warpsPerCTA": self.warps_per_cta,
            "instrShape": self.instr_shape,
            "isTransposed": self.is_transposed,
            "CGALayout": self.cga or None,
            "tilesPerWarp": self.tiles_per_warp or None,
            "elementBitWidth": None if self.element_bit_width == 32 else self.element_bit_width,
        }

    def verify(self) -> None:
        require(self.version <= 4, f"MFMA has the versions 0 to 4, and no version {self.version}")
        require(
            self.instr_shape[:2] in ((32, 32), (16, 16), (64, 4), (4, 64)),
            f"MFMA tiles are 32x32, 16x16, 64x4 or 4x64, but instrShape is {list(self.instr_shape)}",
        )
        require(
            self.element_bit_width in (32, 64),
            f"MFMA accumulates in 32 or 64 bits, but elementBitWidth is {self.element_bit_width}",
        )
        require(len(self.tiles) == self.rank, "tilesPerWarp needs one entry for each of warpsPerCTA")
        require_cga(self.cga, self.rank)

    @computed
    def rank(self) -> int:
        return len(self.warps_per_cta)

    @property
    def tiles(self) -> tuple[int, ...]:
        return self.tiles_per_warp or (1,) * self.rank

    def build_layout(self, shape: Shape) -> LinearLayout:
        m, n = self.instr_shape[:2]
        if self.rank < 2 or (m == 64 and not self.is_transposed):
            raise LayoutError("amd_mfma needs rank 2 or more, and isTransposed for a 64x4 instruction")
        rows, cols = self.rank - 2, self.rank - 1
        along, across, width = (cols, rows, m) if self.is_transposed else (rows, cols, n)
        height = 1 if self.element_bit_width == 64 else 4
        tile = Tile(shape, self.cga).step("register", along, height)
        tile.step("lane", across, width).step("lane", along, LANES // width)
        tile.step("register", along, max(m * n // (LANES * height), 1))
        for dim in row_major(self.rank):
            tile.step("register", dim, self.tiles[dim] if dim >= rows else 1)
            tile.step("warp", dim, self.warps_per_cta[dim])
            # Triton repeats along N for the whole tensor, even where CTAs split it.
            extent = shape[dim] if dim == cols else tile.per_cta[dim]
            tile.step("register", dim, max(extent // tile.covered[dim], 1))
        return tile.finish()

    def verify_operand(self, op_idx: int, k_width: int) -> None:
        require(k_width, "an operand of MFMA needs a kWidth")

    def operand_layout(self, op_idx: int, k_width: int, shape: Shape) -> LinearLayout:
        k, other = k_dim(op_idx, self.rank), non_k_dim(op_idx, self.rank)
        width = self.instr_shape[op_idx]
        tile = Tile(shape, self.cga).step("register", k, k_width)
        tile.step("lane", other, width).step("lane", k, LANES // width)
        tile.step("register", k, 16 if width == LANES else 1)
        tile.step("register", k, max(shape[k] // tile.covered[k], 1))
        tile.step("register", other, self.tiles[other])
        tile.steps("warp", self.warps_per_cta, row_major(self.rank), skipped=k)
        return tile.repeat([other, *row_major(self.rank - 2)]).finish()

    def operand_swizzle(
        self, k_width: int, k_is_contiguous: bool, row_length: int, element_bits: int
    ) -> Swizzle:
        has_transposing_read = self.version == 4 and element_bits in (8, 16)
        if not k_is_contiguous and not has_transposing_read:
            return NO_SWIZZLE
        banks = 64 if self.version == 4 else 32
        per_phase = max(banks * 32 // element_bits // row_length, 1)
        max_phase = max(min(16 // per_phase, row_length // k_width), 1)
        return k_width, per_phase, 4 if self.instr_shape[0] == 4 else max_phase
