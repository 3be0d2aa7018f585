"""Adds a value to those that a loop, a branch or a jump hands over, beside an existing one."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from xdsl.ir import Attribute, Block, BlockArgument, Operation, SSAValue

from ttxform.dialects import cf, scf
from ttxform.ir.values import append_result


class Edge(NamedTuple):
    op: Operation
    value: SSAValue
    """What it hands over in the existing slot."""
    append: Callable[[SSAValue], None]


class Slot(NamedTuple):
    receivers: list[SSAValue]
    edges: list[Edge]

    def add_receivers(self, of: Attribute) -> Sequence[SSAValue]:
        """One for each receiver. Every edge must then be given a value, in the order of these calls."""
        return [
            value.block.insert_arg(of, len(value.block.args), value.location)
            if isinstance(value, BlockArgument)
            else append_result(value.owner, of)  # pyright: ignore[reportArgumentType]
            for value in self.receivers
        ]


def _operand_edge(op: Operation, index: int) -> Edge:
    def append(value: SSAValue) -> None:
        op.operands = [*op.operands, value]

    return Edge(op, op.operands[index], append)


def _jump_edge(op: cf.BranchingOp, position: int, index: int) -> Edge:
    def append(value: SSAValue) -> None:
        target, values = op.edges()[position]
        op.set_edge(position, target, [*values, value])

    return Edge(op, op.edges()[position][1][index], append)


def slot_of(value: Any) -> Slot | None:
    """None for a value that no control flow hands over."""
    owner, index = value.owner, value.index
    op = owner.parent_op() if isinstance(owner, Block) else owner
    if isinstance(op, scf.ForOp):
        index -= op is not owner
        edges = [_operand_edge(op, 3 + index), _operand_edge(op.yield_op, index)]
        return Slot([op.iter_args[index], op.results[index]], edges) if index >= 0 else None
    if isinstance(op, scf.WhileOp):
        if owner is op.before.block:
            return Slot([value], [_operand_edge(op, index), _operand_edge(op.yield_op, index)])
        return Slot(
            [op.after.block.args[index], op.results[index]], [_operand_edge(op.condition_op, 1 + index)]
        )
    if isinstance(owner, scf.IfOp):
        return Slot([value], [_operand_edge(end, index) for end in owner.yields])
    jumps = (
        [use for use in owner.uses if isinstance(use.operation, cf.BranchingOp)] if op is not owner else []
    )
    return Slot([value], [_jump_edge(use.operation, use.index, index) for use in jumps]) if jumps else None  # pyright: ignore[reportArgumentType]
