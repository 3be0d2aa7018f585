"""How far a float is from the wanted one: |want - got| / (|want| + floor).

It is stated for NumPy, and in PTX, so that arrays on the GPU need not be read back.
"""

from math import inf

import numpy as np

from ttxform.interp.launch_file import DTYPES
from ttxform.interp.numbers import F32, F64, DType, Value

# For each type that is measured: the bits of an element, and how the register {0} becomes an f32.
_MEASURED = {
    DTYPES["fp16"]: (16, "cvt.u16.u32 half, {0}; cvt.f32.f16 {0}, half;"),
    DTYPES["bf16"]: (16, "shl.b32 {0}, {0}, 16;"),
    DTYPES["fp32"]: (32, ""),
}
# Any other goes byte by byte, and a difference becomes a NaN.
_BYTES = 8, "mov.b32 {0}, 0x7fc00000;"

_TEXT = """
.version 7.0
.target sm_70
.address_size 64
.visible .entry distance(
    .param .u64 want, .param .u64 got, .param .u32 size, .param .f32 floor, .param .u64 largest
) {{
    .reg .b16 half;
    .reg .b32 at, a, b, x;
    .reg .b64 offset, p;
    .reg .pred done;
    mov.u32 a, %ctaid.x; mov.u32 b, %ntid.x; mov.u32 x, %tid.x;
    mad.lo.u32 at, a, b, x; mul.lo.u32 at, at, {bytes};
    ld.param.u32 x, [size]; setp.ge.u32 done, at, x; @done ret;
    cvt.u64.u32 offset, at;
    ld.param.u64 p, [want]; add.u64 p, p, offset; ld.u{bits} a, [p];
    ld.param.u64 p, [got]; add.u64 p, p, offset; ld.u{bits} b, [p];
    setp.eq.u32 done, a, b; @done ret;
    {widen}
    sub.f32 b, a, b; abs.f32 a, a; ld.param.f32 x, [floor]; add.f32 a, a, x; div.rn.f32 x, b, a;
    // Without their signs, floats are in the order of their bits, and NaN comes last.
    and.b32 x, x, 0x7fffffff; add.u32 x, x, 1;
    ld.param.u64 p, [largest]; ld.volatile.u32 a, [p]; setp.le.u32 done, x, a; @done ret;
    red.max.u32 [p], x;
    ret;
}}
"""


def distances(want: Value, got: Value, floor: float) -> Value:
    """Two NaNs are at 0, and a NaN is infinitely far from all else. The PTX gives NaN for either."""
    old, new = (each.astype(F64 if want.itemsize == 8 else F32) for each in (want, got))
    with np.errstate(all="ignore"):
        found = abs(old - new) / (abs(old) + floor)
    found[np.isnan(found)] = inf
    found[(old == new) | (np.isnan(old) & np.isnan(new))] = 0
    return found


def distance_kernel(dtype: DType) -> tuple[str, int]:
    """The PTX, and the bytes that one thread takes.

    It leaves `largest` alone if all bits are equal, and else raises it to 1 + the bits of the distance.
    """
    bits, widen = _MEASURED.get(dtype, _BYTES)
    return _TEXT.format(bits=bits, bytes=bits // 8, widen=widen.format("a") + widen.format("b")), bits // 8
