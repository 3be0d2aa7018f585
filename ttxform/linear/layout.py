"""A linear layout: a GF(2)-linear map from hardware indices to the elements of a tensor.

Take a 4x4 tensor in shared memory whose row r has its columns XORed with r. Offsets 1 and 2 hold
(0, 1) and (0, 2); offsets 4 and 8 open rows 1 and 2, so they hold (1, 1) and (2, 2). Those four
*bases* fix the rest: offset 6 = 4 ^ 2 holds (1, 1) ^ (0, 2) = (1, 3).

>>> swizzle = LinearLayout.from_bases((4, 4), offset=[(0, 1), (0, 2), (1, 1), (2, 2)], block=[])
>>> swizzle.apply(offset=6)
(1, 3)
>>> swizzle.locate((1, 3))
{'offset': 6, 'block': 0}

A basis is stored as the row-major index of its element. Every extent is a power of two, so that
index is the coordinates' bits side by side and XOR works on it directly. A zero basis replicates.

>>> swizzle.offset
(1, 2, 5, 10)
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from math import prod

from ttxform.errors import TtxformError
from ttxform.linear.gf2 import Span, all_combinations, combine, is_power_of_two, log2

Shape = tuple[int, ...]
Basis = tuple[int, ...]
"""The coordinates of one element."""

DISTRIBUTED_INPUTS = ("register", "lane", "warp", "block")
SHARED_INPUTS = ("offset", "block")
TENSOR_MEMORY_INPUTS = ("row", "col", "block")


class LayoutError(TtxformError):
    """An encoding cannot lay out a shape, or two layouts do not fit together."""


def row_major(rank: int) -> tuple[int, ...]:
    """The dimensions from fastest to slowest when the last is contiguous."""
    return tuple(range(rank - 1, -1, -1))


@cache
def _shifts(shape: Shape) -> tuple[int, ...]:
    if not all(map(is_power_of_two, shape)):
        raise LayoutError(f"a layout needs extents that are powers of two, not {list(shape)}")
    return tuple(log2(prod(shape[d + 1 :])) for d in range(len(shape)))


class LinearLayout:
    """Immutable and hashable. Layouts are equal when their shapes, inputs and bases are."""

    shape: Shape
    columns: dict[str, tuple[int, ...]]
    """For each input, in order, the row-major index that each of its bits maps to."""

    def __init__(self, shape: Shape, columns: dict[str, tuple[int, ...]]) -> None:
        self.shape = shape
        self.columns = columns
        self._shifts = _shifts(shape)
        self._key = (shape, tuple(columns.items()))
        self._hash = hash(self._key)

    @staticmethod
    def from_bases(shape: Sequence[int], **bases: Iterable[Sequence[int]]) -> LinearLayout:
        """Builds a layout from coordinates. One past its extent wraps, so a single bit becomes zero."""
        fields = list(zip(shape, _shifts(tuple(shape))))

        def flatten(basis: Sequence[int]) -> int:
            return sum(value % extent << shift for value, (extent, shift) in zip(basis, fields))

        return LinearLayout(tuple(shape), {name: tuple(map(flatten, rows)) for name, rows in bases.items()})

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, LinearLayout) and self._key == other._key)

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        inputs = "".join(f", {name}={list(self.bases(name))}" for name in self.columns)
        return f"LinearLayout.from_bases({self.shape}{inputs})"

    # Bases and coordinates

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def register(self) -> tuple[int, ...]:
        return self.columns["register"]

    @property
    def lane(self) -> tuple[int, ...]:
        return self.columns["lane"]

    @property
    def warp(self) -> tuple[int, ...]:
        return self.columns["warp"]

    @property
    def block(self) -> tuple[int, ...]:
        return self.columns["block"]

    @property
    def offset(self) -> tuple[int, ...]:
        return self.columns["offset"]

    def size(self, name: str) -> int:
        """How many values an input takes: `size("lane")` is the number of lanes."""
        return 1 << len(self.columns[name])

    def bases(self, name: str) -> tuple[Basis, ...]:
        return tuple(map(self.coordinates, self.columns[name]))

    def coordinates(self, index: int) -> Basis:
        return tuple(index >> shift & extent - 1 for extent, shift in zip(self.shape, self._shifts))

    def index(self, coordinates: Sequence[int]) -> int:
        return sum(value << shift for value, shift in zip(coordinates, self._shifts))

    def stride(self, dim: int) -> int:
        """The index of the element one step along `dim`."""
        return 1 << self._shifts[dim]

    def mask(self, dim: int) -> int:
        """The bits of an index that belong to `dim`: `basis & mask(dim)` asks if it moves there."""
        return self.shape[dim] - 1 << self._shifts[dim]

    # The map and its inverse

    def apply(self, **inputs: int) -> Basis:
        """The element at a hardware index; inputs left out are 0."""
        index = 0
        for name, value in inputs.items():
            index ^= combine(self.columns[name], value)
        return self.coordinates(index)

    def images(self, name: str) -> list[int]:
        """The index reached by each value of one input. XOR those of several inputs to join them."""
        return all_combinations(self.columns[name])

    @cached_property
    def span(self) -> Span:
        """The span of all bases. `span.solve(index)` packs the inputs into one integer, the first lowest."""
        return Span(basis for bases in self.columns.values() for basis in bases)

    @property
    def is_surjective(self) -> bool:
        return 1 << self.span.rank == prod(self.shape)

    @cached_property
    def is_one_hot(self) -> bool:
        """Whether every non-zero basis is a single bit, and no bit occurs twice."""
        moving = [basis for bases in self.columns.values() for basis in bases if basis]
        return all(map(is_power_of_two, moving)) and len(set(moving)) == len(moving)

    def preimage(self, index: int) -> dict[str, int]:
        """The first hardware index that holds the element with this row-major index."""
        packed = self.span.solve(index)
        if packed is None:
            raise LayoutError(f"the layout does not reach element {list(self.coordinates(index))}")
        return self.unpack(packed)

    def unpack(self, packed: int) -> dict[str, int]:
        """The inputs that lie side by side in one integer, first input lowest."""
        inputs: dict[str, int] = {}
        for name in self.columns:
            packed, inputs[name] = divmod(packed, self.size(name))
        return inputs

    def locate(self, coordinates: Sequence[int]) -> dict[str, int]:
        return self.preimage(self.index(coordinates))

    # New layouts from old

    def with_columns(self, **columns: Iterable[int]) -> LinearLayout:
        """Replaces the bases of some inputs, given as row-major indices."""
        return LinearLayout(self.shape, self.columns | {name: tuple(new) for name, new in columns.items()})

    def map(self, shape: Sequence[int], move: Callable[[Basis], Sequence[int]]) -> LinearLayout:
        """Applies `move` to the coordinates of every basis."""
        return LinearLayout.from_bases(shape, **{name: map(move, self.bases(name)) for name in self.columns})

    def reshape(self, shape: Sequence[int]) -> LinearLayout:
        """The layout on another shape in which every element keeps its row-major index."""
        if prod(shape) != prod(self.shape):
            raise LayoutError(f"cannot reshape {list(self.shape)} to {list(shape)}")
        return LinearLayout(tuple(shape), self.columns)

    def transpose(self, order: Sequence[int]) -> LinearLayout:
        """The layout whose dimension i is dimension `order[i]` of this one."""
        return self.map([self.shape[d] for d in order], lambda basis: [basis[d] for d in order])

    def without_dim(self, dim: int) -> LinearLayout:
        """Deletes a coordinate. Bases that moved only along it now replicate."""
        return self.map(self.shape[:dim] + self.shape[dim + 1 :], lambda b: b[:dim] + b[dim + 1 :])

    def without_zero_registers(self) -> LinearLayout:
        if all(self.register):
            return self
        return self.with_columns(register=filter(None, self.register))

    # Derived quantities

    def counts(self, name: str) -> Shape:
        """For each dimension, 2^(the bases of an input that move in it)."""
        bases = self.columns[name]
        return tuple(1 << sum(1 for b in bases if b & self.mask(d)) for d in range(self.rank))

    def order(self, name: str, default: Sequence[int]) -> tuple[int, ...]:
        """Dimensions by first appearance in an input's bases, then the others as in `default`."""
        seen = [d for basis in self.columns[name] for d in range(self.rank) if basis & self.mask(d)]
        return tuple(dict.fromkeys([*seen, *default]))

    def run(self, name: str, dim: int) -> int:
        """The length of the run 1, 2, 4... along `dim` that opens an input's bases."""
        length = 1
        for basis in self.columns[name]:
            if length == self.shape[dim] or basis != length << self._shifts[dim]:
                break
            length *= 2
        return length

    def replicating_bits(self, name: str) -> int:
        """The mask of an input's bits that reach no new element."""
        span = Span()
        free = {
            n: sum(1 << i for i, b in enumerate(bases) if not span.add(b))
            for n, bases in self.columns.items()
        }
        return free[name]

    @cached_property
    def shape_per_cta(self) -> Shape:
        return tuple(extent // min(extent, n) for extent, n in zip(self.shape, self.counts("block")))

    @cached_property
    def distinct_registers(self) -> int:
        return 1 << sum(1 for basis in self.register if basis)

    @cached_property
    def register_order(self) -> tuple[int, ...]:
        return self.order("register", row_major(self.rank))

    @cached_property
    def lane_order(self) -> tuple[int, ...]:
        return self.order("lane", self.register_order)

    @cached_property
    def warp_order(self) -> tuple[int, ...]:
        return self.order("warp", self.register_order)

    @cached_property
    def memory_order(self) -> tuple[int, ...]:
        """The order in which neighbouring accesses walk the tensor."""
        if self.rank and self.counts("register")[self.lane_order[0]] == 1:
            return self.lane_order
        return self.register_order

    @cached_property
    def contiguity_per_thread(self) -> Shape:
        """For each dimension, how many consecutive elements open a thread's registers.

        Dimensions are taken in register order, each going on where the last one's run ended.
        """
        lengths = [1] * self.rank
        pending = [basis for basis in self.register if basis]
        for d in self.register_order:
            while pending and lengths[d] < self.shape[d] and pending[0] == lengths[d] * self.stride(d):
                lengths[d] *= 2
                del pending[0]
        return tuple(lengths)
