"""Whether a module uses Blackwell's tensor memory, found without loading NVIDIA's dialect."""

from xdsl.ir import Operation

from ttxform.dialects import ttg
from ttxform.dialects.threads import target_of
from ttxform.ir.walk import nested_ops


def uses_tensor_memory(module: Operation) -> bool:
    if (target := target_of(module)) is not None and not 100 <= target.capability < 120:
        return False
    types = (value.type for op in nested_ops(module) for value in (*op.operands, *op.results))
    return any(type(of) is ttg.MemDescType and not of.is_shared for of in types)
