"""The edits that rewriting does most, on xDSL's linked lists. Its own methods check much more."""

from xdsl.ir import Block, Operation, SSAValue


def link(op: Operation, block: Block, following: Operation | None) -> None:
    """Puts a detached op into `block`, before `following` or else last."""
    if op.parent is not None or (op.regions and op.is_ancestor(block)):
        raise ValueError(f"{op.name} is in a block already, or would hold itself")
    preceding = block._last_op if following is None else following._prev_op
    op.parent, op._prev_op, op._next_op = block, preceding, following
    if preceding is None:
        block._first_op = op
    else:
        preceding._next_op = op
    if following is None:
        block._last_op = op
    else:
        following._prev_op = op


def unlink(op: Operation) -> None:
    """Takes an op out of its block, if it is in one. It keeps its operands."""
    block, preceding, following = op.parent, op._prev_op, op._next_op
    if block is None:
        return
    op.parent = op._prev_op = op._next_op = None
    if preceding is None:
        block._first_op = following
    else:
        preceding._next_op = following
    if following is None:
        block._last_op = preceding
    else:
        following._prev_op = preceding


def move_uses(old: SSAValue, new: SSAValue) -> list[Operation]:
    """Makes all users of `old` use `new`, and returns them."""
    moved: list[Operation] = []
    while old is not new and (use := old.first_use) is not None:
        use._operation.operands[use._index] = new
        moved.append(use._operation)
    return moved
