"""The `#ttg.blocked` encoding that a reshape can keep, so that no data moves."""

from collections.abc import Sequence
from math import prod

from ttxform.dialects.encodings.blocked import BlockedEncoding, default_encoding
from ttxform.linear import Shape

Group = tuple[list[int], list[int]]
"""Source and result dimensions that hold the same elements."""


def reshape_groups(source: Shape, result: Shape) -> list[Group]:
    """Cuts both shapes into the smallest groups with equal products.

    >>> reshape_groups((4, 8, 2), (32, 1, 2))
    [([0, 1], [0, 1]), ([2], [2])]
    """
    groups: list[Group] = [([], [])]
    i = j = 0
    taken = made = 1
    while i < len(source) or j < len(result):
        if i < len(source) and (taken < made or taken == 1 or source[i] == 1):
            groups[-1][0].append(i)
            taken *= source[i]
            i += 1
        elif made < taken or result[j] == 1:
            groups[-1][1].append(j)
            made *= result[j]
            j += 1
        else:
            groups.append(([], []))
            taken = made = 1
    return groups


def reshaped_blocked(encoding: BlockedEncoding, source: Shape, result: Shape) -> BlockedEncoding | None:
    if source == result:
        return encoding
    counts = encoding.num_warps, encoding.num_lanes, encoding.num_ctas
    if encoding is default_encoding(source, *counts):
        return default_encoding(result, *counts)
    groups = reshape_groups(source, result)
    if encoding.cga or not all(old and new and _merges(encoding, source, old) for old, new in groups):
        return None
    left = list(result)
    lists = [_deal(sizes, groups, left) for sizes in _levels(encoding)]
    groups.sort(key=lambda group: encoding.order.index(group[0][0]))
    order = tuple(dim for _, new in groups for dim in reversed(new))
    return BlockedEncoding(lists[0], lists[1], lists[2], order)


def _levels(encoding: BlockedEncoding) -> tuple[tuple[int, ...], ...]:
    return encoding.size_per_thread, encoding.threads_per_warp, encoding.warps_per_cta


def _merges(encoding: BlockedEncoding, shape: Shape, dims: list[int]) -> bool:
    """Whether the threads walk these dimensions in row-major order, as if they were one."""
    first = encoding.order.index(dims[-1])
    if list(encoding.order[first : first + len(dims)]) != dims[::-1]:
        return False
    left = {dim: shape[dim] for dim in dims}
    for sizes in _levels(encoding):
        for dim in reversed(dims):
            if sizes[dim] == 1:
                continue
            if any(left[faster] != 1 for faster in dims if faster > dim):
                return False
            left[dim] //= sizes[dim]
            if not left[dim] and dim != dims[0]:
                return False
    return True


def _deal(sizes: Sequence[int], groups: list[Group], left: list[int]) -> tuple[int, ...]:
    """Hands each group's product to its result dimensions, last first, and takes it out of `left`."""
    dealt = [1] * len(left)
    for old, new in groups:
        rest = prod(sizes[dim] for dim in old)
        for dim in reversed(new):
            dealt[dim] = min(rest, left[dim])
            rest //= dealt[dim]
            left[dim] //= dealt[dim]
        dealt[new[0]] *= rest
    return tuple(dealt)
