"""The `math` dialect and the common functions of NVIDIA's and AMD's device libraries.

All are computed in f64 and rounded once; a GPU's are a few units in the last place away.
"""

import math
import re
from fractions import Fraction
from typing import Any

import numpy as np

from ttxform.interp.numbers import F64, Value, dtype_of, float_to_int, is_float, unsigned
from ttxform.interp.stops import Unsupported
from ttxform.interp.table import Function, elementwise, plain


def _each(function: Function) -> Function:
    def guarded(x: float) -> float:
        try:
            return function(x)
        except (ValueError, OverflowError):
            return math.inf

    return np.vectorize(guarded, otypes=[F64])


def _round_half_away(x: Value) -> Value:
    whole = np.trunc(x)
    return np.copysign(whole + np.sign(x) * (abs(x - whole) >= 0.5), x)


_SAME_IN_NUMPY = "exp exp2 expm1 log log2 log10 log1p sqrt cbrt sin cos tan sinh cosh tanh ceil floor trunc"
FUNCTIONS: dict[str, Function] = {
    **{name: getattr(np, name) for name in _SAME_IN_NUMPY.split()},
    **{name: getattr(np, name) for name in ("rint", "fabs", "fmax", "fmin", "fmod", "hypot", "copysign")},
    **{
        f"a{name}": getattr(np, f"arc{name}")
        for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")
    },
    **{name: _each(getattr(math, name)) for name in ("erf", "erfc", "lgamma")},
    **dict.fromkeys(("pow", "powi", "pown"), np.power),
    **dict.fromkeys(("roundeven", "nearbyint", "llrint"), np.rint),
    **dict.fromkeys(("round", "llround"), _round_half_away),
    **dict.fromkeys(("div", "divide", "fdivide", "fdiv"), np.divide),
    **dict.fromkeys(("finite", "isfinite"), np.isfinite),
    **dict.fromkeys(("ldexp", "scalbn"), lambda x, n: np.ldexp(x, n.astype(np.int32))),
    **dict.fromkeys(("fadd", "dadd"), np.add),
    **dict.fromkeys(("fsub", "dsub"), np.subtract),
    **dict.fromkeys(("fmul", "dmul"), np.multiply),
    **dict.fromkeys(("frcp", "drcp", "rcp"), np.reciprocal),
    **dict.fromkeys(("fsqrt", "dsqrt"), np.sqrt),
    **dict.fromkeys(("rsqrt", "frsqrt"), lambda x: 1 / np.sqrt(x)),
    "abs": np.abs,
    "isnan": np.isnan,
    "isinf": np.isinf,
    "signbit": np.signbit,
    "tgamma": _each(math.gamma),
    "exp10": lambda x: 10.0**x,
    "rcbrt": lambda x: 1 / np.cbrt(x),
    "sinpi": lambda x: np.sin(np.pi * x),
    "cospi": lambda x: np.cos(np.pi * x),
    "saturate": lambda x: np.fmin(np.fmax(x, 0), 1),
    "fdim": lambda x, y: np.maximum(x - y, 0),
    "fma": lambda a, b, c: a * b + c,
    "normcdf": _each(lambda x: math.erfc(-x / math.sqrt(2)) / 2),
    "popc": lambda x: np.bitwise_count(unsigned(x)),
    "popcll": lambda x: np.bitwise_count(unsigned(x)),
}
_SYMBOL = re.compile(r"__(?:nv|ocml|triton_hip)_(?:fast_|native_)?(\w+?)(?:_rn|_rte)?(?:_f16|_f32|_f64)?")
_MATH_OPS = f"{_SAME_IN_NUMPY} rsqrt asin acos atan atan2 erf erfc powf round roundeven fma"


def _fused_multiply_add(a: float, b: float, c: float) -> float:
    """Rounds once. For narrower types it is enough that f64 holds the product."""
    if not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        return float(exact) if exact else a * b + c
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


def _in_f64(name: str, op: Any) -> Function:
    # A name ends in "f" for f32 and sometimes in "d" for f64.
    function = FUNCTIONS.get(name) or (FUNCTIONS.get(name[:-1]) if name[-1:] in "fd" else None)
    if function is None:
        raise Unsupported(f"calls {op.symbol}, which the interpreter does not know")
    dtype = dtype_of(op.result.type)
    if function is FUNCTIONS["fma"] and dtype == F64:
        return np.vectorize(_fused_multiply_add, otypes=[F64])

    def compute(*operands: Value) -> Value:
        result = function(*[x.astype(F64) if is_float(x.dtype) else x for x in operands])
        return (
            float_to_int(result, dtype, True)
            if is_float(result.dtype) > is_float(dtype)
            else result.astype(dtype)
        )

    return compute


@elementwise(*[f"math.{name}" for name in _MATH_OPS.split()], "tt.precise_sqrt")
def math_function(op: Any) -> Function:
    return _in_f64(op.name.removeprefix("math.").removeprefix("tt.precise_"), op)


@elementwise("tt.extern_elementwise")
def library_function(op: Any) -> Function:
    found = _SYMBOL.fullmatch(op.symbol)
    return _in_f64(found[1] if found else "", op)


plain({f"math.{name}": getattr(np, name) for name in ("isnan", "isinf", "isfinite", "copysign")})
plain({"math.absf": np.abs})
