"""NVIDIA's own descriptor type and attributes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from xdsl.ir import Attribute

from ttxform.dialects.tt.types import CACHE_MODIFIERS, BlockDescriptorType
from ttxform.ir.attribute import Interned, KeywordAttr
from ttxform.ir.constants import FloatBits, splat_raw
from ttxform.ir.op import require
from ttxform.ir.types import f32

if TYPE_CHECKING:
    from ttxform.ir.attribute_reader import AttributeReader
    from ttxform.ir.attribute_writer import AttributeWriter

EVICTION_PRIORITIES = ("none", "evict_normal", "evict_unchanged", "evict_first", "evict_last", "no_allocate")


class TensorDescIm2ColType(BlockDescriptorType):
    """Describes an image that is read as a matrix of pixels by channels."""

    name = "ttng.tensordesc_im2col"

    def verify(self) -> None:
        super().verify()
        require(len(self.dims) == 2, f"needs a block of rank 2, not {list(self.dims)}")


class NvidiaCachePolicy(Interned):
    name = "ttng.cache_policy"
    cache_modifier: str = "none"
    l1: str = "none"
    l2_primary: str = "none"
    l2_secondary: str = "none"
    l2_fraction: Attribute | None = None
    l2_prefetch_size: Attribute | None = None

    @classmethod
    def read(cls, reader: AttributeReader) -> Interned:
        readers: dict[str, Any] = dict.fromkeys(cls.field_names, reader.identifier)
        readers["l2_fraction"] = readers["l2_prefetch_size"] = reader.attribute
        return cls(**reader.fields("<>", readers))

    def write(self, writer: AttributeWriter) -> str:
        given = [
            f"{name} = {value if isinstance(value, str) else writer.attribute(value)}"
            for name, value in zip(self.field_names, self.field_values())
            if value not in ("none", None)
        ]
        return f"<{', '.join(given)}>"

    def verify(self) -> None:
        require(self.cache_modifier in CACHE_MODIFIERS, f"unknown cache modifier '{self.cache_modifier}'")
        require(self.l1 in EVICTION_PRIORITIES, f"unknown eviction priority '{self.l1}'")
        require("none" in (self.cache_modifier, self.l1), "a cache modifier excludes an L1 priority")
        fraction = self.l2_fraction
        if (self.l2_primary, self.l2_secondary, fraction) != ("none", "none", None):
            require(self.l2_primary in EVICTION_PRIORITIES[1:-1], f"l2_primary cannot be {self.l2_primary}")
            secondary = self.l2_secondary in ("evict_unchanged", "evict_first")
            require(secondary, "l2_secondary must be evict_unchanged or evict_first")
            share = isinstance(fraction, FloatBits) and fraction.type == f32 and 0 < fraction.value <= 1
            require(share, "l2_fraction must be an f32 above 0 and at most 1")
        size = self.l2_prefetch_size
        require(
            size is None or splat_raw(size) in (64, 128, 256), "an L2 prefetch fetches 64, 128 or 256 bytes"
        )


class RedOpAttr(KeywordAttr):
    """How a load from tensor memory also reduces each row."""

    name = "ttng.redOp"
    keywords = ("min", "max")
