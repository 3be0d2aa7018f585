"""Carried values that hold one value in a loop's first trip and another in all later ones, as a flag does.

Triton's pipeliners mishandle them.
"""

from xdsl.ir import OpResult

from ttxform.analysis.flow import backward_slice
from ttxform.analysis.pipelining import may_be_pipelined
from ttxform.dialects import scf, tt
from ttxform.ir.walk import find_all, is_defined_inside


def carried_invariants(loop: scf.ForOp, only_for_loads: bool = False) -> list[int]:
    """The slots for which a pipelined loop yields what an op outside it made; or those that a load needs."""
    slots = [
        slot
        for slot, yielded in enumerate(loop.yield_op.operands)
        if isinstance(yielded, OpResult)
        and not is_defined_inside(yielded, loop)
        and yielded is not loop.initArgs[slot]
    ]
    if not slots or not may_be_pipelined(loop):
        return []
    if only_for_loads:
        operands = [operand for load in find_all(loop, tt.LOADS) for operand in load.operands]
        needed = backward_slice(operands, loop.is_ancestor)
        return [slot for slot in slots if loop.iter_args[slot] in needed]
    return slots
