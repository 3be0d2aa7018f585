"""Which NVIDIA matrix instruction a dot can use, and what rules out the better ones."""

import os
from dataclasses import dataclass
from enum import IntEnum

from ttxform.dialects import tt
from ttxform.dialects.encodings import Encoding
from ttxform.dialects.history import release_of
from ttxform.ir.types import (
    FLOAT_TYPES,
    TensorType,
    bf16,
    bit_width,
    element_type,
    f16,
    f32,
    f64,
    i8,
    i32,
    is_int,
)
from ttxform.linear import Shape
from ttxform.releases import Lowering
from ttxform.targets import Target

NATIVE_FP8 = (FLOAT_TYPES["f8E5M2"], FLOAT_TYPES["f8E4M3FN"])
_ALL_FP8 = (*NATIVE_FP8, FLOAT_TYPES["f8E5M2FNUZ"], FLOAT_TYPES["f8E4M3FNUZ"])
INSTRUCTION_K_BITS = 256
"""One `wgmma` or `tcgen05.mma` reads this many bits of each row of A."""


class Mma(IntEnum):
    """Numbered as Triton numbers its MMA versions."""

    SYNC = 2
    WARP_GROUP = 3
    TCGEN05 = 5

    def __str__(self) -> str:
        return {2: "mma.sync", 3: "wgmma", 5: "tcgen05.mma"}[self]


@dataclass(frozen=True)
class Obstacle:
    reason: str
    cure: str = ""
    setting: tuple[str, int | str] | None = None
    """The field of the dot, or the compile option, that the cure sets, and its value."""


@dataclass(frozen=True)
class MmaChoice:
    mma: Mma | None
    """None leaves the dot to scalar multiply-adds."""
    obstacles: tuple[tuple[Mma, Obstacle], ...] = ()
    """Why each better instruction of the target was passed over, best first."""


def instructions_of(target: Target) -> tuple[Mma, ...]:
    """The best first."""
    if target.capability < 80:
        return ()
    if 90 <= target.capability < 120:
        return Mma.WARP_GROUP if target.capability < 100 else Mma.TCGEN05, Mma.SYNC
    return (Mma.SYNC,)


def multiplies_fp8_in_mma_sync(target: Target) -> bool:
    """Elsewhere the instruction exists, but is slower than widening to f16 first."""
    return target.capability == 89 or target.capability // 10 == 12


def sync_tile(dot: tt.AnyDotOp) -> tuple[int, int, int]:
    """M, N and the least K of the `mma.sync` that the release lowers `dot` to."""
    if dot.a.type.element_type == f64:
        return (8, 8, 4) if release_of(dot).has(Lowering.F64_MMA_8X8) else (16, 8, 16)
    # Four lanes lie along K, each with a whole register of elements.
    return 16, 8, 4 * max(32 // bit_width(dot.a.type), 1)


def shape_per_cta(tensor: TensorType) -> Shape:
    encoding = tensor.encoding
    return encoding.shape_per_cta(tensor.dims) if isinstance(encoding, Encoding) else tensor.dims


def choose_mma(dot: tt.DotOp, target: Target, warps: int) -> MmaChoice:
    obstacles: list[tuple[Mma, Obstacle]] = []
    for mma in instructions_of(target):
        obstacle = (
            _unavailable(dot, mma, target)
            or _type_obstacle(dot, mma, target)
            or _tile_obstacle(dot, mma, warps)
        )
        if obstacle is None:
            return MmaChoice(mma, tuple(obstacles))
        obstacles.append((mma, obstacle))
    return MmaChoice(None, tuple(obstacles))


def _unavailable(dot: tt.AnyDotOp, mma: Mma, target: Target) -> Obstacle | None:
    release = release_of(dot)
    if mma is Mma.TCGEN05 and target.capability >= 110 and not release.has(Lowering.TCGEN05_ON_SM_110):
        return Obstacle(f"Triton {release} does not use it on sm_{target.capability}")
    # Triton's own switches, which it also makes part of its cache key.
    variable = f"DISABLE_MMA_V{mma.value}"
    if mma is not Mma.SYNC and os.environ.get(variable, "").lower() in ("1", "true", "on"):
        return Obstacle(f"{variable} is set", "unset it")
    return None


def _type_obstacle(dot: tt.DotOp, mma: Mma, target: Target) -> Obstacle | None:
    a, b, result = (value.type.element_type for value in (dot.a, dot.b, dot.d))
    if a == f32 and dot.inputPrecision != "tf32":
        return Obstacle(
            f"its f32 operands ask for {dot.inputPrecision} precision",
            'pass input_precision="tf32", or "tf32x3" or "bf16x3" to keep most of the accuracy',
            ("inputPrecision", "tf32"),
        )
    if a == f64:
        on_blackwell = 100 <= target.capability < 120 and release_of(dot).has(Lowering.F64_MMA_ON_BLACKWELL)
        if mma is Mma.SYNC and (target.capability in (80, 90) or on_blackwell):
            return None
        return Obstacle(f"it takes no f64 on sm_{target.capability}")
    floats = NATIVE_FP8 if mma is Mma.WARP_GROUP else _ALL_FP8
    for element in (a, b):
        if element not in (f16, bf16, f32, i8, *floats):
            return Obstacle(f"it takes no {element} operands", "cast them to f16, bf16, fp8 or int8")
    if mma is Mma.TCGEN05 and is_int(a) and (result != i32 or target.capability != 100):
        return Obstacle(f"it has no {a} to {result} form on sm_{target.capability}")
    if mma is Mma.TCGEN05 and is_int(a) and not release_of(dot).has(Lowering.INTEGER_TCGEN05):
        cure = f"use Triton {Lowering.INTEGER_TCGEN05.oldest} or later"
        return Obstacle(f"Triton {release_of(dot)} has no integer form of it", cure)
    if mma is Mma.WARP_GROUP and a in NATIVE_FP8 and result == f32 and dot.maxNumImpreciseAcc < 32:
        return Obstacle(
            f"it adds up 32 fp8 products imprecisely, and max_num_imprecise_acc is {dot.maxNumImpreciseAcc}",
            "pass max_num_imprecise_acc=32 or more",
            ("maxNumImpreciseAcc", 32),
        )
    return None


def _warps_obstacle(mma: Mma, warps: int) -> Obstacle | None:
    if mma is Mma.WARP_GROUP and warps % 4:
        return Obstacle(
            f"it runs on groups of 4 warps, and num_warps is {warps}", "use num_warps=4", ("num_warps", 4)
        )
    if mma is Mma.TCGEN05 and warps not in (4, 8):
        return Obstacle(
            f"it needs 4 or 8 warps, and num_warps is {warps}", "use num_warps=4", ("num_warps", 4)
        )
    return None


def _too_small(**extents: tuple[int, int]) -> Obstacle | None:
    for name, (extent, least) in extents.items():
        if extent < least:
            return Obstacle(
                f"{name} is {extent}, below its {least}", f"make the block's {name} at least {least}"
            )
    return None


def _tile_obstacle(dot: tt.DotOp, mma: Mma, warps: int) -> Obstacle | None:
    if mma is Mma.SYNC:
        return _too_small(K=(dot.a.type.dims[-1], sync_tile(dot)[2]))
    if dot.d.type.rank != 2:
        return Obstacle("it has no batched form", "move the batch dimension to the grid")
    (m, n), k = shape_per_cta(dot.d.type), dot.a.type.dims[1]
    least_k = INSTRUCTION_K_BITS // bit_width(dot.a.type)
    least_n = 8 if release_of(dot).has(Lowering.N_OF_8) else 16
    return _too_small(M=(m, 64), N=(n, least_n), K=(k, least_k)) or _warps_obstacle(mma, warps)


def choose_scaled_mma(dot: tt.DotScaledOp, target: Target, warps: int) -> MmaChoice:
    """With no instruction, the operands are widened and scaled in registers for a plain dot."""
    if not 100 <= target.capability < 130:
        return MmaChoice(None)
    mma = instructions_of(target)[0]
    obstacle = _unavailable(dot, mma, target) or _scaled_obstacle(dot, mma, warps)
    return MmaChoice(None, ((mma, obstacle),)) if obstacle else MmaChoice(mma)


def _scaled_obstacle(dot: tt.DotScaledOp, mma: Mma, warps: int) -> Obstacle | None:
    formats = dot.a_elem_type, dot.b_elem_type
    packed_along_k = dot.lhs_k_pack and dot.rhs_k_pack
    if dot.a_scale is None or dot.b_scale is None:
        return Obstacle("it needs a scale for each operand")
    if dot.d.type.rank != 2:
        return Obstacle("it has no batched form", "move the batch dimension to the grid")
    if {"bf16", "fp16"} & set(formats):
        return Obstacle("it scales no 16-bit operands")
    if mma is Mma.SYNC:
        if formats != ("e2m1", "e2m1") and not set(formats) <= {"e4m3", "e5m2"}:
            return Obstacle(f"it does not multiply {formats[0]} by {formats[1]}", "use fp8 or fp4 for both")
        if dot.d.type.dims != shape_per_cta(dot.d.type):
            return Obstacle("it does not run across CTAs", "use num_ctas=1")
        return None if packed_along_k else Obstacle("it needs fp4 packed along K", "pack along K")
    if not packed_along_k and not is_int(element_type(dot.a_scale.type)):
        return Obstacle("with fp8 scales it needs fp4 packed along K", "pack along K")
    (m, n), k = shape_per_cta(dot.d.type), dot.operand_dims()[0][1]
    least_k = 64 if formats == ("e2m1", "e2m1") and packed_along_k else 32
    return _too_small(M=(m, 128), N=(n, 16), K=(k, least_k)) or _warps_obstacle(mma, warps)
