"""Encodings that are defined by another: `#ttg.slice` and `#ttg.dot_op`."""

from __future__ import annotations

from ttxform.dialects.encodings.base import DistributedEncoding, DotParent, computed, k_dim
from ttxform.dialects.encodings.cga import CGA, cga_replicated_along, cga_without_dim
from ttxform.dialects.encodings.checks import require
from ttxform.dialects.encodings.fields import Fields, Printed
from ttxform.linear import LinearLayout, Shape
from ttxform.releases import Release


class SliceEncoding(DistributedEncoding):
    """The parent with one dimension removed. Threads that lay along it hold copies."""

    name = "ttg.slice"

    dim: int
    parent: DistributedEncoding

    @classmethod
    def from_fields(cls, fields: Fields) -> SliceEncoding:
        return cls(
            fields.integer("dim"), fields.attribute("parent", DistributedEncoding, "a distributed encoding")
        )

    def printed(self, release: Release) -> Printed:
        return {"dim": self.dim, "parent": self.parent}

    def verify(self) -> None:
        rank = self.parent.rank
        require(rank >= 2, "a slice of a parent with one dimension would have none")
        require(self.dim < rank, f"a parent of rank {rank} has no dimension {self.dim} to slice off")

    @computed
    def rank(self) -> int:
        return self.parent.rank - 1

    @computed
    def cga(self) -> CGA:
        return cga_without_dim(self.parent.cga, self.dim)

    @property
    def is_generic(self) -> bool:
        return self.parent.is_generic

    def build_layout(self, shape: Shape) -> LinearLayout:
        padded = self.parent.linear_layout((*shape[: self.dim], 1, *shape[self.dim :]))
        return padded.reshape(shape).without_zero_registers()


class DotOperandEncoding(DistributedEncoding):
    """Operand A (0) or B (1) of a dot whose result has the parent encoding."""

    name = "ttg.dot_op"

    op_idx: int
    parent: DotParent
    k_width: int = 0
    """The consecutive elements along K that one thread holds."""

    @classmethod
    def from_fields(cls, fields: Fields) -> DotOperandEncoding:
        op_idx, k_width = fields.integer("opIdx"), fields.integer("kWidth", 0)
        parent = fields.attribute("parent", DotParent, "a blocked or matrix-instruction encoding")
        fields.reject_others()
        return cls(op_idx, parent, k_width)

    def printed(self, release: Release) -> Printed:
        return {"opIdx": self.op_idx, "parent": self.parent, "kWidth": self.k_width or None}

    def verify(self) -> None:
        require(self.op_idx in (0, 1), f"a dot has the operands 0 and 1, but opIdx is {self.op_idx}")
        self.parent.verify_operand(self.op_idx, self.k_width)
        require(self.rank >= 2, "ttg.dot_op needs a parent of rank 2 or more")

    @computed
    def rank(self) -> int:
        return self.parent.rank

    @property
    def k_dim(self) -> int:
        return k_dim(self.op_idx, self.rank)

    @computed
    def cga(self) -> CGA:
        return cga_replicated_along(self.parent.cga, self.k_dim)

    @property
    def is_generic(self) -> bool:
        return self.parent.is_generic

    def build_layout(self, shape: Shape) -> LinearLayout:
        return self.parent.operand_layout(self.op_idx, self.k_width, shape)


def dot_operand(op_idx: int, parent: DotParent, element_bits: int) -> DotOperandEncoding:
    """The encoding of an operand, with the kWidth that the parent's instruction takes for its elements."""
    return DotOperandEncoding(op_idx, parent, parent.default_k_width(element_bits))
