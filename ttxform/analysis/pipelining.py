"""Which loops Triton's pipeliners take on."""

from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Operation

from ttxform.dialects import scf, tt
from ttxform.ir.traits import DescriptorAccess, Dot
from ttxform.ir.walk import find_all, nested_ops


def stages_of(loop: Operation, default: int) -> int:
    """The loop's own `tt.num_stages`, or else the option's."""
    given = loop.attributes.get("tt.num_stages")
    return given.value.data if isinstance(given, IntegerAttr) else default


def invites_pipelining(op: Operation) -> bool:
    """Whether Triton pipelines a loop that holds this op without being asked to."""
    return op.has_trait(Dot) or op.has_trait(DescriptorAccess) or op.dialect_name() == "ttng"


def may_be_pipelined(loop: scf.ForOp) -> bool:
    if find_all(loop, scf.LoopOp) or not find_all(loop, tt.LOADS):
        return False
    return "tt.num_stages" in loop.attributes or any(map(invites_pipelining, nested_ops(loop)))


def pipelined_loops(root: Operation) -> set[scf.ForOp]:
    """Those that may be pipelined, and the loops that are first flattened into one with them."""
    loops = find_all(root, scf.ForOp)
    innermost = set(filter(may_be_pipelined, loops))
    flattened = (loop for loop in loops if "tt.flatten" in loop.attributes)
    return innermost | {loop for loop in flattened if any(map(loop.is_ancestor, innermost))}
