"""PTX instructions that compute within one thread. A register holds bits, which each reads as its own type.

>>> bits = [np.uint64(word) for word in (0x33221100, 0x77665544, 0x0167)]
>>> hex(instruction("prmt.b32").function(*bits))
'0x116677'
"""

import operator
import re
from functools import reduce
from typing import NamedTuple

import ml_dtypes
import numpy as np

from ttxform.interp.numbers import (
    F32,
    F64,
    FLOATS,
    UNSIGNED,
    DType,
    Value,
    float_to_int,
    round_to_tf32,
    rounded,
    unsigned,
)
from ttxform.interp.table import Function

BITS = np.uint64
_FLOATS: dict[str, DType] = {
    **{name: FLOATS[name] for name in ("f16", "bf16", "f32", "f64")},
    "tf32": F32,
    "e4m3": FLOATS["f8E4M3FN"],
    "e5m2": FLOATS["f8E5M2"],
    "e2m1": np.dtype(ml_dtypes.float4_e2m1fn),
}
_TYPE = re.compile(rf"pred|[bus](8|16|32|64)|({'|'.join(_FLOATS)})(x2)?")
# These only make a result less exact, or state the default.
_IGNORED = {"approx", "ftz", "full", "rn", "lo"}
_ROUNDINGS = {"rz": "toward_zero", "rm": "downward", "rp": "upward"}
_TO_INTEGER: dict[str, Function] = {"rni": np.rint, "rzi": np.trunc, "rmi": np.floor, "rpi": np.ceil}


class Type(NamedTuple):
    name: str
    lanes: int = 1

    @property
    def is_float(self) -> bool:
        return self.name in _FLOATS

    @property
    def width(self) -> int:
        """Of one lane."""
        if self.is_float:
            return ml_dtypes.finfo(_FLOATS[self.name]).bits
        return 1 if self.name == "pred" else int(self.name[1:])

    def read(self, bits: Value, lane: int = 0) -> Value:
        """As an f64 or a 64-bit integer."""
        bits = bits >> BITS(lane * self.width) & BITS(2**self.width - 1)
        if self.is_float:
            dtype = _FLOATS[self.name]
            return bits.astype(UNSIGNED[dtype.itemsize]).view(dtype).astype(F64)
        spare = 64 - self.width
        return (bits << BITS(spare)).astype(np.int64) >> spare if self.name[0] == "s" else bits

    def write(self, value: Value, mode: str | None = None, saturate: bool = False) -> Value:
        if self.is_float:
            return unsigned(rounded(np.asarray(value, F64), _FLOATS[self.name], mode, saturate)).astype(BITS)
        return self.read(np.asarray(value).astype(BITS)).astype(BITS)


class Instruction(NamedTuple):
    function: Function
    """From the bits of the sources to those of the result."""
    source: Type
    """By which a literal is read, and a vector is packed or taken apart."""


def _lookup(a: Value, b: Value, c: Value, table: Value) -> Value:
    """`lop3`: the three bits at each place pick one bit of the table."""
    rows = (
        (a if n & 4 else ~a) & (b if n & 2 else ~b) & (c if n & 1 else ~c) * (table >> n & 1)
        for n in range(8)
    )
    return reduce(operator.or_, rows)


def _permute(a: Value, b: Value, selector: Value) -> Value:
    """`prmt`: each nibble picks one of eight bytes, or with its top bit that byte's sign."""
    pool, result = a | b << 32, BITS(0)
    for place in range(4):
        nibble = selector >> 4 * place
        byte = pool >> 8 * (nibble & 7) & 0xFF
        result = result | np.where(nibble & 8, (byte >> 7) * 0xFF, byte) << 8 * place
    return result


def _field(x: Value, start: Value, length: Value, width: int) -> Value:
    """`bfe`. A signed field is extended from its last bit, or from the register's."""
    start, length = (np.minimum(n.astype(np.int64) & 0xFF, width) for n in (start, length))
    spare = (64 - np.clip(length, 1, 64)).astype(x.dtype)
    return np.where(length, x >> start.astype(x.dtype) << spare >> spare, 0)


def _inserted(field: Value, base: Value, start: Value, length: Value) -> Value:
    mask = (BITS(1) << (length & 0xFF)) - 1 << (start & 0xFF)
    return base & ~mask | field << (start & 0xFF) & mask


def _xorsign(choose: Function) -> Function:
    return lambda a, b: np.copysign(choose(abs(a), abs(b)), np.copysign(1, a) * np.copysign(1, b))


_COMPARISONS = {name: getattr(operator, name) for name in ("eq", "lt", "le", "gt", "ge")}
_COMMON: dict[str, Function] = {
    "mov": lambda x: x,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "mad": lambda a, b, c: a * b + c,
    "neg": operator.neg,
    "abs": np.abs,
    "min": np.fmin,
    "max": np.fmax,
}
_ON_FLOATS: dict[str, Function] = _COMMON | {
    "div": operator.truediv,
    "fma": _COMMON["mad"],
    "min.NaN": np.minimum,
    "max.NaN": np.maximum,
    "min.xorsign.abs": _xorsign(np.fmin),
    "max.xorsign.abs": _xorsign(np.fmax),
    "min.NaN.xorsign.abs": _xorsign(np.minimum),
    "max.NaN.xorsign.abs": _xorsign(np.maximum),
    "ex2": np.exp2,
    "lg2": np.log2,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "sqrt": np.sqrt,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "rcp": lambda x: 1 / x,
}
_ON_INTEGERS: dict[str, Function] = _COMMON | {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "not": operator.invert,
    "rem": np.fmod,
    "div": lambda a, b: (a - np.fmod(a, b)) // b,
    "popc": np.bitwise_count,
    "bfi": _inserted,
}
_ON_WORDS: dict[str, Function] = {
    "lop3": _lookup,
    "prmt": _permute,
    "shf.l.wrap": lambda a, b, n: (a | b << 32) << (n & 31) >> 32,
    "shf.r.wrap": lambda a, b, n: (a | b << 32) >> (n & 31),
    "shf.l.clamp": lambda a, b, n: (a | b << 32) << np.minimum(n, 32) >> 32,
    "shf.r.clamp": lambda a, b, n: (a | b << 32) >> np.minimum(n, 32),
}
_COUNT = Type("u32")


def _lanewise(function: Function, of: Type) -> Function:
    def apply(*sources: Value) -> Value:
        lanes = (of.write(function(*(of.read(x, n) for x in sources))) for n in range(of.lanes))
        return reduce(operator.or_, (lane << BITS(n * of.width) for n, lane in enumerate(lanes)))

    return apply


def _integer(name: str, of: Type) -> Function | None:
    if function := _ON_INTEGERS.get(name) or (of.name == "b32" and _ON_WORDS.get(name)):
        return _lanewise(function, of)
    if name in ("shl", "shr"):
        shift = np.left_shift if name == "shl" else np.right_shift
        return lambda x, n: of.write(
            shift(of.read(x), np.minimum(_COUNT.read(n), 64).astype(of.read(x).dtype))
        )
    if name == "bfe":
        return lambda x, start, length: of.write(_field(of.read(x), start, length, of.width))
    if name in ("mul.wide", "mad.wide") and of.width < 64:
        return lambda a, b, c=0: (of.read(a) * of.read(b)).astype(BITS) + BITS(c)
    if name in ("mul.hi", "mad.hi") and of.width < 64:
        return lambda a, b, c=0: of.write((of.read(a) * of.read(b) >> of.width).astype(BITS) + BITS(c))
    return None


def _conversion(modifiers: list[str], result: Type, source: Type) -> Function | None:
    if not set(modifiers) <= {*_ROUNDINGS, *_TO_INTEGER, "rna", "satfinite"}:
        return None
    mode = next((_ROUNDINGS[word] for word in modifiers if word in _ROUNDINGS), None)
    whole = next((_TO_INTEGER[word] for word in modifiers if word in _TO_INTEGER), lambda x: x)

    def convert(x: Value) -> Value:
        if result.name == "tf32":
            return result.write(round_to_tf32(x.astype(F32), ties_away="rna" in modifiers))
        if source.is_float and not result.is_float:
            x = float_to_int(whole(x), np.dtype(f"i{result.width // 8}"), result.name[0] == "s")
            return result.write(x)
        return result.write(whole(x), mode, "satfinite" in modifiers)

    def apply(*sources: Value) -> Value:
        # Of two sources, the first goes to the upper half.
        values = [source.read(x, lane) for x in reversed(sources) for lane in range(source.lanes)]
        return reduce(operator.or_, (convert(x) << BITS(n * result.width) for n, x in enumerate(values)))

    return None if mode and result.name == "tf32" else apply


def _dot_of_bytes(first: Type, second: Type) -> Function:
    left, right = (Type(f"{of.name[0]}8") for of in (first, second))

    def apply(a: Value, b: Value, total: Value) -> Value:
        return total + sum(left.read(a, n).astype(BITS) * right.read(b, n).astype(BITS) for n in range(4))

    return apply


def _function(name: str, types: list[Type]) -> Function | None:
    head, *modifiers = name.split(".")
    if len(types) == 2:
        return (
            _conversion(modifiers, *types)
            if head == "cvt"
            else _dot_of_bytes(*types)
            if name == "dp4a"
            else None
        )
    (of,) = types
    if name == "selp":
        return lambda a, b, condition: np.where(condition & 1, a, b)
    if head == "setp" and of.lanes == 1 and len(modifiers) == 1:
        test = (_COMPARISONS | {"ne": lambda a, b: (a < b) | (a > b)}).get(modifiers[0])
        return test and (lambda a, b: test(of.read(a), of.read(b)).astype(BITS))
    if not of.is_float:
        return _integer(name, of)
    return _lanewise(_ON_FLOATS[name], of) if name in _ON_FLOATS else None


def instruction(mnemonic: str) -> Instruction | None:
    """For a name such as "cvt.rn.f16x2.f32". None if it is not known, or has a modifier that is not."""
    words = mnemonic.split(".")
    types = [
        Type(word.removesuffix("x2"), 1 + word.endswith("x2")) for word in words if _TYPE.fullmatch(word)
    ]
    name = ".".join(word for word in words if word not in _IGNORED and not _TYPE.fullmatch(word))
    function = _function(name, types) if len(types) in (1, 2) else None
    return function and Instruction(function, types[-1])
