"""What every encoding offers. A dialect adds one by subclassing and filling in the hooks.

A new distributed encoding needs its fields, `from_fields`, `printed`, `rank` and `build_layout`.
Inference, conversion costs and the layout viewer then work on it through its linear layout.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

from xdsl.utils.exceptions import VerifyException

from ttxform.dialects.encodings.cga import CGA
from ttxform.dialects.encodings.fields import Fields, Printed, write_fields
from ttxform.ir.attribute import Interned
from ttxform.linear import LayoutError, LinearLayout, Shape, is_power_of_two, shape_per_cta
from ttxform.linear.padding import Padding
from ttxform.releases import Release

if TYPE_CHECKING:
    from ttxform.ir.attribute_reader import AttributeReader
    from ttxform.ir.attribute_writer import AttributeWriter

T = TypeVar("T")

Swizzle = tuple[int, int, int]
"""vec, perPhase and maxPhase."""
NO_SWIZZLE: Swizzle = (1, 1, 1)


def computed(method: Callable[[Any], T]) -> T:
    """A cached property that a subclass may replace by a field, and the other way round."""
    return cast(T, cached_property(method))


def k_dim(op_idx: int, rank: int) -> int:
    """The dimension of a dot operand that is summed over."""
    return rank - 1 - op_idx


def non_k_dim(op_idx: int, rank: int) -> int:
    return rank - 2 + op_idx


class Encoding(Interned):
    """Says where each element of a tensor or buffer is kept."""

    @computed
    def rank(self) -> int:
        raise NotImplementedError

    @computed
    def cga(self) -> CGA:
        return ()

    @property
    def num_ctas(self) -> int:
        return 1 << len(self.cga)

    def shape_per_cta(self, shape: Sequence[int]) -> Shape:
        """The part of the shape that one CTA holds. A leading ring dimension is not split."""
        ring = len(shape) - self.rank
        return (*shape[:ring], *shape_per_cta(shape[ring:], self.cga))

    def linear_layout(self, shape: Shape) -> LinearLayout:
        """Raises `LayoutError` if the encoding cannot lay out this shape."""
        layout = self._layouts.get(shape)
        if layout is None:
            if len(shape) != self.rank:
                raise LayoutError(f"an encoding of rank {self.rank} cannot lay out the shape {list(shape)}")
            if not all(map(is_power_of_two, shape)):
                raise LayoutError(f"a layout needs extents that are powers of two, not {list(shape)}")
            layout = self._layouts[shape] = self.build_layout(shape)
        return layout

    @cached_property
    def _layouts(self) -> dict[Shape, LinearLayout]:
        return {}

    def build_layout(self, shape: Shape) -> LinearLayout:
        raise NotImplementedError

    @classmethod
    def from_fields(cls, fields: Fields) -> Encoding:
        raise NotImplementedError

    def printed(self, release: Release) -> Printed:
        raise NotImplementedError

    @classmethod
    def read(cls, reader: AttributeReader) -> Encoding:
        reader.expect("<")
        fields = Fields(reader)
        reader.expect(">")
        return cls.from_fields(fields)

    def write(self, writer: AttributeWriter) -> str:
        return f"<{{{write_fields(self.printed(writer.release), writer)}}}>"


class DistributedEncoding(Encoding):
    """The encoding of a tensor: registers of threads. Inputs: register, lane, warp, block."""

    @property
    def is_generic(self) -> bool:
        """Whether its bases may mix dimensions, which only some ops can lower."""
        return False

    @cached_property
    def num_lanes(self) -> int:
        return self.linear_layout((1,) * self.rank).size("lane")

    @cached_property
    def num_warps(self) -> int:
        return self.linear_layout((1,) * self.rank).size("warp")


class DotParent(DistributedEncoding):
    """An encoding that the result of a dot can have, and so the parent of a `#ttg.dot_op`."""

    def verify_operand(self, op_idx: int, k_width: int) -> None:
        raise NotImplementedError

    def allows_k_width(self, op_idx: int, k_width: int) -> bool:
        try:
            self.verify_operand(op_idx, k_width)
        except VerifyException:
            return False
        return True

    def operand_layout(self, op_idx: int, k_width: int, shape: Shape) -> LinearLayout:
        raise NotImplementedError

    def default_k_width(self, element_bits: int) -> int:
        return 0

    def operand_swizzle(
        self, k_width: int, k_is_contiguous: bool, row_length: int, element_bits: int
    ) -> Swizzle:
        """The swizzle of a buffer that an operand is loaded from."""
        return NO_SWIZZLE


class MmaEncoding(DotParent):
    """The accumulator of a matrix instruction."""

    alias = "mma"


class MemoryEncoding(Encoding):
    """The encoding of a memdesc, which may have one more leading dimension: a ring of buffers."""

    def linear_layout(self, shape: Shape) -> LinearLayout:
        """The layout of one buffer of the ring. For a view, pass the allocation's shape."""
        return super().linear_layout(shape[1:] if len(shape) == self.rank + 1 else shape)


class SharedEncoding(MemoryEncoding):
    """Inputs: offset, in elements and before padding, and block."""

    alias = "shared"

    @computed
    def order(self) -> tuple[int, ...]:
        """The dimensions from contiguous to slowest."""
        raise NotImplementedError

    @computed
    def alignment(self) -> int:
        """The bytes to which a buffer is aligned."""
        return 16

    @computed
    def padding(self) -> Padding:
        return ()


def equivalent(a: object, b: object, shape: Shape) -> bool:
    """Whether two encodings keep every element of this shape in the same place."""
    if a is b:
        return True
    if not isinstance(a, Encoding) or not isinstance(b, Encoding) or a.rank != b.rank:
        return False
    if isinstance(a, SharedEncoding) and isinstance(b, SharedEncoding) and a.padding != b.padding:
        return False
    return a.linear_layout(shape) == b.linear_layout(shape)
