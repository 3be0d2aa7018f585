"""Dense kernels around an ingredient that few kernels need."""

from functools import partial, reduce
from math import inf, prod

from ttxform.fuzz import data, indices
from ttxform.fuzz.body import Body
from ttxform.fuzz.draft import Draft, Val, is_float
from ttxform.fuzz.integers import Int
from ttxform.fuzz.parameters import Buffer, Kernel
from ttxform.fuzz.statements import counting, with_carried, yield_values
from ttxform.fuzz.tile import Tile, advanced

_FLAGS = 3
_UNCACHED = "{cachePolicy = #tt.cache_policy<cache_modifier = cv, eviction_policy = evict_normal>}"


def generate(kind: str, seed: int, warps: int, warp_size: int) -> Kernel:
    draft = Draft(seed, sharing=0.99)
    trips = draft.pick(2, 4, 4, 8, 9) if kind == "handover" else 0
    share = draft.pick(4, 8) if kind == "exchange" else draft.pick(1, 4, 4, 8)
    tile = Tile(draft, draft.pick("flat", "line", "line"), share, warps, warp_size, trips)
    writer = _Writer(tile, draft.pick("i32", "f32"), warps == 1, 0.4)
    steps = {
        "handover": writer.hand_over,
        "exchange": writer.exchange,
        "poll": writer.poll,
        "hint": writer.hint,
        "fma": writer.fuse,
    }
    steps[kind]()
    writer.finish()
    return writer.parameters.kernel(tile.grids)


class _Writer(Body):
    def hand_over(self) -> None:
        """Later trips of a loop read what other threads stored before it. Each trip has a reduction."""
        draft, tile, buffer = self.draft, self.tile, self._buffer(writable=True)
        row, x = draft.random.randrange(1, tile.rows - 1), draft.convert(self.current(), buffer.scalar)
        self._store(*self._access(buffer, True, tile.lanes(), row), x)
        counter = Int(draft.fresh("i32"), 0, tile.rows - 2)
        fold, subtract = ("maxnumf", "arith.subf") if is_float(self.scalar) else ("maxsi", "arith.subi")
        zero, total, result = draft.constant(0, self.scalar), *(draft.fresh(self.scalar) for _ in range(2))
        head = counting(draft, counter.value, draft.constant(tile.rows - 1, "i32"), 1)
        with draft.region(with_carried(head, [zero], [total], [result])):
            lanes = self._shuffled(0.9)
            pointers = tile.pointers(buffer, self._pointer(buffer), counter, lanes)
            x = draft.convert(indices.load(draft, pointers, tile.mask(lanes), inf), self.scalar)
            while x.shape:
                x = data.combine_along(draft, "reduce", x, 0, fold)
            # A sum would let the reduction leave the loop.
            yield_values(draft, [draft.apply(subtract, x, total)])
        self.value = self.stored = None
        self.results.append(result)

    def exchange(self) -> None:
        """A read-back that only the conversions of other loads order. Accesses go by rows or columns."""
        draft, ints, tile, size = self.draft, self.ints, self.tile, prod(self.tile.shape)
        shape = (rows := draft.pick(8, 16, 32), size // rows)
        row, column = (ints.along(ints.range(extent), axis, shape) for axis, extent in enumerate(shape))

        def pointers(buffer: Buffer, by_columns: float) -> Val:
            major, minor, pitch = (column, row, rows) if draft.chance(by_columns) else (row, column, shape[1])
            major = ints.apply("subi", major.high, major) if draft.chance(0.5) else major
            start = ints.apply("muli", tile.program(), size)
            at = ints.apply("addi", start, ints.apply("addi", ints.apply("muli", major, pitch), minor))
            buffer.reach(0, at.high)
            return advanced(draft, buffer.pointers[0], at.value)

        first, scratch, last = (self.parameters.buffer(self.scalar) for _ in range(3))
        self._store(pointers(scratch, 0.15), None, indices.load(draft, pointers(first, 0.15), None, inf))
        others = [self.parameters.buffer(self.scalar) for _ in range(draft.pick(1, 2, 3))]
        # A conversion may stand at a load or at its use, on either side of the read-back.
        terms = [indices.load(draft, pointers(buffer, 0.6), None, inf) for buffer in (*others, scratch)]
        total = reduce(partial(draft.apply, "arith.addf" if is_float(self.scalar) else "arith.addi"), terms)
        self._store(pointers(last, 0.5), None, total)

    def poll(self) -> None:
        """Waits for a flag, which is set from the start, and then reads what the flag announces."""
        draft, flags = self.draft, self.parameters.buffer("i32")
        flags.contents = 1, 9
        flags.reach(0, _FLAGS)
        self.fetch()
        self.reduce()
        if draft.chance(0.6):
            seen, follows = draft.fresh("i32"), self.ints.compare("sgt", self.tile.program(), 0)
            with draft.region(f"{seen} = scf.if {follows} -> (i32) {{", ""):
                yield_values(draft, [self._wait_for(flags.pointers[0])])
            with draft.region("} else {"):
                yield_values(draft, [draft.constant(1, "i32")])
        else:
            seen = self._wait_for(flags.pointers[0])
        self.mix(seen)
        news = self._buffer(writable=False)
        self.parameters.announced = flags, news
        self.mix(self._load(news, self.tile.lanes()))

    def _wait_for(self, flags: Val) -> Val:
        draft = self.draft
        zero, marks = draft.constant(0, "i32"), draft.pick(_UNCACHED, _UNCACHED, "{isVolatile = true}")
        seen, result = draft.fresh("i32"), draft.fresh("i32")
        if draft.chance(0.5):
            # One look at each of several flags. That ends, so `-O` applies.
            counter = draft.fresh("i32")
            head = counting(draft, counter, self.parameters.integer(_FLAGS, 1).value, 1)
            with draft.region(with_carried(head, [zero], [seen], [result])):
                flag = draft.emit(
                    f"tt.load {advanced(draft, flags, counter)} {marks} : {flags.type}", "i32", ()
                )
                yield_values(draft, [draft.apply("arith.ori", seen, flag)])
            return result
        text = f"tt.load {flags} {marks} : {flags.type}"
        if draft.chance(0.3):
            text = f"tt.atomic_cas acquire, gpu, {flags}, {zero}, {zero} : ({flags.type}, i32, i32) -> i32"
        self.parameters.waits = True
        with draft.region(f"{result} = scf.while : () -> i32 {{", ""):
            flag = draft.emit(text, "i32", ())
            draft.line(f"scf.condition({draft.compare('eq', flag, zero)}) {flag} : i32")
        with draft.region("} do {"):
            draft.line(f"^bb0({seen}: i32):")
            draft.line("scf.yield")
        return result

    def hint(self) -> None:
        """An index with a hint that is not positive."""
        draft, tile, table = self.draft, self.tile, self.parameters.buffer(self.scalar)
        name, number = draft.pick("contiguity", "divisibility", "constancy"), draft.pick(-4, -16, -1, 0)
        lanes, start = tile.lanes().value, self.parameters.integer(16, 48)
        marks = f"{{tt.{name} = dense<{number}> : tensor<1xi32>}}"
        text = f"arith.addi {draft.splat(start.value, lanes.shape)}, {lanes} {marks} : TYPE"
        table.reach(0, start.high + tile.length)
        at = tile.spread(draft.emit(text, "i32", lanes.shape))
        self.mix(indices.load(draft, advanced(draft, table.pointers[0], at), None, inf))

    def fuse(self) -> None:
        """`(x + c) * (y + c) - c * c` is a small whole number, but only if the product is not rounded."""
        draft, tile, large = self.draft, self.tile, 1 << self.draft.pick(28, 30, 40)
        x, y = (self._load(self._buffer(False, "f64"), self._shuffled(0.3)) for _ in range(2))
        shifted = [draft.with_constant("arith.addf", z, large) for z in (x, y)]
        square = draft.emit(f"arith.constant dense<{-large * large:.1f}> : TYPE", "f64", tile.shape)
        fused = draft.convert(draft.apply("math.fma", *shifted, square), "i64")
        x, y = draft.convert(x, "i64"), draft.convert(y, "i64")
        linear = draft.with_constant("arith.muli", draft.apply("arith.addi", x, y), large)
        exact = draft.apply("arith.addi", linear, draft.apply("arith.muli", x, y))
        errors = self._buffer(True, "i64")
        self.parameters.zeros.append(errors.pointers[0].name[1:])
        self._store(*self._access(errors, True, tile.lanes()), draft.apply("arith.subi", fused, exact))
