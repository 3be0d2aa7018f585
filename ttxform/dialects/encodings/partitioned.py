"""`#ttg.partitioned_shared`: pieces of a tensor dealt out to separate shared-memory allocations."""

from __future__ import annotations

from ttxform.dialects.encodings.base import SharedEncoding, computed
from ttxform.dialects.encodings.cga import CGA
from ttxform.dialects.encodings.checks import require
from ttxform.dialects.encodings.fields import Fields, Printed
from ttxform.linear import Basis, LayoutError, LinearLayout, Shape, bits_of, is_power_of_two
from ttxform.linear.padding import Padding
from ttxform.releases import Release


class PartitionedSharedEncoding(SharedEncoding):
    """Piece i goes to partition i mod `num_partitions`. Its layout has a third input, "partition"."""

    name = "ttg.partitioned_shared"

    num_partitions: int
    num_groups: int
    partition_dim: int
    partition_layout: SharedEncoding

    @classmethod
    def from_fields(cls, fields: Fields) -> PartitionedSharedEncoding:
        partitions, groups, dim = map(fields.integer, ("numPartitions", "numGroups", "partitionDim"))
        inner = fields.attribute("partitionLayout", SharedEncoding, "a shared-memory encoding")
        fields.reject_others()
        return cls(partitions, groups, dim, inner)

    def printed(self, release: Release) -> Printed:
        return {
            "numPartitions": self.num_partitions,
            "numGroups": self.num_groups,
            "partitionDim": self.partition_dim,
            "partitionLayout": self.partition_layout,
        }

    def verify(self) -> None:
        require(
            is_power_of_two(self.num_partitions) and self.num_partitions >= 2,
            f"numPartitions is 2, 4, 8 and so on, not {self.num_partitions}",
        )
        require(is_power_of_two(self.num_groups), f"numGroups is 1, 2, 4 and so on, not {self.num_groups}")
        require(
            self.partition_dim < self.rank,
            f"a layout of rank {self.rank} has no dimension {self.partition_dim} to partition",
        )
        require(
            not isinstance(self.partition_layout, PartitionedSharedEncoding), "partitions cannot be nested"
        )

    @computed
    def rank(self) -> int:
        return self.partition_layout.rank

    @computed
    def cga(self) -> CGA:
        return self.partition_layout.cga

    @computed
    def order(self) -> tuple[int, ...]:
        return self.partition_layout.order

    @computed
    def padding(self) -> Padding:
        return self.partition_layout.padding

    def build_layout(self, shape: Shape) -> LinearLayout:
        dim, pieces = self.partition_dim, self.num_partitions * self.num_groups
        extent = self.shape_per_cta(shape)[dim] // pieces
        if not extent:
            raise LayoutError(f"an extent of {shape[dim]} cannot be cut into {pieces} pieces")
        piece = self.partition_layout.linear_layout((*shape[:dim], shape[dim] // pieces, *shape[dim + 1 :]))

        def along(value: int) -> Basis:
            return tuple(value * (d == dim) for d in range(self.rank))

        groups = [along(extent * self.num_partitions * bit) for bit in bits_of(self.num_groups)]
        return LinearLayout.from_bases(
            shape,
            offset=[*piece.bases("offset"), *groups],
            partition=[along(extent * bit) for bit in bits_of(self.num_partitions)],
            block=[(*b[:dim], b[dim] * pieces, *b[dim + 1 :]) for b in piece.bases("block")],
        )
