"""Where the axis rules of Triton 3.6 to 3.8 differ from 3.9's, as found by tracing the wheels.

A release's lowering takes vector widths, mask alignment and the elements that it computes only once from its
own rules. Most of the older ones keep a divisibility although they cut the runs that it speaks of: 3.6 takes
each of `128 - range(4)` for a multiple of 128.
"""

from __future__ import annotations

from functools import cache
from math import gcd
from typing import Any, NamedTuple

from ttxform.analysis.axis.info import (
    MAX,
    Axis,
    AxisInfo,
    extents,
    info_of,
    joined_divisibility,
    plain_info,
    power_of_two_in,
    step_of,
    unknown_info,
)
from ttxform.analysis.axis.rules import (
    RULES,
    Transfer,
    axis_of,
    binary,
    run_within_one_quotient,
    same_where_operands_are,
    select_rule,
    transfer,
)
from ttxform.dialects import arith, tt
from ttxform.ir.types import TensorType, bit_width
from ttxform.releases import ONLY_3_6, SINCE_3_8, UP_TO_3_7, UP_TO_3_8, Release, Span

_OVERCLAIMING: dict[Span, dict[str, Transfer]] = {ONLY_3_6: {}, UP_TO_3_7: {}, UP_TO_3_8: {}}
"""Rules that claim more than is true, by the releases that have them."""
_WEAKER: dict[Span, dict[str, Transfer]] = {UP_TO_3_7: {}}
_SHARED_DIVISORS = SINCE_3_8


@binary("arith.addi", "tt.addptr", table=_OVERCLAIMING[ONLY_3_6])
def _add(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    run = max(gcd(a.contiguity, b.constancy), gcd(b.contiguity, a.constancy))
    return axis_of(a, b, run, gcd(a.divisibility, min(b.divisibility * step_of(op.result.type), MAX)))


@binary("arith.subi", table=_OVERCLAIMING[ONLY_3_6])
def _subtract(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    return axis_of(a, b, gcd(a.contiguity, b.constancy), gcd(a.divisibility, b.divisibility))


@transfer("arith.select", table=_OVERCLAIMING[UP_TO_3_7])
def _select(op: arith.SelectOp, condition: AxisInfo, first: AxisInfo, second: AxisInfo) -> AxisInfo | None:
    found = select_rule(op, condition, first, second)
    if not found or not isinstance(op.condition.type, TensorType) or condition.value is not None:
        return found
    dims = zip(found.axes, first.axes, second.axes)
    return plain_info(
        [axis._replace(divisibility=joined_divisibility(a, b)) for axis, a, b in dims], found.value
    )


@binary("arith.remsi", "arith.remui", table=_OVERCLAIMING[UP_TO_3_8])
def _remainder(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    common = gcd(a.divisibility, b.divisibility) if b.constancy > 1 else 1
    return axis_of(a, b, run_within_one_quotient(a, b, extent), common)


@binary("arith.shli", table=_OVERCLAIMING[UP_TO_3_8])
def _shift_left(op: Any, a: Axis, b: Axis, x: int | None, y: int | None, extent: int) -> Axis:
    if not y:
        return axis_of(a, b, a.contiguity if y == 0 else 1, a.divisibility)
    return axis_of(a, b, 1, a.common_divisor << y if 0 < y < bit_width(op.result.type) else 1)


@transfer("tt.bitcast", table=_OVERCLAIMING[UP_TO_3_8])
def _bitcast(op: tt.BitcastOp, src: AxisInfo) -> AxisInfo:
    """Keeps the axes, as if pointers stayed adjacent whatever they now point to."""
    return src if op.src.type == op.result.type else AxisInfo(src.axes)


@transfer("tt.load", table=_OVERCLAIMING[UP_TO_3_8])
def _load(op: tt.LoadOp, *operands: AxisInfo) -> AxisInfo | None:
    """Forgets that masked elements come from `other`."""
    return same_where_operands_are(op, *operands[:2])


@transfer("tt.reshape", table=_WEAKER[UP_TO_3_7])
def _reshape(op: tt.ReshapeOp, src: AxisInfo) -> None:
    return None


@transfer("tt.expand_dims", table=_WEAKER[UP_TO_3_7])
def _expand_dims(op: tt.ExpandDimsOp, src: AxisInfo) -> AxisInfo:
    before = src.axes if op.src.type.rank else ()
    common = (
        gcd(*[axis.common_divisor for axis in src.axes]) if src.value is None else power_of_two_in(src.value)
    )
    return plain_info((*before[: op.axis], Axis(1, common, 1), *before[op.axis :]), src.value)


class ReleaseRules(NamedTuple):
    by_name: dict[str, Transfer]
    overclaiming: frozenset[str]
    """The ops of which this release can claim too much where 3.9 does not."""
    shares_divisors: bool
    """What divides all elements along one dimension is known along the others too."""

    def settled(self, info: AxisInfo) -> AxisInfo:
        return info_of(*info) if self.shares_divisors and len(info.axes) > 1 else info

    def apply(self, op: Any, operands: list[AxisInfo]) -> AxisInfo:
        """The facts of the op's first result, before hints."""
        found = self.by_name.get(op.name)
        info = found and found(op, *operands)
        return self.settled(info) if info else unknown_info(len(extents(op.results[0].type)))


@cache
def rules_of(release: Release) -> ReleaseRules:
    def older(tables: dict[Span, dict[str, Transfer]]) -> dict[str, Transfer]:
        return {name: found for span in tables if release.has(span) for name, found in tables[span].items()}

    overclaiming = older(_OVERCLAIMING)
    return ReleaseRules(
        RULES | older(_WEAKER) | overclaiming, frozenset(overclaiming), release.has(_SHARED_DIVISORS)
    )
