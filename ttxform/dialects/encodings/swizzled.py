"""Shared-memory encodings that XOR each row's columns with a phase."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from ttxform.dialects.encodings.base import SharedEncoding, computed
from ttxform.dialects.encodings.cga import CGA
from ttxform.dialects.encodings.checks import require_cga, require_permutation
from ttxform.dialects.encodings.derived import DotOperandEncoding
from ttxform.dialects.encodings.fields import Fields, Printed
from ttxform.linear import SHARED_INPUTS, LayoutError, LinearLayout, Shape, Tile, bits_of, shape_per_cta
from ttxform.releases import Release


class PhasedEncoding(SharedEncoding):
    """Row r has its groups of `vec` columns XORed with `phase(r)`."""

    vec: int
    per_phase: int
    max_phase: int
    order: tuple[int, ...]
    cga: CGA = ()

    @classmethod
    def from_fields(cls, fields: Fields) -> Self:
        vec, per_phase, max_phase = (fields.integer(key, 0) for key in ("vec", "perPhase", "maxPhase"))
        order, cga = fields.integers("order"), fields.cga()
        fields.reject_others()
        return cls(vec, per_phase, max_phase, order, cga)

    def printed(self, release: Release) -> Printed:
        swizzle: Printed = {"vec": self.vec, "perPhase": self.per_phase, "maxPhase": self.max_phase}
        return swizzle | {"order": self.order, "CGALayout": self.cga or None}

    def verify(self) -> None:
        require_permutation(self.order)
        require_cga(self.cga, self.rank)

    @computed
    def rank(self) -> int:
        return len(self.order)

    def phase(self, row: int) -> int:
        return row // self.per_phase % self.max_phase

    def build_layout(self, shape: Shape) -> LinearLayout:
        tile = Tile(shape, self.cga, SHARED_INPUTS).repeat(self.order[:1], "offset")
        if self.rank > 1:
            if not self.per_phase or not self.max_phase:
                raise LayoutError("perPhase and maxPhase must be positive")
            col, row = self.order[:2]
            for bit in bits_of(tile.per_cta[row]):
                tile.step("offset", row, 2).shear("offset", col, self.vec * self.phase(bit))
        return tile.repeat(self.order[2:], "offset").finish()


class SwizzledSharedEncoding(PhasedEncoding):
    name = "ttg.swizzled_shared"


class AMDRotatingSharedEncoding(PhasedEncoding):
    """The pattern of phases itself changes from one block of rows to the next."""

    name = "ttg.amd_rotating_shared"

    def phase(self, row: int) -> int:
        group = row // self.per_phase
        return group % self.max_phase ^ group // self.max_phase % self.max_phase


def operand_swizzle(
    operand: DotOperandEncoding,
    shape: Sequence[int],
    order: Sequence[int],
    element_bits: int,
    cga: CGA = (),
    transposed: bool = False,
) -> SwizzledSharedEncoding:
    """The encoding of a buffer that feeds a dot operand, through a transpose if `transposed`."""
    k_is_contiguous = (order[0] == operand.k_dim) != transposed
    row_length = shape_per_cta(shape, cga)[order[0]]
    swizzle = operand.parent.operand_swizzle(operand.k_width, k_is_contiguous, row_length, element_bits)
    return SwizzledSharedEncoding(*swizzle, tuple(order), cga)
