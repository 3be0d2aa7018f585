"""Linear layouts over GF(2). Nothing here knows about IR."""

from ttxform.linear.gf2 import Span, bits_of, is_power_of_two, log2
from ttxform.linear.layout import (
    DISTRIBUTED_INPUTS,
    SHARED_INPUTS,
    TENSOR_MEMORY_INPUTS,
    Basis,
    LayoutError,
    LinearLayout,
    Shape,
    row_major,
)
from ttxform.linear.tile import Tile, shape_per_cta

__all__ = [
    "DISTRIBUTED_INPUTS",
    "SHARED_INPUTS",
    "TENSOR_MEMORY_INPUTS",
    "Basis",
    "LayoutError",
    "LinearLayout",
    "Shape",
    "Span",
    "Tile",
    "bits_of",
    "is_power_of_two",
    "log2",
    "row_major",
    "shape_per_cta",
]
