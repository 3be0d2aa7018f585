"""Which loops Triton's pipeliners take on."""

from xdsl.ir import Operation

from ttxform.dialects import scf, tt
from ttxform.ir.walk import find_all, nested_ops

PIPELINED_OPS = ("tt.dot", "tt.descriptor_", "ttng.")
"""Prefixes of the ops for which Triton pipelines a loop unasked."""


def may_be_pipelined(loop: scf.ForOp) -> bool:
    if find_all(loop, scf.LoopOp) or not find_all(loop, tt.LOADS):
        return False
    return "tt.num_stages" in loop.attributes or any(
        op.name.startswith(PIPELINED_OPS) for op in nested_ops(loop)
    )


def pipelined_loops(root: Operation) -> set[scf.ForOp]:
    """Those that may be pipelined, and the loops that are first flattened into one with them."""
    loops = find_all(root, scf.ForOp)
    innermost = set(filter(may_be_pipelined, loops))
    flattened = (loop for loop in loops if "tt.flatten" in loop.attributes)
    return innermost | {loop for loop in flattened if any(map(loop.is_ancestor, innermost))}
