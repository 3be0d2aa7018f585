"""Finding ops. Walks return lists: faster than xDSL's generators, and safe to edit under."""

from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import TypeVar

from xdsl.ir import Block, Operation, Region, SSAValue

OpT = TypeVar("OpT", bound=Operation)

successors_of: Callable[[Operation], tuple[Block, ...]] = attrgetter("_successors")
"""As a tuple, where `op.successors` builds a view."""


def block_ops(block: Block) -> list[Operation]:
    """The ops directly in `block`."""
    ops: list[Operation] = []
    op = block._first_op
    while op is not None:
        ops.append(op)
        op = op._next_op
    return ops


def _collect(region: Region, ops: list[Operation], parents_first: bool) -> None:
    block = region._first_block
    while block is not None:
        op = block._first_op
        while op is not None:
            if parents_first:
                ops.append(op)
            if op.regions:
                for nested in op.regions:
                    _collect(nested, ops, parents_first)
            if not parents_first:
                ops.append(op)
            op = op._next_op
        block = block._next_block


def nested_ops(root: Operation | Region, parents_first: bool = True) -> list[Operation]:
    """All ops inside `root`, at any depth, in the order of the text; `root` itself is left out."""
    ops: list[Operation] = []
    for region in (root,) if isinstance(root, Region) else root.regions:
        _collect(region, ops, parents_first)
    return ops


def find_all(root: Operation | Region, kind: type[OpT] | tuple[type[OpT], ...]) -> list[OpT]:
    return [op for op in nested_ops(root) if isinstance(op, kind)]


def ancestors(op: Operation) -> Iterator[Operation]:
    """The ops that hold `op`, innermost first."""
    while (block := op.parent) and (region := block.parent) and region.parent:
        op = region.parent
        yield op


def enclosing(op: Operation, kind: type[OpT] | tuple[type[OpT], ...]) -> OpT | None:
    return next((parent for parent in ancestors(op) if isinstance(parent, kind)), None)


def holder_in(block: Block | None, op: Operation) -> Operation | None:
    """`op`, or the op around it, that stands directly in `block`."""
    return next((outer for outer in (op, *ancestors(op)) if outer.parent is block), None)


def follows(op: Operation, earlier: Operation) -> bool:
    """Whether `op`, or an op around it, stands after `earlier` in the block of that."""
    holder = holder_in(earlier.parent, op)
    return holder is not None and earlier.is_before_in_block(holder)


def is_defined_inside(value: SSAValue, op: Operation) -> bool:
    """Whether `value` belongs to one of the regions of `op`."""
    owner = value.owner
    return owner is not op and op.is_ancestor(owner)
