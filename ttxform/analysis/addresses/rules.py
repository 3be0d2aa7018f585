"""The grid of an op's result, from those of its operands. Signed arithmetic is taken not to overflow."""

from functools import reduce, singledispatch
from math import gcd, prod
from typing import Any

from xdsl.ir import Operation

from ttxform.analysis.addresses.congruence import UNKNOWN, Congruence, exactly, modulo
from ttxform.analysis.addresses.grid import STILL, Grid, Stride, scattered, uneven
from ttxform.analysis.axis.info import step_of
from ttxform.dialects import arith, tt
from ttxform.ir.constants import DenseAttr, splat_raw, to_unsigned
from ttxform.ir.effects import is_pointwise
from ttxform.ir.traits import ConvertsLayout
from ttxform.ir.types import bit_width, dims_of

Signed = arith.DivSIOp | arith.DivUIOp | arith.RemSIOp | arith.ExtUIOp | arith.IndexCastUIOp
"""Ops that keep their operand's strides only if that operand does not cross zero."""


@singledispatch
def grid_rule(op: Operation, *operands: Grid) -> Grid | None:
    if op.has_trait(ConvertsLayout):
        return operands[0]
    return pointwise(op, UNKNOWN, *operands) if is_pointwise(op) and operands else None


def pointwise(op: Operation, every: Congruence, *operands: Grid) -> Grid:
    """An elementwise result stands still along each dimension where all operands do."""
    grid = scattered(every, len(dims_of(op.results[0].type)))
    tensors = [operand.strides for operand in operands if operand.strides]
    still = [all(strides[dim] == STILL for strides in tensors) for dim in range(len(grid.strides))]
    return Grid(every, tuple([STILL if same else stride for same, stride in zip(still, grid.strides)]))


@grid_rule.register
def _constant(op: arith.ConstantOp) -> Grid | None:
    raw = op.value.raw if isinstance(op.value, DenseAttr) else (splat_raw(op.value) or 0,)
    return scattered(reduce(Congruence.__or__, map(exactly, set(raw))), len(dims_of(op.result.type)))


@grid_rule.register
def _range(op: tt.MakeRangeOp) -> Grid:
    return Grid(exactly(op.start), (Stride(exactly(1)),))


@grid_rule.register
def _splat(op: tt.SplatOp | tt.UnsplatOp, src: Grid) -> Grid:
    return Grid(src.first, (STILL,) * len(dims_of(op.result.type)))


@grid_rule.register
def _same(op: tt.BroadcastOp | tt.PtrToIntOp | tt.IntToPtrOp | arith.ExtSIOp, src: Grid) -> Grid:
    return src


@grid_rule.register
def _bitcast(op: tt.BitcastOp | arith.BitcastOp, src: Grid) -> Grid:
    return src if tt.is_pointer(op.src.type) or op.src.type == op.result.type else pointwise(op, UNKNOWN, src)


@grid_rule.register
def _expand_dims(op: tt.ExpandDimsOp, src: Grid) -> Grid:
    return Grid(src.first, (*src.strides[: op.axis], STILL, *src.strides[op.axis :]))


@grid_rule.register
def _trans(op: tt.TransOp, src: Grid) -> Grid:
    return Grid(src.first, tuple([src.strides[axis] for axis in op.order]))


@grid_rule.register
def _reshape(op: tt.ReshapeOp, src: Grid) -> Grid:
    dims = op.result.type.dims
    if src.is_uniform:
        return Grid(src.first, (STILL,) * len(dims))
    long = [(extent, stride) for extent, stride in zip(op.src.type.dims, src.strides) if extent > 1]
    if not op.allow_reorder and [extent for extent, _ in long] == [extent for extent in dims if extent > 1]:
        return Grid(src.first, tuple([long.pop(0)[1] if extent > 1 else STILL for extent in dims]))
    if not op.allow_reorder and len(long) == 1 and (line := long[0][1]).even:
        return Grid(
            src.first, tuple([Stride(line.size * exactly(prod(dims[n + 1 :]))) for n in range(len(dims))])
        )
    return scattered(src.every, len(dims))


def _low_bits(grid: Grid, width: int) -> Grid:
    """What is left when anything may happen to the bits from `width` up."""
    noise = modulo(0, 1 << width)
    sizes = [stride.size if stride == STILL else stride.size + noise for stride in grid.strides]
    return uneven(grid.first + noise, sizes)


@grid_rule.register
def _resize(op: arith.TruncIOp | arith.IndexCastOp, src: Grid) -> Grid:
    width = bit_width(op.result.type)
    return src if width >= 32 or src.constant is not None else _low_bits(src, width)


@grid_rule.register
def _zero_extend(op: arith.ExtUIOp | arith.IndexCastUIOp, src: Grid) -> Grid:
    width = bit_width(op.src.type)
    if src.constant is not None:
        return src._replace(first=exactly(to_unsigned(src.constant, width)))
    return src if width >= 32 and (src.first.constant or 0) >= 0 else _low_bits(src, width)


@grid_rule.register
def _add(op: arith.AddIOp, a: Grid, b: Grid) -> Grid:
    return a.plus(b)


@grid_rule.register
def _subtract(op: arith.SubIOp, a: Grid, b: Grid) -> Grid:
    return a.plus(b.scaled(exactly(-1)))


@grid_rule.register
def _add_pointer(op: tt.AddPtrOp, pointer: Grid, offset: Grid) -> Grid:
    return pointer.plus(offset.scaled(exactly(step_of(op.ptr.type))))


@grid_rule.register
def _multiply(op: arith.MulIOp, a: Grid, b: Grid) -> Grid:
    return a.times(b)


@grid_rule.register
def _shift_left(op: arith.ShLIOp, a: Grid, b: Grid) -> Grid:
    if b.constant is not None and 0 <= b.constant < bit_width(op.result.type):
        return a.scaled(exactly(1 << b.constant))
    return pointwise(op, a.every * UNKNOWN, a, b)


@grid_rule.register
def _and(op: arith.AndIOp, a: Grid, b: Grid) -> Grid:
    return pointwise(op, (a.every * UNKNOWN).sharpened(b.every * UNKNOWN), a, b)


@grid_rule.register
def _extreme(op: arith.MinSIOp | arith.MaxSIOp | arith.MinUIOp | arith.MaxUIOp, a: Grid, b: Grid) -> Grid:
    return pointwise(op, a.every | b.every, a, b)


@grid_rule.register
def _select(op: arith.SelectOp, condition: Grid, a: Grid, b: Grid) -> Grid:
    if condition.constant is not None:
        return a if condition.constant else b
    return a.either(b) if condition.is_uniform else pointwise(op, a.every | b.every, condition, a, b)


def _within_one_period(op: Any, dividend: Grid, divisor: Grid) -> bool:
    """Whether all elements have the same quotient."""
    period = gcd(dividend.first.modulus, divisor.first.modulus, divisor.first.residue)
    steps = [stride.constant for stride in dividend.strides]
    if not period or not divisor.is_uniform or any(step is None or step < 0 for step in steps):
        return False
    span = sum((step or 0) * (extent - 1) for step, extent in zip(steps, dims_of(op.result.type)))
    return dividend.first.residue % period + span < period and (dividend.first.constant or 0) >= 0


@grid_rule.register
def _divide(op: arith.DivSIOp | arith.DivUIOp, a: Grid, b: Grid) -> Grid:
    divisor = b.constant or 0
    if divisor <= 0 or (a.first.constant or 0) < 0:
        return pointwise(op, UNKNOWN, a, b)

    def quotient(number: Congruence) -> Congruence:
        exact = number.modulus == 0 or number.is_multiple_of(divisor)
        return modulo(number.residue // divisor, number.modulus // divisor) if exact else UNKNOWN

    if all(stride.size.is_multiple_of(divisor) for stride in a.strides):
        return Grid(quotient(a.first), tuple([Stride(quotient(s.size), s.even) for s in a.strides]))
    if _within_one_period(op, a, b):
        return Grid(quotient(a.first), (STILL,) * len(a.strides))
    return pointwise(op, UNKNOWN, a, b)


@grid_rule.register
def _remainder(op: arith.RemSIOp | arith.RemUIOp, a: Grid, b: Grid) -> Grid:
    dropped, start, divisor = b.every * UNKNOWN, a.first.constant, b.constant or 0
    first = exactly(start % divisor) if start is not None and start >= 0 < divisor else a.first + dropped
    if _within_one_period(op, a, b):
        return Grid(first, a.strides)
    still = pointwise(op, UNKNOWN, a, b).strides
    return uneven(first, [s.size if same == STILL else s.size + dropped for s, same in zip(a.strides, still)])
