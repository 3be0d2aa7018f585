"""What one `ttg.convert_layout` takes: nothing, shuffles, or a round trip through shared memory."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from math import prod

from ttxform.cost.staging import staging
from ttxform.dialects.encodings import layout_of
from ttxform.ir.types import TensorType, bit_width
from ttxform.linear import LinearLayout
from ttxform.linear.movement import lane_register_swaps, stays_in_cta, stays_in_thread, stays_in_warp
from ttxform.releases import NEWEST, Release, Scratch
from ttxform.targets import Target, parse_target

WIDEST_ACCESS_BITS = 128


class ConversionKind(IntEnum):
    """In order of cost."""

    REGISTERS = 0
    SHUFFLE = 1
    SHARED = 2

    def __str__(self) -> str:
        return ("register-only", "shuffle", "shared memory")[self]


@dataclass(frozen=True)
class Conversion:
    kind: ConversionKind
    bytes: int
    """The size of one CTA's part of the tensor."""
    scratch_bytes: int = 0
    """The shared memory that Triton allocates."""
    rounds: int = 0
    """How often the scratch buffer is filled and read, with barriers between."""
    vector_bytes: int = 0
    """The width of each access to the scratch buffer."""
    crosses_ctas: bool = False


def conversion_kind(
    source: LinearLayout, result: LinearLayout, force_shuffle: bool = False
) -> ConversionKind:
    if stays_in_thread(source, result):
        return ConversionKind.REGISTERS
    if not stays_in_warp(source, result) or not (source.is_one_hot and result.is_one_hot):
        return ConversionKind.SHARED
    if force_shuffle or lane_register_swaps(source, result) <= 1:
        return ConversionKind.SHUFFLE
    return ConversionKind.SHARED


@cache
def layout_conversion(
    source: LinearLayout,
    result: LinearLayout,
    element_bits: int,
    force_shuffle: bool = False,
    target: Target | None = None,
    release: Release = NEWEST,
) -> Conversion:
    """With no target, the figures are those for Hopper, or for CDNA3 where a warp has 64 lanes."""
    bits = max(element_bits, 8)
    size = prod(source.shape_per_cta) * bits // 8
    kind = conversion_kind(source, result, force_shuffle)
    if (
        kind is ConversionKind.SHUFFLE
        and source.warp != result.warp
        and not release.has(Scratch.SHUFFLE_FROM_WARP_COPIES)
    ):
        kind = ConversionKind.SHARED
    if kind is not ConversionKind.SHARED:
        return Conversion(kind, size)
    target = target or parse_target("cuda:90" if source.size("lane") == 32 else "hip:gfx942")
    return Conversion(
        kind, size, *staging(source, result, bits, target, release), not stays_in_cta(source, result)
    )


def conversion(
    source: TensorType,
    result: TensorType,
    force_shuffle: bool = False,
    target: Target | None = None,
    release: Release = NEWEST,
) -> Conversion:
    """For two tensor types that differ in their encodings."""
    layouts = layout_of(source), layout_of(result)
    return layout_conversion(*layouts, bit_width(source), force_shuffle, target, release)
