"""Rules that prove more than Triton's. Their findings are added to those of `rules.py`."""

from __future__ import annotations

from functools import reduce
from math import gcd
from typing import Any

from ttxform.analysis.axis.info import MAX, Axis, AxisInfo, constant_info, info_of, power_of_two_in, step_of
from ttxform.analysis.axis.rules import Transfer, binary, result_dims, same_where_operands_are, transfer
from ttxform.dialects import arith, tt
from ttxform.ir.constants import DenseAttr, splat_raw
from ttxform.ir.effects import is_pointwise
from ttxform.ir.types import TensorType, bit_width, element_type, is_int

SHARPER: dict[str, Transfer] = {}


def sharp_join(first: AxisInfo, second: AxisInfo, step: int, limits: tuple[int, ...] = ()) -> AxisInfo:
    """One or the other, where the choice is the same within runs of `limits`."""
    axes = []
    for a, b, limit in zip(first.axes, second.axes, limits or (MAX,) * len(first.axes)):
        run = gcd(a.contiguity, b.contiguity, limit)
        starts = [axis.cut(run, step).divisibility for axis in (a, b) if axis.contiguity != MAX]
        axes.append(Axis(run, gcd(*starts, MAX), gcd(a.constancy, b.constancy, limit)))
    return info_of(axes, first.value if first.value == second.value else None)


def _aligned_run(a: Axis, b: Axis) -> int:
    """Runs of `a` over which `b` is constant and which hold no multiple of `b` but at their start."""
    return gcd(a.contiguity, a.divisibility, b.constancy, b.common_divisor)


@transfer("arith.constant", table=SHARPER)
def _constant(op: arith.ConstantOp) -> AxisInfo | None:
    if splat_raw(op.value) is not None:
        return AxisInfo(tuple([Axis(1, 1, extent) for extent in result_dims(op)]))
    if isinstance(op.value, DenseAttr) and is_int(element_type(op.result.type)):
        common = power_of_two_in(reduce(int.__or__, op.value.raw, 0))
        return AxisInfo((Axis(1, common, 1),) * len(result_dims(op)))
    return None


@binary("arith.addi", "tt.addptr", table=SHARPER)
def _add(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    run, step = max(gcd(a.contiguity, b.constancy), gcd(b.contiguity, a.constancy)), step_of(op.result.type)
    return Axis(run, gcd(a.cut(run, step).divisibility, b.cut(run).divisibility * step), 1)


@binary("arith.subi", table=SHARPER)
def _subtract(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    run = gcd(a.contiguity, b.constancy)
    return Axis(run, gcd(a.cut(run).divisibility, b.cut(run).divisibility), gcd(a.contiguity, b.contiguity))


@binary("arith.divsi", "arith.divui", table=SHARPER)
def _divide(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    return Axis(1, 1, _aligned_run(a, b))


@binary("arith.remsi", "arith.remui", table=SHARPER)
def _remainder(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    run = _aligned_run(a, b)
    return Axis(run, gcd(a.cut(run).divisibility, b.common_divisor), 1)


@binary("arith.shrsi", "arith.shrui", table=SHARPER)
def _shift_right(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    known = y is not None and 0 <= y < bit_width(op.result.type)
    return Axis(1, 1, gcd(a.contiguity, a.divisibility, 1 << (y or 0)) if known else 1)


@binary("arith.andi", table=SHARPER)
def _and(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    if x is not None:
        a, b, y = b, a, x
    if y == 0:
        return Axis(1, MAX, extent)
    if y is not None and y & 1:
        run = gcd(a.contiguity, a.divisibility, power_of_two_in(y + 1))
        return Axis(run, a.cut(run).divisibility, 1)
    return Axis(1, max(a.common_divisor, b.common_divisor), max(_aligned_run(a, b), _aligned_run(b, a)))


@binary("arith.ori", "arith.xori", table=SHARPER)
def _or(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    run = max(_aligned_run(a, b), _aligned_run(b, a))
    return Axis(run, gcd(a.cut(run).divisibility, b.cut(run).divisibility), 1)


@binary("arith.cmpi", table=SHARPER)
def _compare(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    ordering = op.predicate[1:]
    if ordering in ("gt", "le"):
        a, b, x, y = b, a, y, x
    elif ordering not in ("lt", "ge"):
        return Axis()
    # What is left is `a < b` or its negation; with a constant on the left that is `b >= x + 1`.
    shifted = 1 if x is None else gcd(b.contiguity, b.divisibility, power_of_two_in(x + 1))
    return Axis(1, 1, max(_aligned_run(a, b), shifted))


@transfer("arith.select", table=SHARPER)
def _select(op: arith.SelectOp, condition: AxisInfo, first: AxisInfo, second: AxisInfo) -> AxisInfo:
    limits = condition.constancy if isinstance(op.condition.type, TensorType) else ()
    return sharp_join(first, second, step_of(op.result.type), limits)


@transfer("tt.ptr_to_int", "tt.int_to_ptr", "arith.index_cast", "arith.index_castui", table=SHARPER)
def _reinterpret(op: Any, src: AxisInfo) -> AxisInfo:
    return info_of([axis.cut(1, step_of(op.src.type)) for axis in src.axes])


@transfer("tt.expand_dims", "tt.reshape", "tt.unsplat", table=SHARPER)
def _common_divisor(op: Any, src: AxisInfo) -> AxisInfo:
    if src.value is not None:
        return constant_info(src.value, result_dims(op))
    common = max(axis.cut(1, step_of(op.src.type)).divisibility for axis in src.axes)
    return AxisInfo((Axis(1, common, 1),) * len(result_dims(op)))


@transfer("tt.join", table=SHARPER)
def _pair(op: tt.JoinOp, first: AxisInfo, second: AxisInfo) -> AxisInfo:
    both = sharp_join(first, second, step_of(op.result.type))
    return info_of((*both.axes[: op.lhs.type.rank], Axis()), both.value)


@transfer("tt.split", table=SHARPER)
def _split(op: tt.SplitOp, src: AxisInfo) -> AxisInfo | None:
    return info_of(src.axes[:-1], src.value) if len(src.axes) > 1 else None


def sharper_rule(op: Any, operands: list[AxisInfo]) -> AxisInfo | None:
    if (found := SHARPER.get(op.name)) is not None:
        return found(op, *operands)
    if operands and is_pointwise(op) and all(isinstance(operand.type, TensorType) for operand in op.operands):
        return same_where_operands_are(op, *operands)
    return None
