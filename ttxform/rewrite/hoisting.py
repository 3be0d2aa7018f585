"""Finding the ops that can move up: out of a loop, or above other ops of their block."""

from collections.abc import Iterator, Sequence
from typing import cast

from xdsl.ir import Block, Operation, SSAValue

from ttxform.analysis.graphs import inputs_first
from ttxform.analysis.induction import pure_inputs
from ttxform.dialects import scf
from ttxform.dialects.intrinsics import disables_licm
from ttxform.ir.traits import IsTerminator
from ttxform.ir.walk import block_ops, nested_ops


def loops_innermost_first(root: Operation) -> list[scf.LoopOp]:
    return [op for op in nested_ops(root, parents_first=False) if isinstance(op, scf.LoopOp)]


def invariant_ops(loop: scf.LoopOp) -> Iterator[Operation]:
    """The ops directly in `loop` that use nothing it defines. Moving one out frees those that follow it."""
    if disables_licm(loop):
        return
    for region in loop.regions:
        body = region.block
        for op in block_ops(body):
            for user in (op, *nested_ops(op)) if op.regions else (op,):
                if any(_block_of(operand) is body for operand in user.operands):
                    break
            else:
                if not op.has_trait(IsTerminator):
                    yield op


def _block_of(value: SSAValue) -> Block | None:
    owner = value.owner
    return owner if type(owner) is Block else owner.parent  # pyright: ignore[reportReturnType]


def steps_to(roots: Sequence[SSAValue], late: set[Operation]) -> list[Operation] | None:
    """The ops among `late` that compute `roots`, in order; None unless they all may run earlier."""
    parts = inputs_first(roots, lambda x: pure_inputs(x) or () if x.owner in late else ())
    needed = [x for x in parts if x.owner in late]
    if any(pure_inputs(x) is None for x in needed):
        return None
    return list(dict.fromkeys(cast(Operation, x.owner) for x in needed))
