"""The marks that `-O` leaves on code of which it keeps several copies."""

from xdsl.ir import Operation, Region

VERSIONS = "ttx.versions"
"""On `scf.if`: both arms compute the same, and the first one faster."""
RARE = "ttx.rare"
"""On `scf.if`: the else arm seldom runs. On a loop: the loop does. Such code is not worth more copies."""
MERGED = "ttx.merged"
"""On a kernel, and the `scf.if` that does it: the first of this many programs along x may work for all."""
PERSISTENT = "ttx.persistent"
"""On a kernel, and the loop that does it: of so many waves of programs along x, the first works for all."""
REVERSED = "ttx.reversed"
"""On a kernel: along this axis, 0 for x, each program does the work of its mirror image."""
DISJOINT = "ttx.disjoint"
"""On a loop: a guard has shown that, in one run of it, no load meets a store."""


def _marked_arms(op: Operation, mark: str) -> list[Region]:
    arms = []
    while (block := op.parent) and (region := block.parent) and region.parent:
        op = region.parent
        if mark in op.attributes:
            arms.append(region)
    return arms


def version_of(op: Operation) -> Region | None:
    """The innermost copy that holds `op`."""
    return next(iter(_marked_arms(op, VERSIONS)), None)


def _in_else_arm(op: Operation, mark: str) -> bool:
    return any(arm.parent and arm is arm.parent.regions[-1] for arm in _marked_arms(op, mark))


def is_rare(op: Operation) -> bool:
    return RARE in op.attributes or _in_else_arm(op, RARE)


def is_fallback(op: Operation) -> bool:
    """Whether `op` has a faster copy, which runs if a guard holds."""
    return is_rare(op) or _in_else_arm(op, VERSIONS)
