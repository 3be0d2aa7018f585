"""Triton 3.9's rule for each op: from the facts of the operands to those of the results."""

from __future__ import annotations

from collections.abc import Callable
from math import gcd, prod
from typing import Any

from ttxform.analysis.axis.info import (
    MAX,
    Axis,
    AxisInfo,
    constant_info,
    extents,
    join,
    joined_divisibility,
    plain_info,
    power_of_two_in,
    step_of,
)
from ttxform.analysis.ranges.interval import BINARY_RULES, Interval, decide
from ttxform.dialects import arith, tt
from ttxform.ir.constants import to_signed, to_unsigned
from ttxform.ir.types import bit_width, element_type, is_float

Transfer = Callable[..., AxisInfo | None]
"""Takes the op and the facts of its operands. None means that nothing is known."""

RULES: dict[str, Transfer] = {}
"""By op name, so that vendor dialects need not be loaded."""


def transfer(*names: str, table: dict[str, Transfer] = RULES) -> Callable[[Transfer], Transfer]:
    def register(function: Transfer) -> Transfer:
        table.update(dict.fromkeys(names, function))
        return function

    return register


def result_dims(op: Any) -> tuple[int, ...]:
    return extents(op.results[0].type)


@transfer("arith.constant")
def _constant(op: arith.ConstantOp) -> AxisInfo | None:
    number = arith.constant_int(op.result)
    return None if number is None else constant_info(number, result_dims(op))


@transfer("tt.make_range")
def _make_range(op: tt.MakeRangeOp) -> AxisInfo:
    return AxisInfo((Axis(op.end - op.start, power_of_two_in(op.start or 1 << 30), 1),))


@transfer("ub.poison")
def _poison(op: Any) -> AxisInfo:
    return AxisInfo((Axis(MAX, MAX, MAX),) * len(result_dims(op)))


@transfer("tt.splat")
def _splat(op: tt.SplatOp, src: AxisInfo) -> AxisInfo:
    return AxisInfo(tuple([Axis(1, src.axes[0].divisibility, n) for n in result_dims(op)]), src.value)


@transfer("tt.expand_dims")
def _expand_dims(op: tt.ExpandDimsOp, src: AxisInfo) -> AxisInfo:
    before = src.axes if op.src.type.rank else ()
    return plain_info((*before[: op.axis], Axis(1, src.common_divisor, 1), *before[op.axis :]), src.value)


@transfer("tt.broadcast")
def _broadcast(op: tt.BroadcastOp, src: AxisInfo) -> AxisInfo:
    dims = zip(src.axes, extents(op.src.type), result_dims(op))
    return plain_info(
        [Axis(1, axis.divisibility, new) if old == 1 else axis for axis, old, new in dims], src.value
    )


@transfer("tt.trans")
def _trans(op: tt.TransOp, src: AxisInfo) -> AxisInfo:
    return AxisInfo(tuple([src.axes[dim] for dim in op.order or (0,)]), src.value)


@transfer("tt.reshape")
def _reshape(op: tt.ReshapeOp, src: AxisInfo) -> AxisInfo:
    old, new = extents(op.src.type), result_dims(op)
    if src.value is not None:
        return constant_info(src.value, new)
    strides = [prod(old[dim + 1 :]) for dim in range(len(old))]
    common, axes = src.common_divisor, []
    for dim, extent in enumerate(new):
        stride = prod(new[dim + 1 :])
        source = next((d for d, s in enumerate(strides) if s <= stride < s * old[d]), 0)
        known, found = src.axes[source], Axis(1, common, 1)
        if known.contiguity > 1:
            if stride == strides[source]:
                run = known.cut(extent)
                found = Axis(run.contiguity, max(run.divisibility, common), 1)
        elif stride <= (reach := strides[source] * known.constancy):
            while source > 0 and src.axes[source].constancy == old[source]:
                source -= 1
                reach *= src.axes[source].constancy
            found = Axis(1, common, min(extent, reach // stride))
        axes.append(found)
    return plain_info(axes)


@transfer("ttg.convert_layout", "gluon.set_auto_layout", "builtin.unrealized_conversion_cast")
def _same(op: Any, *operands: AxisInfo) -> AxisInfo | None:
    ranks = {len(extents(result.type)) for result in op.results}
    return operands[0] if operands and ranks == {len(operands[0].axes)} else None


@transfer("arith.extsi", "arith.extui", "arith.trunci")
def _resize(op: Any, src: AxisInfo) -> AxisInfo:
    if src.value is None:
        return src
    number = to_unsigned(src.value, bit_width(op.src.type)) if isinstance(op, arith.ExtUIOp) else src.value
    return constant_info(to_signed(number, bit_width(op.result.type)), result_dims(op))


@transfer("tt.bitcast")
def _bitcast(op: tt.BitcastOp, src: AxisInfo) -> AxisInfo:
    if (step := step_of(op.src.type)) != step_of(op.result.type):
        return plain_info([axis.cut(1, step) for axis in src.axes])
    return AxisInfo(src.axes) if is_float(element_type(op.result.type)) else src


@transfer("tt.load")
def same_where_operands_are(op: Any, *operands: AxisInfo) -> AxisInfo:
    return AxisInfo(tuple([Axis(1, 1, gcd(*ks)) for ks in zip(*[info.constancy for info in operands])]))


@transfer("amdg.extract_slice")
def _extract_slice(op: Any, src: AxisInfo) -> AxisInfo:
    axes = [
        Axis(min(gcd(start, c), n), gcd(d, start % c), min(gcd(start, k), n))
        for (c, d, k), start, n in zip(src.axes, op.static_offsets, result_dims(op))
    ]
    return plain_info(axes, src.value)


@transfer("arith.select")
def select_rule(op: arith.SelectOp, condition: AxisInfo, first: AxisInfo, second: AxisInfo) -> AxisInfo:
    if condition.value is not None:
        return first if condition.value else second
    if element_type(op.condition.type) is op.condition.type:
        return join(first, second)
    if first.value is not None and first.value == second.value:
        return constant_info(first.value, result_dims(op))
    axes = []
    for c, a, b in zip(condition.constancy, first.axes, second.axes):
        run = gcd(a.contiguity, b.contiguity, c)
        axes.append(Axis(run, gcd(joined_divisibility(a, b), run), gcd(a.constancy, b.constancy, c)))
    return plain_info(axes)


def _folded(op: Any, x: int, y: int) -> int | None:
    width, a, b = bit_width(op.operands[0].type), Interval(x, x), Interval(y, y)
    if isinstance(op, arith.CmpIOp):
        return -1 if decide(op.predicate, a, b, width) else 0
    if op.name not in BINARY_RULES or (isinstance(op, arith.SHIFTS) and not 0 <= y < width):
        return None
    exact = BINARY_RULES[op.name](a, b, width).constant
    return None if exact is None else to_signed(exact, width)


AxisRule = Callable[[Any, Axis, Axis, int | None, int | None, int], Axis]
"""Takes the op, one dimension of each operand, the operands' constants and the dimension's extent."""


def binary(*names: str, table: dict[str, Transfer] = RULES) -> Callable[[AxisRule], AxisRule]:
    def register(along: AxisRule) -> AxisRule:
        @transfer(*names, table=table)
        def apply(op: Any, lhs: AxisInfo, rhs: AxisInfo) -> AxisInfo:
            x, y, dims = lhs.value, rhs.value, result_dims(op)
            if x is not None and y is not None and (number := _folded(op, x, y)) is not None:
                return constant_info(number, dims)
            if _gives_zero(op.name, x, y):
                return constant_info(0, dims)
            return plain_info([along(op, a, b, x, y, n) for a, b, n in zip(lhs.axes, rhs.axes, dims)])

        return along

    return register


def _gives_zero(name: str, x: int | None, y: int | None) -> bool:
    if name == "arith.muli":
        return 0 in (x, y)
    return (y == 1 and name in ("arith.remsi", "arith.remui")) or (y == -1 and name == "arith.remsi")


def axis_of(a: Axis, b: Axis, contiguity: int = 1, divisibility: int = 1, constancy: int = 1) -> Axis:
    """The axis of a binary op's result, which is constant at least where both operands are."""
    return Axis(contiguity, min(divisibility, MAX), max(constancy, gcd(a.constancy, b.constancy)))


def _sum_divisibility(a: Axis, b: Axis, run: int, step: int) -> int:
    common = gcd(a.divisibility, min(b.divisibility * step, MAX))
    if a.contiguity > 1 and b.contiguity > 1:
        return gcd(common, 2)
    return common if a.contiguity == b.contiguity else gcd(common, run * step)


@binary("arith.addi", "tt.addptr")
def _add(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    run = max(gcd(a.contiguity, b.constancy), gcd(b.contiguity, a.constancy))
    return axis_of(a, b, run, _sum_divisibility(a, b, run, step_of(op.results[0].type)))


@binary("arith.subi")
def _subtract(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    run = gcd(a.contiguity, b.constancy)
    if a.contiguity == b.contiguity:
        return axis_of(a, b, run, gcd(a.divisibility, b.divisibility))
    return axis_of(a, b, run, _sum_divisibility(a, b, run, 1))


@binary("arith.muli")
def _multiply(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    if 1 in (x, y):
        return axis_of(a, b, *(b if x == 1 else a)[:2])
    return axis_of(a, b, 1, a.common_divisor * b.common_divisor)


def run_within_one_quotient(a: Axis, b: Axis, extent: int) -> int:
    whole = a.contiguity == extent and b.constancy == extent
    return gcd(a.contiguity, a.divisibility, b.divisibility) if whole else 1


@binary("arith.divsi", "arith.divui")
def _divide(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    constancy = run_within_one_quotient(a, b, extent)
    if y == 1:
        return axis_of(a, b, a.contiguity, a.divisibility, constancy)
    size = abs(y or 0) if op.signed else to_unsigned(y or 0, bit_width(op.result.type))
    exact = a.contiguity == 1 and size.bit_count() == 1
    divisibility = a.divisibility if x == 0 else max(1, a.divisibility // size) if exact else 1
    return axis_of(a, b, 1, divisibility, constancy)


@binary("arith.remsi", "arith.remui")
def _remainder(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    run = run_within_one_quotient(a, b, extent)
    return axis_of(a, b, run, gcd(a.cut(run).divisibility, b.common_divisor))


@binary("arith.andi", "arith.ori", "arith.xori")
def _bitwise(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    return axis_of(a, b)


@binary("arith.shli", "arith.shrsi", "arith.shrui")
def _shift(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    if y == 0:
        return axis_of(a, b, a.contiguity, a.divisibility)
    left = isinstance(op, arith.ShLIOp)
    if y is None or not 0 < y < bit_width(op.result.type):
        return axis_of(a, b, 1, a.common_divisor if left and y is None else 1)
    return axis_of(a, b, 1, a.common_divisor << y if left else max(1, a.common_divisor >> y))


@binary("arith.maxsi", "arith.minsi", "arith.maxui", "arith.minui")
def _extreme(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    return axis_of(a, b, gcd(a.contiguity, b.contiguity), joined_divisibility(a, b))


@binary("arith.cmpi")
def _compare(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    ordering = op.predicate[1:]
    if ordering in ("gt", "le"):
        a, b = b, a
    if ordering not in ("lt", "ge", "gt", "le") or b.constancy != extent:
        return axis_of(a, b)
    return axis_of(a, b, constancy=gcd(a.contiguity, a.divisibility, b.divisibility))
