"""Kernels in the forms that Inductor writes: a block of rows for each program, swept in tiles."""

from collections.abc import Callable
from math import inf, prod

from ttxform.fuzz import data, indices
from ttxform.fuzz.draft import Draft, Val, names
from ttxform.fuzz.integers import Int, Integers
from ttxform.fuzz.parameters import FLOAT_BOUND, Kernel, Parameters
from ttxform.fuzz.statements import counting, with_carried, yield_values
from ttxform.fuzz.tile import advanced

SHARES = {"softmax": 1.5, "philox": 0.5, "scatter": 0.5, "center": 1.5, "gather": 1, "rotary": 0.5}
"""Of a hundred dense kernels, so many give way to each."""
_PROGRAMS = 24, 3
_UNDERFLOW = 256
"""The exponential of a negative multiple of this is 0, so a softmax's sum counts its maxima, exactly."""


def generate(kind: str, seed: int, warps: int, warp_size: int) -> Kernel:
    rows = _Rows(Draft(seed, sharing=1), warps * warp_size)
    getattr(rows, kind)()
    return rows.parameters.kernel([[count] for count in _PROGRAMS])


class _Rows:
    def __init__(self, draft: Draft, threads: int) -> None:
        self.draft, self.parameters, self.ints = draft, Parameters(draft), Integers(draft)
        height = draft.pick(1, 1, 1, 2, 8, 32)
        self.shape = height, width = height, max(threads * draft.pick(1, 2, 4, 8, 16) // height, 16)
        length = width * draft.pick(1, 1, 2, 9, 10) - draft.pick(0, width // 4, 8, 3, 7)
        self.lengths = length, length if draft.chance(0.7) else draft.pick(1, width + 3)
        if draft.chance(0.25):
            # One long row for each program, at an odd address.
            self.shape = height, width = 1, threads * draft.pick(2, 4, 8)
            self.lengths = length, _ = (width * draft.pick(8, 9) + draft.pick(1, 2, 81),) * 2
        fixed = self.lengths[0] == self.lengths[1]
        self.length = self.ints.number(length) if fixed else self.parameters.integer(*self.lengths)
        self.is_masked = not fixed or length % width > 0
        first = self.ints.apply("muli", self.ints.program("x", _PROGRAMS[0]), height)
        self.row = self.ints.apply("addi", first, self.ints.along(self.ints.range(height), 0, (height, 1)))
        self.lanes = self.ints.along(self.ints.range(width), 1, (1, width))

    def spread(self, x: Val) -> Val:
        return x if x.shape == self.shape else self.draft.view("broadcast", x, self.shape)

    def offsets(self, column: Int) -> Int:
        parts = column, self.ints.apply("muli", self.row, self.length)
        return self.ints.apply("addi", *(x._replace(value=self.spread(x.value)) for x in parts))

    def pointers(self, scalar: str, at: Int, per_row: tuple[int, ...] = ()) -> Val:
        """Into a new buffer. One that is written has `per_row` elements in each launch."""

        def owner(launch: int, element: int) -> tuple[int, int, int]:
            return element // per_row[launch] // self.shape[0], 0, 0

        buffer = self.parameters.buffer(scalar, owner if per_row else None, self.draft.chance(0.9))
        buffer.reach(at.low, at.high)
        return advanced(self.draft, buffer.pointers[0], at.value)

    def load(self, column: Int, mask: Val | None) -> Val:
        pointers = self.pointers(self.draft.pick("bf16", "f16", "f32"), self.offsets(column))
        return self.draft.convert(indices.load(self.draft, pointers, mask, FLOAT_BOUND), "f32")

    def store(self, x: Val, column: Int | None = None, mask: Val | None = None) -> None:
        """Without a column, one element for each row."""
        at, per_row = (self.offsets(column), self.lengths) if column else (self.row, (1, 1))
        pointers = self.pointers(x.scalar, at, per_row)
        self.draft.line(f"tt.store {names([pointers, x, *filter(None, [mask])])} : {pointers.type}")

    def sweep(self, initial: list[Val], body: Callable[..., list[Val]]) -> list[Val]:
        """`body(column, mask, *carried)` gives the next carried values, which hold where the mask does."""
        draft, start = self.draft, Int(self.draft.fresh("i32"), 0, self.length.high)
        carried, results = ([draft.fresh(x.scalar, x.shape) for x in initial] for _ in range(2))
        head = counting(draft, start.value, self.length.value, self.shape[1])
        with draft.region(with_carried(head, initial, carried, results)):
            column = self.ints.apply("addi", start, self.lanes)
            mask = self.spread(self.ints.compare("slt", column, self.length)) if self.is_masked else None
            following = zip(body(column, mask, *carried), carried)
            yield_values(draft, [draft.select(mask, new, old) if mask else new for new, old in following])
        return results

    def keeping_axis(self, x: Val) -> Val:
        return self.draft.along(x, 0, (self.shape[0], 1))

    def _infinity(self, sign: int, shape: tuple[int, ...]) -> Val:
        bits = "0xFF800000" if sign < 0 else "0x7F800000"
        return self.draft.emit(f"arith.constant dense<{bits}> : TYPE", "f32", shape)

    def _scores(self, column: Int, mask: Val | None) -> Val:
        """Most rows have some -inf. Some have nothing else, and some a +inf."""
        draft, ints, shape = self.draft, self.ints, self.shape
        x, kind = self.load(column, mask), ints.apply("remsi", self.row, 5)
        low = draft.compare("olt", x, draft.constant(draft.pick(-4, 0, 4), "f32", shape))
        low = draft.apply("arith.ori", low, self.spread(ints.compare("eq", kind, 3)))
        x = draft.select(low, self._infinity(-1, shape), draft.with_constant("arith.mulf", x, _UNDERFLOW))
        high = [self.spread(ints.compare("eq", *pair)) for pair in ((kind, 1), (column, 5))]
        return draft.select(draft.apply("arith.andi", *high), self._infinity(1, shape), x)

    def softmax(self) -> None:
        draft, shape, is_native = self.draft, self.shape, self.draft.chance(0.3)
        zero, one, lowest = *(draft.constant(n, "f32", shape) for n in (0, 1)), self._infinity(-1, shape)

        def larger(a: Val, b: Val) -> Val:
            keeps = draft.apply("arith.ori", draft.compare("ogt", a, b), draft.compare("une", a, a))
            return draft.select(keeps, a, b)

        def exp(x: Val) -> Val:
            marks = '{libname = "", libpath = "", pure = true, symbol = "__nv_expf"}'
            call = f"tt.extern_elementwise {x} {marks} : ({x.type}) -> TYPE"
            return draft.apply("math.exp", x) if is_native else draft.emit(call, "f32", shape)

        def step(column: Int, mask: Val | None, top: Val, total: Val) -> list[Val]:
            new = larger(top, x := self._scores(column, mask))
            empty = draft.compare("oeq", new, lowest)
            old, term = (draft.select(empty, one, exp(draft.apply("arith.subf", a, new))) for a in (top, x))
            return [new, draft.apply("arith.addf", draft.apply("arith.mulf", total, old), term)]

        top, total = self.sweep([lowest, zero], step)
        [best] = data.combining(
            draft, "reduce", [top], "axis = 1 : i32", shape[:1], lambda a, b: [larger(a, b)]
        )
        best = self.keeping_axis(best)
        empty = self.spread(draft.compare("oeq", best, self._infinity(-1, best.shape)))
        gap = draft.select(empty, zero, draft.apply("arith.subf", top, self.spread(best)))
        terms = draft.apply("arith.mulf", total, exp(gap))._replace(bound=0)
        self.store(best)
        self.store(self.keeping_axis(data.combine_along(draft, "reduce", terms, 1, "addf")))

    def philox(self) -> None:
        draft = self.draft

        def rounds(column: Int, mask: Val | None) -> list[Val]:
            a = b = self.offsets(column).value
            for _ in range(draft.pick(1, 2, 3)):
                factor = draft.constant(draft.pick(-766435501, -845247145, 3), "i32", self.shape)
                factor = b if draft.chance(0.2) else factor
                high = draft.apply("arith.xori", draft.apply("tt.mulhiui", factor, a), b)
                a, b = high, draft.apply("arith.muli", a, factor)
            self.store(draft.apply("arith.subi", a, b), column, mask)
            return []

        self.sweep([], rounds)

    def scatter(self) -> None:
        """Adds rows, which it finds by a quotient and a remainder, to places that lie apart."""
        draft, ints = self.draft, self.ints
        divisor, pitch = self.parameters.integer(24, 7), draft.pick(3, 17)

        def add(column: Int, mask: Val | None) -> list[Val]:
            at = self.offsets(column)
            steps = [
                ints.apply("muli", ints.apply("divsi", at, divisor), divisor),
                ints.apply("remsi", at, divisor),
            ]
            draft.random.shuffle(steps)
            source = advanced(draft, self.pointers("f32", at._replace(value=steps[0].value)), steps[1].value)
            x, lengths = indices.load(draft, source, mask, inf), tuple(pitch * n for n in self.lengths)
            operands = [
                self.pointers("f32", ints.apply("muli", at, pitch), lengths),
                x,
                *filter(None, [mask]),
            ]
            types = ", ".join(operand.type for operand in operands)
            draft.emit(
                f"tt.atomic_rmw fadd, relaxed, gpu, {names(operands)} : ({types}) -> TYPE", "f32", x.shape
            )
            return []

        self.sweep([], add)

    def _add_up(self, term: Callable[[Int, Val | None], Val]) -> Val:
        draft = self.draft
        [partial] = self.sweep(
            [draft.constant(0, "f32", self.shape)],
            lambda column, mask, old: [draft.apply("arith.addf", old, term(column, mask))],
        )
        return self.keeping_axis(data.combine_along(draft, "reduce", partial._replace(bound=0), 1, "addf"))

    def center(self) -> None:
        """Subtracts a row's sum, and stores floats and bytes. An element may depend on its place."""
        draft, ints = self.draft, self.ints

        def element(column: Int, mask: Val | None) -> Val:
            x, place = self.load(column, mask), draft.pick(None, None, None, column, self.lanes)
            if draft.chance(0.3):
                # The label's low half may be a column even if the label is none.
                labels = ints.apply("muli", ints.cast(self.row, "i64"), draft.pick(1, 1 + (1 << 32)))
                columns = ints.cast(column, "i64")
                hit = draft.compare("eq", self.spread(labels.value), self.spread(columns.value))
                x = draft.select(hit, draft.constant(3, "f32", self.shape), x)
            if place is None:
                return x
            return draft.apply(
                "arith.addf", x, self.spread(draft.convert(self.ints.apply("andi", place, 3).value, "f32"))
            )

        total = self._add_up(element)

        def subtract(column: Int, mask: Val | None) -> list[Val]:
            x = element(column, mask)
            self.store(draft.apply("arith.subf", x, self.spread(total)), column, mask)
            if draft.chance(0.6):
                self.store(draft.convert(x, "i8"), column, mask)
            return []

        self.sweep([], subtract)

    def gather(self) -> None:
        """Sums what checked indices lead to. Where they are masked, they may be out of range."""
        draft, ints, size = self.draft, self.ints, self.draft.pick(9, 56, 169)

        def term(column: Int, mask: Val | None) -> Val:
            pointers = self.pointers("i64", self.offsets(column))
            self.parameters.buffers[-1].contents = -size, size - 1
            loaded = Int(indices.load(draft, pointers, mask, inf), -size, size - 1)
            wrapped = ints.select(ints.compare("slt", loaded, 0), ints.apply("addi", loaded, size), loaded)
            index = wrapped._replace(low=0, high=size - 1)
            holds = draft.apply("arith.andi", ints.compare("sge", index, 0), ints.compare("slt", index, size))
            if mask:
                holds = draft.apply("arith.ori", holds, draft.with_constant("arith.xori", mask, 1))
            draft.line(f'tt.assert {holds}, "out of range" : {holds.type}')
            at = ints.apply(
                "addi", ints.apply("muli", ints.apply("remsi", index, 7), 32), ints.apply("divsi", index, 7)
            )
            return indices.load(draft, self.pointers("f32", at), mask, FLOAT_BOUND)

        self.store(self._add_up(term))

    def rotary(self) -> None:
        """A flat tile takes the sines of a few angles. The index may start below zero."""
        draft, ints, size = self.draft, self.ints, prod(self.shape)
        at = ints.apply("addi", ints.apply("muli", ints.program("x", _PROGRAMS[0]), size), ints.range(size))
        shifted = ints.apply("subi", at, draft.pick(0, 0, 0, 0, size))
        row = ints.apply("divsi", shifted, draft.pick(size, 2 * size, 2 * size, size // 2))
        place = ints.apply(
            "addi", ints.apply("muli", row, 64), ints.apply("remsi", shifted, draft.pick(8, 32, 32, 24))
        )
        angles = self.pointers("f32", place)
        sine = draft.apply(draft.pick("math.sin", "math.cos"), indices.load(draft, angles, None, inf))
        # No angle is near a step, so the last bits of the sine do not show.
        sine = draft.apply("math.floor", draft.with_constant("arith.mulf", sine, 8))
        target = self.pointers("f32", at, (self.shape[1],) * 2)
        draft.line(f"tt.store {target}, {sine} : {target.type}")
