"""Inline assembly made of straight-line PTX on 32-bit floats, which is what kernels mostly use it for."""

import operator
import re
from typing import Any

import numpy as np

from ttxform.interp.numbers import F32, Value, dtype_of, round_to_tf32
from ttxform.interp.stops import Unsupported
from ttxform.interp.table import Function, elementwise

_INSTRUCTIONS: dict[str, Function] = {
    "mov": lambda x: x,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "abs": np.abs,
    "fma": lambda a, b, c: (a.astype(np.float64) * b + c).astype(F32),
    "min": np.fmin,
    "max": np.fmax,
    "min.NaN": np.minimum,
    "max.NaN": np.maximum,
    "max.NaN.xorsign.abs": lambda a, b: np.copysign(
        np.maximum(abs(a), abs(b)), np.copysign(1, a) * np.copysign(1, b)
    ),
    "ex2": np.exp2,
    "lg2": np.log2,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "sqrt": np.sqrt,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "rcp": lambda x: 1 / x,
    "selp": lambda a, b, condition: np.where(condition, a, b),
    "cvt.rna.tf32": lambda x: round_to_tf32(x, ties_away=True),
    "cvt.tf32": round_to_tf32,
    **{f"setp.{name}": getattr(operator, name) for name in ("eq", "lt", "le", "gt", "ge")},
}
# These only make a result less exact, or state the default.
_IGNORED_MODIFIERS = re.compile(r"\.(approx|ftz|full|rn)\b")
# Sets only its own registers, and warms a cache.
_PREFETCH = re.compile(r"\{( (\.reg |(cvt|and|setp)\.\S+ \w)[^;]*;)* (@\w+ )?prefetch\.[^;]*; \}")
_FENCE = re.compile(r"(fence|membar)\.[\w.]+;")
_STATEMENT = re.compile(r"(?:@(!?)(\w+)\s+)?([\w.]+)\.f32\s+(.*)", re.DOTALL)


def _operand(word: str, registers: dict[str, Value]) -> Value:
    if word in registers:
        return registers[word]
    return np.uint32(int(word[2:], 16)).view(F32) if word[:2] in ("0f", "0F") else np.float32(word)


@elementwise("tt.elementwise_inline_asm")
def inline_assembly(op: Any) -> Function:
    if len(op.outputs) == 1 and (_PREFETCH.fullmatch(op.asm_string) or _FENCE.fullmatch(op.asm_string)):
        return lambda *_: np.zeros((), dtype_of(op.outputs[0].type))
    if op.packed_element != 1 or any(dtype_of(value.type) != F32 for value in (*op.args, *op.outputs)):
        raise Unsupported("is assembly on packed or non-f32 values, which the interpreter cannot run")
    program = []
    for text in re.split(r"[;{}]", re.sub(r"//.*", "", op.asm_string)):
        if (text := text.strip()) and not text.startswith(".reg"):
            found = _STATEMENT.fullmatch(text)
            function = found and _INSTRUCTIONS.get(_IGNORED_MODIFIERS.sub("", found[3]))
            if found is None or function is None:
                raise Unsupported(f"holds the instruction {text[:60]!r}, which the interpreter cannot run")
            program.append((found[1], found[2], function, [word.strip() for word in found[4].split(",")]))
    count = len(op.outputs)

    def run(*arguments: Value) -> Value:
        initial: list[Value] = [*[np.float32(0)] * count, *arguments]
        registers = {f"${number}": x for number, x in enumerate(initial)}
        for negated, guard, function, (target, *sources) in program:
            value = function(*[_operand(word, registers) for word in sources])
            if guard:
                value = np.where(registers[guard] != bool(negated), value, registers.get(target, value))
            registers[target] = value
        return registers["$0"] if count == 1 else [registers[f"${number}"] for number in range(count)]

    return run
