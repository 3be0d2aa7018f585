"""Small loops for the pipeliners: every way to load, multiply and write in a loop of 0 to 5 trips.

Each buffer is a stack of tiles, of which a program owns as many as it runs trips in the first launch. So an
access for a trip that does not exist leaves the buffer, or changes a tile that it should not.
All numbers are small and whole.
"""

from collections.abc import Callable
from math import prod
from random import Random
from typing import NamedTuple

from ttxform.fuzz.draft import Draft, Shape, Val, names, types
from ttxform.fuzz.parameters import FLOAT_BOUND, Buffer, Kernel, Parameters
from ttxform.fuzz.statements import counting, with_carried, yield_values
from ttxform.fuzz.tile import advanced
from ttxform.pipeline.config import Config

_PROGRAMS = 2
_LOADS = {"plain": 5, "carried": 3, "indexed": 2, "gathered": 1, "descriptor": 3, "fresh descriptor": 0.7}
_PRODUCTS = {"plain": 6, "computed": 2, "reused": 1.5, "two": 1.5, "accumulated twice": 1, "chained": 2}
_WRITES = {"store": 3, "descriptor": 2, "atomic": 2, "next tile": 2, "same tile": 1, "barrier": 0.4}
_LARGEST = (1 << 31) - 1


def generate(seed: int, config: Config) -> Kernel:
    # Drawn apart, so that a seed's other choices do not depend on them.
    feedback = Random(f"whole {seed}")
    descriptors = feedback.random() < 0.2, feedback.random() < 0.2
    return _Writer(Draft(seed, sharing=0.97), config, descriptors).kernel()


class _Trip(NamedTuple):
    number: Val
    """From 0, within the inner loop."""
    tile: Val
    carried: dict[str, Val]
    """By name. The body puts the next values in their place."""


Load = Callable[[_Trip], Val]


class _Writer:
    def __init__(self, draft: Draft, config: Config, feedback_descriptors: tuple[bool, bool]) -> None:
        self.feedback_descriptors = feedback_descriptors
        """Whether a tile that is fed back is loaded through a descriptor, and whether it is stored so."""
        self.draft, self.parameters, pick = draft, Parameters(draft), draft.pick
        self.has_dot, self.is_nested = draft.chance(0.75), draft.chance(0.3)
        self.trips = pick(3, 4, 5, 5), pick(0, 0, 1, 1, 2)
        self.rounds = (pick(2, 3), pick(0, 1, 2)) if self.is_nested else (1, 1)
        self.tiles = self.trips[0] * self.rounds[0]
        rows = 64 if config.num_warps == 4 and draft.chance(0.8) else pick(16, 32)
        self.shape, self.depth = (rows, pick(16, 32)), pick(16, 32, 32)
        self.starts: dict[str, Callable[[Val], Val]] = {}
        """For each carried value, what it starts as, given the loop's first tile."""
        self.steps: list[Callable[[_Trip], None]] = []

    def _number(self, number: int) -> Val:
        return self.draft.constant(number, "i32")

    def _plus(self, x: Val, number: int) -> Val:
        return self.draft.with_constant("arith.addi", x, number) if number else x

    def _times(self, x: Val, number: int) -> Val:
        return self.draft.with_constant("arith.muli", x, number) if number != 1 else x

    def _carry(self, start: Callable[[Val], Val]) -> str:
        self.starts[name := f"value {len(self.starts)}"] = start
        return name

    def _sometimes(self, trip: _Trip) -> Val:
        """A condition that holds on some trips."""
        rest = self.draft.with_constant("arith.remsi", trip.number, self.draft.pick(2, 3))
        return self.draft.compare(self.draft.pick("eq", "ne"), rest, self._number(self.draft.pick(0, 1)))

    def _choose(
        self, condition: Val, like: Val, then: Callable[[], Val], otherwise: Callable[[], Val]
    ) -> Val:
        draft, result = self.draft, self.draft.fresh(like.scalar, like.shape)
        with draft.region(f"{result} = scf.if {condition} -> ({types([result])}) {{", ""):
            yield_values(draft, [then()])
        with draft.region("} else {"):
            yield_values(draft, [otherwise()])
        return result

    # Memory

    def _stack(self, scalar: str, shape: Shape, is_written: bool = False, spare: int = 0) -> Buffer:
        """Only a stack that is written has `spare` tiles, behind those of each program."""
        own = (self.tiles + spare) * prod(shape)
        buffer = self.parameters.buffer(scalar, (lambda _, at: (at // own, 0, 0)) if is_written else None)
        buffer.reach(0, _PROGRAMS * own - 1)
        return buffer

    def _pointers(self, buffer: Buffer, shape: Shape, tile: Val, rows: Val | None = None) -> Val:
        draft = self.draft
        across = draft.along(self._times(rows or draft.range(shape[0]), shape[1]), 0, shape)
        offsets = draft.apply("arith.addi", across, draft.along(draft.range(shape[1]), 1, shape))
        return advanced(draft, advanced(draft, buffer.pointers[0], self._times(tile, prod(shape))), offsets)

    def _descriptor(self, buffer: Buffer, shape: Shape, tile: Val | None = None) -> Val:
        """Of the whole stack, or of one tile."""
        draft, result = self.draft, self.draft.fresh(f"<{shape[0]}x{shape[1]}x{buffer.scalar}>")
        base = (
            advanced(draft, buffer.pointers[0], self._times(tile, prod(shape)))
            if tile
            else buffer.pointers[0]
        )
        extents = [self._number(shape[0] if tile else (buffer.high + 1) // shape[1]), self._number(shape[1])]
        strides = [draft.constant(shape[1], "i64"), draft.constant(1, "i64")]
        operands = f"{base}, [{names(extents)}], [{names(strides)}]"
        draft.line(f"{result} = tt.make_tensor_descriptor {operands} : <{buffer.scalar}>, {result.scalar}")
        return result

    def _block(self, whole: Val | None, buffer: Buffer, shape: Shape, tile: Val) -> tuple[str, str]:
        """A descriptor with coordinates, and its type. Without the `whole` stack's, one is made here."""
        descriptor = whole or self._descriptor(buffer, shape, tile)
        row = self._times(tile, shape[0]) if whole else self._number(0)
        return f"{descriptor}[{row}, {self._number(0)}]", f"!tt.tensordesc{descriptor.scalar}"

    def _read(self, pointers: Val, scalar: str, other: float | None = None) -> Val:
        draft, shape, masking = self.draft, pointers.shape, ""
        if other is not None:
            inside = draft.compare(
                "slt", draft.range(shape[0]), draft.constant(shape[0] - 3, "i32", shape[:1])
            )
            masking = f", {draft.along(inside, 0, shape)}, {draft.constant(other, scalar, shape)}"
        return draft.emit(f"tt.load {pointers}{masking} : {pointers.type}", scalar, shape)

    def _index(self, limit: int, shape: Shape) -> Callable[[Val], Val]:
        """Adds a table of numbers below `limit`, and returns the function that loads those of a tile."""
        draft, table = self.draft, self._stack("i32", shape)
        table.contents = 0, limit - 1

        def load(tile: Val) -> Val:
            start = advanced(draft, table.pointers[0], self._times(tile, prod(shape)))
            return self._read(advanced(draft, start, draft.range(shape[0])) if shape else start, "i32")

        return load

    def _input(self, scalar: str, shape: Shape) -> Load:
        """Adds a stack, and returns the function that loads a tile of it on each trip."""
        draft, buffer, kind = self.draft, self._stack(scalar, shape), self.draft.weighted(_LOADS)
        other = draft.pick(None, None, None, 0, 0, 1)
        whole = self._descriptor(buffer, shape) if kind == "descriptor" else None
        index = self._index(self.tiles, ()) if kind == "indexed" or (whole and draft.chance(0.2)) else None
        rows = self._index(shape[0], shape[:1]) if kind == "gathered" else None
        if kind == "carried":
            name = self._carry(lambda tile: self._pointers(buffer, shape, tile))

            def step(trip: _Trip) -> Val:
                pointers = trip.carried[name]
                trip.carried[name] = advanced(draft, pointers, draft.constant(prod(shape), "i32", shape))
                return self._read(pointers, scalar, other)

            return step

        def load(trip: _Trip) -> Val:
            tile = index(trip.tile) if index else trip.tile
            if "descriptor" not in kind:
                return self._read(self._pointers(buffer, shape, tile, rows and rows(tile)), scalar, other)
            block, of = self._block(whole, buffer, shape, tile)
            return draft.emit(f"tt.descriptor_load {block} : {of} -> TYPE", scalar, shape)

        def in_branch(trip: _Trip) -> Val:
            ones = draft.constant(1, scalar, shape)
            arms = [lambda: load(trip), lambda: ones][:: draft.pick(1, -1)]
            return self._choose(self._sometimes(trip), ones, *arms)

        return in_branch if draft.chance(0.1) else load

    def _operand(self, shape: Shape) -> Load:
        if self.draft.chance(0.7):
            return self._input("f16", shape)
        load = self._input("f16", shape[::-1])
        return lambda trip: self.draft.view("trans", load(trip), shape, " {order = array<i32: 1, 0>}")

    def _store(self, pointers: Val, x: Val) -> None:
        self.draft.line(f"tt.store {pointers}, {x} : {pointers.type}")

    def _output(self, kind: str) -> Callable[[Val, Val], None]:
        """Adds a stack, and returns the function that writes a value to a tile of it."""
        draft, shape, buffer = self.draft, self.shape, self._stack("f32", self.shape, is_written=True)
        whole = self._descriptor(buffer, shape) if kind == "descriptor" and draft.chance(0.7) else None

        def write(tile: Val, x: Val) -> None:
            if kind == "descriptor":
                block, of = self._block(whole, buffer, shape, tile)
                draft.line(f"tt.descriptor_store {block}, {x} : {of}, {x.type}")
            elif kind == "atomic":
                at, order = self._pointers(buffer, shape, tile), draft.pick("relaxed", "acq_rel")
                draft.emit(
                    f"tt.atomic_rmw fadd, {order}, gpu, {at}, {x} : ({types([at, x])}) -> TYPE", "f32", shape
                )
            else:
                self._store(self._pointers(buffer, shape, tile), x)

        return write

    # The body

    def _small(self, x: Val) -> Val:
        below = self.draft.with_constant("arith.minnumf", x, FLOAT_BOUND)
        return self.draft.convert(self.draft.with_constant("arith.maxnumf", below, -FLOAT_BOUND), "f16")

    def _dot(self, a: Val, b: Val, c: Val) -> Val:
        return self.draft.emit(f"tt.dot {a}, {b}, {c} : {a.type} * {b.type} -> TYPE", "f32", c.shape)

    def _sum(self, shape: Shape | None = None) -> str:
        return self._carry(lambda _: self.draft.constant(0, "f32", shape or self.shape))

    def _add_products(self, total: str, left: Load | None) -> None:
        draft, kind, (rows, columns) = self.draft, self.draft.weighted(_PRODUCTS), self.shape
        a, b = left or self._operand((rows, self.depth)), self._operand((self.depth, columns))
        third = {"two": self.depth, "accumulated twice": self.depth, "chained": columns}.get(kind)
        c = self._operand((third, columns)) if third else b
        second = (
            self._sum((rows, self.depth) if kind == "reused" else None) if kind in ("reused", "two") else ""
        )

        def step(trip: _Trip) -> None:
            x, y, values = a(trip), b(trip), trip.carried
            if kind == "computed":
                x = draft.with_constant("arith.addf", x, 1)
            elif kind == "chained":
                x, y = self._small(self._dot(x, y, draft.constant(0, "f32", self.shape))), c(trip)
            values[total] = self._dot(x, y, values[total])
            if kind == "reused":
                values[second] = draft.apply("arith.addf", values[second], draft.convert(x, "f32"))
            elif kind in ("two", "accumulated twice"):
                values[second or total] = self._dot(x, c(trip), values[second or total])

        self.steps.append(step)

    def _add_tiles(self, total: str, load: Load | None) -> None:
        draft, load = self.draft, load or self._input(self.draft.pick("f16", "f32"), self.shape)
        # A value that the first trip alone sees: the loop sets it to one from outside.
        first = self._carry(lambda _: draft.constant(1, "f32", self.shape)) if draft.chance(0.2) else None

        def step(trip: _Trip) -> None:
            x = draft.convert(load(trip), "f32")
            if first:
                x = draft.apply("arith.addf", x, trip.carried[first])
                trip.carried[first] = draft.constant(0, "f32", self.shape)
            trip.carried[total] = draft.apply("arith.addf", trip.carried[total], x)

        self.steps.append(step)

    def _feedback(self, total: str, ahead: int) -> tuple[Load, Callable[[_Trip], None]]:
        """A stack from which each trip loads a tile, and into which it then stores, `ahead` tiles further."""
        draft, shape = self.draft, (self.shape[0], self.depth if self.has_dot else self.shape[1])
        buffer, name = self._stack("f16", shape, is_written=True, spare=ahead), self._sum(shape)

        loads_blocks, stores_blocks = self.feedback_descriptors
        whole = self._descriptor(buffer, shape) if loads_blocks or stores_blocks else None

        def tile(trip: _Trip, more: int) -> Val:
            return self._plus(draft.apply("arith.addi", trip.tile, self._times(self.program, ahead)), more)

        def load(trip: _Trip) -> Val:
            if loads_blocks:
                block, of = self._block(whole, buffer, shape, tile(trip, 0))
                x = draft.emit(f"tt.descriptor_load {block} : {of} -> TYPE", "f16", shape)
            else:
                x = self._read(self._pointers(buffer, shape, tile(trip, 0)), "f16")
            trip.carried[name] = draft.apply("arith.subf", draft.convert(x, "f32"), trip.carried[name])
            return x

        def store(trip: _Trip) -> None:
            where, source = tile(trip, ahead), trip.carried[total if shape == self.shape else name]
            if stores_blocks:
                (block, of), x = self._block(whole, buffer, shape, where), self._small(source)
                draft.line(f"tt.descriptor_store {block}, {x} : {of}, {x.type}")
            else:
                self._store(self._pointers(buffer, shape, where), self._small(source))

        return load, store

    def _add_write(self, total: str, kind: str) -> None:
        draft, write = self.draft, self._output(kind)
        in_branch, restarts = draft.chance(0.5), draft.chance(0.4)

        def step(trip: _Trip) -> None:
            x = trip.carried[total]

            def flush() -> Val:
                write(trip.tile, x)
                return draft.constant(0, "f32", x.shape) if restarts else x

            trip.carried[total] = (
                self._choose(self._sometimes(trip), x, flush, lambda: x) if in_branch else flush()
            )

        self.steps.append(step)

    def _plan_body(self) -> None:
        draft, total = self.draft, self._sum()
        writes = list(dict.fromkeys(draft.weighted(_WRITES) for _ in range(draft.pick(0, 0, 1, 1, 2))))
        fed = next((kind for kind in writes if kind.endswith("tile")), None)
        load, store = self._feedback(total, int(fed == "next tile")) if fed else (None, None)
        (self._add_products if self.has_dot else self._add_tiles)(total, load)
        if draft.chance(0.2):
            self._add_tiles(total, None)
        self.steps += filter(None, [store])
        for kind in writes:
            if kind == "barrier":
                self.steps.append(lambda _: draft.line("gpu.barrier"))
            elif not kind.endswith("tile"):
                self._add_write(total, kind)

    # The loops

    def _inner_loop(self, first: Val, bounds: list[Val], step: int, given: dict[str, Val]) -> dict[str, Val]:
        draft = self.draft
        initial = [given.get(name) or start(first) for name, start in self.starts.items()]
        carried, results = ([draft.fresh(x.scalar, x.shape) for x in initial] for _ in range(2))
        counter, asks = draft.fresh("i32"), draft.chance(0.3 if self.has_dot else 0.9)
        head = f"scf.for {counter} = {bounds[0]} to {bounds[1]} step {self._number(step)}"
        marks = f" {{tt.num_stages = {draft.pick(1, 2, 3, 4, 5)} : i32}}" * asks
        with draft.region(with_carried(head, initial, carried, results), f"}}{marks}"):
            number = draft.with_constant("arith.divsi", draft.apply("arith.subi", counter, bounds[0]), step)
            trip = _Trip(number, draft.apply("arith.addi", first, number), dict(zip(self.starts, carried)))
            for act in self.steps:
                act(trip)
            yield_values(draft, list(trip.carried.values()))
        return dict(zip(self.starts, results))

    def _bounds(self) -> tuple[list[Val], int]:
        """The lower and upper bound, and the step. With no trips, the upper may be below the lower."""
        draft, step = self.draft, self.draft.pick(1, 1, 2, 32)
        start = draft.pick(0, 0, 0, 0, 3, -2 * step, _LARGEST - 5 * step)
        short, back = draft.pick(0, step - 1), draft.pick(0, 2 * step)
        ends = [start + trips * step - (short if trips else back) for trips in self.trips]
        lower = self.parameters.integer(start, start).value if draft.chance(0.3) else self._number(start)
        return [lower, self.parameters.integer(*ends).value], step

    def kernel(self) -> Kernel:
        draft = self.draft
        self.program = draft.emit("tt.get_program_id x : i32", "i32", ())
        self._plan_body()
        (bounds, step), first = self._bounds(), self._times(self.program, self.tiles)
        write, total = self._output(draft.pick("store", "store", "descriptor")), next(iter(self.starts))

        def one_round(first: Val, given: dict[str, Val]) -> Val:
            results = self._inner_loop(first, bounds, step, given)
            x = results.pop(total)
            write(first, draft.apply("arith.subf", x, given[total]) if given else x)
            for other in (value for value in results.values() if value.scalar == "f32"):
                buffer = self._stack("f32", other.shape, is_written=True)
                self._store(self._pointers(buffer, other.shape, first), other)
            return x

        if not self.is_nested:
            one_round(first, {})
            return self.parameters.kernel([[_PROGRAMS]] * 2)
        counter, initial = draft.fresh("i32"), [draft.constant(1, "f32", self.shape)] * draft.chance(0.3)
        carried, results = ([draft.fresh("f32", self.shape) for _ in initial] for _ in range(2))
        head = counting(draft, counter, self.parameters.integer(*self.rounds).value, 1)
        with draft.region(
            with_carried(head, initial, carried, results), "}" + " {tt.flatten}" * draft.chance(0.8)
        ):
            tile = draft.apply("arith.addi", first, self._times(counter, self.trips[0]))
            yield_values(draft, [one_round(tile, dict(zip([total], carried)))][: len(carried)])
        return self.parameters.kernel([[_PROGRAMS]] * 2)
