"""Inline assembly made of straight-line PTX that computes within one thread.

With `pack`, Triton does not say which elements share a call. Here they are neighbours in row-major order.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from ttxform.interp.groups import MULTIPROCESSORS
from ttxform.interp.numbers import BOOL, F32, F64, UNSIGNED, DType, Value, dtype_of, full
from ttxform.interp.rules.ptx_instructions import BITS, Type, instruction
from ttxform.interp.stops import Unsupported
from ttxform.interp.table import Function, elementwise
from ttxform.ir.types import dims_of

# Sets only its own registers, and warms a cache.
_PREFETCH = re.compile(r"\{( (\.reg |(cvt|and|setp)\.\S+ \w)[^;]*;)* (@\w+ )?prefetch\.[^;]*; \}")
_FENCE = re.compile(r"(fence|membar)\.[\w.]+;")
_STATEMENT = re.compile(r"(?:@(!?)([\w%$]+)\s+)?([\w.]+)\s+(.*)", re.DOTALL)
_OPERAND = re.compile(r"\{[^}]*\}|[^\s,]+")
Registers = dict[str, Value]


def _literal(word: str, of: Type) -> Value:
    if word[:2].lower() in ("0f", "0d"):
        dtype = F32 if word[1] in "fF" else F64
        bits = UNSIGNED[dtype.itemsize].type(int(word[2:], 16))
        return of.write(bits.view(dtype)) if of.is_float else BITS(bits)
    return of.write(float(word)) if of.is_float else BITS(int(word.rstrip("uU"), 0) % 2**64)


def _parts(word: str) -> list[str]:
    return [part.strip() for part in word.strip("{}").split(",")]


def _read(word: str, of: Type, registers: Registers) -> Value:
    """The parts of a vector lie side by side, the first one lowest."""
    if word == "%nsmid":
        return BITS(MULTIPROCESSORS)
    if word[0] != "{":
        return registers[word] if word in registers else _literal(word, of)
    piece = Type(f"b{of.width // len(_parts(word))}")
    parts = (piece.read(_read(part, piece, registers)) for part in _parts(word))
    return sum((part << BITS(n * piece.width) for n, part in enumerate(parts)), BITS(0))


def _statement(text: str) -> Callable[[Registers], None]:
    found = _STATEMENT.fullmatch(text)
    unsupported = Unsupported(f"holds the instruction {text[:60]!r}, which the interpreter cannot run")
    if found is None or (known := instruction(found[3])) is None:
        raise unsupported
    negated, guard, (function, of) = bool(found[1]), found[2], known

    def run(registers: Registers) -> None:
        # A special register, a malformed literal or a wrong count of operands ends up here.
        with suppress(ValueError, TypeError, KeyError, OverflowError):
            target, *sources = _OPERAND.findall(found[4])
            bits, names = function(*(_read(word, of, registers) for word in sources)), _parts(target)
            for n, name in enumerate(names):
                value = bits >> BITS(n * of.width // len(names))
                if guard:
                    value = np.where((registers[guard] & 1) != negated, value, registers.get(name, value))
                registers[name] = value
            return
        raise unsupported

    return run


def _per_register(dtype: DType, pack: int) -> int:
    """Elements narrower than 32 bits share a register."""
    return min(max(4 // dtype.itemsize, 1), pack)


def _packed(value: Value, pack: int) -> list[Value]:
    count, width = _per_register(value.dtype, pack), 8 * value.dtype.itemsize
    bits = value.view(UNSIGNED[value.dtype.itemsize]).astype(BITS)
    elements = [bits] if pack == 1 else list(bits.reshape(-1, pack).T)
    return [
        sum(x << n * width for n, x in enumerate(elements[at : at + count])) for at in range(0, pack, count)
    ]


def _unpacked(registers: list[Value], dtype: DType, pack: int, dims: tuple[int, ...]) -> Value:
    shifts = [BITS(8 * dtype.itemsize * n) for n in range(_per_register(dtype, pack))]
    elements = [register >> shift for register in registers for shift in shifts]
    bits = elements[0]
    if pack > 1:
        calls = int(np.prod(dims)) // pack
        bits = np.stack([np.broadcast_to(x, calls) for x in elements], -1).reshape(dims)
    return (bits & 1).astype(BOOL) if dtype == BOOL else bits.astype(UNSIGNED[dtype.itemsize]).view(dtype)


@elementwise("tt.elementwise_inline_asm")
def inline_assembly(op: Any) -> Function:
    if len(op.outputs) == 1 and (_PREFETCH.fullmatch(op.asm_string) or _FENCE.fullmatch(op.asm_string)):
        return lambda *_: np.zeros((), dtype_of(op.outputs[0].type))
    text = re.sub(r"\$\{(\d+)\}", r"$\1", re.sub(r"//.*|/\*(?s:.*?)\*/", "", op.asm_string))
    statements = (statement.lstrip("{} \t\r\n").rstrip() for statement in text.split(";"))
    program = [_statement(line) for line in statements if line and not line.startswith(".reg")]
    pack, dtypes = op.packed_element, [dtype_of(output.type) for output in op.outputs]
    dims = dims_of(op.outputs[0].type) if op.outputs else ()
    counts = [pack // _per_register(dtype, pack) for dtype in dtypes]
    constraints = [word.strip() for word in op.constraints.split(",")]
    if pack > 1 and not dims:
        raise Unsupported("packs scalars, which the interpreter cannot run")

    def run(*arguments: Value) -> Value:
        given = (full(x, dims) if pack > 1 else x for x in arguments)
        initial = [*[BITS(0)] * sum(counts), *(bits for x in given for bits in _packed(x, pack))]
        registers = {f"${number}": bits for number, bits in enumerate(initial)}
        # An input whose constraint is a number starts in that output's register.
        registers |= {f"${word}": bits for word, bits in zip(constraints, initial) if word.isdigit()}
        for statement in program:
            statement(registers)
        outputs = iter([registers[f"${number}"] for number in range(sum(counts))])
        results = [
            _unpacked([next(outputs) for _ in range(count)], dtype, pack, dims)
            for dtype, count in zip(dtypes, counts)
        ]
        return results[0] if len(results) == 1 else results

    return run
