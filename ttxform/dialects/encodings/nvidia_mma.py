"""`#ttg.nvidia_mma`: the accumulator of `mma.sync` (version 2) or `wgmma` (version 3)."""

from __future__ import annotations

from ttxform.dialects.encodings.base import MmaEncoding, Swizzle, computed, k_dim, non_k_dim
from ttxform.dialects.encodings.cga import CGA, cga_replicated_along
from ttxform.dialects.encodings.checks import require, require_cga
from ttxform.dialects.encodings.fields import Fields, Printed
from ttxform.linear import LayoutError, LinearLayout, Shape, Tile, row_major
from ttxform.releases import Release


def mma_swizzle(k_width: int, k_is_contiguous: bool, row_length: int, element_bits: int) -> Swizzle:
    """The swizzle from which tiles of 8 rows are read without bank conflicts."""
    vec, stride = 4 * k_width, 4 if element_bits == 64 else 8
    if not k_is_contiguous:
        vec, stride = stride, vec
    per_phase = max(1024 // (element_bits * row_length), 1)
    phases = max(min(stride, 1024 // (vec * element_bits)), 1)
    return vec, per_phase, max(phases // per_phase, 1)


class NvidiaMmaEncoding(MmaEncoding):
    name = "ttg.nvidia_mma"

    version_major: int
    version_minor: int
    warps_per_cta: tuple[int, ...]
    instr_shape: tuple[int, ...]
    """[.., m, n] in version 2; [m, n, k] in version 3."""
    cga: CGA = ()

    @classmethod
    def from_fields(cls, fields: Fields) -> NvidiaMmaEncoding:
        major, minor = fields.integer("versionMajor"), fields.integer("versionMinor", 0)
        return cls(
            major, minor, fields.integers("warpsPerCTA"), fields.integers("instrShape", ()), fields.cga()
        )

    def printed(self, release: Release) -> Printed:
        return {
            "versionMajor": self.version_major,
            "versionMinor": self.version_minor,
            "warpsPerCTA": self.warps_per_cta,
            "CGALayout": self.cga or None,
            "instrShape": self.instr_shape,
        }

    def verify(self) -> None:
        require(
            self.version_major in (2, 3),
            f"versionMajor is 2 for mma.sync and 3 for wgmma, never {self.version_major}",
        )
        require_cga(self.cga, self.rank)

    @computed
    def rank(self) -> int:
        return len(self.warps_per_cta)

    @property
    def is_hopper(self) -> bool:
        return self.version_major == 3

    @property
    def warp_order(self) -> tuple[int, ...]:
        order = row_major(self.rank)
        return (order[1], order[0], *order[2:]) if self.is_hopper else order

    def _instruction(self) -> tuple[int, int]:
        if self.rank < 2 or len(self.instr_shape) < 2:
            raise LayoutError("warpsPerCTA and instrShape need two entries or more")
        m, n = self.instr_shape[:2] if self.is_hopper else self.instr_shape[-2:]
        if min(m, n) < 8:
            raise LayoutError(f"no instruction has the shape {list(self.instr_shape)}")
        return m, n

    def build_layout(self, shape: Shape) -> LinearLayout:
        m, n = self._instruction()
        rows, cols = self.rank - 2, self.rank - 1
        tile = Tile(shape, self.cga).step("register", cols, 2).step("lane", cols, 4).step("lane", rows, 8)
        tile.step("register", rows, m // 8).step("register", cols, n // 8)
        return tile.steps("warp", self.warps_per_cta, self.warp_order).repeat(row_major(self.rank)).finish()

    def default_k_width(self, element_bits: int) -> int:
        return max(32 // element_bits, 1)

    def verify_operand(self, op_idx: int, k_width: int) -> None:
        require(k_width, "an operand of #ttg.nvidia_mma needs a kWidth")
        require(
            op_idx == 0 or not self.is_hopper,
            "wgmma reads operand B from shared memory, so only opIdx 0 has a layout in registers",
        )

    def operand_layout(self, op_idx: int, k_width: int, shape: Shape) -> LinearLayout:
        m, _ = self._instruction()
        k, other = k_dim(op_idx, self.rank), non_k_dim(op_idx, self.rank)
        tile = Tile(shape, cga_replicated_along(self.cga, k))
        tile.step("register", k, k_width).step("lane", k, 4).step("lane", other, 8)
        tile.step("register", other, m // 8 if op_idx == 0 else 1).step("register", k, 2 if m == 16 else 1)
        tile.steps("warp", self.warps_per_cta, self.warp_order, skipped=k)
        return tile.repeat([k, other, *row_major(self.rank - 2)]).finish()

    def operand_swizzle(
        self, k_width: int, k_is_contiguous: bool, row_length: int, element_bits: int
    ) -> Swizzle:
        return mma_swizzle(k_width, k_is_contiguous, row_length, element_bits)
