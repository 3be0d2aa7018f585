"""Constants, integer and float arithmetic, comparisons and casts.

Where the IR leaves a result open (a division by zero, a shift by the width or more, poison), it is
some fixed value: kernels compute such things in lanes that they then mask off.
"""

import operator
from typing import Any

import numpy as np

from ttxform.dialects import tt
from ttxform.interp.numbers import (
    BOOL,
    F32,
    F64,
    I64,
    SIGNED,
    Value,
    dtype_of,
    float_to_int,
    from_python,
    is_float,
    rounded,
    signed,
    unsigned,
    wrapped,
)
from ttxform.interp.stops import Unsupported
from ttxform.interp.table import ELEMENTWISE, Function, elementwise, plain
from ttxform.ir.constants import splat_raw
from ttxform.ir.types import TensorType, element_type


@elementwise("arith.constant")
def constant(op: Any) -> Function:
    dtype, raw = dtype_of(op.result.type), splat_raw(op.value)
    bits = SIGNED[dtype.itemsize] if is_float(dtype) else dtype
    if raw is None:
        value = np.array([from_python(each, bits) for each in op.value.raw]).reshape(op.result.type.dims)
    else:
        value = from_python(raw, bits)
    return lambda: value.view(dtype)


@elementwise("ub.poison")
def poison(op: Any) -> Function:
    try:
        value = from_python(0, dtype_of(op.result.type))
    except Unsupported:
        value = None
    return lambda: value


def _divide(a: Value, b: Value) -> Value:
    return (a - np.fmod(a, b)) // b


def _high_half(a: Value, b: Value) -> Value:
    """The upper half of the double-width product of unsigned integers."""
    width = 8 * a.dtype.itemsize
    if width < 64:
        return (a.astype(np.uint64) * b) >> width
    (a1, a0), (b1, b0) = divmod(a, 1 << 32), divmod(b, 1 << 32)
    middle = a1 * b0 + ((a0 * b0) >> 32)
    return a1 * b1 + (middle >> 32) + (((middle & 0xFFFFFFFF) + a0 * b1) >> 32)


def _leading_zeros(a: Value) -> Value:
    for shift in (1, 2, 4, 8, 16, 32):
        a = a | (a >> shift)
    return np.bitwise_count(~a)


_SIGNED: dict[str, Function] = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
    "arith.divsi": _divide,
    "arith.remsi": np.fmod,
    "arith.floordivsi": operator.floordiv,
    "arith.ceildivsi": lambda a, b: a // b + (a % b != 0),
    "arith.shli": operator.lshift,
    "arith.shrsi": operator.rshift,
    "arith.maxsi": np.maximum,
    "arith.minsi": np.minimum,
    "math.absi": np.abs,
}
_UNSIGNED: dict[str, Function] = {
    "arith.divui": operator.floordiv,
    "arith.remui": operator.mod,
    "arith.ceildivui": _SIGNED["arith.ceildivsi"],
    "arith.shrui": operator.rshift,
    "arith.maxui": np.maximum,
    "arith.minui": np.minimum,
    "tt.mulhiui": _high_half,
    "math.ctpop": np.bitwise_count,
    "math.ctlz": _leading_zeros,
    "math.cttz": lambda a: np.bitwise_count(~a & (a - 1)),
}
plain({"arith.andi": operator.and_, "arith.ori": operator.or_, "arith.xori": operator.xor})


@elementwise(*_SIGNED)
def signed_arithmetic(op: Any) -> Function:
    function = _SIGNED[op.name]
    if dtype_of(op.result.type) != BOOL:
        return function
    return lambda *operands: wrapped(function(*map(signed, operands)), BOOL)


@elementwise(*_UNSIGNED)
def unsigned_arithmetic(op: Any) -> Function:
    function, dtype = _UNSIGNED[op.name], dtype_of(op.result.type)
    return lambda *operands: wrapped(function(*map(unsigned, operands)), dtype)


@elementwise("arith.mului_extended", "arith.mulsi_extended")
def extended_product(op: Any) -> Function:
    def halves(a: Value, b: Value) -> list[Value]:
        high = _high_half(unsigned(a), unsigned(b)).astype(a.dtype)
        return [a * b, high - (a < 0) * b - (b < 0) * a if op.name == "arith.mulsi_extended" else high]

    return halves


_RELATIONS: dict[str, Function] = {
    name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")
}


@elementwise("arith.cmpi")
def compare_integers(op: Any) -> Function:
    relation = _RELATIONS[op.predicate[-2:]]
    read = unsigned if op.predicate[0] == "u" else signed
    return lambda a, b: relation(read(a), read(b))


@elementwise("arith.cmpf")
def compare_floats(op: Any) -> Function:
    predicate = op.predicate
    if predicate in ("true", "false"):
        return lambda *_: np.bool_(predicate == "true")
    if predicate in ("ord", "uno"):
        return lambda a, b: (np.isnan(a) | np.isnan(b)) == (predicate == "uno")
    relation = _RELATIONS[predicate[1:]]
    if predicate[0] == "u":
        return lambda a, b: relation(a, b) | np.isnan(a) | np.isnan(b)
    return (lambda a, b: (a < b) | (a > b)) if predicate == "one" else relation


@elementwise("arith.select")
def select(op: Any) -> Function:
    if isinstance(op.condition.type, TensorType):
        return np.where
    return lambda condition, a, b: np.where(condition, a, b) if condition.ndim else a if condition else b


_ROUNDING: dict[str, Function] = {
    "arith.addf": operator.add,
    "arith.subf": operator.sub,
    "arith.mulf": operator.mul,
    "arith.divf": operator.truediv,
}


@elementwise(*_ROUNDING)
def float_arithmetic(op: Any) -> Function:
    function, mode, dtype = _ROUNDING[op.name], op.roundingmode, dtype_of(op.result.type)
    if mode is None:
        return function
    return lambda a, b: rounded(function(a.astype(F64), b.astype(F64)), dtype, mode)


def _extreme(pick: Function, zero_sign: Function) -> Function:
    """Makes a minimum or maximum that orders -0 and +0. NumPy's choice depends on which comes first."""

    def extreme(a: Value, b: Value) -> Value:
        return np.where(a == b, zero_sign(unsigned(a), unsigned(b)).view(a.dtype), pick(a, b))

    return extreme


plain(
    {
        "arith.negf": operator.neg,
        "arith.remf": np.fmod,
        "arith.maximumf": _extreme(np.maximum, operator.and_),
        "arith.minimumf": _extreme(np.minimum, operator.or_),
        "arith.maxnumf": _extreme(np.fmax, operator.and_),
        "arith.minnumf": _extreme(np.fmin, operator.or_),
        "tt.precise_divf": operator.truediv,
        "tt.approx_divf": operator.truediv,
        "math.clampf": lambda x, low, high: np.minimum(np.maximum(x, low), high),
        "tt.int_to_ptr": lambda address: address,
        "tt.ptr_to_int": lambda address: address,
    }
)


@elementwise("tt.clampf")
def clamp(op: Any) -> Function:
    if op.propagateNan == "all":
        return ELEMENTWISE["math.clampf"](op)
    return lambda x, low, high: np.fmin(np.fmax(x, low), high)


@elementwise("tt.addptr")
def add_pointer(op: Any) -> Function:
    size = dtype_of(tt.pointee_type(element_type(op.ptr.type))).itemsize
    return lambda address, offset: address + signed(offset).astype(I64) * size


def _int_to_float(value: Value, dtype: Any) -> Value:
    return value.astype(dtype) if dtype in (F32, F64) else rounded(value.astype(F64), dtype)


_CASTS: dict[str, Function] = {
    "arith.extsi": lambda x, dtype: signed(x).astype(dtype),
    "arith.extui": lambda x, dtype: unsigned(x).astype(dtype),
    "arith.trunci": wrapped,
    "arith.index_cast": lambda x, dtype: wrapped(signed(x), dtype),
    "arith.index_castui": lambda x, dtype: wrapped(unsigned(x), dtype),
    "arith.extf": rounded,
    "arith.sitofp": lambda x, dtype: _int_to_float(signed(x), dtype),
    "arith.uitofp": lambda x, dtype: _int_to_float(unsigned(x), dtype),
    "arith.fptosi": lambda x, dtype: float_to_int(x, dtype, True),
    "arith.fptoui": lambda x, dtype: float_to_int(x, dtype, False),
    "arith.bitcast": lambda x, dtype: x.view(dtype),
    "tt.bitcast": lambda x, dtype: x.view(dtype),
}


@elementwise(*_CASTS)
def cast(op: Any) -> Function:
    function, dtype = _CASTS[op.name], dtype_of(op.result.type)
    return lambda value: function(value, dtype)


@elementwise("arith.truncf")
def narrow_float(op: Any) -> Function:
    dtype, mode = dtype_of(op.result.type), op.roundingmode
    return lambda value: rounded(value, dtype, mode)


@elementwise("tt.fp_to_fp")
def convert_float(op: Any) -> Function:
    dtype, mode = dtype_of(op.result.type), "toward_zero" if op.rounding == "rtz" else None
    return lambda value: rounded(value, dtype, mode, saturate=dtype.itemsize == 1)
