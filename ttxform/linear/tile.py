"""Builds a linear layout the way hardware manuals describe one: a tile, repeated to fill a shape."""

from collections.abc import Iterable, Sequence

from ttxform.linear.gf2 import is_power_of_two, log2
from ttxform.linear.layout import DISTRIBUTED_INPUTS, Basis, LayoutError, LinearLayout, Shape


def shape_per_cta(shape: Sequence[int], cga: Sequence[Basis]) -> Shape:
    """The part of a shape that one CTA holds, given one basis per bit of the CTA index."""
    return tuple(extent >> sum(1 for basis in cga if 0 < basis[d] < extent) for d, extent in enumerate(shape))


def _bits(count: int) -> int:
    if not is_power_of_two(count):
        raise LayoutError(f"the sizes in a layout must be powers of two, not {count}")
    return log2(count)


class Tile:
    """Bases under construction for one shape. Each step walks the next unused bits of a dimension.

    >>> tile = Tile((4, 8)).step("register", 1, 2).step("lane", 1, 2).step("lane", 0, 8)
    >>> layout = tile.repeat([1, 0]).finish()
    >>> layout.bases("register"), layout.bases("lane")
    (((0, 1), (0, 4)), ((0, 2), (1, 0), (2, 0), (0, 0)))
    """

    def __init__(
        self, shape: Sequence[int], cga: Sequence[Basis] = (), inputs: Sequence[str] = DISTRIBUTED_INPUTS
    ) -> None:
        self.shape = tuple(shape)
        self.cga = cga
        self.per_cta = shape_per_cta(shape, cga)
        self.covered = [1] * len(shape)
        self.bases: dict[str, list[Basis]] = {name: [] for name in inputs if name != "block"}

    def step(self, name: str, dim: int, count: int) -> "Tile":
        """Makes `count` consecutive values of an input advance along `dim`."""
        for _ in range(_bits(count)):
            basis = [0] * len(self.shape)
            basis[dim] = self.covered[dim]
            self.bases[name].append(tuple(basis))
            self.covered[dim] *= 2
        return self

    def skip(self, name: str, count: int) -> "Tile":
        """Makes `count` consecutive values of an input hold the same elements."""
        self.bases[name] += [(0,) * len(self.shape)] * _bits(count)
        return self

    def shear(self, name: str, dim: int, value: int) -> "Tile":
        """Makes an input's latest basis move along a second dimension, as a swizzle does."""
        basis = self.bases[name].pop()
        self.bases[name].append((*basis[:dim], value, *basis[dim + 1 :]))
        return self

    def steps(self, name: str, counts: Sequence[int], order: Iterable[int], skipped: int = -1) -> "Tile":
        """One step for each dimension of `order`; the count at `skipped` replicates."""
        for dim in order:
            if dim == skipped:
                self.skip(name, counts[dim])
            else:
                self.step(name, dim, counts[dim])
        return self

    def place(self, **bases: Iterable[Basis]) -> "Tile":
        """Appends bases given in units of what is covered so far."""
        unit = list(self.covered)
        for name, rows in bases.items():
            for row in rows:
                basis = tuple(value * size for value, size in zip(row, unit))
                self.bases[name].append(basis)
                self.covered = [max(c, 1 << value.bit_length()) for c, value in zip(self.covered, basis)]
        return self

    def repeat(self, order: Iterable[int], name: str = "register") -> "Tile":
        """Covers what is left of each dimension of `order`."""
        for dim in order:
            self.step(name, dim, max(self.per_cta[dim] // self.covered[dim], 1))
        return self

    def finish(self) -> LinearLayout:
        """The layout. Bases that reach past one CTA's part replicate."""
        local = {
            name: [[value % size for value, size in zip(row, self.per_cta)] for row in rows]
            for name, rows in self.bases.items()
        }
        block = [[value * size for value, size in zip(row, self.per_cta)] for row in self.cga]
        return LinearLayout.from_bases(self.shape, **local, block=block)
