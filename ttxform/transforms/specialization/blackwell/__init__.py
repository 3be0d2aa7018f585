"""Blackwell's warp specialization: a marked loop is split by kind of op, and no tile is cut.

Each partition keeps its ops in the loop's order, and waits only for what comes earlier in that order.
So the partition that is furthest behind can always go on, and none hangs.
"""
