"""An online softmax over scaled and masked dots, whose loop grows with the program id.

All scores are multiples of 256, so each exponential is 0 or 1, and a row's sum counts its maxima, exactly.
"""

from ttxform.fuzz import data, indices
from ttxform.fuzz.draft import Draft, Shape, Val, names
from ttxform.fuzz.integers import Int, Integers
from ttxform.fuzz.parameters import FLOAT_BOUND, Kernel, Parameters
from ttxform.fuzz.statements import counting, with_carried, yield_values
from ttxform.fuzz.tile import advanced

_PROGRAMS = 4, 3
_HEIGHT, _DEPTH = 64, 16
_FACTORS = (256,), (0.5, 512), (3, 256), (-256,), (-2, 128)
_FLOOR = -(2**20)
"""Below every score, yet finite, so that a row that is all masked gives no NaN."""


def generate(seed: int) -> Kernel:
    return _Attention(Draft(seed, sharing=1)).kernel()


class _Attention:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.parameters, self.ints = draft, Parameters(draft), Integers(draft)
        self.shape = _HEIGHT, draft.pick(32, 64)
        self.first = self.ints.apply("muli", self.ints.program("x", _PROGRAMS[0]), _HEIGHT)
        self.rows = self.ints.apply("addi", self.first, self.ints.range(_HEIGHT))

    def _load(self, rows: Int) -> Val:
        ints, shape = self.ints, (*rows.value.shape, _DEPTH)
        down = ints.along(ints.apply("muli", rows, _DEPTH), 0, shape)
        at = ints.apply("addi", down, ints.along(ints.range(_DEPTH), 1, shape))
        buffer = self.parameters.buffer("f16")
        buffer.reach(0, at.high)
        return indices.load(self.draft, advanced(self.draft, buffer.pointers[0], at.value), None, FLOAT_BOUND)

    def _store(self, x: Val) -> None:
        buffer = self.parameters.buffer("f32", lambda _, at: (at // _HEIGHT, 0, 0))
        buffer.reach(0, self.rows.high)
        pointers = advanced(self.draft, buffer.pointers[0], self.rows.value)
        self.draft.line(f"tt.store {names([pointers, x])} : {pointers.type}")

    def _full(self, number: float, shape: Shape = (_HEIGHT,)) -> Val:
        return self.draft.constant(number, "f32", shape)

    def _masked(self, scores: Val, columns: Int) -> Val:
        """The diagonal is shifted so that it just cuts or just misses the corner of a tile."""
        draft, ints, shape = self.draft, self.ints, self.shape
        shift = self.parameters.integer(*(draft.pick(-2, -1, -1, 0, 1, 30, 62, 63) for _ in range(2)))
        last, column = (
            ints.along(ints.apply("addi", self.rows, shift), 0, shape),
            ints.along(columns, 1, shape),
        )
        fill = draft.emit("arith.constant dense<0xFF800000> : TYPE", "f32", shape)
        fill = fill if draft.chance(0.8) else self._full(-1024, shape)
        if draft.chance(0.3):
            return draft.select(ints.compare(draft.pick("sgt", "sge"), column, last), fill, scores)
        keeps = ints.compare(draft.pick("sle", "slt"), column, last)
        if draft.chance(0.3):
            window = ints.apply("subi", last, draft.pick(126, 127, 128, 200))
            keeps = draft.apply("arith.andi", keeps, ints.compare("sgt", column, window))
        return draft.select(keeps, scores, fill)

    def _step(self, query: Val, start: Int, top: Val, total: Val, checksum: Val) -> list[Val]:
        draft, shape = self.draft, self.shape
        columns = self.ints.apply("addi", start, self.ints.range(shape[1]))
        keys = draft.view("trans", self._load(columns), (_DEPTH, shape[1]), " {order = array<i32: 1, 0>}")
        operands = names([query, keys, self._full(0, shape)])
        scores = draft.emit(f"tt.dot {operands} : {query.type} * {keys.type} -> TYPE", "f32", shape)
        first, *others = draft.pick(*_FACTORS)
        scores = self._masked(draft.with_constant("arith.mulf", scores, first), columns)
        for factor in others:
            scores = draft.with_constant("arith.mulf", scores, factor)
        new = draft.apply("arith.maxnumf", top, data.combine_along(draft, "reduce", scores, 1, "maxnumf"))
        terms = draft.apply(
            "math.exp2", draft.apply("arith.subf", scores, draft.along(new, 0, shape)), bound=1
        )
        kept = draft.apply("arith.mulf", total, draft.apply("math.exp2", draft.apply("arith.subf", top, new)))
        # The checksum also shows a wrong score that is no maximum. Its terms add up exactly.
        finite = draft.with_constant("arith.maxnumf", scores, -4096)._replace(bound=0)
        sums = (data.combine_along(draft, "reduce", x, 1, "addf") for x in (terms, finite))
        return [new, *(draft.apply("arith.addf", *pair) for pair in zip((kept, checksum), sums))]

    def kernel(self) -> Kernel:
        draft, query = self.draft, self._load(self.rows)
        end = self.ints.apply("addi", self.first, draft.pick(0, _HEIGHT, _HEIGHT, 2 * _HEIGHT))
        start, initial = Int(draft.fresh("i32"), 0, end.high), [self._full(n) for n in (_FLOOR, 0, 0)]
        carried, results = ([draft.fresh("f32", (_HEIGHT,)) for _ in initial] for _ in range(2))
        head = counting(draft, start.value, end.value, self.shape[1])
        with draft.region(with_carried(head, initial, carried, results)):
            yield_values(draft, self._step(query, start, *carried))
        for x in results:
            self._store(x)
        return self.parameters.kernel([[count] for count in _PROGRAMS])
