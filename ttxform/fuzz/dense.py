"""Short kernels on one tile, dense in what is easy to get wrong.

Each step mixes something into a running value or stores it, so nothing is dead. Steps read back and
overwrite what the program stored, in other orders and through other parameters. Where two threads would
then race, a barrier comes first: mostly the one inside a reduction, which a pass may forget.
"""

from collections.abc import Callable
from math import inf, prod

from ttxform.fuzz import data, indices
from ttxform.fuzz.draft import BITS, Draft, Val, is_float, names
from ttxform.fuzz.hazards import Hazards, Touch
from ttxform.fuzz.integers import Int
from ttxform.fuzz.parameters import FLOAT_BOUND, Buffer, Kernel, Parameters
from ttxform.fuzz.puzzles import Puzzles
from ttxform.fuzz.statements import counting, with_carried, yield_values
from ttxform.fuzz.tile import Tile, advanced

_TABLE_REACH = 1 << 20
_SUMMABLE = 64
"""Sums of whole numbers up to this size are exact in f32, in any order."""


def generate(seed: int, warps: int, warp_size: int) -> Kernel:
    return _Writer(Draft(seed, sharing=0.99), warps, warp_size).kernel()


class _Writer:
    def __init__(self, draft: Draft, warps: int, warp_size: int) -> None:
        self.draft, self.parameters, self.hazards = draft, Parameters(draft), Hazards()
        self.trips = draft.pick(2, 3, 3, 4, 4, 5, 9) if draft.chance(0.3) else 0
        self.tile = tile = Tile(draft, self.parameters, warps * warp_size, warps, self.trips)
        self.ints, self.puzzles = tile.ints, Puzzles(tile)
        self.in_one_warp = warps == 1 or prod(tile.shape) <= warp_size
        halves = 6 if self.trips else 1.5
        self.scalar = draft.weighted(
            {"i32": 9, "f32": 9, "f16": halves, "bf16": halves / 2, "i64": 1, "f64": 1}
        )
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
        self.depth = self.loops = 0
        ordering = draft.pick(0, 0.3, 1, 3) * (not tile.is_huge)
        puzzling = draft.pick(0, 0.3, 1) if ordering > 1 else draft.pick(0.3, 1, 2)
        self.masking = 0.2 * puzzling
        self.steps: dict[Callable[[], None], float] = {
            self.fetch: 1,
            self.store: 0.3 + ordering,
            self.read_back: 2 * ordering,
            self.look_up: 4 * puzzling,
            self.mix_index: puzzling,
            self.reduce: 0.7 * (not tile.is_huge),
            self.store_one: ordering * (2 if self.in_one_warp else 0.3),
            self.count_up: ordering * (1 if self.in_one_warp else 0.2),
            self.branch: 0.7 * (not tile.is_huge),
            self.atomic: 0.15 * ordering,
        }

    def kernel(self) -> Kernel:
        draft, tile = self.draft, self.tile
        if tile.style == "sweep":
            self.sweep()
        elif self.trips:
            self.some_steps(draft.pick(0, 0, 0, 1))
            self.loop()
            self.some_steps(draft.pick(0, 0, 0, 1))
        else:
            self.some_steps(draft.pick(1, 2, 2, 3, 3, 4))
        self.finish()
        if not self.written:
            self.store()
        return self.parameters.kernel(tile.grids)

    def some_steps(self, count: int) -> None:
        for _ in range(count):
            self.draft.weighted(self.steps)()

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
        if self.value is None:
            self.fetch()
        assert self.value is not None
        return self.value

    def _stored_scalar(self) -> str:
        others = (
            ("f16", "f16", "bf16", "f32", "f32") if is_float(self.scalar) else ("i8", "i16", "i32", "i64")
        )
        return self.draft.pick(*others) if self.draft.chance(0.3) else self.scalar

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
        if self.tile.rows == 1 or not self.puzzles.counters or self.draft.chance(0.25):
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
        place = row if isinstance(row, int) else row.value.name
        self._order(Touch(buffer, writes, lanes.value.name if is_tensor else None, place))
        pointers, mask = tile.pointers(buffer, self._pointer(buffer), row, lanes), tile.mask(lanes)
        if is_tensor and draft.chance(self.masking):
            more = tile.spread(self.puzzles.condition())
            mask = more if mask is None else draft.apply("arith.andi", mask, more)
        return pointers, mask

    def _load(self, buffer: Buffer, lanes: Int) -> Val:
        pointers, mask = self._access(buffer, False, lanes)
        fresh = buffer.owner is None or not (self.loops or buffer in self.written)
        return indices.load(
            self.draft, pointers, mask, FLOAT_BOUND if fresh and is_float(buffer.scalar) else inf
        )

    def _store(self, pointers: Val, mask: Val | None, x: Val) -> None:
        self.draft.line(f"tt.store {names([pointers, x, *filter(None, [mask])])} : {pointers.type}")

    def fetch(self) -> None:
        self.mix(self._load(self._buffer(writable=self.draft.chance(0.7)), self._shuffled(0.25)))

    def read_back(self) -> None:
        draft = self.draft
        if not self.written.intersection(self.tiled) and not (self.loops and draft.chance(0.5)):
            self.store()
            if draft.chance(0.3):
                self.reduce()
        written = [buffer for buffer in self.tiled if buffer in self.written]
        buffer = draft.pick(*written) if written else self._buffer(writable=True)
        self.mix(self._load(buffer, self._shuffled(0.5)))
        if not written or draft.chance(0.2):
            self.store(buffer)

    def store(self, buffer: Buffer | None = None) -> None:
        draft = self.draft
        self.current()
        buffer = buffer or (
            draft.pick(*self.tiled) if self.tiled and draft.chance(0.45) else self._buffer(True)
        )
        pointers, mask = self._access(buffer, True, self._shuffled(0.08))
        if self.results and draft.chance(0.5):
            self.mix(self.results.pop())
        self._store(pointers, mask, draft.convert(self.current(), buffer.scalar))
        self.value = self.stored = None if draft.chance(0.6) else self.value

    def store_one(self) -> None:
        """Overwrites one element of the tile."""
        if not self.written.intersection(self.tiled):
            self.store()
        draft = self.draft
        buffer = draft.pick(*[buffer for buffer in self.tiled if buffer in self.written])
        lane = self.ints.apply("andi", self.puzzles.scalar(), self.tile.length - 1)
        self._store(*self._access(buffer, True, lane), draft.constant(draft.pick(-7, 9), buffer.scalar))

    def atomic(self) -> None:
        if self.scalar not in ("i32", "i64", "f32"):
            return self.store()
        draft, x, buffer = self.draft, self.current(), self._buffer(True, self.scalar)
        pointers, mask = self._access(buffer, True, self.tile.lanes())
        kind = "fadd" if is_float(x.scalar) else draft.pick("add", "max", "xor", "exch")
        operands = [pointers, x, *filter(None, [mask])]
        types = ", ".join(operand.type for operand in operands)
        order = draft.pick("relaxed", "acq_rel")
        text = f"tt.atomic_rmw {kind}, {order}, gpu, {names(operands)} : ({types}) -> TYPE"
        old = draft.emit(text, x.scalar, x.shape)
        self.stored = self.value
        if mask is None and draft.chance(0.5):
            self.mix(old)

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

    def count_up(self) -> None:
        """Reads a counter of the program's, stores something that depends on it, and moves it on."""
        cells = self._cells("i32")
        cells.contents = 0, 50
        count = indices.load(self.draft, self._cell(cells, False), None, inf)
        self.mix(count)
        self.store()
        self._store_cell(cells, self.draft.with_constant("arith.addi", count, 1))

    # Indices

    def look_up(self) -> None:
        draft, tile = self.draft, self.tile
        at = self.puzzles.bounded(self.puzzles.index(), _TABLE_REACH)
        table = self.parameters.buffer(self._stored_scalar())
        pointer, mask = table.pointers[0], tile.mask() if draft.chance(0.6) else None
        if tile.is_wide and draft.chance(0.6):
            base = self.ints.apply(
                "divsi", self.ints.cast(tile.program(), "i64"), self.parameters.integer(16, 3)
            )
            pointer, at = advanced(draft, pointer, base.value), at._replace(high=at.high + base.high)
        table.reach(at.low, at.high)
        pointers, bound = (
            advanced(draft, pointer, tile.spread(at.value)),
            FLOAT_BOUND if is_float(table.scalar) else inf,
        )
        self.mix(indices.load(draft, pointers, mask, bound))
        # Neighbouring fields of a record make the kernel mostly gather.
        for field in range(1, draft.pick(1, 1, 1, 1, 1, 3)):
            table.reach(at.low, at.high + field)
            self.mix(
                indices.load(
                    draft, advanced(draft, pointers, draft.constant(field, "i32", tile.shape)), mask, bound
                )
            )

    def mix_index(self) -> None:
        x = self.puzzles.index()
        x = self.puzzles.bounded(x, 200) if is_float(self.scalar) else x
        self.mix(x.value._replace(bound=x.size))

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
        """Makes two large numbers that cancel in a trip's sum, but not in a thread's sum over trips."""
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

    # Control flow

    def _region_body(self, body: Callable[[], None], keeps_value: bool = False) -> None:
        """Fills a region, and stores what it leaves unused before its end."""
        outer, pending = (self.value, self.stored, self.results), self.hazards.pending
        self.stored, self.results, self.depth = self.value, [], self.depth + 1
        body()
        self.stored = self.value if keeps_value else self.stored
        self.finish()
        self.hazards.leave_region(pending)
        (self.value, self.stored, self.results), self.depth = outer, self.depth - 1

    def branch(self) -> None:
        if self.depth > 1 or self.puzzles.tested:
            return self.look_up()
        draft, puzzles, limit = self.draft, self.puzzles, self.draft.pick(2, 8, 8, 16)
        x = self.parameters.integer(*draft.pick((limit - 1, limit + 3), (2 * limit + 1, 0)))
        x = x if draft.chance(0.6) else self.tile.program()
        if draft.chance(0.7):
            draft.line(f"llvm.intr.assume {self.ints.compare('sge', x, 0)} : i1")
        condition = self.ints.compare(draft.pick("slt", "slt", "slt", "sge", "ult"), x, limit)
        total, self.total, puzzles.tested = self.total, None, (x, limit)
        arms = (
            [(f"scf.if {condition} {{", ""), ("} else {", "}")]
            if draft.chance(0.7)
            else [(f"scf.if {condition} {{", "}")]
        )
        for arm in arms:
            with draft.region(*arm):
                self._region_body(draft.pick(self._use_tested, self._use_tested, lambda: self.some_steps(1)))
        self.total = total

    def _use_tested(self) -> None:
        x = self.puzzles.on_tested()
        self.mix(self.puzzles.bounded(x, 200).value if is_float(self.scalar) else x.value)

    def _carry(self, head: str, body: Callable[[], None], may_pipeline: bool) -> None:
        """A loop that may carry the running value and a total of reductions."""
        draft, shape = self.draft, self.tile.shape
        sums = draft.chance(0.25 if self.tile.is_huge or self.tile.style == "sweep" else 0.6)
        keeps = not self.tile.is_huge and draft.chance(0.25)
        self.fold = self._combiner()
        initial = [self.value or draft.constant(0, self.scalar, shape)] if keeps else []
        initial += [draft.constant(0, self.scalar)] if sums else []
        carried, results = ([draft.fresh(x.scalar, x.shape) for x in initial] for _ in range(2))
        start = len(self.hazards.history)

        def trip() -> None:
            self.value, self.total = carried[0] if keeps else self.value, carried[-1] if sums else None
            self.stored = self.value
            body()
            following = [self.current()] if keeps else []
            self.stored = self.value if keeps else self.stored
            self.finish()
            if sums and self.total is carried[-1]:
                self.reduce()
            if self.hazards.threaten_next_trip(start) and not self.in_one_warp:
                self.barrier()
                self.finish()
            yield_values(draft, [*following, *filter(None, [self.total])])

        self.loops += 1
        with draft.region(with_carried(head, initial, carried, results)):
            self._region_body(trip, keeps_value=True)
        self.loops, self.total = self.loops - 1, None
        # Triton's pipeliner moves loads above stores, whatever they point to.
        accesses = [access for access in self.hazards.history[start:] if access]
        if may_pipeline and not any(
            a.writes and a.buffer is b.buffer and not b.writes for a in accesses for b in accesses
        ):
            draft.lines[-1] += f" {{tt.num_stages = {draft.pick(2, 3, 4, 5)} : i32}}"
        self.value = results[0] if keeps else self.value
        self.results += results[-1:] * sums

    def loop(self) -> None:
        draft, ints, trips = self.draft, self.ints, self.trips
        end = (
            self.parameters.integer(trips, draft.pick(0, 1, 2)) if draft.chance(0.75) else ints.number(trips)
        )
        counter = Int(draft.fresh("i32"), 0, trips - 1)

        def body() -> None:
            falls = draft.chance(0.15)
            self.puzzles.counters.append(
                ints.apply("subi", ints.apply("subi", end, 1), counter)._replace(low=0) if falls else counter
            )
            self.some_steps(draft.pick(0, 1, 1, 2))

        head = counting(draft, counter.value, end.value, 1)
        self._carry(head, body, draft.chance(0.1))
        self.puzzles.counters.pop()

    def sweep(self) -> None:
        draft, tile = self.draft, self.tile
        assert isinstance(tile.end, Int)
        counter = Int(draft.fresh("i32"), 0, tile.end.high)
        head = counting(draft, counter.value, tile.end.value, tile.length)
        tile.counter = counter
        self._carry(head, lambda: self.some_steps(1 if tile.is_huge else draft.pick(1, 2)), draft.chance(0.1))
        tile.counter = 0
