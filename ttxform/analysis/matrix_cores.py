"""Which of AMD's matrix instructions can multiply given operands."""

from collections.abc import Sequence
from typing import NamedTuple

from xdsl.ir import Attribute

from ttxform.dialects import tt
from ttxform.dialects.history import release_of
from ttxform.ir.types import FLOAT_TYPES, bf16, bit_width, f16, f32, f64, i8, i32, is_int
from ttxform.releases import Lowering
from ttxform.targets import Target

FP8 = {FLOAT_TYPES["f8E4M3FN"]: "e4m3", FLOAT_TYPES["f8E5M2"]: "e5m2"}
_FNUZ_FP8 = (FLOAT_TYPES["f8E4M3FNUZ"], FLOAT_TYPES["f8E5M2FNUZ"])
# The elements that a lane feeds to one instruction, best first: for square tiles in mfma versions
# 1 to 4, and for the narrow tiles.
_K_BASES: dict[str, tuple[tuple[int, ...], ...]] = {
    "f64": ((), (1,), (1,), (1,), ()),
    "f32": ((1,), (1,), (1,), (1,), (1,)),
    "tf32": ((), (), (2,), (), ()),
    "f16": ((4,), (4,), (4,), (8, 4), (4,)),
    "bf16": ((2,), (4, 2), (4,), (8, 4), (4,)),
    "i8": ((4,), (4,), (8,), (16, 8), (4,)),
    "fnuz": ((), (), (8,), (), ()),
    "fp8": ((), (), (), (32, 8), ()),
    "scaled": ((), (), (), (32,), ()),
}
_PLAIN_KINDS = {f64: "f64", f32: "f32", f16: "f16", bf16: "bf16", i8: "i8"}


class Instruction(NamedTuple):
    shape: tuple[int, int, int]
    """m, n and k."""
    k_base: int
    operand: Attribute | None = None
    """What both operands must be widened to first, if anything."""


def _mfma_tile(rows: int, cols: int, forced: int, is_f64: bool) -> tuple[int, int] | None:
    smaller = min(rows, cols)
    if forced or smaller >= 16:
        side = forced or (32 if smaller >= 32 and not is_f64 else 16)
        return (side, side) if side == 16 or (side == 32 and not is_f64) else None
    if smaller < 4 or max(rows, cols) < 64:
        return None
    return (64, 4) if rows >= 64 else (4, 64)


def choose_mfma(kind: str, target: Target, sizes: Sequence[int], forced_size: int = 0) -> Instruction | None:
    """`kind` is a key of the table above, and `sizes` is M, N and K."""
    tile = _mfma_tile(sizes[0], sizes[1], forced_size, kind == "f64")
    if tile is None:
        return None
    square = tile[0] == tile[1]
    if not square and kind == "bf16" and target.mfma_version == 1:
        # The narrow tiles need the instruction with four elements to a lane.
        return None
    for k_base in _K_BASES[kind][target.mfma_version - 1 if square else -1]:
        if sizes[2] % (k := k_base * (64 // tile[0] if square else 16)) == 0:
            return Instruction((*tile, k), k_base)
    return None


def choose_dot_mfma(
    a: Attribute, b: Attribute, tf32: bool, target: Target, sizes: Sequence[int], forced_size: int = 0
) -> Instruction | None:
    if a in FP8 and b in FP8 and target.mfma_version < 4:
        found = choose_mfma("f16", target, sizes, forced_size)
        return found and found._replace(operand=f16)
    if a in FP8 and b in FP8:
        kind = "fp8"
    elif a in _FNUZ_FP8 and b in _FNUZ_FP8:
        kind = "fnuz"
    elif a == f32 and tf32 and target.mfma_version == 3:
        kind = "tf32"
    else:
        kind = _PLAIN_KINDS.get(a) if a == b else None
    return choose_mfma(kind, target, sizes, forced_size) if kind else None


def choose_wmma(dot: tt.DotOp, target: Target, sizes: Sequence[int]) -> Instruction | None:
    """`sizes` is M, N and K."""
    a, b, c = (value.type.element_type for value in (dot.a, dot.b, dot.c))
    found, release = _wmma_for_types(a, b, c, target, sizes[2]), release_of(dot)
    if found is None:
        return None
    on_gfx1250 = target.wmma_version == 3
    needs = (
        (min(sizes[:2]) < 16, Lowering.WMMA_BEYOND_M_AND_N),
        (sizes[2] < found.shape[2], Lowering.WMMA_BEYOND_K),
        (on_gfx1250, Lowering.GFX1250_WMMA),
        (on_gfx1250 and a == f32, Lowering.GFX1250_F32_WMMA),
    )
    return found if all(release.has(feature) for needed, feature in needs if needed) else None


def _wmma_for_types(
    a: Attribute, b: Attribute, c: Attribute, target: Target, depth: int
) -> Instruction | None:
    """Operands are widened to the nearest native type, and never narrowed."""
    version = target.wmma_version
    if depth == 1 or bit_width(c) > 32 or is_int(a) != is_int(b):
        return None
    if target.is_strict:
        k, operand = 4, None if is_int(a) or a == f64 else f32
    elif is_int(a):
        k, operand = 64, i8 if bit_width(a) <= 8 and is_int(c) else None
    elif a in FP8 and b in FP8 and version >= 2:
        return Instruction((16, 16, 16 if version == 2 else 128 if depth >= 128 else 64), 8)
    elif bit_width(a) <= 16:
        k, operand = 32, bf16 if a == b == bf16 else f16 if bf16 not in (a, b) else None
    else:
        k, operand = 4, f32 if a == f32 and version == 3 else None
    if operand is None:
        return None
    return Instruction(
        (16, 16, k if version == 3 else 16), 16 if version == 1 else 2 if k == 4 else 8, operand
    )


def accumulator_type(result: Attribute) -> Attribute:
    return i32 if is_int(result) else f64 if result == f64 else f32
