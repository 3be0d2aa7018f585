"""`#ttg.amd_wmma`: the accumulator of the matrix instructions of RDNA and gfx1250, on 32 lanes."""

from __future__ import annotations

from collections.abc import Sequence

from ttxform.dialects.encodings.base import NO_SWIZZLE, MmaEncoding, Swizzle, computed, k_dim, non_k_dim
from ttxform.dialects.encodings.cga import CGA, cga_replicated_along
from ttxform.dialects.encodings.checks import require, require_cga, require_powers_of_two, smallest_layout
from ttxform.dialects.encodings.fields import Fields, Printed
from ttxform.errors import TtxformError
from ttxform.linear import LinearLayout, Shape, Tile, row_major
from ttxform.releases import Release, Spelling

DEFAULT_INSTRUCTION = (16, 16, 16)

_INSTRUCTIONS = {
    1: [DEFAULT_INSTRUCTION],
    2: [DEFAULT_INSTRUCTION, (16, 16, 32)],
    3: [(16, 16, 4), (16, 16, 32), (16, 16, 64), (16, 16, 128), (32, 16, 64), (32, 16, 128)],
}
_K_WIDTHS = {1: (8, 16), 2: (4, 8, 16)}


def wmma_cta_layout(warps_per_cta: Sequence[int], tiles_per_warp: Sequence[int] = ()) -> LinearLayout:
    """The `cta_layout` of a plain grid of warps, each with a block of adjacent tiles."""
    tiles = tiles_per_warp or [1] * len(warps_per_cta)
    grid = Tile([w * t for w, t in zip(warps_per_cta, tiles)])
    for dim in row_major(len(warps_per_cta)):
        grid.step("register", dim, tiles[dim]).step("warp", dim, warps_per_cta[dim])
    return LinearLayout.from_bases(grid.shape, register=grid.bases["register"], warp=grid.bases["warp"])


class AMDWmmaEncoding(MmaEncoding):
    name = "ttg.amd_wmma"

    version: int
    cta_layout: LinearLayout
    """Register and warp bases, in units of instruction tiles."""
    is_transposed: bool = False
    instr_shape: tuple[int, ...] = DEFAULT_INSTRUCTION
    cga: CGA = ()

    @classmethod
    def from_fields(cls, fields: Fields) -> AMDWmmaEncoding:
        cga = fields.cga()
        if "warpsPerCTA" in fields and "ctaLayout" not in fields:
            warps, tiles = fields.integers("warpsPerCTA"), fields.integers("tilesPerWarp", ())
            require_powers_of_two("warpsPerCTA and tilesPerWarp", warps + tiles)
            require(len(tiles) in (0, len(warps)), "tilesPerWarp needs one entry for each of warpsPerCTA")
            cta_layout = wmma_cta_layout(warps, tiles)
            fields.saw_spelling(Spelling.WMMA_CTA_LAYOUT.earlier)
        else:
            fields.saw_spelling(Spelling.WMMA_CTA_LAYOUT)
            nested = fields.nested("ctaLayout")
            register, warp = nested.bases("register", ()), nested.bases("warp", ())
            rank = fields.integer("rank", next(map(len, register + warp + cga), 2))
            cta_layout = smallest_layout(rank, register=register, warp=warp)
        instruction = fields.integers("instrShape", DEFAULT_INSTRUCTION)
        return cls(fields.integer("version"), cta_layout, fields.flag("isTranspose"), instruction, cga)

    def printed(self, release: Release) -> Printed:
        head: Printed = {"version": self.version, "isTranspose": self.is_transposed}
        tail: Printed = {"instrShape": None if self.instr_shape == DEFAULT_INSTRUCTION else self.instr_shape}
        if release.has(Spelling.WMMA_CTA_LAYOUT):
            bases: Printed = {
                "register": self.cta_layout.bases("register") or None,
                "warp": self.cta_layout.bases("warp"),
            }
            # Triton leaves out the rank and an empty list of warps, and then cannot read its own text back.
            rank = None if self.rank == 2 else self.rank
            return head | {"ctaLayout": bases, "CGALayout": self.cga or None} | tail | {"rank": rank}
        tiles = self.cta_layout.counts("register")
        if self.cta_layout != wmma_cta_layout(self.warps_per_cta, tiles):
            raise TtxformError("this ctaLayout of #ttg.amd_wmma cannot be written for Triton 3.6")
        grid: Printed = {"warpsPerCTA": self.warps_per_cta, "CGALayout": self.cga or None}
        return head | grid | {"tilesPerWarp": tiles if self.cta_layout.register else None} | tail

    def verify(self) -> None:
        require(self.version in _INSTRUCTIONS, f"WMMA has the versions 1 to 3, and no version {self.version}")
        require(
            self.instr_shape in _INSTRUCTIONS[self.version],
            f"version {self.version} of WMMA has no instruction of the shape {list(self.instr_shape)}",
        )
        require(self.rank >= 2, "amd_wmma needs rank 2 or more")
        require_cga(self.cga, self.rank)

    @computed
    def rank(self) -> int:
        return self.cta_layout.rank

    @property
    def warps_per_cta(self) -> tuple[int, ...]:
        return self.cta_layout.counts("warp")

    @property
    def is_generic(self) -> bool:
        return not self.cta_layout.is_one_hot

    def build_layout(self, shape: Shape) -> LinearLayout:
        rows, cols = self.rank - 2, self.rank - 1
        along, across = (cols, rows) if self.is_transposed else (rows, cols)
        tile = Tile(shape, self.cga)
        if self.version == 1:
            tile.step("lane", across, 16).step("lane", along, 2).step("register", along, 8)
        else:
            tile.step("register", along, 8).step("lane", across, 16).step("lane", along, 2)
            tile.step("register", along, self.instr_shape[0] // 16)
        tile.place(register=self.cta_layout.bases("register"), warp=self.cta_layout.bases("warp"))
        return tile.repeat(row_major(self.rank)).finish()

    def verify_operand(self, op_idx: int, k_width: int) -> None:
        require(k_width, "an operand of WMMA needs a kWidth")
        widths = _K_WIDTHS.get(self.version, (k_width,))
        require(
            k_width in widths,
            f"version {self.version} of WMMA takes a kWidth out of {list(widths)}, not {k_width}",
        )

    def operand_layout(self, op_idx: int, k_width: int, shape: Shape) -> LinearLayout:
        k, other = k_dim(op_idx, self.rank), non_k_dim(op_idx, self.rank)
        tile = Tile(shape, cga_replicated_along(self.cga, k)).step("register", k, k_width)
        tile.step("lane", other, 16)
        if self.version == 1:
            tile.skip("lane", 2)
        else:
            tile.step("lane", k, 2)
        tile.step("register", k, max(self.instr_shape[2] // (2 * k_width), 1))
        tile.step("register", other, self.instr_shape[op_idx ^ self.is_transposed] // 16)
        tiles = cga_replicated_along(self.cta_layout.bases("register"), k)
        tile.place(register=filter(any, tiles), warp=cga_replicated_along(self.cta_layout.bases("warp"), k))
        return tile.repeat([k, other, *row_major(self.rank - 2)]).finish()

    def operand_swizzle(
        self, k_width: int, k_is_contiguous: bool, row_length: int, element_bits: int
    ) -> Swizzle:
        if not k_is_contiguous:
            return NO_SWIZZLE
        vec = min(k_width, 128 // element_bits)
        per_phase = max(1024 // element_bits // row_length, 1)
        return vec, per_phase, max(min(self.instr_shape[0] // per_phase, row_length // vec), 1)
