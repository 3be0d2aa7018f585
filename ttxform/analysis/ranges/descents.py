"""Whether a kernel's text shows that an index may go below zero.

`Signs` asks whether all parts of a value are non-negative. This asks whether one part shows that it need
not be: a difference or a negative constant. Arguments and loaded values show nothing.
"""

from collections.abc import Callable, Iterator, Sequence

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.analysis.ranges.analysis import RangeAnalysis
from ttxform.analysis.ranges.interval import satisfying
from ttxform.analysis.ranges.overflow import is_integer
from ttxform.dialects import arith, scf
from ttxform.ir.constants import DenseAttr, splat_raw
from ttxform.ir.control_flow import sources
from ttxform.ir.traits import moved_elements
from ttxform.ir.types import dims_of
from ttxform.ir.values import producer


def _parts(value: SSAValue) -> Sequence[SSAValue]:
    """The integers that can make `value` negative."""
    op = value.owner
    if loop := scf.loop_counted_by(value):
        return [loop.lowerBound]
    if not isinstance(op, Operation) or op.regions:
        return sources(value)
    if isinstance(op, arith.SelectOp):
        return op.operands[1:]
    if isinstance(op, (arith.RemSIOp, arith.RemUIOp)):
        return op.operands[:1]
    if isinstance(op, arith.DivisionOp):
        # Grouped matmuls divide by a difference, which the grid keeps positive.
        return op.operands[: 1 if arith.constant_int(op.rhs) is None else 2]
    if isinstance(op, (arith.IntBinaryOp, arith.ExtSIOp, arith.TruncIOp)):
        return op.operands
    return moved_elements(op)


def _descends(value: SSAValue) -> bool:
    if constant := producer(value, arith.ConstantOp):
        given = constant.value
        return min(given.raw if isinstance(given, DenseAttr) else [splat_raw(given) or 0]) < 0
    return isinstance(value.owner, arith.SubIOp)


def _copied(value: SSAValue) -> Sequence[SSAValue]:
    op = value.owner
    moved = op.operands if isinstance(op, arith.ExtSIOp) else isinstance(op, Operation) and moved_elements(op)
    return moved if moved and len(moved) == 1 else ()


def _is_uniform(value: SSAValue) -> bool:
    copies = reachable([value], _copied)
    return any(not dims_of(x.type) or arith.constant_int(x) is not None for x in copies)


def _terms(value: SSAValue) -> Sequence[SSAValue]:
    """The parts that are only shifted, scaled or chosen. A division mostly undoes a descent."""
    op = value.owner
    if loop := scf.loop_counted_by(value):
        return [loop.lowerBound] if producer(loop.lowerBound, arith.ConstantOp) else ()
    if isinstance(op, arith.MulIOp):
        return op.operands if any(map(_is_uniform, op.operands)) else ()
    if isinstance(op, (arith.MinSIOp, arith.MaxSIOp)):
        # In `minimum(x, n - 1)` the limit is the last element.
        return [x for x in op.operands if not _is_uniform(x) or arith.constant_int(x) is not None]
    if isinstance(op, (arith.AddIOp, arith.SubIOp, arith.TruncIOp, arith.SelectOp)):
        return _parts(value)
    return _copied(value) or sources(value)


def _tests(access: Operation) -> list[SSAValue]:
    """The conditions that must all hold in a lane that the mask lets through."""

    def conjuncts(value: SSAValue) -> Sequence[SSAValue]:
        return value.owner.operands if isinstance(value.owner, arith.AndIOp) else _copied(value)

    mask = getattr(access, "mask", None)
    return [part for part in reachable([mask] if mask else [], conjuncts) if not conjuncts(part)]


def _kept_natural(access: Operation, ranges: RangeAnalysis) -> Iterator[SSAValue]:
    """The values that the mask keeps from being negative."""
    for test in filter(None, (producer(part, arith.CmpIOp) for part in _tests(access))):
        swapped = arith.SWAPPED_PREDICATES[test.predicate]
        for x, predicate, y in ((test.lhs, test.predicate, test.rhs), (test.rhs, swapped, test.lhs)):
            if satisfying(predicate, ranges.at(x, access), ranges.at(y, access), ranges.width(x)).low >= 0:
                yield from reachable([x], _copied)


def _descents(
    index: SSAValue, access: Operation, ranges: RangeAnalysis, parts: Callable[[SSAValue], Sequence[SSAValue]]
) -> list[SSAValue]:
    """The differences and negative constants in `index` that neither a range nor the mask makes harmless."""
    tested = set(_kept_natural(access, ranges))

    def is_open(value: SSAValue) -> bool:
        return is_integer(value) and value not in tested and ranges.at(value, access).low < 0

    reached = reachable(filter(is_open, [index]), lambda value: filter(is_open, parts(value)))
    return list(filter(_descends, reached))


def may_be_negative(index: SSAValue, access: Operation, ranges: Callable[[], RangeAnalysis]) -> bool:
    """Whether any part of `index` descends. Most indices have none that could, and need no ranges."""
    has_any = any(map(_descends, filter(is_integer, reachable([index], _parts))))
    return has_any and bool(_descents(index, access, ranges(), _parts))


def is_shifted_down(index: SSAValue, access: Operation, ranges: RangeAnalysis) -> bool:
    """Whether `index` is like `x - 1` or `n - x`, with one side uniform, and is masked only from above."""

    def bounds_above(test: SSAValue) -> bool:
        return isinstance(test.owner, arith.CmpIOp) and test.owner.predicate in ("slt", "sle")

    def may_be_guarded(part: SSAValue) -> bool:
        # A test of scalars, such as the pipeliner adds, cannot pick out the lanes that go below zero.
        is_by_lane = isinstance(part.owner, arith.SubIOp) and not _is_uniform(part)
        return any(not (is_by_lane and _is_uniform(test)) for test in guards)

    guards = [test for test in _tests(access) if not bounds_above(test)]
    return any(
        not isinstance(part.owner, arith.SubIOp) or any(map(_is_uniform, part.owner.operands))
        for part in _descents(index, access, ranges, _terms)
        if not may_be_guarded(part)
    )
