"""Which descriptors of shared or tensor memory may name the same bytes."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import BlockArgument, Operation, SSAValue

from ttxform.analysis.flow import sources
from ttxform.dialects import arith, ttg
from ttxform.ir.concurrency import ForwardsOperands


def handed_over(value: SSAValue) -> Sequence[SSAValue]:
    """The values of which `value` is one, unchanged: through control flow, `select`, captures and waits."""
    owner: Any = value.owner
    if isinstance(value, BlockArgument):
        parent = value.block.parent_op()
        if isinstance(parent, ttg.WarpSpecializePartitionsOp) and owner.prev_block is None:
            return [parent.operands[value.index]]
    elif isinstance(owner, arith.SelectOp):
        return [owner.true_value, owner.false_value]
    elif owner.has_trait(ForwardsOperands):
        return [owner.operands[owner.results.index(value)]]
    return sources(value)


def is_allocation(value: SSAValue) -> bool:
    return isinstance(value.owner, Operation) and value.owner.name in ("ttg.local_alloc", "ttng.tmem_alloc")


def origins(buffer: SSAValue) -> list[SSAValue]:
    """The allocations that a descriptor may view. Any other value in the list is of unknown origin."""
    seen, pending, found = {buffer}, [buffer], list[SSAValue]()
    while pending:
        value = pending.pop()
        earlier = [value.owner.src] if isinstance(value.owner, ttg.MemDescViewOp) else handed_over(value)
        if not earlier:
            found.append(value)
        pending += [source for source in dict.fromkeys(earlier) if source not in seen]
        seen.update(earlier)
    return found


def may_alias(first: SSAValue, second: SSAValue) -> bool:
    ours, theirs = origins(first), origins(second)
    if not all(map(is_allocation, (*ours, *theirs))):
        return True
    return any(origin in theirs for origin in ours)
