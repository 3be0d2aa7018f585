"""Lowers the base of a buffer op to the least offset of its tile, where that is negative.

A tile of offsets is a scalar, its corner, plus each lane's distance from that. In
`(start + range(8) - 1)[:, None] * pitch + range(64)[None, :]` the corner is `(start - 1) * pitch`, and the
distances are `pitch * [0, 7] + [0, 63]`. All this is exact modulo 2^32, so arithmetic may wrap.
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple, cast

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.dominance import Dominance
from ttxform.analysis.flow import ForwardAnalysis
from ttxform.analysis.graphs import inputs_first, reachable
from ttxform.analysis.ranges import Interval, RangeAnalysis
from ttxform.analysis.ranges.interval import spanning
from ttxform.analysis.ranges.overflow import is_integer
from ttxform.dialects import arith, scf, tt
from ttxform.ir.constants import to_signed
from ttxform.ir.control_flow import slot_of, sources
from ttxform.ir.traits import moved_elements
from ttxform.ir.types import TensorType, bit_width, i32, i64
from ttxform.rewrite.rewriter import Rewriter
from ttxform.rewrite.slots import add_receivers
from ttxform.transforms.amd.pointers.splitting import resized

Distances = dict[tuple[SSAValue, ...], Interval]
"""A sum. Each term is a product of uniform values, times a number from an interval that holds 0."""

# With these, the sum of the terms fits 64 bits.
_MOST_TERMS, _LONGEST = 8, 1 << 28
_WIDEST_TILE_BYTES = 1 << 30
_MOST_ROWS = 1 << 16
_STEP = 16
"""The base moves by multiples of this many elements, which keeps every vector aligned."""


def _sum(first: Distances, second: Distances) -> Distances:
    total = dict(first)
    for factors, (low, high) in second.items():
        old = total.get(factors, Interval(0, 0))
        total[factors] = Interval(old.low + low, old.high + high)
    return total


def _times(distances: Distances, number: int) -> Distances:
    return {factors: spanning(end * number for end in ends) for factors, ends in distances.items()}


def _is_short(distances: Distances) -> bool:
    return len(distances) <= _MOST_TERMS and all(high - low < _LONGEST for low, high in distances.values())


class Tiles(ForwardAnalysis[Distances | None]):
    """The distances of each integer tensor; None if they are unbounded, as for loaded indices."""

    def __init__(self, ranges: RangeAnalysis) -> None:
        super().__init__()
        self.ranges, self._dominance = ranges, Dominance()
        self.constant_corners: dict[SSAValue, int] = {}
        """Of the tensors that are known by their range alone."""
        for region in ranges.root.regions:
            self.run(region)

    def unknown(self, value: SSAValue) -> Distances | None:
        return None if isinstance(value.type, TensorType) else {}

    def join(self, first: Distances | None, second: Distances | None, value: SSAValue) -> Distances | None:
        return first if first == second else None

    def _merge(self, value: SSAValue, fact: Distances | None) -> bool:
        # None is a fact here, and not the lack of one.
        is_new, old = value not in self.facts, self.facts.get(value)
        self.facts[value] = fact if is_new else self.join(old, fact, value)
        return is_new or self.facts[value] != old

    def transfer(self, op: Operation) -> None:
        for result in op.results:
            if isinstance(result.type, TensorType) and is_integer(result):
                found = self._evaluate(op) if bit_width(result.type) >= 32 else None
                self.constant_corners.pop(result, None)
                if found is None or not _is_short(found):
                    low, high = self.ranges[result]
                    found = {(): Interval(0, high - low)} if high > low else {}
                    self.constant_corners[result] = low
                self.facts[result] = found if _is_short(found) else None

    def _evaluate(self, op: Any) -> Distances | None:
        given: list[Any] = [self[part] for part in _inputs(op)]
        if not given or None in given:
            return None
        match op:
            case arith.AddIOp():
                return _sum(*given)
            case arith.SubIOp():
                return _sum(given[0], _times(given[1], -1))
            case arith.MulIOp() if not all(given):
                varying, uniform = (given[0], op.rhs) if given[0] else (given[1], op.lhs)
                if (number := arith.constant_int(uniform)) is not None:
                    return _times(varying, number)
                return {(*factors, self._original(uniform)): ends for factors, ends in varying.items()}
            case arith.SelectOp():
                is_uniform = not isinstance(op.condition.type, TensorType)
                return self.join(given[0], given[1], op.result) if is_uniform else None
        return given[0] if len(given) == 1 else None

    def _original(self, uniform: SSAValue) -> SSAValue:
        """One name for all copies of a factor, so that a loop and its prologue agree.

        A factor's corner must be its value. That of a loaded tensor is not, even if it has one element.
        """
        while isinstance(op := uniform.owner, Operation) and len(moved := moved_elements(op)) == 1:
            if self[moved[0]] != {}:
                break
            uniform = moved[0]
        return uniform

    def is_tight(self, offsets: SSAValue) -> bool:
        """Whether the distances tell of a tile, and not just of what 32 bits leave of `x // 16`."""
        distances = self[offsets]
        return distances is not None and all(
            high - low <= (_MOST_ROWS if factors else _WIDEST_TILE_BYTES // 8)
            for factors, (low, high) in distances.items()
        )

    def is_bounded(self, offsets: SSAValue, access: Operation) -> bool:
        """Whether the least of `offsets` can be computed at `access`."""
        distances = self[offsets]
        factors = (factor for term in distances or () for factor in term)
        return distances is not None and all(self._dominance.dominates(x, access) for x in factors)


def _inputs(op: Operation) -> Sequence[SSAValue]:
    """The integers from whose corners that of the result follows."""
    if isinstance(op, arith.SelectOp):
        return op.operands[1:]
    linear = (arith.AddIOp, arith.SubIOp, arith.MulIOp, arith.ExtSIOp, arith.TruncIOp)
    return op.operands if isinstance(op, linear) else moved_elements(op)


def needs_waterfall(offsets: SSAValue) -> bool:
    """Whether a scalar in `offsets` comes out of a tensor, as a sum does.

    LLVM cannot tell that all lanes hold the same then, and puts a loop around each access from such a base.
    """

    def inputs(value: SSAValue) -> Sequence[SSAValue]:
        if loop := scf.loop_counted_by(value):
            return [loop.lowerBound, loop.step]
        return sources(value) or getattr(value.owner, "operands", ())

    scalars = (value for value in reachable([offsets], inputs) if not isinstance(value.type, TensorType))
    return any(isinstance(x.type, TensorType) for scalar in scalars for x in inputs(scalar))


class Tile(NamedTuple):
    """A corner and its distances, in i32 scalars."""

    corner: SSAValue
    terms: list[tuple[list[SSAValue], Interval]]


def add_corners(tiles: Tiles, accesses: Mapping[Operation, SSAValue]) -> dict[Operation, Tile]:
    """Computes a corner beside the offsets of each access, and beside all that those are made of."""
    offsets = accesses.values()

    def is_given(value: SSAValue) -> bool:
        # Only what an unreachable block sends can have no distances here.
        return (
            value in tiles.constant_corners or tiles[value] is None or not isinstance(value.type, TensorType)
        )

    def operands(value: SSAValue) -> Sequence[SSAValue]:
        return () if is_given(value) or sources(value) else _inputs(cast(Operation, value.owner))

    factors = [factor for value in offsets for term in tiles[value] or () for factor in term]
    needed = reachable([*offsets, *factors], lambda x: () if is_given(x) else operands(x) or sources(x))
    corners: dict[SSAValue, SSAValue] = {}
    slots = []
    for value in inputs_first(list(needed), operands):
        if value in corners:
            continue
        if not is_given(value) and (slot := slot_of(value)):
            slots.append(slot)
            corners.update(zip(slot.receivers, add_receivers(slot, i32)))
            continue
        owner = value.owner
        anchor = cast(Operation, owner if isinstance(owner, Operation) else owner.first_op)
        rewriter, parts = Rewriter(anchor), [corners[part] for part in operands(value)]
        if is_given(value) and isinstance(value.type, TensorType):
            corners[value] = rewriter.constant(i32, to_signed(tiles.constant_corners.get(value, 0), 32))
        elif is_given(value):
            corners[value] = resized(rewriter.after_definition(value), value, i32)
        elif isinstance(anchor, arith.SelectOp):
            corners[value] = rewriter.add(arith.SelectOp(anchor.condition, *parts))
        else:
            corners[value] = parts[0] if len(parts) == 1 else rewriter.add(type(anchor)(*parts))
    for slot in slots:
        for edge, value in zip(slot.edges, slot.sources):
            edge.send([*edge.values, corners[value]])
    return {
        op: Tile(corners[x], [([corners[f] for f in term], ends) for term, ends in (tiles[x] or {}).items()])
        for op, x in accesses.items()
    }


def rebase(rewriter: Rewriter, base: SSAValue, offsets: SSAValue, tile: Tile) -> tuple[SSAValue, SSAValue]:
    """The same addresses, from a base that no lane lies below.

    A tile that spans over 1 GiB keeps its base. Its masked lanes could else pull the window off the others.
    """

    def apply(kind: Any, x: SSAValue, y: SSAValue | int) -> SSAValue:
        return rewriter.add(kind(x, rewriter.constant(x.type, y) if isinstance(y, int) else y))

    below = above = rewriter.constant(i64, 0)
    for factors, ends in tile.terms:
        stride = reduce(lambda x, y: apply(arith.MulIOp, x, y), factors, rewriter.constant(i32, 1))
        first, last = (apply(arith.MulIOp, resized(rewriter, stride, i64), end) for end in ends)
        below = apply(arith.AddIOp, below, apply(arith.MinSIOp, first, last))
        above = apply(arith.AddIOp, above, apply(arith.MaxSIOp, first, last))
    size = max(1, bit_width(tt.pointee_type(base.type)) // 8)
    span, widest = apply(arith.SubIOp, above, below), rewriter.constant(i64, _WIDEST_TILE_BYTES // size)
    fits = rewriter.add(arith.CmpIOp(span, widest, predicate="sle"))
    least = apply(arith.MinSIOp, apply(arith.AddIOp, tile.corner, resized(rewriter, below, i32)), 0)
    least = rewriter.add(arith.SelectOp(fits, least, rewriter.constant(i32, 0)))
    # Unlike a mask of bits, a product tells Triton's axis analysis of the alignment.
    shift = apply(arith.MulIOp, apply(arith.ShRSIOp, least, _STEP.bit_length() - 1), _STEP)
    shifts = rewriter.add(tt.SplatOp(shift, type=offsets.type))
    return rewriter.add(tt.AddPtrOp(base, shift)), apply(arith.SubIOp, offsets, shifts)
