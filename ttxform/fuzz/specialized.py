"""Matrix loops for warp specialization: every way to load, to loop and to store that it divides up.

Each program owns whole tiles of rows. Loops run 0 to 5 times, and all numbers are small and whole.
"""

from collections.abc import Callable
from contextlib import ExitStack

from ttxform.fuzz import data
from ttxform.fuzz.draft import Draft, Shape, Val, names, types
from ttxform.fuzz.integers import Int, Integers
from ttxform.fuzz.parameters import Buffer, Kernel, Parameters
from ttxform.fuzz.statements import counting, with_carried, yield_values
from ttxform.fuzz.tile import advanced
from ttxform.transforms.choices import Recorded, Site

_BLOCKS = 6
"""Of an input that a loop steps through."""
_PROGRAMS = 5, 2
_TRANSPOSED = " {order = array<i32: 1, 0>}"
Reader = Callable[[Int], Val]
"""Loads the block with a number."""


def forced_schedule(seed: int) -> dict[Site, Recorded]:
    """The kernels are too small for the policy, so a recorded choice takes them, with any parameters."""
    pick = Draft(seed + 1).pick
    parameters = {
        "parts": pick(1, 2, 2, 2, 2),
        "slots": pick(2, 2, 3, 4),
        "store_slots": pick(1, 2),
        "overlap": pick(0, 1, 2, 3, 3, 3),
        "turns": pick(1, 1, 1, 4),
    }
    return {Site("specialize-warps", "kernel", 1, 0): Recorded(True, parameters)}


def generate(seed: int) -> Kernel:
    return _Writer(Draft(seed, sharing=0.99)).kernel()


class _Writer:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.ints, self.parameters = draft, Integers(draft), Parameters(draft)
        self.scalar, self.rows = draft.pick("f16", "f16", "bf16"), 128
        self.width, self.step = draft.pick(16, 32, 64), draft.pick(16, 32, 32, 64)
        self.descriptor_share = draft.pick(0, 0, 0.5, 1)
        self.turns = 2 if draft.chance(0.3) else 1
        """How many tiles a program computes, one after the other."""
        self.program = self.ints.program("x", _PROGRAMS[0])
        self.tiles = _PROGRAMS[0] * self.turns
        self._may_synchronize = self.turns == 1 and not self.descriptor_share
        """A barrier or a releasing atomic is refused after a descriptor store, or before a tile's load."""
        self._descriptors: dict[Buffer, Val] = {}

    # Memory. Each buffer is a stack of blocks, and is added before any loop, as descriptors must be.

    def _stack(self, scalar: str, shape: Shape, count: int, written: bool = False) -> Buffer:
        draft, size = self.draft, shape[0] * shape[-1] if len(shape) == 2 else shape[0]
        owner = (lambda _, element: (element // size // self.turns, 0, 0)) if written else None
        buffer = self.parameters.buffer(scalar, owner)
        buffer.reach(0, count * size)
        if len(shape) == 2 and draft.chance(self.descriptor_share):
            extents = names([draft.constant(x, "i32") for x in (count * shape[0], shape[1])])
            strides = names([draft.constant(x, "i64") for x in (shape[1], 1)])
            self._descriptors[buffer] = made = draft.fresh(f"<{shape[0]}x{shape[1]}x{scalar}>")
            operands = f"{buffer.pointers[0]}, [{extents}], [{strides}]"
            draft.line(f"{made} = tt.make_tensor_descriptor {operands} : <{scalar}>, {made.scalar}")
        return buffer

    def _pointers(self, buffer: Buffer, shape: Shape, block: Int, lines: Int | None = None) -> Val:
        ints = self.ints
        offsets = ints.apply("addi", ints.apply("muli", block, shape[0]), lines or ints.range(shape[0]))
        if len(shape) == 2:
            across = ints.along(ints.apply("muli", offsets, shape[1]), 0, shape)
            offsets = ints.apply("addi", across, ints.along(ints.range(shape[1]), 1, shape))
        return advanced(self.draft, buffer.pointers[0], offsets.value)

    def _corner(self, buffer: Buffer, shape: Shape, block: Int) -> str:
        row = self.ints.apply("muli", block, shape[0]).value
        return f"{self._descriptors[buffer]}[{row}, {self.draft.constant(0, 'i32')}]"

    def _load(self, pointers: Val, scalar: str, *rest: Val) -> Val:
        return self.draft.emit(
            f"tt.load {names([pointers, *rest])} : {pointers.type}", scalar, pointers.shape
        )

    def _table(self, count: int, most: int, written: bool = False) -> Buffer:
        table = self._stack("i32", (1,), count, written)
        table.contents = 0, most
        return table

    def _look_up(self, table: Buffer, index: Int) -> Int:
        return Int(self._load(advanced(self.draft, table.pointers[0], index.value), "i32"), *table.contents)

    def _read(self, buffer: Buffer, shape: Shape, block: Int) -> Val:
        if descriptor := self._descriptors.get(buffer):
            text = (
                f"tt.descriptor_load {self._corner(buffer, shape, block)} : !tt.tensordesc{descriptor.scalar}"
            )
            return self.draft.emit(f"{text} -> TYPE", buffer.scalar, shape)
        return self._load(self._pointers(buffer, shape, block), buffer.scalar)

    def _reader(self, shape: Shape, count: int = _BLOCKS, scalar: str | None = None) -> Reader:
        """The input may be stored transposed, be masked, or be reached through a table of blocks or lines."""
        draft, ints = self.draft, self.ints
        stored = shape[::-1] if len(shape) == 2 and draft.chance(0.35) else shape
        is_transposed = stored != shape or (len(shape) == 2 and shape[0] == shape[1] and draft.chance(0.35))
        buffer = self._stack(scalar or self.scalar, stored, count)
        blocks = self._table(count, count - 1) if draft.chance(0.2) else None
        by_pointers = buffer not in self._descriptors
        lines = self._table(count * stored[0], stored[0] - 1) if by_pointers and draft.chance(0.12) else None
        limit = self.parameters.integer(stored[0] - 3, 1) if by_pointers and draft.chance(0.25) else None
        other = draft.pick(0, 0, 0, 1)

        def read(block: Int) -> Val:
            block = self._look_up(blocks, block) if blocks else block
            if lines or limit:
                order = lines and Int(self._read(lines, stored[:1], block), *lines.contents)
                inside = limit and draft.along(ints.compare("slt", ints.range(stored[0]), limit), 0, stored)
                rest = [inside, draft.constant(other, buffer.scalar, stored)] if inside else []
                x = self._load(self._pointers(buffer, stored, block, order), buffer.scalar, *rest)
            else:
                x = self._read(buffer, stored, block)
            return draft.view("trans", x, shape, _TRANSPOSED) if is_transposed else x

        return read

    def _writer(self, shape: Shape) -> Callable[[Int, Val], None]:
        """It overwrites a block, or adds to it in place or atomically."""
        draft, style = self.draft, self.draft.pick("store", "store", "store", "in place", "atomic")
        buffer = self._stack(
            draft.pick("f32", self.scalar) if style == "store" else "f32", shape, self.tiles, True
        )

        def write(tile: Int, x: Val) -> None:
            x = draft.convert(x, buffer.scalar)
            if descriptor := self._descriptors.get(buffer):
                op = "descriptor_reduce add," if style == "atomic" else "descriptor_store"
                at = self._corner(buffer, shape, tile)
                draft.line(f"tt.{op} {at}, {x} : !tt.tensordesc{descriptor.scalar}, {x.type}")
                return
            pointers = self._pointers(buffer, shape, tile)
            if style == "atomic":
                order = "acq_rel" if self._may_synchronize and draft.chance(0.5) else "relaxed"
                text = f"tt.atomic_rmw fadd, {order}, gpu, {pointers}, {x}"
                draft.emit(f"{text} : ({pointers.type}, {x.type}) -> TYPE", x.scalar, shape)
                return
            if style == "in place":
                x = draft.apply("arith.addf", x, self._load(pointers, "f32"))
            draft.line(f"tt.store {pointers}, {x} : {pointers.type}")

        return write

    # Arithmetic

    def _dot(self, a: Val, b: Val, c: Val | None = None) -> Val:
        c = c or self.draft.constant(0, "f32", (a.shape[0], b.shape[1]))
        return self.draft.emit(f"tt.dot {a}, {b}, {c} : {a.type} * {b.type} -> TYPE", "f32", c.shape)

    def _small(self, x: Val) -> Val:
        draft = self.draft
        return draft.with_constant("arith.minnumf", draft.with_constant("arith.maxnumf", x, -2), 2)

    def _product(self) -> Callable[[Int], Callable[..., list[Val]]]:
        """Maps a tile to a trip, which takes a block, a sum and a vector, and gives the next two."""
        draft, rows, step, width = self.draft, self.rows, self.step, self.width
        pairs = [
            (self._reader((rows, step)), self._reader((step, width))) for _ in range(draft.pick(1, 1, 2))
        ]
        scales, sums_rows = draft.chance(0.15), draft.chance(0.2)

        def trip(block: Int, total: Val, vector: Val) -> list[Val]:
            for left, right in pairs:
                a, b = left(block), right(block)
                if sums_rows:
                    sums = data.combine_along(draft, "reduce", draft.convert(a, "f32"), 1, "addf")
                    vector = draft.apply("arith.addf", vector, sums)
                total = self._dot(draft.with_constant("arith.mulf", a, 2) if scales else a, b, total)
            return [total, vector]

        return lambda _: trip

    def _attention(self) -> Callable[[Int], Callable[..., list[Val]]]:
        draft, rows, step, width = self.draft, self.rows, self.step, self.width
        queries = self._reader((rows, width), self.tiles)
        keys, values = self._reader((width, step)), self._reader((step, width))
        bias = self._reader((step,), scalar="f32") if draft.chance(0.3) else None
        is_causal, values_first = draft.chance(0.4), draft.chance(0.3)
        scales = is_causal and not values_first

        def for_tile(tile: Int) -> Callable[..., list[Val]]:
            query = draft.with_constant("arith.mulf", queries(tile), 2) if scales else queries(tile)

            def trip(block: Int, total: Val, best: Val) -> list[Val]:
                early = values(block) if values_first else None
                scores = self._dot(query, keys(block))
                if bias:
                    scores = draft.apply("arith.addf", scores, draft.along(bias(block), 1, scores.shape))
                if is_causal:
                    ints = self.ints
                    column = ints.apply("addi", ints.apply("muli", block, step), ints.range(step))
                    places = (
                        ints.along(ints.range(rows), 0, scores.shape),
                        ints.along(column, 1, scores.shape),
                    )
                    scores = draft.select(
                        ints.compare("sge", *places), scores, draft.constant(-9, "f32", scores.shape)
                    )
                top = draft.apply(
                    "arith.maxnumf", best, data.combine_along(draft, "reduce", scores, 1, "maxnumf")
                )
                weights = self._small(draft.apply("arith.subf", scores, draft.along(top, 0, scores.shape)))
                factor = draft.with_constant(
                    "arith.addf", self._small(draft.apply("arith.subf", best, top)), 1
                )
                total = draft.apply("arith.mulf", total, draft.along(factor, 0, total.shape))
                return [self._dot(draft.convert(weights, self.scalar), early or values(block), total), top]

            return trip

        return for_tile

    def _gradient(self) -> Callable[[Int], Callable[..., list[Val]]]:
        """Two independent dots feed a third, which reads the first one's tile again."""
        draft, rows, step, width = self.draft, self.rows, self.step, self.width
        resident = [self._reader((rows, width), self.tiles) for _ in range(2)]
        keys, values, adds_twice = self._reader((width, step)), self._reader((width, step)), draft.chance(0.4)

        def for_tile(tile: Int) -> Callable[..., list[Val]]:
            query, slope = (read(tile) for read in resident)

            def add(weights: Val, b: Val, total: Val) -> Val:
                turned = draft.view("trans", b, (step, width), _TRANSPOSED)
                return self._dot(draft.convert(weights, self.scalar), turned, total)

            def trip(block: Int, total: Val, vector: Val) -> list[Val]:
                weights, value = self._small(self._dot(query, key := keys(block))), values(block)
                total = add(weights, value, total) if adds_twice else total
                change = draft.apply("arith.mulf", weights, self._small(self._dot(slope, value)))
                return [add(change, key, total), vector]

            return trip

        return for_tile

    # Control flow

    def _branch(self, condition: Val, state: list[Val], body: Callable[[], list[Val]]) -> list[Val]:
        draft = self.draft
        results = [draft.fresh(x.scalar, x.shape) for x in state]
        with draft.region(f"{names(results)} = scf.if {condition} -> ({types(state)}) {{", ""):
            yield_values(draft, body())
        with draft.region("} else {"):
            yield_values(draft, state)
        return results

    def _is_even(self, x: Int) -> Val:
        return self.ints.compare("eq", self.ints.apply("andi", x, 1), 0)

    def _loop(self, trips: Int, state: list[Val], trip: Callable[..., list[Val]]) -> list[Val]:
        draft = self.draft
        block = Int(draft.fresh("i32"), 0, _BLOCKS - 1)
        carried, results = ([draft.fresh(x.scalar, x.shape) for x in state] for _ in range(2))
        with draft.region(
            with_carried(counting(draft, block.value, trips.value, 1), state, carried, results)
        ):
            if draft.chance(0.1):
                yield_values(
                    draft, self._branch(self._is_even(block), carried, lambda: trip(block, *carried))
                )
            else:
                yield_values(draft, trip(block, *carried))
        return results

    def _tile_writer(self) -> Callable[[Int], None]:
        draft, ints, rows, width = self.draft, self.ints, self.rows, self.width
        for_tile = draft.pick(self._product, self._attention, self._attention, self._gradient)()
        counts = self._table(self.tiles, _BLOCKS - 1, written=True) if draft.chance(0.3) else None
        given = [
            self.parameters.integer(draft.pick(2, 3, 5), draft.pick(0, 1)) for _ in range(draft.pick(1, 1, 2))
        ]
        splits = width > 16 and draft.chance(0.2)
        outputs = [self._writer((rows, width >> splits)) for _ in range(1 + splits)]
        vectors = self._writer((rows,)) if draft.chance(0.5) else None
        bias = self._reader((width,), 1, "f32") if draft.chance(0.2) else None

        def write(tile: Int) -> None:
            trip = for_tile(tile)
            state = [draft.constant(0, "f32", (rows, width)), draft.constant(-9, "f32", (rows,))]
            for trips in given:
                if draft.chance(0.5):
                    trips = self._look_up(counts, tile) if counts else ints.apply("remsi", tile, _BLOCKS)
                if draft.chance(0.12):
                    state = self._branch(self._is_even(tile), state, lambda: self._loop(trips, state, trip))  # noqa: B023
                else:
                    state = self._loop(trips, state, trip)
            total, vector = state
            if bias:
                total = draft.apply("arith.addf", total, draft.along(bias(ints.number(0)), 1, total.shape))
            for output, part in zip(outputs, self._split(total) if splits else [total]):
                output(tile, part)
            if vectors:
                vectors(tile, vector)
            if counts and self._may_synchronize and draft.chance(0.7):
                # All warps have read the count before one overwrites it.
                draft.line("gpu.barrier")
                pointer = advanced(draft, counts.pointers[0], tile.value)
                draft.line(f"tt.store {pointer}, {draft.constant(1, 'i32')} : {pointer.type}")

        return write

    def _split(self, x: Val) -> list[Val]:
        draft, (rows, width) = self.draft, x.shape
        paired = draft.view("reshape", x, (rows, 2, width // 2))
        turned = draft.view("trans", paired, (rows, width // 2, 2), " {order = array<i32: 0, 2, 1>}")
        halves = [draft.fresh(x.scalar, (rows, width // 2)) for _ in range(2)]
        draft.line(f"{names(halves)} = tt.split {turned} : {turned.type} -> {halves[0].type}")
        return halves

    def _each_tile(self, write: Callable[[Int], None]) -> None:
        draft, ints = self.draft, self.ints
        with ExitStack() as stack:
            turn = ints.number(0)
            if self.turns > 1:
                turn = Int(draft.fresh("i32"), 0, self.turns - 1)
                turns = self.parameters.integer(self.turns, draft.pick(0, 1)).value
                head = with_carried(counting(draft, turn.value, turns, 1), [], [], [])
                stack.enter_context(draft.region(head, "} {tt.flatten}"))
            write(ints.apply("addi", ints.apply("muli", self.program, self.turns), turn))

    def kernel(self) -> Kernel:
        draft = self.draft
        writers = [self._tile_writer() for _ in range(2 if draft.chance(0.1) else 1)]
        if draft.chance(0.15):
            leaves = self.ints.compare("eq", self.program, 2)
            for line in (f"cf.cond_br {leaves}, ^leave, ^stay", "^leave:", "tt.return", "^stay:"):
                draft.line(line)
        if len(writers) == 1:
            self._each_tile(writers[0])
        else:
            first = self.ints.compare("slt", self.program, 1)
            for write, opening, closing in zip(writers, (f"scf.if {first} {{", "} else {"), ("", "}")):
                with draft.region(opening, closing):
                    self._each_tile(write)
        return self.parameters.kernel([[count] for count in _PROGRAMS])
