"""Computing an elementwise op's result from constant operands."""

import math
from collections.abc import Callable

from xdsl.ir import Attribute, Operation

from ttxform.dialects.intrinsics import POISON
from ttxform.ir.constants import DenseAttr, dense, raw_attr, splat_raw, to_unsigned, wrap
from ttxform.ir.floats import float_format
from ttxform.ir.types import TensorType, bit_width, element_type, is_float
from ttxform.rewrite.folding import Constant


def evaluate(op: Operation, compute: Callable[..., int | None], *constants: Constant) -> Attribute | None:
    """Applies `compute` to the raw values at each position. Where it gives None, the op must stay."""
    known = True
    for constant in constants:
        if constant is POISON:
            return POISON
        if constant is None:
            known = False
    if not known:
        return None
    of = op.results[0].type
    splats = [splat_raw(constant) for constant in constants]
    if None not in splats:
        raw = compute(*splats)
        return None if raw is None else raw_attr(of, raw)
    assert isinstance(of, TensorType)
    columns = [
        constant.elements() if isinstance(constant, DenseAttr) else [splat] * of.size
        for constant, splat in zip(constants, splats)
    ]
    computed = [raw for raw in map(compute, *columns) if raw is not None]
    if len(computed) < of.size:
        return None
    scalar = of.element_type
    return dense(of, computed if is_float(scalar) else [wrap(raw, scalar) for raw in computed])


def evaluate_unsigned(
    op: Operation, compute: Callable[..., int | None], *constants: Constant
) -> Attribute | None:
    width = bit_width(op.operands[0].type)
    return evaluate(op, lambda *raws: compute(*[to_unsigned(raw, width) for raw in raws]), *constants)


def evaluate_floats(
    op: Operation, compute: Callable[..., float | None], *constants: Constant
) -> Attribute | None:
    """Computes in f64 and rounds. For + - * / and roots that equals rounding the exact result once."""

    def on_bits(*bits: int) -> int | None:
        form = float_format(element_type(op.results[0].type))
        value = compute(*map(form.decode, bits))
        if value is None:
            return None
        if form.nan != "ieee" and not abs(value) <= form.decode(form.largest_bits):
            return None  # Whether such a format saturates is up to the hardware.
        if math.isnan(value):
            return next((given for given in bits if math.isnan(form.decode(given))), form.nan_bits)
        return form.encode(value)

    return evaluate(op, on_bits, *constants)


def splat_float(constant: Constant, of: Attribute) -> float | None:
    """The number in a scalar or splat float constant of type `of`."""
    bits = splat_raw(constant)
    return None if bits is None else float_format(element_type(of)).decode(bits)


def is_exactly(number: float | None, wanted: float) -> bool:
    """Like `==`, but tells 0.0 from -0.0."""
    return number is not None and number == wanted and math.copysign(1, number) == math.copysign(1, wanted)
