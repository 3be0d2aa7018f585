"""Hands a module of many kernels to Triton a few at a time.

Triton's pipeliner analyses the whole module again for each loop, so its time is quadratic in the kernels.
"""

from collections.abc import Callable

from xdsl.ir import Block, Operation, Region

from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.clone import clone
from ttxform.ir.walk import block_ops, find_all

KERNELS_AT_A_TIME = 4


def in_portions(module: ModuleOp, transform: Callable[[ModuleOp], ModuleOp]) -> ModuleOp:
    """What `transform` makes of the module's kernels. `module` keeps them if that fails."""
    kernels = block_ops(module.body.block)
    independent = all(isinstance(op, tt.FuncOp) for op in kernels) and not find_all(module, tt.CallOp)
    if len(kernels) <= KERNELS_AT_A_TIME or not independent:
        return transform(module)
    whole = _holding(module, [])
    for start in range(0, len(kernels), KERNELS_AT_A_TIME):
        part = transform(_holding(module, [clone(op) for op in kernels[start : start + KERNELS_AT_A_TIME]]))
        whole.attributes |= part.attributes
        whole.body.block.add_ops([part.body.block.detach_op(op) for op in block_ops(part.body.block)])
    return whole


def _holding(like: ModuleOp, ops: list[Operation]) -> ModuleOp:
    return ModuleOp.create(
        properties=like.properties,
        attributes=like.attributes,
        location=like.location,
        regions=[Region(Block(ops))],
    )
