"""Requirements that several encodings share."""

from collections.abc import Sequence

from xdsl.utils.exceptions import VerifyException

from ttxform.dialects.encodings.cga import CGA
from ttxform.linear import Basis, LinearLayout, is_power_of_two


def require(condition: object, message: str) -> None:
    if not condition:
        raise VerifyException(message)


def require_powers_of_two(name: str, values: Sequence[int]) -> None:
    require(all(map(is_power_of_two, values)), f"{name} can only hold powers of two, not {list(values)}")


def require_permutation(order: Sequence[int]) -> None:
    require(
        sorted(order) == list(range(len(order))),
        f"the order {list(order)} does not name each dimension once",
    )


def require_cga(cga: CGA, rank: int) -> None:
    if not cga:
        return
    require(all(len(basis) == rank for basis in cga), f"each basis of CGALayout must have rank {rank}")
    layout = smallest_layout(rank, block=cga)
    require(
        layout.is_one_hot and layout.is_surjective,
        "the bases of CGALayout that are not zero must be single bits, with none repeated or skipped",
    )


def smallest_layout(rank: int | None = None, **bases: Sequence[Basis]) -> LinearLayout:
    """The layout with these bases, on the smallest shape that holds them."""
    rows = [basis for rows in bases.values() for basis in rows]
    if rank is None:
        require(rows, "a layout needs a basis to tell its rank")
        rank = len(rows[0])
    require(all(len(basis) == rank for basis in rows), f"every basis must have {rank} coordinates")
    shape = [1 << max((basis[d] for basis in rows), default=0).bit_length() for d in range(rank)]
    return LinearLayout.from_bases(shape, **bases)
