"""How many groups of copies an `async_wait` may leave in flight, worked out from its tokens."""

from heapq import heappop, heappush
from itertools import count
from typing import Any, cast

from xdsl.ir import Block, BlockArgument, Operation, SSAValue

from ttxform.dialects import scf, ttg
from ttxform.ir.walk import find_all, holder_in
from ttxform.rewrite.rewriter import Rewriter

Kinds = tuple[type[Operation], ...]


def _commits_between(start: Operation | Block, point: Operation) -> int | None:
    """The commits after an op, or in a block, that surely run before `point`."""
    block = start if isinstance(start, Block) else start.parent
    op, commits = holder_in(block, point), 0
    if op is None:
        return None
    while (op := op.prev_op) is not None and op is not start:
        commits += isinstance(op, ttg.AsyncCommitGroupOp)
    return commits


def commits_since(wait: ttg.AsyncWaitOp) -> int:
    """The fewest commits between any of the tokens and the wait, on any path through carried values."""
    tie = count()
    pending: list[tuple[int, int, SSAValue | None, Operation]] = [
        (0, next(tie), token, wait) for token in wait.asyncToken
    ]
    seen: set[tuple[SSAValue, Operation]] = set()
    while pending:
        commits, _, token, point = heappop(pending)
        if token is None:
            return commits
        if (token, point) in seen:
            continue
        seen.add((token, point))
        owner = token.owner
        if (more := _commits_between(owner, point)) is None:
            return 0
        if isinstance(owner, Operation):
            heappush(pending, (commits + more, next(tie), None, point))
        elif isinstance(loop := owner.parent_op(), scf.ForOp):
            carried = cast(BlockArgument, token)
            heappush(pending, (commits + more, next(tie), loop.initial_value(carried), loop))
            heappush(pending, (commits + more, next(tie), loop.next_value(carried), loop.yield_op))
        else:
            return 0
    return 0


def _following_waits(wait: Operation, starts: Kinds) -> list[Any]:
    """The waits that follow with no new work between, as long as their tokens exist at `wait`."""
    found: list[Operation] = []
    passed: set[object] = {wait}
    op = wait.next_op
    while op is not None and not isinstance(op, (*starts, scf.LoopOp, scf.IfOp)):
        if type(op) is type(wait) and not any(token.owner in passed for token in op.operands):
            found.append(op)
        passed.add(op)
        op = op.next_op
    return found


def merge_waits(
    root: Operation, kind: type[Any] = ttg.AsyncWaitOp, starts: Kinds = (ttg.AsyncCommitGroupOp,)
) -> None:
    """Merges each run of waits into its first, since each wait costs a barrier. `starts` ends a run."""
    for wait in find_all(root, kind):
        for other in _following_waits(wait, starts) if wait.parent else ():
            # A wait without tokens is for everything.
            wait.operands = [*wait.operands, *other.operands] if wait.operands and other.operands else []
            wait.num = min(wait.num, other.num)
            Rewriter(other).replace_with(other, wait.retToken)


def count_waits(root: Operation) -> None:
    for wait in find_all(root, ttg.AsyncWaitOp):
        wait.num = commits_since(wait)
