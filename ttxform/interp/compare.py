"""Compares what two runs stored and returned: integers exactly, floats within a tolerance.

A float may be off by `tolerance * (its size + the typical size in its buffer)`. The second term
is for sums that cancel, whose error follows the size of their terms.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from xdsl.ir import Operation

from ttxform.dialects import tt
from ttxform.interp.execute import Outcome
from ttxform.interp.memory import Buffer
from ttxform.interp.numbers import F64, FLOATS, DType, Value, is_float, mantissa_bits
from ttxform.ir.traits import Elementwise
from ttxform.ir.types import element_type, f32
from ttxform.ir.walk import nested_ops

# By bits of mantissa. Wide types get more units in the last place: long sums are taken in them.
_TOLERANCES = {52: 2.0**-40, 23: 2.0**-15, 10: 2.0**-9, 7: 2.0**-7, 3: 2.0**-4, 2: 2.0**-3, 0: 0.0}


class Output(NamedTuple):
    name: str
    indices: Value
    before: Value
    after: Value


def working_precision(module: Operation) -> int:
    """The fewest mantissa bits that the module computes with, fp8 aside.

    After a harmless reassociation a value may round the other way there, and carry that on.
    """
    bits = 52
    for op in nested_ops(module):
        if isinstance(op, tt.DotOp) and op.a.type.element_type == f32 and op.inputPrecision != "ieee":
            bits = min(bits, 10)
        if op.results and (op.has_trait(Elementwise) or isinstance(op, (tt.AnyDotOp, tt.CombiningOp))):
            dtype = FLOATS.get(str(element_type(op.results[0].type)))
            if dtype is not None and dtype.itemsize > 1 and not _is_only_stored(op):
                bits = min(bits, mantissa_bits(dtype))
    return bits


def _is_only_stored(op: Operation) -> bool:
    return all(isinstance(use.operation, tt.StoreOp) for use in op.results[0].uses)


def stored_dtype(buffer: Buffer) -> DType:
    """The type to compare a buffer as. Floats stored through a cast pointer still count as floats."""
    only, *others = buffer.stored_as or [buffer.spec.dtype]
    return only if is_float(only) and not others else buffer.spec.dtype


def outputs(before: Outcome, after: Outcome) -> Iterator[Output]:
    for name, old in before.memory.named.items():
        new = after.memory.named[name]
        if old.stored_as or new.stored_as:
            dtype = stored_dtype(old)
            indices, others = old.written_indices(dtype), new.written_indices(dtype)
            indices = indices if np.array_equal(indices, others) else np.union1d(indices, others)
            yield Output(name, indices, old.elements(indices, dtype), new.elements(indices, dtype))
    for program, olds, news in zip(before.programs, before.returned, after.returned):
        for number, (old, new) in enumerate(zip(olds, news)):
            name = f"result {number}" + (f" of program {program}" if any(program) else "")
            yield Output(name, np.arange(old.size), old.reshape(-1), new.reshape(-1))


def tolerance(dtype: DType, precision: int) -> float:
    return max(_TOLERANCES[mantissa_bits(dtype)], _TOLERANCES[precision])


def _errors(output: Output, precision: int) -> Value:
    """For each element, how many times its tolerance it is off."""
    if not is_float(output.before.dtype):
        return np.where(output.before == output.after, 0, np.inf)
    allowed = tolerance(output.before.dtype, precision)
    old, new = output.before.astype(F64), output.after.astype(F64)
    equal = (old == new) | (np.isnan(old) & np.isnan(new))
    if equal.all():
        return np.zeros(len(old))
    sizes = abs(old[np.isfinite(old) & (old != 0)])
    errors = abs(old - new) / (allowed * (abs(old) + (np.median(sizes) if len(sizes) else 0.0)))
    return np.where(equal, 0, np.where(np.isnan(errors), np.inf, errors))


def _differing(output: Output, precision: int, slack: float) -> Value:
    errors = _errors(output, precision) / slack
    # A recurrence can grow one rounding that went the other way, here and there.
    return errors > (8 if (errors > 1).sum() <= len(errors) // 1000 else 1)


def noise(before: Outcome, perturbed: Outcome, precision: int) -> dict[str, float]:
    """For each output, the largest finite error between two runs that differ only in their rounding."""
    with np.errstate(all="ignore"):
        errors = {output.name: _errors(output, precision) for output in outputs(before, perturbed)}
    return {name: each[np.isfinite(each)].max(initial=0) for name, each in errors.items()}


def has_numbers(outcome: Outcome) -> bool:
    with np.errstate(all="ignore"):
        return any((output.before == output.before).any() for output in outputs(outcome, outcome))


class Comparison(NamedTuple):
    compared: int
    """Elements, without those that are NaN on both sides: they would hide any change."""
    difference: str | None


def compare(before: Outcome, after: Outcome, precision: int, noisy: Mapping[str, float] = {}) -> Comparison:
    """`noisy` widens the tolerance of some outputs to several times their `noise`."""
    compared = 0
    with np.errstate(all="ignore"):
        for output in outputs(before, after):
            if (output.before.dtype, output.before.shape) != (output.after.dtype, output.after.shape):
                return Comparison(compared, f"{output.name} has another type")
            if (differing := _differing(output, precision, max(8 * noisy.get(output.name, 0), 1))).any():
                at = differing.argmax()
                change = f"was {output.before[at]!s} and is now {output.after[at]!s}"
                count = f"{differing.sum():,} of {len(differing):,} elements differ"
                return Comparison(compared, f"{output.name}[{output.indices[at]}] {change}; {count}")
            compared += int((output.before == output.before).sum())
    return Comparison(compared, None)
