"""Where a program's tile lies in a buffer. No two programs have an element in common.

The element at a position of the last axis has the offset `(line * rows + row) * pitch + position * step`.
A line belongs to one program; it has a row for each trip of a loop, and one more.
"""

from math import prod

from ttxform.fuzz.draft import Draft, Shape, Val
from ttxform.fuzz.integers import Int, Integers
from ttxform.fuzz.parameters import Buffer, Parameters, Program

_ELEMENTS = 1 << 18
"""About how many a buffer has in the first launch: enough programs to fill a GPU, and to hit a race."""
_MERGING_WARPS = 1 << 14
"""From this many in a grid, four programs are merged; from twice as many, eight."""


class Tile:
    """The styles say where the tile starts on the last axis.

    `flat`: at the program's id times its length, in a single line. `line`: at 0. `sweep`: at each multiple
    of its length, in a loop. `column`: at 0, with the programs' elements interleaved.
    """

    def __init__(self, draft: Draft, style: str, share: float, warps: int, lanes: int, trips: int) -> None:
        """`share` is the number of elements for each thread, and `lanes` that of threads in a warp."""
        self.draft, self.parameters, self.ints = draft, Parameters(draft), Integers(draft)
        self.is_tiny, self.is_huge = share <= 2 and share * (trips + 1) <= 4, share >= 256
        self.fills_registers = share >= 32
        size, self.style = max(int(share * warps * lanes), 16), "sweep" if self.is_huge else style
        lead = min(draft.pick(2, 4, 8, 32), size // 16) if self.style == "line" and draft.chance(0.3) else 1
        self.shape: Shape = (lead, size // lead) if lead > 1 else (size,)
        self.length, self.rows = self.shape[-1], 1 if self.style == "sweep" else trips + 1
        count = max(_ELEMENTS // (size * self.rows * (1 + 2 * (self.style == "sweep"))), 8)
        self.is_tiny &= self.style != "sweep" or share <= 1
        if self.is_tiny:
            count = _MERGING_WARPS // warps * (2 if self.style == "column" else 1) + draft.pick(0, 0, 3)
        self.counts = count, count if self.is_tiny and draft.chance(0.3) else draft.pick(1, 2, 3)
        self.width = 1 << count.bit_length() // 2 if count % 64 == 0 and draft.chance(0.1) else 0
        """Of the grid along x, if it has a y too."""
        self.is_wide = draft.chance(0.8 if self.is_huge else 0.12)
        """Offsets have 64 bits."""
        self.scalar_base = draft.chance(0.5)
        self._choose_sizes()
        self.counter: Int | int = 0
        """The start of the tile in a sweep."""

    def _choose_sizes(self) -> None:
        draft, length = self.draft, self.length
        tiles = {"flat": self.counts, "sweep": (draft.pick(2, 3, 3), draft.pick(1, 1, 2))}.get(
            self.style, (1, 1)
        )
        self.is_masked = draft.chance(0.85 if self.style == "sweep" else 0.55)
        cuts = draft.pick((8, 3), (8, 13), (8, 1), (0, 5), (8, 8), (0, 16)) if self.is_masked else (0, 0)
        ends = [count * length - cut or length for count, cut in zip(tiles, cuts)]
        self.end: Int | int = length
        if self.is_masked or self.style == "sweep":
            self.end = self.parameters.integer(*ends)
        self.steps, self.pitches = (1, 1), ends
        self.step: Int | int = 1
        self.pitch = self.end
        if self.style == "column":
            self.steps, self.pitches, self.pitch = [count * self.rows for count in self.counts], (1, 1), 1
            self.step = self.parameters.integer(*self.steps)
        elif self.style == "flat":
            if not self.is_masked:
                self.pitch = max(ends)
                self.pitches = (self.pitch, self.pitch)
        elif draft.chance(0.2):
            self.steps = (1, draft.pick(1, 2, 3))
            self.pitches = [end * step + draft.pick(0, 0, 8, 1) for end, step in zip(ends, self.steps)]
            self.step, self.pitch = (
                self.parameters.integer(*self.steps),
                self.parameters.integer(*self.pitches),
            )
        elif self.style == "line" and draft.chance(0.3):
            self.pitch, self.pitches = length, (length, length)
        self._most = [
            (0 if self.style == "flat" else count * prod(self.shape[:-1]) - 1) * self.rows * pitch
            + (self.rows - 1) * pitch
            + end * step
            for count, pitch, step, end in zip(self.counts, self.pitches, self.steps, ends)
        ]

    @property
    def grids(self) -> list[list[int]]:
        width = self.width
        return [[width, count // width] if 0 < width <= count else [count] for count in self.counts]

    def numbered(self, number: int) -> Program:
        return (number % self.width, number // self.width, 0) if self.width else (number, 0, 0)

    def owner(self, launch: int, element: int) -> Program:
        if self.style == "flat":
            return self.numbered(element % self.pitches[launch] // self.length)
        line = element % self.steps[launch] if self.style == "column" else element // self.pitches[launch]
        return self.numbered(line // self.rows // prod(self.shape[:-1]))

    def program(self) -> Int:
        """Its number in the whole grid."""
        ints, count = self.ints, self.counts[0]
        if not self.width:
            return ints.program("x", count)
        above = ints.apply("muli", ints.program("y", count // self.width), self.width)
        return ints.apply("addi", above, ints.program("x", self.width))

    def _sized(self, x: Int) -> Int:
        return self.ints.cast(x, "i64") if self.is_wide else x

    def lanes(self) -> Int:
        return self.ints.range(self.length)

    def position(self, lanes: Int | None = None) -> Int:
        start = self.ints.multiply(self.program(), self.length) if self.style == "flat" else self.counter
        return self.ints.apply("addi", start, self._sized(lanes or self.lanes()))

    def spread(self, x: Val) -> Val:
        """A scalar, or a vector along the last axis, in the shape of the tile."""
        return (
            self.draft.along(x, len(self.shape) - 1, self.shape)
            if x.shape
            else self.draft.splat(x, self.shape)
        )

    def mask(self, lanes: Int | None = None) -> Val | None:
        if not self.is_masked:
            return None
        inside = self.ints.compare("slt", self.position(lanes), self.end)
        return self.spread(inside) if inside.shape else inside

    def pointers(self, buffer: Buffer, pointer: Val, row: Int | int, lanes: Int) -> Val:
        """To the tile's elements in the order of `lanes`, or to a single one if that is a scalar."""
        ints, shape = self.ints, self.shape if lanes.value.shape else ()
        buffer.reach(0, max(self._most))
        line = (
            0 if self.style == "flat" else ints.multiply(self._sized(self.program()), prod(self.shape[:-1]))
        )
        if len(shape) == 2:
            line = ints.add(line, ints.range(shape[0]))
        base = ints.multiply(ints.add(ints.multiply(line, self.rows), row), self.pitch)
        offset = ints.apply("muli", self.position(lanes), self.step)
        if isinstance(base, Int) and len(shape) == 2:
            base, offset = ints.along(base, 0, shape), ints.along(offset, 1, shape)
        if isinstance(base, Int) and self.scalar_base:
            return advanced(self.draft, advanced(self.draft, pointer, base.value), offset.value)
        return advanced(self.draft, pointer, ints.apply("addi", base, offset).value)


def advanced(draft: Draft, pointers: Val, offset: Val) -> Val:
    pointers = draft.splat(pointers, offset.shape)
    return draft.emit(f"tt.addptr {pointers}, {offset} : TYPE, {offset.type}", pointers.scalar, offset.shape)
