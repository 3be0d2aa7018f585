"""How long a loop runs, and whether it runs longer in programs with a higher id.

These are guesses, fit only for choosing among equals: every factor and divisor is taken to be positive.
"""

from collections.abc import Iterable, Sequence
from enum import Flag
from typing import cast

from xdsl.ir import SSAValue

from ttxform.analysis.graphs import inputs_first
from ttxform.analysis.memory.affine import Affine, AffineForms, Polynomial, constant_of, plus
from ttxform.dialects import arith, scf, tt
from ttxform.ir.values import producer


class Trend(Flag):
    FLAT = 0
    RISING = 1
    FALLING = 2
    EITHER = 3
    TABULATED = 4
    """It is loaded from an address that depends on the id."""

    def reversed(self) -> "Trend":
        swapped = self & Trend.EITHER in (Trend.RISING, Trend.FALLING)
        return self ^ Trend.EITHER if swapped else self


_FOLLOWING = (
    arith.AddIOp,
    arith.MulIOp,
    arith.MinSIOp,
    arith.MaxSIOp,
    arith.ExtSIOp,
    arith.ExtUIOp,
    arith.TruncIOp,
    tt.AddPtrOp,
)
_FOLLOWING_THE_FIRST = (arith.DivisionOp, arith.ShLIOp, arith.ShRSIOp, arith.ShRUIOp)


def together(trends: Iterable[Trend]) -> Trend:
    total = Trend.FLAT
    for trend in trends:
        total |= trend
    return total


def _inputs(value: SSAValue) -> Sequence[SSAValue]:
    return getattr(value.owner, "operands", ())


def _trend(value: SSAValue, axis: str, inputs: list[Trend]) -> Trend:
    op, joint = value.owner, together(inputs)
    if isinstance(op, tt.GetProgramIdOp):
        return Trend.RISING if op.axis == axis else Trend.FLAT
    if not joint or isinstance(op, _FOLLOWING):
        return joint
    if isinstance(op, tt.LoadOp):
        return Trend.TABULATED
    if isinstance(op, arith.SubIOp):
        return inputs[0] | inputs[1].reversed()
    return joint if isinstance(op, _FOLLOWING_THE_FIRST) and not inputs[1] else joint | Trend.EITHER


def trend_of(value: SSAValue, axis: str) -> Trend:
    trends: dict[SSAValue, Trend] = {}
    for part in inputs_first([value], _inputs):
        trends[part] = _trend(part, axis, [trends[x] for x in _inputs(part)])
    return trends[value]


def _length(loop: scf.ForOp, end: SSAValue) -> Polynomial:
    forms = AffineForms()
    return plus(cast(Affine, forms[end]).start, cast(Affine, forms[loop.lowerBound]).start, -1)


def most_trips(loop: scf.ForOp) -> int | None:
    """For a loop that ends a constant way after its start, or sooner, like one over the diagonal tiles."""
    step, cap = arith.constant_int(loop.step), producer(loop.upperBound, arith.MinSIOp)
    lengths = [constant_of(_length(loop, end)) for end in (cap.operands if cap else [loop.upperBound])]
    return min((-(-n // step) for n in lengths if n is not None and step), default=None)


def trend_of_trips(loop: scf.ForOp, axis: str) -> Trend:
    """What both bounds have in common does not count."""
    if most_trips(loop) is not None and trend_of(loop.lowerBound, axis):
        return Trend.FLAT
    return together(
        trend if factor > 0 else trend.reversed()
        for term, factor in _length(loop, loop.upperBound).items()
        for symbol, _ in term
        if isinstance(symbol, SSAValue)
        for trend in [trend_of(symbol, axis)]
    )
