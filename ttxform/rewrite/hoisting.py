"""Moving loop-invariant ops out of loops."""

from collections.abc import Iterator

from xdsl.ir import Block, Operation, SSAValue

from ttxform.dialects import scf
from ttxform.ir.traits import IsTerminator
from ttxform.ir.walk import block_ops, nested_ops


def loops_innermost_first(root: Operation) -> list[scf.LoopOp]:
    return [op for op in nested_ops(root, parents_first=False) if isinstance(op, scf.LoopOp)]


def invariant_ops(loop: scf.LoopOp) -> Iterator[Operation]:
    """The ops directly in `loop` that use nothing it defines. Moving one out frees those that follow it."""
    for region in loop.regions:
        body = region.block
        for op in block_ops(body):
            for user in (op, *nested_ops(op)) if op.regions else (op,):
                if any(_block_of(operand) is body for operand in user._operands):
                    break
            else:
                if not op.has_trait(IsTerminator):
                    yield op


def _block_of(value: SSAValue) -> Block | None:
    owner = value.owner
    return owner if type(owner) is Block else owner.parent  # pyright: ignore[reportReturnType]
