"""The comparisons by which a mask cuts off the last tile."""

from typing import NamedTuple

from xdsl.ir import BlockArgument, SSAValue

from ttxform.analysis.graphs import inputs_first
from ttxform.analysis.induction import pure_inputs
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


def moving_edges(access: tt.PointerAccessOp) -> bool:
    found = edges(access)
    return bool(found) and all(map(is_moving, found))
