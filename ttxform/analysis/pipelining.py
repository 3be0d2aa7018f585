"""Which loops the pipeliners take on."""

from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Operation

from ttxform.dialects import scf, tt
from ttxform.ir.traits import DescriptorAccess, Dot
from ttxform.ir.walk import block_ops, find_all, nested_ops

LEAST_COPY_BITS = 32
"""No asynchronous copy is narrower, so only `-O` fetches a narrower load ahead."""


def stages_of(loop: Operation, default: int) -> int:
    """The loop's own `tt.num_stages`, or else the option's."""
    given = loop.attributes.get("tt.num_stages")
    return given.value.data if isinstance(given, IntegerAttr) else default


def invites_pipelining(op: Operation) -> bool:
    """Whether a loop that holds this op is pipelined without asking for it."""
    return op.has_trait(Dot) or op.has_trait(DescriptorAccess) or op.dialect_name() == "ttng"


def is_innermost(loop: scf.ForOp) -> bool:
    """A loop under a branch does not count: the branch is scheduled as one op."""
    return not any(isinstance(op, scf.LoopOp) for op in block_ops(loop.body))


def may_be_pipelined(loop: scf.ForOp) -> bool:
    """Known before there are layouts. `transforms/pipelining/candidates.py` later picks among its loads."""
    if not is_innermost(loop) or not find_all(loop, tt.LOADS):
        return False
    return "tt.num_stages" in loop.attributes or any(map(invites_pipelining, nested_ops(loop)))


def pipelined_loops(root: Operation) -> set[scf.ForOp]:
    """Those that may be pipelined, and the loops that are first flattened into one with them."""
    loops = find_all(root, scf.ForOp)
    innermost = set(filter(may_be_pipelined, loops))
    flattened = (loop for loop in loops if "tt.flatten" in loop.attributes)
    return innermost | {loop for loop in flattened if any(map(loop.is_ancestor, innermost))}
