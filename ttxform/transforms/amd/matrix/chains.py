"""Dots that feed one another, as in attention, and how warps are dealt to them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from xdsl.ir import BlockArgument, Operation, SSAValue

from ttxform.dialects import scf, tt
from ttxform.ir.values import users

_MAX_DOTS = 32
"""Searching a whole chain from each of its dots would take quadratic time."""


class Role(NamedTuple):
    is_head: bool
    """Its result reaches operand A of another dot."""
    is_tail: bool
    """Its operand A depends on another dot."""
    feeds_b: bool


def _reach(start: Sequence[SSAValue], step: Callable[[SSAValue], Sequence[SSAValue]]) -> dict[SSAValue, None]:
    """The values that can be reached, nearest first, up to `_MAX_DOTS` dots."""
    reached, dots = dict.fromkeys(start), 0
    pending = list(reached)
    for value in pending:
        if (dots := dots + isinstance(value.owner, tt.AnyDotOp)) > _MAX_DOTS:
            break
        new = [other for other in dict.fromkeys(step(value)) if other not in reached]
        reached.update(dict.fromkeys(new))
        pending += new
    return reached


def role_of(dot: tt.AnyDotOp) -> Role:
    """A dot's place in a chain. Only ops of its own region count, and one trip around its loop."""
    region, loop = dot.parent_region(), dot.parent_op()

    def local_users(value: SSAValue) -> list[Operation]:
        return [user for user in users(value) if user.parent_region() is region]

    def forward(value: SSAValue) -> list[SSAValue]:
        return [result for user in local_users(value) for result in user.results]

    def backward(value: SSAValue) -> Sequence[SSAValue]:
        owner = value.owner
        return owner.operands if isinstance(owner, Operation) and owner.parent_region() is region else ()

    later, earlier = _reach(dot.results, forward), _reach([dot.a], backward)
    if isinstance(loop, scf.ForOp):
        slots = list(zip(loop.iter_args, loop.yield_op.operands))
        later |= _reach([argument for argument, yielded in slots if yielded in later], forward)
        earlier |= _reach([yielded for argument, yielded in slots if argument in earlier], backward)
    others = [
        user
        for value in later
        for user in local_users(value)
        if isinstance(user, tt.AnyDotOp) and user is not dot
    ]
    sources = [value.owner for value in earlier if not isinstance(value, BlockArgument)]
    return Role(
        is_head=any(other.a in later for other in others),
        is_tail=any(
            isinstance(op, tt.AnyDotOp) and op is not dot and op.parent_region() is region for op in sources
        ),
        feeds_b=any(other.b in later for other in others),
    )


def deal_warps(role: Role, dims: tuple[int, ...], tile: tuple[int, ...], warps: int) -> tuple[int, ...]:
    """The warps on each dimension. In a chain all lie on M, so that a result's row stays in its warp."""
    if len(dims) == 3:
        return warps, 1, 1
    (rows, cols), (m, n) = dims, tile[:2]
    if role.is_head:
        return warps, 1
    if role.is_tail:
        down = min(warps, -(-rows // m))
        return down, warps // down
    down = across = 1
    while down * across < warps:
        if rows // (2 * m) // down >= cols // n // across and down < rows // m:
            down *= 2
        else:
            across *= 2
    return (across, down) if across * n > cols else (down, across)
