"""The comparisons by which a mask cuts off the last tile."""

from collections.abc import Iterable
from typing import NamedTuple

from xdsl.ir import BlockArgument, Operation, SSAValue

from ttxform.analysis.graphs import inputs_first
from ttxform.analysis.induction import pure_inputs, unspread
from ttxform.dialects import arith, scf, tt
from ttxform.ir.traits import Spreads, producer_with
from ttxform.ir.types import TensorType
from ttxform.ir.values import producer
from ttxform.transforms.ttx.bounds import Bounds, Term


class Edge(NamedTuple):
    """`comparison` says `below < above`, or with a `slack` of 1 `below <= above`."""

    comparison: arith.CmpIOp
    below: SSAValue
    above: SSAValue
    slack: int


def conjuncts(value: SSAValue) -> list[SSAValue]:
    op = producer_with(value, Spreads) or producer(value, arith.AndIOp)
    return list(op.operands) if op else []


def edge_of(mask: SSAValue) -> Edge | None:
    op = mask.owner
    if not isinstance(op, arith.CmpIOp) or op.predicate[0] != "s" or not isinstance(mask.type, TensorType):
        return None
    below, above = (op.lhs, op.rhs) if op.predicate[1] == "l" else (op.rhs, op.lhs)
    return Edge(op, below, above, int(op.predicate[2] == "e"))


def edges(access: tt.PointerAccessOp) -> list[Edge]:
    """The signed comparisons of tensors that must all hold for an element to be accessed."""
    parts = inputs_first([] if access.access_mask is None else [access.access_mask], conjuncts)
    return [edge for part in parts if (edge := edge_of(part))]


def room_of(bounds: Bounds, edge: Edge) -> Term:
    """Positive if the comparison holds for all elements."""
    below, above = bounds.of(edge.below), bounds.of(edge.above)
    gap = bounds.combine(arith.SubIOp, above.low, below.high)
    room = bounds.combine(arith.AddIOp, gap, bounds.constant(edge.slack))
    return room._replace(needs=room.needs + below.needs + above.needs)


def full_tile_tests(bounds: Bounds, found: Iterable[Edge]) -> list[SSAValue]:
    """What must all be true for these comparisons to hold for all elements."""
    return [x for edge in found for x in bounds.compare("sgt", room_of(bounds, edge), bounds.constant(0))]


def is_moving(edge: Edge) -> bool:
    """Whether the edge depends on the program or the iteration, so that most tiles lie well inside it."""

    def inputs(value: SSAValue) -> list[SSAValue]:
        op = value.owner
        return list(op.operands if isinstance(op, arith.DivisionOp) else pure_inputs(value) or ())

    return any(
        isinstance(part.owner, tt.GetProgramIdOp)
        or (isinstance(part, BlockArgument) and isinstance(part.block.parent_op(), scf.ForOp))
        for part in inputs_first([edge.below, edge.above], inputs)
    )


def _programs_within(test: object) -> int | None:
    """How many programs along x pass `id * n + range(n) < constant`, if that is the test."""
    if (
        not isinstance(test, arith.CmpIOp)
        or test.predicate != "slt"
        or not (end := arith.constant_int(test.rhs))
    ):
        return None
    index, step = unspread(test.lhs), 1
    if total := producer(index, arith.AddIOp):
        index = unspread(total.lhs) if producer(unspread(total.rhs), tt.MakeRangeOp) else index
    if product := producer(index, arith.MulIOp):
        index, step = product.lhs, arith.constant_int(product.rhs) or 0
    program = producer(index, tt.GetProgramIdOp)
    return -(-end // step) if program and program.axis == "x" and step > 0 and end > 0 else None


def most_programs(ops: list[Operation]) -> int | None:
    """The likely size of a flat grid, if a test against a constant tells it, as Inductor's masks do."""
    flat = all(op.axis == "x" for op in ops if isinstance(op, tt.GetProgramIdOp))
    masks = [op.mask for op in ops if isinstance(op, tt.StoreOp)]
    counts = [
        min(filter(None, (_programs_within(x.owner) for x in inputs_first([mask], conjuncts))), default=None)
        if mask is not None
        else None
        for mask in masks
    ]
    return max(filter(None, counts), default=None) if flat and all(counts) else None


def moving_edges(access: tt.PointerAccessOp) -> bool:
    found = edges(access)
    return bool(found) and all(map(is_moving, found))
