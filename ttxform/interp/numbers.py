"""How values are held, and conversions between number types.

A value is a NumPy array or scalar: `i1` is bool, other integers are signed, pointers are int64
addresses. A tensor may be *compact*: a scalar, or extent 1 along the dimensions where it repeats.

>>> rounded(np.float32(1000), FLOATS["f8E4M3FN"], saturate=True).item()
448.0
"""

from functools import cache
from typing import Any

import ml_dtypes
import numpy as np
from xdsl.ir import Attribute

from ttxform.dialects.tt.types import PointerType
from ttxform.interp.stops import Unsupported
from ttxform.ir.types import IndexType, bit_width, element_type, is_int

Value = Any
DType = np.dtype[Any]

BOOL, I8, I32, I64 = (np.dtype(name) for name in ("bool", "int8", "int32", "int64"))
F32, F64 = np.dtype("float32"), np.dtype("float64")
FLOATS: dict[str, DType] = {
    "f64": F64,
    "f32": F32,
    "f16": np.dtype("float16"),
    "bf16": np.dtype(ml_dtypes.bfloat16),
    "f8E5M2": np.dtype(ml_dtypes.float8_e5m2),
    "f8E4M3FN": np.dtype(ml_dtypes.float8_e4m3fn),
    "f8E5M2FNUZ": np.dtype(ml_dtypes.float8_e5m2fnuz),
    "f8E4M3FNUZ": np.dtype(ml_dtypes.float8_e4m3fnuz),
    "f8E4M3B11FNUZ": np.dtype(ml_dtypes.float8_e4m3b11fnuz),
    "f8E8M0FNU": np.dtype(ml_dtypes.float8_e8m0fnu),
}
_FLOAT_DTYPES = frozenset(FLOATS.values())
SIGNED: dict[int, DType] = {size: np.dtype(f"i{size}") for size in (1, 2, 4, 8)}
UNSIGNED: dict[int, DType] = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}


@cache
def dtype_of(of: Attribute) -> DType:
    """For a scalar type, or the elements of a tensor."""
    scalar = element_type(of)
    if isinstance(scalar, (PointerType, IndexType)):
        return I64
    if is_int(scalar) and (width := bit_width(scalar)) in (1, 8, 16, 32, 64):
        return BOOL if width == 1 else SIGNED[width // 8]
    if str(scalar) in FLOATS:
        return FLOATS[str(scalar)]
    raise Unsupported(f"works on {scalar}, which the interpreter cannot hold")


def is_float(dtype: DType) -> bool:
    return dtype in _FLOAT_DTYPES


def mantissa_bits(dtype: DType) -> int:
    return ml_dtypes.finfo(dtype).nmant


def full(value: Value, dims: tuple[int, ...]) -> Value:
    """A compact tensor at its real shape."""
    return value if value.shape == dims else np.broadcast_to(value, dims)


def unsigned(value: Value) -> Value:
    """The same bits, read as an unsigned integer."""
    return value.view(UNSIGNED[value.dtype.itemsize])


def signed(value: Value) -> Value:
    """An integer as a signed number: a true `i1` is -1."""
    return -value.astype(I8) if value.dtype == BOOL else value


def wrapped(value: Value, dtype: DType) -> Value:
    """The low bits of an integer."""
    return (value & 1).astype(BOOL) if dtype == BOOL and value.dtype != BOOL else value.astype(dtype)


def from_python(number: float, dtype: DType) -> Value:
    if is_float(dtype):
        return rounded(np.float64(number), dtype)
    return wrapped(np.uint64(int(number) % (1 << 64)), dtype)


def rounded(value: Value, dtype: DType, mode: str | None = None, saturate: bool = False) -> Value:
    """A float as another float type; `mode` is one of arith's, by default to nearest even."""
    if value.dtype.itemsize < 4:
        value = value.astype(F32)
    if saturate:
        largest = float(ml_dtypes.finfo(dtype).max)
        value = np.clip(value, -largest, largest)
    if value.dtype == F64 and dtype.itemsize < 4:
        value = _rounded_to_odd(value)
    nearest = value.astype(dtype)
    if mode in (None, "to_nearest_even"):
        return nearest
    inward = _toward_zero(value, nearest)
    outward = (unsigned(inward) + (inward.astype(value.dtype) != value)).view(dtype)
    below, above = (abs(side.astype(F64) - value) for side in (inward, outward))
    away = {"toward_zero": False, "upward": value > 0, "downward": value < 0}.get(str(mode), above <= below)
    return np.where(away, outward, inward)


def _toward_zero(value: Value, nearest: Value) -> Value:
    overshot = abs(nearest.astype(value.dtype)) > abs(value)
    return (unsigned(nearest) - overshot).view(nearest.dtype)


def _rounded_to_odd(value: Value) -> Value:
    """An f64 as an f32 that rounds to anything narrower as the f64 itself would."""
    inward = _toward_zero(value, value.astype(F32))
    return (unsigned(inward) | (inward != value)).view(F32)


def float_to_int(value: Value, dtype: DType, is_signed: bool) -> Value:
    """Rounds toward zero. Out of range the IR promises nothing; GPUs saturate, and give 0 for NaN."""
    if dtype == BOOL:
        return np.trunc(value.astype(F64)) != 0
    target = dtype if is_signed else UNSIGNED[dtype.itemsize]
    limits, wide = np.iinfo(target), np.nan_to_num(value.astype(F64))
    inside = np.clip(wide, limits.min, np.nextafter(float(limits.max + 1), 0)).astype(target)
    return np.where(wide >= float(limits.max), target.type(limits.max), inside).view(dtype)


def round_to_tf32(value: Value, ties_away: bool = False) -> Value:
    bits = unsigned(value)
    half = 0x1000 if ties_away else 0xFFF + ((bits >> 13) & 1)
    return np.where(np.isfinite(value), (bits + half) & 0xFFFFE000, bits).view(F32)
