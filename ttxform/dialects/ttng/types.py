"""NVIDIA's own descriptor type and attributes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from xdsl.ir import Attribute

from ttxform.dialects.tt.types import CACHE_MODIFIERS, BlockDescriptorType
from ttxform.ir.attribute import Interned, KeywordAttr
from ttxform.ir.constants import FloatBits, splat_raw
from ttxform.ir.op import require

if TYPE_CHECKING:
    from ttxform.ir.attribute_writer import AttributeWriter
    from ttxform.syntax.attribute_reader import AttributeReader

EVICTION_PRIORITIES = ("none", "evict_normal", "evict_unchanged", "evict_first", "evict_last", "no_allocate")


class TensorDescIm2ColType(BlockDescriptorType):
    """Describes an image that is read as a matrix of pixels by channels."""

    name = "ttng.tensordesc_im2col"

    def verify(self) -> None:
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
        for priority in (self.l1, self.l2_primary, self.l2_secondary):
            require(priority in EVICTION_PRIORITIES, f"unknown eviction priority '{priority}'")
        fraction = self.l2_fraction
        require(
            fraction is None or (isinstance(fraction, FloatBits) and 0 < fraction.value <= 1),
            "l2_fraction must be a float above 0 and at most 1",
        )
        size = self.l2_prefetch_size
        require(size is None or splat_raw(size) in (64, 128, 256), "l2_prefetch_size must be 64, 128 or 256")


class RedOpAttr(KeywordAttr):
    """How a load from tensor memory also reduces each row."""

    name = "ttng.redOp"
    keywords = ("min", "max")
