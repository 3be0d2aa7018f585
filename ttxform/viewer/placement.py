"""An encoding on a shape, and the questions that users ask about it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from math import prod

from ttxform.cost.banks import BANK_BYTES
from ttxform.dialects.encodings import DistributedEncoding, Encoding, SharedEncoding
from ttxform.linear import LinearLayout, Shape, Span, log2
from ttxform.linear.gf2 import all_combinations
from ttxform.linear.padding import Padding, padded_offset, padded_size
from ttxform.targets import Target


@dataclass(frozen=True)
class Placement:
    encoding: Encoding
    shape: Shape
    element: str
    element_bits: int
    target: Target

    @cached_property
    def layout(self) -> LinearLayout:
        return self.encoding.linear_layout(self.shape)

    @property
    def kind(self) -> str:
        if isinstance(self.encoding, DistributedEncoding):
            return "distributed"
        return "shared" if isinstance(self.encoding, SharedEncoding) else "tensor_memory"

    @property
    def title(self) -> str:
        return "x".join([*map(str, self.layout.shape), self.element])

    @property
    def element_bytes(self) -> int:
        return max(self.element_bits // 8, 1)

    @property
    def padding(self) -> Padding:
        return self.encoding.padding if isinstance(self.encoding, SharedEncoding) else ()

    @property
    def copies(self) -> int:
        """How many places hold each element."""
        return prod(map(self.layout.size, self.layout.columns)) // prod(self.layout.shape)

    @property
    def buffer_bytes(self) -> int:
        return padded_size(self.layout.size("offset"), self.padding) * self.element_bytes

    @cached_property
    def _kernel(self) -> list[int]:
        """Packed hardware indices that span all copies of element 0. XOR moves them to any other element."""
        span, kernel = Span(), []
        for bit, basis in enumerate(b for bases in self.layout.columns.values() for b in bases):
            if not span.add(basis):
                kernel.append(1 << bit ^ (span.solve(basis) or 0))
        return kernel

    def holders(self, index: int, limit: int | None = None) -> list[dict[str, int]]:
        """The places of the element with this row-major index, in ascending order."""
        first = self.layout.span.solve(index) or 0
        kernel = self._kernel if limit is None else self._kernel[: log2(limit)]
        return [self.layout.unpack(first ^ step) for step in all_combinations(kernel)]

    def thread(self, place: dict[str, int]) -> int:
        return place["warp"] * self.layout.size("lane") + place["lane"]

    def offset(self, place: dict[str, int]) -> int:
        """The offset in elements, pads included."""
        return padded_offset(place["offset"], self.padding)

    def bank(self, place: dict[str, int]) -> int:
        return self.offset(place) * self.element_bytes // BANK_BYTES % self.target.banks

    def label(self, place: dict[str, int]) -> str:
        """`T5:2` is register 2 of thread 5, and `B1:` in front names the CTA."""
        cta = f"B{place['block']}:" if self.layout.block else ""
        if self.kind == "distributed":
            return f"{cta}T{self.thread(place)}:{place['register']}"
        if self.kind == "tensor_memory":
            return f"{cta}{place['row']}:{place['col']}"
        partition = f"P{place['partition']}:" if "partition" in place else ""
        return f"{cta}{partition}{self.offset(place)}"
