"""The running value of a dense kernel, its accesses to the tile, and the barriers between them.

Each step mixes something into the running value or stores it, so nothing is dead. Where two threads would
race, a barrier comes first: mostly the one inside a reduction, which a pass may forget.
"""

from math import inf, prod

from ttxform.fuzz import data, indices
from ttxform.fuzz.draft import BITS, Val, is_float, names
from ttxform.fuzz.hazards import COUNTER, Hazards, Touch
from ttxform.fuzz.integers import Int
from ttxform.fuzz.parameters import FLOAT_BOUND, Buffer
from ttxform.fuzz.puzzles import Puzzles
from ttxform.fuzz.tile import Tile, advanced

_SUMMABLE = 64
"""Sums of whole numbers up to this size are exact in f32, in any order."""


class Body:
    def __init__(self, tile: Tile, scalar: str, in_one_warp: bool, other_types: float) -> None:
        """`other_types` is how often a buffer has another type than the running value's `scalar`."""
        self.tile, self.scalar, self.in_one_warp, self.other_types = tile, scalar, in_one_warp, other_types
        self.draft, self.parameters, self.ints = tile.draft, tile.parameters, tile.ints
        self.puzzles, self.hazards = Puzzles(tile), Hazards()
        self.value: Val | None = None
        self.stored = self.value
        """The running value when it was last stored."""
        self.results: list[Val] = []
        """Of reductions, not yet used."""
        self.total: Val | None = None
        self.fold = ""
        """What the enclosing loop has made of its reductions so far, and with which op."""
        self.tiled: list[Buffer] = []
        """The buffers that hold the tile and may be written."""
        self.written: set[Buffer] = set()
        self.loops = 0
        self.counter: Int | None = None
        self.guard: Val | None = None
        """A further mask, for all loads of the tile and perhaps its stores."""
        self.guards_stores = False

    def finish(self) -> None:
        """Stores what would otherwise be dead."""
        if self.value is not self.stored:
            self.store()
        while self.results:
            self._store_cell(self._cells(self.results[-1].scalar), self.results.pop())

    # The running value

    def mix(self, x: Val) -> None:
        draft = self.draft
        x = draft.convert(x, self.scalar)
        x = x if x.shape == self.tile.shape else self.tile.spread(x)
        ops = ("addf", "addf", "subf") if is_float(self.scalar) else ("addi", "addi", "subi", "xori")
        if (old := self.value) is not None:
            x = draft.apply(f"arith.{draft.pick(*ops)}", old, x, bound=old.bound + x.bound)
        self.value = x

    def current(self) -> Val:
        if self.value is None and self.draft.chance(0.25):
            self.mix(self.tile.lanes().value)
        elif self.value is None:
            self.fetch()
        assert self.value is not None
        return self.value

    def _stored_scalar(self) -> str:
        others = (
            ("f16", "f16", "bf16", "f32", "f32") if is_float(self.scalar) else ("i8", "i16", "i32", "i64")
        )
        return self.draft.pick(*others) if self.draft.chance(self.other_types) else self.scalar

    # Accesses to the program's own elements

    def _buffer(self, writable: bool, scalar: str | None = None) -> Buffer:
        owner = self.tile.owner if writable else None
        buffer = self.parameters.buffer(scalar or self._stored_scalar(), owner, self.draft.chance(0.93))
        self.tiled += [buffer] * writable
        return buffer

    def _pointer(self, buffer: Buffer) -> Val:
        if buffer.high and len(buffer.pointers) == 1 and self.draft.chance(0.4):
            return self.parameters.alias(buffer)
        return self.draft.pick(*buffer.pointers)

    def _shuffled(self, chance: float) -> Int:
        draft, ints, length, lanes = self.draft, self.ints, self.tile.length, self.tile.lanes()
        if not draft.chance(chance):
            return lanes
        match draft.pick("reversed", "reversed", "rotated", "swapped"):
            case "reversed":
                return ints.apply("subi", length - 1, lanes)
            case "rotated":
                return ints.apply("remsi", ints.apply("addi", lanes, length // 2 + length // 8), length)
            case _:
                return ints.apply("xori", lanes, length // 2)

    def _row(self, writes: bool) -> Int | int:
        if self.tile.rows > 1 and not self.loops:
            return int(writes and self.draft.chance(0.8))
        if self.tile.rows == 1 or self.draft.chance(0.2):
            return 0
        return self.ints.add(self.puzzles.counters[-1], int(self.draft.chance(0.7 if writes else 0.1)))

    def _order(self, access: Touch) -> None:
        if self.hazards.threaten(access) and not (self.in_one_warp and self.draft.chance(0.85)):
            self.barrier()
        self.hazards.add(access)
        self.written |= {access.buffer} if access.writes else set()

    def _access(
        self, buffer: Buffer, writes: bool, lanes: Int, row: Int | int | None = None
    ) -> tuple[Val, Val | None]:
        """The pointers and the mask, after a barrier if one is needed."""
        draft, tile, is_tensor = self.draft, self.tile, bool(lanes.value.shape)
        row = self._row(writes) if row is None else row
        place = row if isinstance(row, int) else COUNTER if row == self.counter else row.value.name
        self._order(Touch(buffer, writes, lanes.value.name if is_tensor else None, place))
        pointers, mask = tile.pointers(buffer, self._pointer(buffer), row, lanes), tile.mask(lanes)
        if is_tensor and self.guard and (self.guards_stores or not writes):
            mask = self.guard if mask is None else draft.apply("arith.andi", mask, self.guard)
        return pointers, mask

    def _load(self, buffer: Buffer, lanes: Int) -> Val:
        pointers, mask = self._access(buffer, False, lanes)
        fresh = buffer.owner is None or not (self.loops or buffer in self.written)
        return indices.load(
            self.draft, pointers, mask, FLOAT_BOUND if fresh and is_float(buffer.scalar) else inf
        )

    def _store(self, pointers: Val, mask: Val | None, x: Val) -> None:
        self.draft.line(f"tt.store {names([pointers, x, *filter(None, [mask])])} : {pointers.type}")

    def _written_buffer(self) -> Buffer:
        if not self.written.intersection(self.tiled):
            self.store()
        return self.draft.pick(*[buffer for buffer in self.tiled if buffer in self.written])

    def fetch(self) -> None:
        self.mix(self._load(self._buffer(writable=self.draft.chance(0.7)), self._shuffled(0.25)))

    def store(self, buffer: Buffer | None = None) -> None:
        draft = self.draft
        self.current()
        buffer = buffer or (
            draft.pick(*self.tiled) if self.tiled and draft.chance(0.45) else self._buffer(True)
        )
        pointers, mask = self._access(buffer, True, self._shuffled(0.08))
        if self.results and draft.chance(0.1 if self.tile.fills_registers else 0.5):
            self.mix(self.results.pop())
        self._store(pointers, mask, draft.convert(self.current(), buffer.scalar))
        self.value = self.stored = None if draft.chance(0.6) else self.value

    def _cells(self, scalar: str) -> Buffer:
        """One element for each program."""
        return self.parameters.buffer(scalar, lambda _, element: self.tile.numbered(element))

    def _cell(self, buffer: Buffer, writes: bool) -> Val:
        self._order(Touch(buffer, writes, None))
        pointer, program = self._pointer(buffer), self.tile.program()
        buffer.reach(0, program.high)
        return advanced(self.draft, pointer, program.value)

    def _store_cell(self, buffer: Buffer, x: Val) -> None:
        self._store(self._cell(buffer, True), None, x)

    # Reductions and barriers

    def barrier(self) -> None:
        if self.draft.chance(0.12):
            self.draft.line("ttg.barrier all")
            self.hazards.add_barrier()
        else:
            self.reduce()

    def _combiner(self) -> str:
        return self.draft.pick(
            *("addf", "addf", "addf", "maxnumf") if is_float(self.scalar) else ("addi", "addi", "maxsi")
        )

    def _summable(self) -> Val:
        """Floats of the running type whose sums are exact in any order, over all trips too."""
        draft, x = self.draft, self.value
        if BITS[self.scalar] == 16:
            return self._cancelling()
        if x is None or x.bound > _SUMMABLE or draft.chance(0.2):
            x = draft.convert(self._load(self._buffer(writable=False), self.tile.lanes()), self.scalar)
        return x

    def _cancelling(self) -> Val:
        """Two large numbers that cancel in each trip's sum, but not in a thread's sum over the trips."""
        draft, ints, tile, scalar = self.draft, self.ints, self.tile, self.scalar
        lanes, shape = tile.lanes(), tile.shape
        if len(shape) == 2:
            lanes = Int(draft.view("reshape", draft.range(prod(shape)), shape), 0, prod(shape) - 1)
        x = self._load(self._buffer(False, scalar), tile.lanes())
        large = {"f16": 2000, "bf16": 240}[scalar] + draft.pick(0, 1, 3)
        minus = draft.select(
            ints.compare("eq", lanes, prod(shape) - 1),
            draft.constant(-large, scalar, shape),
            draft.constant(0, scalar, shape),
        )
        return draft.select(
            ints.compare("eq", lanes, 0), draft.with_constant("arith.addf", x, large), minus
        )._replace(bound=1)

    def reduce(self) -> None:
        draft, combiner = self.draft, self.fold if self.total else self._combiner()
        x = (
            self._summable()
            if combiner == "addf"
            else self.value or self._load(self._buffer(False, self.scalar), self.tile.lanes())
        )
        while x.shape:
            x = data.combine_along(
                draft, "reduce", x._replace(bound=0), draft.random.randrange(len(x.shape)), combiner
            )
        x = x._replace(bound=inf)
        self.hazards.add_barrier()
        if self.total is None:
            self.results.append(x)
        else:
            self.total = draft.apply(f"arith.{combiner}", self.total, x)
