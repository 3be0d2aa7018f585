"""Index expressions about which it is easy to conclude too much: they go negative, wrap or are truncated.

They keep the passes' rules. Only a hash, loaded data or a truncation overflows, and a dividend is negative
only through those, a subtraction or a negative constant. The exception is `_offset`.
"""

from collections.abc import Callable

from ttxform.fuzz import data, indices
from ttxform.fuzz.draft import Val
from ttxform.fuzz.integers import Int, limits
from ttxform.fuzz.tile import Tile, advanced

_MULTIPLIERS = (1103515245, 16777619, -1640531535, 1 << 24, 1 << 22, 1000003 << 8)
_INT_MAX = (1 << 31) - 1
_TAME = 1 << 23
"""A value of this size can take part in any one step without overflow."""


class Puzzles:
    def __init__(self, tile: Tile) -> None:
        self.tile, self.draft, self.ints, self.parameters = tile, tile.draft, tile.ints, tile.parameters
        self.plainness = 0.35
        """How often an index is only shifted and divided, which is when Triton claims the most about it."""
        self.counters: list[Int] = []
        self.tested: tuple[Int, int] | None = None
        """A scalar that a branch has compared with a number, which proves something in one arm only."""

    def argument(self) -> Int:
        pick = self.draft.pick
        numbers = pick((256, 32), (64, 4096), (16, 0), (1024, 48), (8, 3), (24, 100), (3, 11), (40, 1))
        return self.parameters.integer(*numbers)

    def _loaded(self, at: Int, scalar: str) -> Int:
        buffer = self.parameters.buffer(scalar)
        buffer.reach(at.low, at.high)
        x = indices.load(self.draft, advanced(self.draft, buffer.pointers[0], at.value), None, float("inf"))
        return Int(x, *buffer.contents)

    def scalar(self) -> Int:
        draft, ints = self.draft, self.ints
        if self.tested is not None and draft.chance(0.7):
            return self.on_tested()
        weights = {"argument": 5, "program": 4, "loaded": 1, "counter": 5 * bool(self.counters)}
        match draft.weighted(weights):
            case "argument":
                return self.argument()
            case "program":
                program = self.tile.program()
                return ints.apply(
                    "muli", program, draft.pick(1, 1, 1, 16, 64) if program.high < 1 << 15 else 1
                )
            case "loaded":
                return ints.apply("muli", self._loaded(self.tile.program(), "i32"), draft.pick(1, 16))
            case _:
                return ints.apply("muli", draft.pick(*self.counters), draft.pick(1, 16, 64))

    def on_tested(self) -> Int:
        assert self.tested is not None
        return self.ints.apply(self.draft.pick("remsi", "remsi", "remsi", "divsi", "minsi"), *self.tested)

    def uniform(self) -> Int:
        """A scalar after a step or none."""
        x = self.scalar()
        return self._step(
            x, {self._subtracted: 6, self._divided: 2, self._hashed: 1, self._varied: 3, lambda x: x: 2}
        )

    def index(self) -> Int:
        """A vector along the tile's last axis. Mostly it is shifted or scrambled, and then divided."""
        draft = self.draft
        x = self.tile.position() if draft.chance(0.85) else self.tile.lanes()
        if self.tile.is_huge:
            return self.ints.apply(draft.pick("divsi", "remsi"), x, self.parameters.integer(24, 7))
        if draft.chance(self.plainness):
            x = self._step(x, {self._subtracted: 1, self._offset: 1})
            op = draft.weighted({"remsi": 2, "divsi": 4 if self.tile.is_tiny else 1})
            return self.ints.apply(op, x, draft.pick(16, 32, 64))
        if self.tile.is_tiny and draft.chance(0.3):
            return self.ints.apply(
                "addi",
                self.tile.lanes(),
                self._step(self.tile.program(), {self._varied: 1, self._divided: 1}),
            )
        if self.tested is not None and draft.chance(0.5):
            return self.ints.apply("addi", x, self.on_tested())
        first = {self._subtracted: 9, self._added: 3, self._hashed: 3, self._truncated: 2, self._rolled: 1.5}
        x = self._step(x, first | {self._divided: 2, self._offset: 0.5, self._strided: 1})
        if draft.chance(0.2):
            x = self._step(x, {self._added: 2, self._subtracted: 1, self._limited: 1, self._strided: 1})
        return self._step(x, {self._divided: 14, self._called: 1.2, lambda x: x: 5})

    def bounded(self, x: Int, size: int) -> Int:
        return x if x.size <= size else self._remainder(x, self.draft.pick(32, 64, 100, 200))

    def condition(self) -> Val:
        """One for each position of the last axis."""
        draft, ints, tile = self.draft, self.ints, self.tile
        match draft.weighted(
            {
                "edge": 12 if tile.is_tiny else 0.5,
                "sign": 4,
                "both": 6 * isinstance(tile.counter, Int),
                "any": 1.5,
            }
        ):
            case "edge":
                limit = ints.apply(
                    "subi", tile.length, tile.program() if draft.chance(0.6) else self.scalar()
                )
                return ints.compare(draft.pick("slt", "slt", "sge"), tile.lanes(), limit)
            case "sign":
                x = self._step(tile.position(), {self._hashed: 2, self._truncated: 4, self._subtracted: 1})
                if draft.chance(0.25):
                    edge = self.parameters.integer(_INT_MAX - draft.pick(20, 100), 5)
                    x = ints.apply("remsi", ints.apply("addi", tile.position(), edge), 64)
                return ints.compare(draft.pick("sge", "sge", "slt"), x, draft.pick(0, 3, 3))
            case "both":
                shift = ints.apply("muli", tile.counter, _INT_MAX // tile.length)
                limit = self.parameters.integer(2 * tile.length + 5, tile.length - 3)
                sides = ints.apply("addi", shift, tile.lanes()), ints.apply("addi", shift, limit)
                return ints.compare("slt", *sides)
            case _:
                predicate = draft.pick("slt", "slt", "sle", "sgt", "sge", "ult", "ne")
                return ints.compare(predicate, self.index(), self.uniform())

    def _step(self, x: Int, weights: dict[Callable[[Int], Int], float]) -> Int:
        return self.draft.weighted(weights)(x)

    def _added(self, x: Int) -> Int:
        return self.ints.apply("addi", x, self.uniform()) if x.size < _TAME else x

    def _subtracted(self, x: Int) -> Int:
        draft, ints = self.draft, self.ints
        if x.size >= _TAME:
            return x
        number = draft.pick(16, 64, 256, 256, 1024, 5)
        match draft.weighted({"constant": 4, "scalar": 5, "from": 1 if x.value.shape else 6, "negative": 1}):
            case "constant":
                return ints.apply("subi", x, number)
            case "scalar":
                return ints.apply("subi", x, self.scalar())
            case "from":
                return ints.apply("subi", number, x)
            case _:
                return ints.apply("addi", x, -number)

    def _offset(self, x: Int) -> Int:
        """By an argument that is negative or makes it wrap, which Triton may overlook."""
        self.parameters.strains_rules = True
        first = self.draft.pick(-256, -64, -1024, -16, _INT_MAX - 100)
        return self.ints.apply("addi", x, self.parameters.integer(first, -32))

    def _varied(self, x: Int) -> Int:
        """The steps for which older releases claim too much, once merging has made a vector of a scalar."""
        draft, ints = self.draft, self.ints
        match draft.pick("doubled", "chosen", "shifted") if x.size < _TAME else None:
            case "doubled":
                return ints.apply("addi", x, x)
            case "chosen":
                return ints.select(ints.compare("slt", x, self.argument()), x, ints.apply("addi", x, 64))
            case "shifted":
                return ints.apply("shli", x, self.parameters.integer(0, 1))
        return x

    def _strided(self, x: Int) -> Int:
        return self.ints.apply("muli", x, self.draft.pick(2, 3, 4, -1)) if x.size < _TAME else x

    def _limited(self, x: Int) -> Int:
        return self.ints.apply(self.draft.pick("minsi", "maxsi"), x, self.uniform())

    def _hashed(self, x: Int) -> Int:
        draft, ints = self.draft, self.ints
        x = ints.apply("muli", x, draft.pick(*_MULTIPLIERS))
        if x.value.scalar == "i64":
            x = ints.apply("muli", x, draft.pick(*_MULTIPLIERS) << 8 | 1)
        if draft.chance(0.2):
            return ints.apply("xori", x, ints.apply("shrsi", x, 15))
        return ints.apply("addi", x, draft.pick(0, 0, 12345))

    def _rolled(self, x: Int) -> Int:
        """A polynomial hash of loaded bytes."""
        draft, ints, scalar = self.draft, self.ints, self.draft.pick("i32", "i64")
        byte = Int(draft.cast("extui", self._loaded(x, "i8").value, scalar), 0, 255)
        total, factor = byte, draft.pick(1000003, 16777619)
        for _ in range(draft.pick(2, 3) + (scalar == "i64")):
            total = ints.apply("addi", ints.apply("muli", total, factor), byte)
        return total

    def _truncated(self, x: Int) -> Int:
        draft, ints = self.draft, self.ints
        if draft.chance(0.25):
            return ints.cast(ints.cast(x, draft.pick("i8", "i16")), "i32")
        if draft.chance(0.25):
            start = ints.apply("muli", ints.cast(self.parameters.integer(256, 768), "i64"), 1 << 23)
            return ints.cast(ints.apply("addi", start, x), "i32")
        numbers = (
            draft.pick((1 << 31) + 5, 1 << 31, (1 << 32) - 64, 3 << 31),
            draft.pick(0, 7, (1 << 31) - 16),
        )
        return ints.cast(ints.apply("addi", self.parameters.integer(*numbers, scalar="i64"), x), "i32")

    def _remainder(self, x: Int, divisor: Int | int) -> Int:
        """Perhaps rounded down, as Python's is."""
        ints = self.ints
        rest = ints.apply("remsi", x, divisor)
        if x.low >= 0 or self.draft.chance(0.75 if x.low > limits(x.value.scalar)[0] else 0.4):
            return rest
        return ints.select(ints.compare("slt", rest, 0), ints.apply("addi", rest, divisor), rest)

    def _divided(self, x: Int) -> Int:
        draft, ints = self.draft, self.ints
        divisor: Int | int = draft.pick(8, 16, 16, 32, 32, 64, 64, 3, 100)
        if draft.chance(0.2):
            divisor = self.parameters.integer(*draft.pick((16, 48), (64, 32), (24, 7), (8, 1)))
        match draft.weighted({"remainder": 10, "quotient": 5, "both": 1, "nested": 1.5, "unsigned": 0.5}):
            case "remainder":
                return self._remainder(x, divisor)
            case "quotient":
                return ints.apply("divsi", x, divisor)
            case "both" if x.size < _TAME:
                whole = ints.apply("muli", ints.apply("divsi", x, divisor), draft.pick(divisor, 16))
                return ints.apply("addi", whole, ints.apply("remsi", x, divisor))
            case "unsigned":
                return ints.apply("remui", x, divisor)
            case _:
                return ints.apply("remsi", ints.apply("remsi", x, draft.pick(12, 24, 48, 100)), divisor)

    def _called(self, x: Int) -> Int:
        """The remainder of lanes that start at a scalar, from a function that is not inlined.

        Such a function takes and returns only scalars, so the remainders are summed up with weights.
        """
        draft, ints = self.draft, self.ints
        start, parameter, size = self._subtracted(self.scalar()), draft.fresh("i32"), draft.pick(16, 32, 64)
        if start.size >= _TAME:
            return x
        table = self.parameters.buffer("i32")
        table.reach(-size, size)
        pointer = draft.fresh(table.pointers[0].scalar)

        def body() -> Val:
            lanes = ints.apply("addi", self.tile.lanes(), start._replace(value=parameter))
            at = advanced(draft, pointer, ints.apply("remsi", lanes, size).value)
            return data.combine_along(draft, "reduce", indices.load(draft, at, None, float("inf")), 0, "xori")

        callee = draft.function([pointer, parameter], body, " attributes {noinline = true}")
        call = f"tt.call {callee}({table.pointers[0]}, {start.value}) : ({pointer.scalar}, i32) -> i32"
        return ints.apply("xori", x, Int(draft.emit(call, "i32", ()), *table.contents))
