"""`#ttg.blocked`: each thread holds a block of elements, tiled over lanes and then warps."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from ttxform.dialects.encodings.base import DotParent, computed, k_dim
from ttxform.dialects.encodings.cga import CGA, cga_replicated_along, cga_splits, default_cga
from ttxform.dialects.encodings.checks import require, require_cga, require_permutation, require_powers_of_two
from ttxform.dialects.encodings.fields import Fields, Printed
from ttxform.linear import LinearLayout, Shape, Tile, row_major
from ttxform.releases import Release


class BlockedEncoding(DotParent):
    name = "ttg.blocked"
    alias = "blocked"

    size_per_thread: tuple[int, ...]
    threads_per_warp: tuple[int, ...]
    warps_per_cta: tuple[int, ...]
    order: tuple[int, ...]
    """The dimensions from fastest to slowest."""
    cga: CGA = ()

    @classmethod
    def from_fields(cls, fields: Fields) -> BlockedEncoding:
        lists = [fields.integers(key) for key in ("sizePerThread", "threadsPerWarp", "warpsPerCTA", "order")]
        cga = fields.cga()
        fields.reject_others()
        return cls(lists[0], lists[1], lists[2], lists[3], cga)

    def printed(self, release: Release) -> Printed:
        return {
            "sizePerThread": self.size_per_thread,
            "threadsPerWarp": self.threads_per_warp,
            "warpsPerCTA": self.warps_per_cta,
            "order": self.order,
            "CGALayout": self.cga or None,
        }

    def verify(self) -> None:
        require(
            len(self.size_per_thread) == len(self.threads_per_warp) == len(self.warps_per_cta) == self.rank,
            "sizePerThread, threadsPerWarp and warpsPerCTA each need as many entries as order",
        )
        require_powers_of_two("sizePerThread", self.size_per_thread)
        require_powers_of_two("threadsPerWarp", self.threads_per_warp)
        require_powers_of_two("warpsPerCTA", self.warps_per_cta)
        require_permutation(self.order)
        require_cga(self.cga, self.rank)

    @computed
    def rank(self) -> int:
        return len(self.order)

    def build_layout(self, shape: Shape) -> LinearLayout:
        return self._fit(Tile(shape, self.cga), self.size_per_thread).without_zero_registers()

    def verify_operand(self, op_idx: int, k_width: int) -> None:
        require(not k_width, "an operand of a blocked dot takes no kWidth")

    def operand_layout(self, op_idx: int, k_width: int, shape: Shape) -> LinearLayout:
        k = k_dim(op_idx, self.rank)
        sizes = [shape[k] if d == k else size for d, size in enumerate(self.size_per_thread)]
        return self._fit(Tile(shape, cga_replicated_along(self.cga, k)), sizes, skipped=k)

    def _fit(self, tile: Tile, sizes: Sequence[int], skipped: int = -1) -> LinearLayout:
        tile.steps("register", sizes, self.order)
        tile.steps("lane", self.threads_per_warp, self.order, skipped)
        tile.steps("warp", self.warps_per_cta, self.order, skipped)
        return tile.repeat(self.order).finish()


def spread(
    shape: Sequence[int],
    size_per_thread: Sequence[int],
    order: Sequence[int],
    warps: int,
    lanes: int,
    cga: CGA | int = 1,
) -> BlockedEncoding:
    """Deals lanes, then warps, to the dimensions in `order`. `cga` may be a number of CTAs.

    >>> tile = spread((64, 128), (1, 8), (1, 0), warps=4, lanes=32)
    >>> tile.threads_per_warp, tile.warps_per_cta
    ((2, 16), (4, 1))
    """
    if isinstance(cga, int):
        cga = default_cga(shape, size_per_thread, order, cga)
    splits = cga_splits(cga, len(shape))
    threads_per_warp, warps_per_cta = [1] * len(shape), [1] * len(shape)
    for dim in order:
        wanted = lanes * warps
        if dim != order[-1]:
            wanted = min(wanted, max(1, shape[dim] // splits[dim] // size_per_thread[dim]))
        threads_per_warp[dim] = min(wanted, lanes)
        warps_per_cta[dim] = wanted // threads_per_warp[dim]
        lanes //= threads_per_warp[dim]
        warps //= warps_per_cta[dim]
    return BlockedEncoding(
        tuple(size_per_thread), tuple(threads_per_warp), tuple(warps_per_cta), tuple(order), cga
    )


@cache
def default_encoding(shape: Shape, warps: int, lanes: int, ctas: int = 1) -> BlockedEncoding:
    """One element to a thread, row-major."""
    return spread(shape, (1,) * len(shape), row_major(len(shape)), warps, lanes, ctas)
