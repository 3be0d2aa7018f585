"""Short kernels on one tile, dense in what is easy to get wrong.

Each has a theme. Those about order read back and overwrite what the program stored, with other lanes and
through other parameters. The others are about integers, or about the masks that a fast path would drop.
"""

from collections.abc import Callable
from math import inf, prod

from ttxform.fuzz import indices
from ttxform.fuzz.body import Body
from ttxform.fuzz.draft import Draft, is_float, names
from ttxform.fuzz.integers import Int
from ttxform.fuzz.parameters import FLOAT_BOUND, Kernel
from ttxform.fuzz.statements import counting, with_carried, yield_values
from ttxform.fuzz.tile import Tile, advanced

_SHARES = {0.25: 6, 0.5: 3, 1: 15, 2: 3, 4: 14, 8: 40, 16: 3}
"""Weights for the number of elements that a thread holds."""
_STYLES = {
    "order": {"flat": 6, "line": 11, "sweep": 1.5, "column": 1},
    "integers": {"flat": 11, "line": 5, "sweep": 3, "column": 1},
    "masks": {"flat": 6, "line": 1, "sweep": 4},
}
"""For each theme, weights for the style of the tile."""
_NO_HOISTING = "#llvm.loop_annotation<licm = #llvm.loop_licm<disable = true>>"
_TABLE_REACH = 1 << 20


def generate(seed: int, warps: int, warp_size: int) -> Kernel:
    return _Writer(Draft(seed, sharing=0.99), warps, warp_size).kernel()


class _Writer(Body):
    def __init__(self, draft: Draft, warps: int, warp_size: int) -> None:
        theme = draft.weighted({"order": 15 if warps == 1 else 45, "integers": 35, "masks": 20})
        about_order, about_masks = theme == "order", theme == "masks"
        self.trips = (
            draft.pick(2, 3, 4, 4, 5, 9)
            if draft.chance(0.38 if about_order else 0.15 * (not about_masks))
            else 0
        )
        shares = _SHARES | (
            {0.25: 20, 4: 6, 32: 14} if about_order else {256: 16 * (warps == 1) * (not about_masks)}
        )
        tile = Tile(
            draft, draft.weighted(_STYLES[theme]), draft.weighted(shares), warps, warp_size, self.trips
        )
        halves = 6 if self.trips else 1.5
        scalar = draft.weighted({"i32": 9, "f32": 9, "f16": halves, "bf16": halves / 2, "i64": 1, "f64": 1})
        in_one_warp = warps == 1 or prod(tile.shape) <= warp_size
        super().__init__(tile, scalar, in_one_warp, 0.55 if about_order and tile.is_masked else 0.25)
        ordering, puzzling = (
            (draft.pick(1, 3), draft.pick(0, 0, 0.2)) if about_order else (draft.pick(0, 0, 0, 0.3), 1)
        )
        ordering *= not tile.is_huge
        self.is_guarded = about_masks and (not tile.is_masked or draft.chance(0.4))
        self.guards_stores = self.is_guarded and draft.chance(0.7)
        if about_masks:
            puzzling, self.puzzles.plainness = 0.02 if self.is_guarded else 1, 0.8
        self.table_start: Int | None = None
        if tile.is_wide and not about_order and draft.chance(0.8):
            program = self.ints.cast(tile.program(), "i64")
            self.table_start = self.ints.apply("divsi", program, self.parameters.integer(16, 3))
        self.steps: dict[Callable[[], None], float] = {
            self.fetch: 0.5,
            self.update: ordering * (12 if tile.fills_registers else 1),
            self.gather: puzzling * 1.5 * (not tile.is_tiny),
            self.store: 0.2 + ordering / 3,
            self.read_back: 2 * ordering,
            self.look_up: 4 * puzzling,
            self.mix_index: puzzling * (3 if tile.is_tiny else 1),
            self.look_far: puzzling * 0.6 * tile.is_tiny,
            self.reduce: 0.4 * (not tile.is_huge and not about_masks),
            self.store_one: ordering * (4 if self.in_one_warp else 0.2),
            self.count_up: ordering * (2 if self.in_one_warp else 0.1),
            self.branch: (0.2 + puzzling * 0.8) * (not tile.is_huge and not about_masks),
            self.atomic: 0.15 * ordering,
        }

    def kernel(self) -> Kernel:
        draft, tile = self.draft, self.tile
        if self.is_guarded and tile.style != "sweep":
            self.guard = tile.spread(self.puzzles.condition())
        if tile.style == "sweep":
            self.sweep()
        elif self.trips:
            if draft.chance(0.35):
                self.store()
            self.loop()
            self.some_steps(draft.chance(0.15))
        else:
            self.some_steps(draft.pick(1, 1, 1, 2, 2, 2, 3))
        self.finish()
        if not self.written:
            self.store()
        if self.guards_stores:
            self._store_cell(self._cells("i32"), tile.program().value)
        return self.parameters.kernel(tile.grids)

    def some_steps(self, count: int) -> None:
        for _ in range(count):
            self.draft.weighted(self.steps)()

    # Order

    def update(self) -> None:
        """In place. In a loop, each trip mostly reads the row that the one before wrote."""
        buffer = self._buffer(writable=True)
        self.mix(self._load(buffer, self._shuffled(0.7)))
        self.store(buffer)

    def read_back(self) -> None:
        draft = self.draft
        buffer = self._written_buffer()
        self.mix(self._load(buffer, self._shuffled(0.55)))
        if draft.chance(0.15):
            self.store(buffer)

    def store_one(self) -> None:
        """Overwrites one element of the tile."""
        draft, buffer = self.draft, self._written_buffer()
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

    def count_up(self) -> None:
        """Reads a counter of the program's, stores something that depends on it, and moves it on."""
        cells = self._cells("i32")
        cells.contents = 0, 50
        count = indices.load(self.draft, self._cell(cells, False), None, inf)
        self.mix(count)
        self.store()
        self._store_cell(cells, self.draft.with_constant("arith.addi", count, 1))

    # Integers

    def look_up(self) -> None:
        self._read_table(self.puzzles.bounded(self.puzzles.index(), _TABLE_REACH), 1)

    def look_far(self) -> None:
        """The offset wraps, but only in programs that do not use it as one."""
        draft, ints, tile, table = self.draft, self.ints, self.tile, self.parameters.buffer(self.scalar)
        start = ints.apply("muli", tile.program(), 1 << 32 - (tile.counts[0] - 4).bit_length())
        mask = tile.spread(ints.compare("slt", tile.program(), self.parameters.integer(1, 0)))
        at = ints.apply("addi", start, tile.lanes())
        table.reach(0, tile.length)
        self.mix(indices.load(draft, advanced(draft, table.pointers[0], tile.spread(at.value)), mask, inf))
        self.mix(ints.apply("remsi", start, 7).value)

    def gather(self) -> None:
        """Reads the fields of records, which makes narrow loads outweigh the look-up that follows."""
        fields = self.draft.pick(2, 3, 3, 3, 3)
        self._read_table(self.ints.apply("muli", self.tile.lanes(), fields), fields)
        if not self.tile.is_huge:
            self.look_up()

    def _read_table(self, at: Int, fields: int) -> None:
        draft, tile, table = self.draft, self.tile, self.parameters.buffer(self._stored_scalar())
        pointer, mask = table.pointers[0], tile.mask() if draft.chance(0.75) else None
        table.reach(at.low, at.high + fields + (self.table_start.high if self.table_start else 0))
        pointer = advanced(draft, pointer, self.table_start.value) if self.table_start else pointer
        first = advanced(draft, pointer, tile.spread(at.value))
        for field in range(fields):
            pointers = advanced(draft, first, draft.constant(field, "i32", tile.shape)) if field else first
            self.mix(indices.load(draft, pointers, mask, FLOAT_BOUND if is_float(table.scalar) else inf))

    def mix_index(self) -> None:
        self.current()
        x = self.puzzles.index()
        x = self.puzzles.bounded(x, 200) if is_float(self.scalar) else x
        self.mix(x.value._replace(bound=x.size))

    # Control flow

    def _region_body(self, body: Callable[[], None], keeps_value: bool = False) -> None:
        """Fills a region, and stores what it leaves unused before its end."""
        outer, pending = (self.value, self.stored, self.results), self.hazards.pending
        self.stored, self.results, tested = self.value, [], self.puzzles.tested
        body()
        self.puzzles.tested = tested
        self.stored = self.value if keeps_value else self.stored
        self.finish()
        self.hazards.leave_region(pending)
        self.value, self.stored, self.results = outer

    def branch(self) -> None:
        if self.puzzles.tested:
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
        sums = draft.chance(0.25 if self.written or self.tile.style == "sweep" else 0.6)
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
        elif draft.chance(0.05):
            draft.lines[-1] += f" {{llvm.loop_annotation = {_NO_HOISTING}}}"
        self.value = results[0] if keeps else self.value
        self.results += results[-1:] * sums

    def loop(self) -> None:
        draft, ints, trips = self.draft, self.ints, self.trips
        end = self.parameters.integer(trips, draft.pick(0, 1, 2)) if draft.chance(0.6) else ints.number(trips)
        self.counter = counter = Int(draft.fresh("i32"), 0, trips - 1)

        def body() -> None:
            falls = draft.chance(0.15)
            self.puzzles.counters.append(
                ints.apply("subi", ints.apply("subi", end, 1), counter)._replace(low=0) if falls else counter
            )
            if self.written and draft.chance(0.7):
                self.read_back()
            elif self.steps[self.update] > 0.5 and self.total and not self.in_one_warp:
                self.update()
            else:
                self.some_steps(draft.pick(0, 1, 1, 1, 2))

        head = counting(draft, counter.value, end.value, 1)
        self._carry(head, body, draft.chance(0.1))
        self.puzzles.counters.pop()

    def sweep(self) -> None:
        draft, tile = self.draft, self.tile
        assert isinstance(tile.end, Int)
        counter = Int(draft.fresh("i32"), 0, tile.end.high)
        head = counting(draft, counter.value, tile.end.value, tile.length)
        tile.counter = counter

        def body() -> None:
            self.guard = tile.spread(self.puzzles.condition()) if self.is_guarded else None
            self.some_steps(1 if tile.is_huge else draft.pick(1, 1, 2))

        self._carry(head, body, draft.chance(0.1))
        tile.counter, self.guard = 0, None
