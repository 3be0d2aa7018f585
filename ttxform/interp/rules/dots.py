"""Matrix products. Sums are taken in f64 and rounded once, whatever `inputPrecision` would allow."""

from typing import Any

import ml_dtypes
import numpy as np

from ttxform.interp.machine import Machine
from ttxform.interp.numbers import F32, F64, FLOATS, I64, Value, dtype_of, is_float, rounded, unsigned
from ttxform.interp.table import rule

_SCALED_TYPES = {
    "e4m3": FLOATS["f8E4M3FN"],
    "e5m2": FLOATS["f8E5M2"],
    "e2m3": np.dtype(ml_dtypes.float6_e2m3fn),
    "e3m2": np.dtype(ml_dtypes.float6_e3m2fn),
    "bf16": FLOATS["bf16"],
    "fp16": FLOATS["f16"],
}
_E2M1 = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6, -0.0, -0.5, -1, -1.5, -2, -3, -4, -6])


def multiply_add(a: Value, b: Value, c: Value, rounding: str | None = None) -> Value:
    if is_float(c.dtype):
        return rounded(a.astype(F64) @ b.astype(F64) + c.astype(F64), c.dtype, rounding)
    exact = F64 if a.dtype.itemsize <= 2 else I64
    total = (a.astype(exact) @ b.astype(exact)).astype(I64) + c
    # The tensor cores' sums of bytes saturate.
    limits = np.iinfo(c.dtype)
    return (total.clip(limits.min, limits.max) if a.dtype.itemsize == 1 else total).astype(c.dtype)


@rule("tt.dot")
def dot(machine: Machine, op: Any, a: Value, b: Value, c: Value) -> Value:
    if machine.options.sum_rounding and op.inputPrecision == "bf16x3" and a.dtype == F32:
        # The run that measures a kernel's noise keeps only the 16 bits that two bf16 parts hold.
        a, b = ((x.view(np.uint32) & np.uint32(0xFFFFFF00)).view(F32) for x in (a, b))
    return multiply_add(a, b, c, machine.options.sum_rounding)


def unpack_fp4(packed: Value, axis: int) -> Value:
    """Unpacks two neighbours along `axis` from each byte, the first from its low half."""
    bits = np.moveaxis(unsigned(packed), axis, -1)
    pairs = np.stack([_E2M1[bits & 15], _E2M1[bits >> 4]], -1)
    return np.moveaxis(pairs.reshape(*bits.shape[:-1], -1), -1, axis)


def scale_factors(scale: Value) -> Value:
    """Bytes are bare exponents."""
    return (scale if is_float(scale.dtype) else scale.view(FLOATS["f8E8M0FNU"])).astype(F64)


def scaled(x: Value, kind: str, scale: Value | None, packed_along_k: bool = True) -> Value:
    """An operand in f64. Its last dimension is K, and so is that of `scale`, which has one for a group."""
    if kind == "e2m1":
        x = unpack_fp4(x, -1 if packed_along_k else -2)
    elif not is_float(x.dtype):
        x = x.view(_SCALED_TYPES[kind])
    x = x.astype(F64)
    return x if scale is None else x * scale_factors(scale).repeat(x.shape[-1] // scale.shape[-1], -1)


@rule("tt.dot_scaled")
def dot_scaled(
    machine: Machine, op: Any, a: Value, b: Value, c: Value, a_scale: Value, b_scale: Value
) -> Value:
    left = scaled(a, op.a_elem_type, a_scale, op.lhs_k_pack)
    right = scaled(b.swapaxes(-1, -2), op.b_elem_type, b_scale, op.rhs_k_pack)
    return multiply_add(left, right.swapaxes(-1, -2), c)


@rule("ttg.fp4_to_fp")
def fp4_to_float(machine: Machine, op: Any, packed: Value) -> Value:
    return unpack_fp4(packed, op.axis).astype(dtype_of(op.result.type))
