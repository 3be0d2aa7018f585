"""Intel's encodings, as linear layouts."""

from __future__ import annotations

from ttxform.dialects.encodings.base import DistributedEncoding, DotParent, MmaEncoding, computed, k_dim
from ttxform.dialects.encodings.checks import require, require_permutation, require_powers_of_two
from ttxform.dialects.encodings.fields import Fields, Printed
from ttxform.dialects.ttig.attributes import also_with_old_prefix
from ttxform.linear import LinearLayout, Shape, Tile, row_major
from ttxform.releases import Release


def _fill(tile: Tile, lanes: int, along: int, width: int, across: int, height: int) -> Tile:
    """Lays lanes on `width` places along one dimension, then across; registers cover what is left."""
    side_by_side = min(lanes, width)
    tile.step("lane", along, side_by_side).step("register", along, width // side_by_side)
    tile.step("lane", across, lanes // side_by_side)
    return tile.step("register", across, max(height * side_by_side // lanes, 1))


class DpasEncoding(MmaEncoding):
    """The accumulator of the systolic dot instruction: `repeat_count` rows of `execution_size` columns.

    >>> dpas = DpasEncoding(8, 8, 16, 2, 16, (1, 1), (1, 1))
    >>> layout = dpas.linear_layout((8, 16))
    >>> layout.bases("lane"), layout.bases("register")
    (((0, 1), (0, 2), (0, 4), (0, 8)), ((1, 0), (2, 0), (4, 0)))
    """

    name = "ttig.dpas"
    packs_operands_differently = True

    repeat_count: int
    systolic_depth: int
    execution_size: int
    ops_per_channel: int
    """The elements in 32 bits of an operand."""
    threads_per_warp: int
    warps_per_cta: tuple[int, ...]
    rep_cluster: tuple[int, ...]
    """Adjacent instruction tiles of one warp."""
    fp4_k_pack: int = 0

    @classmethod
    def from_fields(cls, fields: Fields) -> DpasEncoding:
        keys = "repeatCount", "systolicDepth", "executionSize", "opsPerChan", "threadsPerWarp"
        repeats, depth, columns, packed, lanes = map(fields.integer, keys)
        warps = fields.integers("warpsPerCTA")
        cluster = fields.integers("repCluster", (1,) * len(warps))
        return cls(repeats, depth, columns, packed, lanes, warps, cluster, fields.integer("fp4KPack", 0))

    def printed(self, release: Release) -> Printed:
        batch, k = (1,) * (self.rank - 2), self.systolic_depth * self.ops_per_channel
        m, n = self.repeat_count * self.rep_cluster[-2], self.execution_size * self.rep_cluster[-1]
        return {
            "repeatCount": self.repeat_count,
            "systolicDepth": self.systolic_depth,
            "executionSize": self.execution_size,
            "opsPerChan": self.ops_per_channel,
            "fp4KPack": self.fp4_k_pack or None,
            "threadsPerWarp": self.threads_per_warp,
            "warpsPerCTA": self.warps_per_cta,
            "repCluster": self.rep_cluster,
            "A": (*batch, m, k),
            "B": (*batch, k, n),
            "C": (*batch, m, n),
        }

    def verify(self) -> None:
        require(1 <= self.repeat_count <= 8, f"repeatCount must be from 1 to 8, not {self.repeat_count}")
        require(self.systolic_depth == 8, f"systolicDepth must be 8, not {self.systolic_depth}")
        require(
            self.ops_per_channel in (1, 2, 4),
            f"a channel takes 1, 2 or 4 operands, but opsPerChan is {self.ops_per_channel}",
        )
        require_powers_of_two(
            "executionSize and threadsPerWarp", (self.execution_size, self.threads_per_warp)
        )
        require(self.threads_per_warp >= self.execution_size, "threadsPerWarp must be at least executionSize")
        require(
            self.rank == len(self.rep_cluster) in (2, 3),
            "warpsPerCTA and repCluster must both have rank 2 or 3",
        )
        require_powers_of_two("warpsPerCTA and repCluster", self.warps_per_cta + self.rep_cluster)
        packs_fp4 = (self.fp4_k_pack, self.ops_per_channel) == (2, 4)
        require(packs_fp4 or not self.fp4_k_pack, "fp4KPack can only be 2, with opsPerChan = 4")

    @computed
    def rank(self) -> int:
        return len(self.warps_per_cta)

    def build_layout(self, shape: Shape) -> LinearLayout:
        m, n = self.rank - 2, self.rank - 1
        tile = _fill(Tile(shape), self.threads_per_warp, n, self.execution_size, m, self.repeat_count)
        tile.step("register", n, self.rep_cluster[n]).step("register", m, self.rep_cluster[m])
        return (
            tile.steps("warp", self.warps_per_cta, row_major(self.rank)).repeat(row_major(self.rank)).finish()
        )

    def k_width(self, op_idx: int) -> int:
        """The elements in one packed word, which has 16 bits for A and 32 for B."""
        return self.ops_per_channel if op_idx else max(1, self.ops_per_channel // 2)

    def verify_operand(self, op_idx: int, k_width: int) -> None:
        wanted = self.k_width(op_idx)
        fits = k_width in (wanted, wanted * (self.fp4_k_pack or 1))
        require(fits, f"ttg.dot_op kWidth must be {wanted} for operand {op_idx} of this DPAS parent")

    def operand_layout(self, op_idx: int, k_width: int, shape: Shape) -> LinearLayout:
        k, other = k_dim(op_idx, self.rank), self.rank - 2 + op_idx
        tile, lanes = Tile(shape).step("register", k, k_width), self.threads_per_warp
        if op_idx == 0:
            columns = self.systolic_depth * self.ops_per_channel // self.k_width(0)
            _fill(tile, lanes, k, columns, other, self.repeat_count)
        else:
            _fill(tile, lanes, other, self.execution_size, k, self.systolic_depth)
        tile.step("register", other, self.rep_cluster[other])
        tile.steps("warp", self.warps_per_cta, row_major(self.rank), skipped=k)
        return tile.repeat([k, other, *range(self.rank - 2)]).finish()


class WarpEncoding(DotParent):
    """The part of a tensor that one warp works on, whatever the number of warps."""

    name = "ttig.warp"
    alias = "warp"
    describes_one_warp = True

    size_per_thread: tuple[int, ...]
    threads_per_warp: tuple[int, ...]
    order: tuple[int, ...]

    @classmethod
    def from_fields(cls, fields: Fields) -> WarpEncoding:
        return cls(*map(fields.integers, ("sizePerThread", "threadsPerWarp", "order")))

    def printed(self, release: Release) -> Printed:
        return {
            "sizePerThread": self.size_per_thread,
            "threadsPerWarp": self.threads_per_warp,
            "order": self.order,
        }

    def verify(self) -> None:
        alike = len(self.size_per_thread) == len(self.threads_per_warp) == self.rank
        require(alike, "sizePerThread and threadsPerWarp each need as many entries as order")
        require_powers_of_two(
            "sizePerThread and threadsPerWarp", self.size_per_thread + self.threads_per_warp
        )
        require_permutation(self.order)

    @computed
    def rank(self) -> int:
        return len(self.order)

    def build_layout(self, shape: Shape) -> LinearLayout:
        tile = Tile(shape).steps("register", self.size_per_thread, self.order)
        return tile.steps("lane", self.threads_per_warp, self.order).repeat(self.order).finish()

    def verify_operand(self, op_idx: int, k_width: int) -> None:
        require(not k_width, "ttg.dot_op takes no kWidth for a warp parent")

    def operand_layout(self, op_idx: int, k_width: int, shape: Shape) -> LinearLayout:
        k = k_dim(op_idx, self.rank)
        sizes = [shape[k] if dim == k else size for dim, size in enumerate(self.size_per_thread)]
        tile = Tile(shape).steps("register", sizes, self.order)
        return tile.steps("lane", self.threads_per_warp, self.order, skipped=k).repeat(self.order).finish()


class Subgroup2DBlockEncoding(DistributedEncoding):
    """What a 2D block load delivers. The warps along K, which is `order[0]`, hold copies."""

    name = "ttig.subgroup_2d_block"
    alias = "mma"

    warps_per_cta: tuple[int, ...]
    instr_shape: tuple[int, ...]
    num_blocks: int
    order: tuple[int, ...]
    k_width: int
    threads_per_warp: int

    @classmethod
    def from_fields(cls, fields: Fields) -> Subgroup2DBlockEncoding:
        warps, tile, order = map(fields.integers, ("warpsPerCTA", "instrShape", "order"))
        blocks, k_width, lanes = map(fields.integer, ("numBlocks", "kWidth", "threadsPerWarp"))
        return cls(warps, tile, blocks, order, k_width, lanes)

    def write(self, writer: object) -> str:
        return (
            f"<{{warpsPerCTA = {list(self.warps_per_cta)}, instrShape = {list(self.instr_shape)}, "
            f"numBlocks={self.num_blocks}, order={list(self.order)}, kWidth={self.k_width}, "
            f"threadsPerWarp={self.threads_per_warp}}}>"
        )

    def verify(self) -> None:
        alike = len(self.warps_per_cta) == len(self.instr_shape) == self.rank == 2
        require(alike, "warpsPerCTA, instrShape and order must have rank 2")
        require_permutation(self.order)
        sizes = (*self.warps_per_cta, *self.instr_shape, self.num_blocks, self.k_width, self.threads_per_warp)
        require_powers_of_two("the sizes of a 2D block encoding", sizes)

    @computed
    def rank(self) -> int:
        return len(self.order)

    def build_layout(self, shape: Shape) -> LinearLayout:
        (height, width), lanes = self.instr_shape, self.threads_per_warp
        tile = Tile(shape).step("register", 1, max(width // lanes, 1))
        _fill(tile, lanes, 1, min(width, lanes), 0, height).step("register", 1, self.num_blocks)
        return (
            tile.steps("warp", self.warps_per_cta, (1, 0), skipped=self.order[0]).repeat(self.order).finish()
        )


also_with_old_prefix(DpasEncoding, WarpEncoding, Subgroup2DBlockEncoding)
