"""How a tensor is split over the CTAs of a cluster."""

from collections.abc import Sequence

from ttxform.linear import Basis, LinearLayout, bits_of, log2

CGA = tuple[Basis, ...]
"""One basis for each bit of the CTA index, in units of per-CTA tiles. Empty for one CTA."""


def split_cga(ctas: Sequence[int], splits: Sequence[int], order: Sequence[int]) -> CGA:
    """`ctas[d]` CTAs lie along each dimension, which is cut in `splits[d]`; the surplus replicates.

    >>> split_cga([2, 4], [2, 2], [1, 0])
    ((0, 1), (0, 0), (1, 0))
    """
    bases: list[Basis] = []
    for dim in order:
        values = bits_of(splits[dim]) + [0] * log2(ctas[dim] // splits[dim])
        bases += [tuple(value * (d == dim) for d in range(len(ctas))) for value in values]
    return tuple(bases)


def default_cga(shape: Sequence[int], size_per_thread: Sequence[int], order: Sequence[int], ctas: int) -> CGA:
    """Cuts the slowest dimensions first."""
    splits = [1] * len(shape)
    for dim in reversed(order):
        splits[dim] = min(ctas, max(1, shape[dim] // size_per_thread[dim]))
        ctas //= splits[dim]
    return split_cga([*splits[:-1], splits[-1] * ctas], splits, order) if shape else ((),) * log2(ctas)


def cga_splits(cga: CGA, rank: int) -> tuple[int, ...]:
    """Into how many parts each dimension is cut."""
    return tuple(1 << sum(1 for basis in cga if basis[d]) for d in range(rank))


def cga_of_layout(layout: LinearLayout) -> CGA:
    """The k-th largest block basis along a dimension halves it for the k-th time."""
    blocks = layout.bases("block")
    ranked = [sorted({0, *(basis[d] for basis in blocks)}) for d in range(layout.rank)]
    return tuple(tuple(1 << ranked[d].index(value) >> 1 for d, value in enumerate(basis)) for basis in blocks)


def permute_cga(cga: CGA, order: Sequence[int]) -> CGA:
    return tuple(tuple(basis[d] for d in order) for basis in cga)


def cga_without_dim(cga: CGA, dim: int) -> CGA:
    return tuple(basis[:dim] + basis[dim + 1 :] for basis in cga)


def cga_with_dim(cga: CGA, dim: int) -> CGA:
    return tuple((*basis[:dim], 0, *basis[dim:]) for basis in cga)


def cga_replicated_along(cga: CGA, dim: int) -> CGA:
    return cga_with_dim(cga_without_dim(cga, dim), dim)


def cga_with_rank(cga: CGA, rank: int) -> CGA:
    """With leading dimensions added or dropped."""
    return tuple(((0,) * rank + basis)[-rank:] for basis in cga)
