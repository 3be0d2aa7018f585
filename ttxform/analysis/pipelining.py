"""Which loops Triton's pipeliners take on."""

from xdsl.ir import Operation

from ttxform.dialects import scf, tt
from ttxform.ir.traits import DescriptorAccess, Dot
from ttxform.ir.walk import find_all, nested_ops


def invites_pipelining(op: Operation) -> bool:
    """Whether Triton pipelines a loop that holds this op without being asked to."""
    return op.has_trait(Dot) or op.has_trait(DescriptorAccess) or op.dialect_name() == "ttng"


def may_be_pipelined(loop: scf.ForOp) -> bool:
    if find_all(loop, scf.LoopOp) or not find_all(loop, tt.LOADS):
        return False
    return "tt.num_stages" in loop.attributes or any(map(invites_pipelining, nested_ops(loop)))
