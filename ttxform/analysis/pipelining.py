"""Which loops Triton's pipeliners take on."""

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
