"""The argument or allocation that a pointer, a descriptor or a view of a buffer leads into."""

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from ttxform.analysis.graphs import reachable
from ttxform.analysis.origins import handed_over
from ttxform.dialects import tt, ttg
from ttxform.ir.traits import Allocation, moved_elements, producer_with

_DERIVING = (tt.AddPtrOp, tt.BitcastOp, tt.MakeTensorDescOp, ttg.MemDescViewOp)
"""Their result leads into the same memory as their first operand."""


def _derived_from(handle: SSAValue) -> Sequence[SSAValue]:
    op = handle.owner
    if isinstance(op, _DERIVING):
        return op.operands[:1]
    return (isinstance(op, Operation) and moved_elements(op)) or handed_over(handle)


def bases(handle: SSAValue) -> list[SSAValue]:
    """What `handle` may be an offset from or a view of: arguments, allocations, loaded pointers."""
    return [value for value in reachable([handle], _derived_from) if not _derived_from(value)]


def is_allocation(value: SSAValue) -> bool:
    return producer_with(value, Allocation) is not None


def may_alias(first: SSAValue, second: SSAValue) -> bool:
    """Whether two handles may lead into one buffer. Only allocations are known apart: arguments never are."""
    ours, theirs = bases(first), bases(second)
    return not all(map(is_allocation, (*ours, *theirs))) or any(base in theirs for base in ours)
