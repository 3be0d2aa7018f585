"""Dots of every type, in loops that are pipelined, through pointers or descriptors.

All numbers are small and whole, so every product and sum is exact in any precision and order.
"""

from collections.abc import Callable
from typing import NamedTuple

from ttxform.fuzz import data
from ttxform.fuzz.draft import BITS, Draft, Val, is_float, names
from ttxform.fuzz.integers import Int, Integers, limits
from ttxform.fuzz.parameters import Buffer, Kernel, Parameters
from ttxform.fuzz.statements import counting, with_carried, yield_values
from ttxform.fuzz.tile import advanced
from ttxform.pipeline.config import Config
from ttxform.targets import Family

_PRECISIONS = ("tf32", "tf32", "tf32x3", "ieee", "bf16x3", "bf16x6")


class _Axis(NamedTuple):
    block: int
    sizes: tuple[int, int]
    size: Int
    is_ragged: bool


def generate(seed: int, config: Config, is_large: bool, scalar: str | None = None) -> Kernel:
    """A large kernel's operands, in all their stages, come close to the limit of shared memory or pass it."""
    return _Writer(Draft(seed, sharing=0.99), config, is_large, scalar).kernel()


def generate_saturating(seed: int, config: Config) -> Kernel:
    return _Writer(Draft(seed, sharing=0.99), config, False, "i8").saturating_kernel()


def _operand_types(config: Config) -> dict[str, float]:
    target = config.target
    weights = {"f16": 7, "bf16": 2, "f32": 3, "i8": 1.5, "f64": 2 * (not target.wmma_version)}
    if target.capability >= 90 or target.arch == "gfx950":
        weights |= {"f8E4M3FN": 1, "f8E5M2": 0.7}
    return weights | ({"f8E4M3FNUZ": 1, "f8E5M2FNUZ": 0.7} if target.arch == "gfx942" else {})


class _Writer:
    def __init__(self, draft: Draft, config: Config, is_large: bool, scalar: str | None) -> None:
        self.draft, self.config, self.ints, self.parameters = (
            draft,
            config,
            Integers(draft),
            Parameters(draft),
        )
        self.is_chained = (
            not is_large and config.num_ctas == 1 and draft.chance(0.6 if config.target.is_amd else 0.12)
        )
        self.is_chained &= scalar is None
        halves = is_large or self.is_chained
        self.scalar = draft.pick("f16", "f16", "bf16") if halves else draft.weighted(_operand_types(config))
        self.scalar = scalar or self.scalar
        self.sum = {"i8": "i32", "f64": "f64"}.get(self.scalar, "f32")
        self.precision = draft.pick(*_PRECISIONS) if self.scalar == "f32" else "tf32"
        if config.target.is_amd and self.precision.startswith("tf32"):
            self.precision = "ieee"
        usual_share = 0.6 if config.target.family is Family.GFX1250 else 0.2
        self.uses_descriptors = not is_large and draft.chance(
            0.8 if config.num_ctas > 1 else usual_share * (not self.is_chained)
        )
        self.has_loop = is_large or self.is_chained or draft.chance(0.7)
        self.is_ragged = is_large or draft.chance(0.15 if self.is_chained else 0.4)
        self.descriptors: dict[Buffer, Val] = {}
        rows, columns, depth = self._blocks(is_large)
        trips = (draft.pick(2, 3, 4, 5), draft.pick(0, 1, 2)) if self.has_loop else (1, 1)
        self.grids = [[draft.pick(8, 17), 1 if self.is_chained else 8], [1, 1]]
        self.m = self._axis(rows, [grid[0] for grid in self.grids])
        self.n = self._axis(columns, trips if self.is_chained else [grid[1] for grid in self.grids])
        self.k = self._axis(depth, (1, 1) if self.is_chained else trips)

    def _blocks(self, is_large: bool) -> tuple[int, int, int]:
        pick, bits = self.draft.pick, BITS[self.scalar]
        if is_large:
            return pick((64, 64, 256), (64, 64, 256), (128, 64, 128), (64, 128, 128))
        if self.is_chained:
            return pick((32, 32, 32), (32, 32, 32), (64, 64, 64), (64, 32, 32), (16, 16, 16))
        # Without tensor cores a dot is unrolled into scalar code, which takes long to compile.
        slow = bits == 64 or (self.scalar == "f32" and self.precision != "tf32")
        rows, columns = (pick(16, 32), pick(16, 32)) if slow else (pick(16, 32, 64, 64, 64), pick(16, 32, 64))
        if bits == 16 and self.config.target.is_nvidia and self.config.num_ctas == 1:
            columns = pick(columns, columns, columns, columns, 8)
        return (
            rows * self.config.num_ctas,
            columns,
            16 if slow else pick(32, 64) if bits == 8 else pick(16, 32),
        )

    def _axis(self, block: int, counts: tuple[int, int] | list[int]) -> _Axis:
        ragged = self.is_ragged and block > 16
        cuts = (16, 16) if self.uses_descriptors else self.draft.pick((8, 3), (8, 7), (16, 16), (0, 1))
        first, second = (max(count * block - cut * ragged, 0) for count, cut in zip(counts, cuts))
        # A descriptor of nothing is no valid one.
        second = second or block * self.uses_descriptors
        return _Axis(block, (first, second), self.parameters.integer(first, second), ragged)

    def _matrix(self, scalar: str, rows: _Axis, columns: _Axis, *, is_output: bool = False) -> Buffer:
        def owner(launch: int, element: int) -> tuple[int, int, int]:
            row, column = divmod(element, columns.sizes[launch])
            return row // rows.block, column // columns.block, 0

        buffer = self.parameters.buffer(scalar, owner if is_output else None)
        buffer.reach(0, max(rows.sizes) * max(columns.sizes))
        if self.uses_descriptors and self.draft.chance(0.5 if is_output else 0.9):
            draft, descriptor = self.draft, self.draft.fresh(f"<{rows.block}x{columns.block}x{scalar}>")
            strides = f"[{draft.convert(columns.size.value, 'i64')}, {draft.constant(1, 'i64')}]"
            operands = f"{buffer.pointers[0]}, [{rows.size.value}, {columns.size.value}], {strides}"
            draft.line(
                f"{descriptor} = tt.make_tensor_descriptor {operands} : <{scalar}>, {descriptor.scalar}"
            )
            self.descriptors[buffer] = descriptor
        return buffer

    def _block(
        self, pointer: Val, axes: list[_Axis], corner: list[Int], outer: int
    ) -> tuple[Val, Val | None]:
        """The pointers and the mask of a block. `outer` is its axis that runs across the lines in memory."""
        draft, ints, shape = self.draft, self.ints, (axes[0].block, axes[1].block)
        lines = [ints.apply("addi", start, ints.range(axis.block)) for axis, start in zip(axes, corner)]
        across = ints.along(ints.apply("muli", lines[outer], axes[1 - outer].size), outer, shape)
        offsets = ints.apply("addi", across, ints.along(lines[1 - outer], 1 - outer, shape))
        masks = [
            draft.along(ints.compare("slt", line, axis.size), dim, shape)
            for dim, (axis, line) in enumerate(zip(axes, lines))
            if axis.is_ragged
        ]
        mask = draft.apply("arith.andi", *masks) if len(masks) == 2 else next(iter(masks), None)
        return advanced(draft, pointer, offsets.value), mask

    def _load(self, buffer: Buffer, axes: list[_Axis], corner: list[Int], transposed: bool = False) -> Val:
        draft, shape = self.draft, (axes[0].block, axes[1].block)
        if (descriptor := self.descriptors.get(buffer)) is None:
            pointers, mask = self._block(buffer.pointers[0], axes, corner, int(transposed))
            other = f", {mask}, {draft.constant(0, buffer.scalar, shape)}" if mask else ""
            return draft.emit(f"tt.load {pointers}{other} : {pointers.type}", buffer.scalar, shape)
        order = -1 if transposed else 1
        at = f"{descriptor}[{names([start.value for start in corner[::order]])}]"
        x = draft.emit(
            f"tt.descriptor_load {at} : !tt.tensordesc{descriptor.scalar} -> TYPE",
            buffer.scalar,
            shape[::order],
        )
        return draft.view("trans", x, shape, " {order = array<i32: 1, 0>}") if transposed else x

    def _operand(self, axes: list[_Axis], transposed: bool, scalar: str | None = None) -> Callable[..., Val]:
        """Adds a matrix, and returns the function that loads its block at a corner."""
        buffer = self._matrix(scalar or self.scalar, *axes[:: -1 if transposed else 1])
        return lambda *corner: self._load(buffer, axes, list(corner), transposed)

    def _dot(self, a: Val, b: Val, c: Val) -> Val:
        imprecise = BITS[a.scalar] == 8 and is_float(a.scalar) and self.config.target.capability == 90
        marks = f" {{maxNumImpreciseAcc = {self.draft.pick(32, 1 << 30)} : i32}}" * imprecise
        text = f"tt.dot {a}, {b}, {c}, inputPrecision = {self.precision}{marks} : {a.type} * {b.type} -> TYPE"
        return self.draft.emit(text, c.scalar, c.shape)

    def _loop(self, axis: _Axis, initial: list[Val], body: Callable[..., list[Val]]) -> list[Val]:
        draft = self.draft
        if not self.has_loop:
            return body(self.ints.number(0), *initial)
        start = Int(draft.fresh("i32"), 0, axis.size.high)
        carried, results = ([draft.fresh(x.scalar, x.shape) for x in initial] for _ in range(2))
        head = with_carried(
            counting(draft, start.value, axis.size.value, axis.block), initial, carried, results
        )
        # AMD has a schedule of its own for two chained dots in four stages.
        stages = 4 if self.is_chained else draft.pick(1, 2, 3, 4, 5)
        marks = f" {{tt.num_stages = {stages} : i32}}" * draft.chance(0.5 if self.is_chained else 0.25)
        with draft.region(head, f"}}{marks}"):
            yield_values(draft, body(start, *carried))
        return results

    def _start(self, name: str, axis: _Axis) -> Int:
        return self.ints.apply("muli", self.ints.program(name, self.grids[0]["xy".index(name)]), axis.block)

    def _product(self) -> tuple[Val, list[_Axis], list[Int]]:
        draft, m, n, k = self.draft, self.m, self.n, self.k
        corner = [self._start("x", m), self._start("y", n)]
        a, b = self._operand([m, k], draft.chance(0.15)), self._operand([k, n], draft.chance(0.5))
        zeros = draft.constant(0, self.sum, (m.block, n.block))
        adds_after = is_float(self.sum) and draft.chance(0.15)

        def trip(at: Int, total: Val) -> list[Val]:
            product = self._dot(a(corner[0], at), b(at, corner[1]), zeros if adds_after else total)
            return [draft.apply("arith.addf", total, product) if adds_after else product]

        return self._loop(k, [zeros], trip)[0], [m, n], corner

    def _attention(self) -> tuple[Val, list[_Axis], list[Int]]:
        """Two chained dots with a running maximum between them. Clamped differences stand in for `exp`."""
        draft, m, n, k = self.draft, self.m, self.n, self.k
        row, zero = self._start("x", m), self.ints.number(0)
        query = self._operand([m, k], False)(row, zero)
        keys, values = self._operand([k, n], draft.chance(0.5)), self._operand([n, k], False)
        bias = self._operand([m, n], False) if draft.chance(0.6) else None

        def below(x: Val, top: Val) -> Val:
            return draft.with_constant("arith.maxnumf", draft.apply("arith.subf", x, top), -2)

        def trip(at: Int, total: Val, best: Val) -> list[Val]:
            scores = self._dot(query, keys(zero, at), draft.constant(0, "f32", (m.block, n.block)))
            if bias is not None:
                scaled = draft.with_constant("arith.mulf", scores, 2)
                scores = draft.apply("arith.addf", scaled, draft.convert(bias(row, at), "f32"))
            top = draft.apply(
                "arith.maxnumf", best, data.combine_along(draft, "reduce", scores, 1, "maxnumf")
            )
            weights = draft.convert(below(scores, draft.along(top, 0, scores.shape)), self.scalar)
            loaded = values(at, zero)
            factor = draft.with_constant("arith.addf", below(best, top), 1)
            rescaled = draft.apply("arith.mulf", total, draft.along(factor, 0, total.shape))
            return [self._dot(weights, loaded, rescaled), top]

        initial = [draft.constant(0, "f32", (m.block, k.block)), draft.constant(-4096, "f32", (m.block,))]
        return self._loop(n, initial, trip)[0], [m, k], [row, zero]

    def kernel(self) -> Kernel:
        draft = self.draft
        x, axes, corner = self._attention() if self.is_chained else self._product()
        narrow = self.sum == "f32" and draft.chance(0.4)
        output = self._matrix(draft.pick("f16", "bf16") if narrow else self.sum, *axes, is_output=True)
        add = "arith.addf" if is_float(self.sum) else "arith.addi"
        if draft.chance(0.15):
            x = draft.apply(add, x, self._operand(axes, False, self.sum)(*corner))
        elif output not in self.descriptors and draft.chance(0.15):
            x = draft.apply(add, x, draft.convert(self._load(output, axes, corner), self.sum))
            self.parameters.alias(output)
        return self._finish(output, draft.convert(x, output.scalar), axes, corner)

    def saturating_kernel(self) -> Kernel:
        """About half of the sums pass the limit of i32. No product is negative, so their order is free."""
        draft, m, n, k = self.draft, self.m, self.n, self.k
        corner, zero = [self._start("x", m), self._start("y", n)], self.ints.number(0)
        a, b = self._operand([m, k], False)(corner[0], zero), self._operand([k, n], True)(zero, corner[1])
        for buffer in self.parameters.buffers:
            buffer.contents = 0, 127
        room, shape = k.block * 64 * 64, (m.block, n.block)
        start = draft.constant(limits("i32")[1] - room, "i32", shape)
        product = self._dot(a, b, draft.constant(0, "i32", shape))
        exact = draft.apply("arith.addi", draft.with_constant("arith.minsi", product, room), start)
        output = self._matrix("i32", m, n, is_output=True)
        self.parameters.zeros.append(output.pointers[0].name[1:])
        return self._finish(output, draft.apply("arith.xori", self._dot(a, b, start), exact), [m, n], corner)

    def _finish(self, output: Buffer, x: Val, axes: list[_Axis], corner: list[Int]) -> Kernel:
        draft = self.draft
        if (descriptor := self.descriptors.get(output)) is not None:
            at = f"{descriptor}[{names([start.value for start in corner])}]"
            draft.line(f"tt.descriptor_store {at}, {x} : !tt.tensordesc{descriptor.scalar}, {x.type}")
        else:
            pointers, mask = self._block(output.pointers[-1], axes, corner, 0)
            draft.line(f"tt.store {names([pointers, x, *filter(None, [mask])])} : {pointers.type}")
        return self.parameters.kernel(self.grids)
