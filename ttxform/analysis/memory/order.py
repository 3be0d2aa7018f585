"""Which earlier accesses a point of the program can reach with no barrier between."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from xdsl.ir import Block, Operation

from ttxform.analysis.barriers import EXCHANGES, distributed_layout, synchronizes
from ttxform.analysis.memory.overlap import Overlap, accesses_global, conflict
from ttxform.dialects import tt
from ttxform.ir.control_flow import RegionFlowOp, edges_to
from ttxform.ir.traits import IsolatedFromAbove, Pure
from ttxform.ir.types import dims_of
from ttxform.ir.walk import ancestors

_WINDOW = 512
"""The ops, other than inert ones, that one search looks at. Whatever lies beyond counts as a conflict."""


class Earlier(NamedTuple):
    access: Operation | None
    """None for accesses that are not known: those of a caller, or too far back."""
    loop: Operation | None
    """The outermost loop in an earlier iteration of which it runs."""
    passed: bool
    """One of the ops that were asked about lies between."""


def conflicts_before(
    access: Operation, point: Operation | None = None, notable: Callable[[Operation], bool] = lambda _: False
) -> list[Earlier]:
    """The accesses that conflict with `access`, and can run before it with no barrier between.

    With `point`, as if it stood before that op. A `notable` op is no barrier, and is reported as passed.
    """
    point = point or access
    around = list(ancestors(point))
    found: dict[Earlier, None] = {}
    pending, seen = [(point, -1, False)], set[tuple[Operation, int, bool]]()
    while pending and len(seen) < _WINDOW:
        later, depth, passed = pending.pop()
        for op, repeated in _predecessors(later):
            outer = max(depth, around.index(repeated)) if repeated and repeated in around else depth
            loop, beyond = around[outer] if outer >= 0 else None, passed
            if op is None:
                found[Earlier(None, loop, passed)] = None
                continue
            if notable(op):
                beyond = True
            elif synchronizes(op):
                continue
            if accesses_global(op) and conflict(op, access):
                found[Earlier(op, loop, passed)] = None
            if (op, outer, beyond) not in seen:
                seen.add((op, outer, beyond))
                pending.append((op, outer, beyond))
    return [*found, Earlier(None, None, True)] if pending else list(found)


@cache
def _is_inert(kind: type[Operation]) -> bool:
    """Whether such an op neither accesses memory nor can hold a barrier."""
    pure = kind.has_trait(Pure, value_if_unregistered=False)
    return pure and not issubclass(kind, (*EXCHANGES, tt.AnyDotOp, tt.MapElementwiseOp))


def _is_entered(op: Operation) -> bool:
    """Whether the search goes into the regions of `op`. Else it is one step, as a reduction is."""
    return bool(op.regions) and not isinstance(op, tt.CombiningOp | tt.MapElementwiseOp)


def _predecessors(op: Operation) -> Iterator[tuple[Operation | None, Operation | None]]:
    """What can run just before `op`, and the loop whose back edge leads from there. None is a caller.

    An op with regions stands for its entry, and their terminators for its exits.
    """
    previous = op.prev_op
    while previous is not None and _is_inert(type(previous)):
        previous = previous.prev_op
    if previous is None:
        yield from _block_predecessors(op.parent) if op.parent else ()
    elif isinstance(previous, RegionFlowOp):
        yield from ((edge.op, None) for edge in edges_to(previous))
    else:
        blocks = [block for region in previous.regions for block in region.blocks if _is_entered(previous)]
        yield from ((block.last_op, None) for block in blocks if block.last_op)
        yield previous, None


def _block_predecessors(block: Block) -> Iterator[tuple[Operation | None, Operation | None]]:
    parent = block.parent_op()
    if block.prev_block is not None:
        # A branch from further down closes a loop, in which any value of the function may change.
        for branch in dict.fromkeys(use.operation for use in block.uses):
            backward = branch.parent is not None and _comes_first(block, branch.parent)
            yield branch, parent if backward else None
    elif parent is None or parent.has_trait(IsolatedFromAbove):
        # Before a function come its callers, and beside a warp partition run the others.
        if not (isinstance(parent, tt.FuncOp) and parent.is_public):
            yield None, None
    elif isinstance(parent, RegionFlowOp):
        yield from ((edge.op, parent if edge.repeats else None) for edge in edges_to(block))
    else:
        yield parent, None


def _comes_first(block: Block, other: Block) -> bool:
    region = block.parent
    return region is not None and region.get_block_index(block) <= region.get_block_index(other)


def by_first_thread(first: Operation, second: Operation) -> bool:
    """Whether both are writes of a scalar, which a program's first thread makes."""
    return all(
        isinstance(op, tt.StoreOp | tt.AtomicRMWOp | tt.AtomicCASOp) and not dims_of(op.ptr.type)
        for op in (first, second)
    )


def in_one_thread(first: Operation, second: Operation, overlap: Overlap) -> bool:
    """Whether any address that both access is accessed by one thread only, whatever the arguments."""
    if overlap is Overlap.NONE or by_first_thread(first, second):
        return True
    if overlap is not Overlap.SAME_PLACES:
        return False
    a, b = (distributed_layout(op.operands[0].type) for op in (first, second))
    if a is None or b is None or not all((*a.lane, *a.warp, *a.block)):
        return False
    return (a.lane, a.warp, a.block) == (b.lane, b.warp, b.block)
