"""A kernel that is being written: its text so far, the values in scope, and ops that need no choice."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import inf, prod
from random import Random
from typing import NamedTuple, TypeVar

Shape = tuple[int, ...]
T = TypeVar("T")

BITS = {"i1": 1, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "f16": 16, "bf16": 16, "f32": 32, "f64": 64}
BITS |= dict.fromkeys(("f8E4M3FN", "f8E5M2", "f8E4M3FNUZ", "f8E5M2FNUZ"), 8)


def is_float(scalar: str) -> bool:
    return scalar[0] != "i"


def spell(scalar: str, shape: Shape) -> str:
    return f"tensor<{'x'.join(map(str, shape))}x{scalar}>" if shape else scalar


class Val(NamedTuple):
    name: str
    scalar: str
    shape: Shape
    bound: float = inf
    """If finite, every element is a whole number of at most this size."""

    def __str__(self) -> str:
        return self.name

    @property
    def type(self) -> str:
        return spell(self.scalar, self.shape)


def names(values: Sequence[Val]) -> str:
    return ", ".join(map(str, values))


def types(values: Sequence[Val]) -> str:
    return ", ".join(value.type for value in values)


class Draft:
    def __init__(self, seed: int, sharing: float = 0.85) -> None:
        self.random = Random(seed)
        self.sharing = sharing
        """How often a repeated op is reused. The rest are left for CSE."""
        self.lines: list[str] = []
        self.functions: list[str] = []
        self.values: list[Val] = []
        """Data in scope, for reuse."""
        self.counters: list[Val] = []
        """The induction variables in scope; each is within its `bound` of 0."""
        self.buffers: dict[str, str] = {}
        """The pointer parameters used so far, with their element types."""
        self.described: list[str] = []
        """Those that a descriptor is made of, and so must be aligned."""
        self.extents = [self.pick(*sizes) for sizes in ((2, 8, 16, 16, 32, 64), (4, 16, 32), (16, 32))]
        self.never_backwards = self.chance(0.4)
        """No offset is negative, so the pointers can carry `tt.pointer_range`."""
        self.is_tiled = self.chance(0.4)
        """Accesses share their coordinates and bounds, as in kernels that people write."""
        self.limits: dict[int, str | int] = {}
        """Then, for each length of an axis, the parameter or number at which it is cut off."""
        self.tile_loop: tuple[int, Val] | None = None
        """The length that the enclosing loop steps by, and its induction variable."""
        self.fuel = self.random.randint(3, 14)
        """How many more data ops may be made."""
        self.stores = 0
        self._made: dict[str, Val] = {}
        self._count = 0
        self._depth = 1

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.random.choices(list(weights), list(weights.values()))[0]

    def fresh(self, scalar: str, shape: Shape = (), bound: float = inf) -> Val:
        self._count += 1
        return Val(f"%v{self._count}", scalar, shape, bound)

    def line(self, text: str) -> None:
        self.lines.append("  " * self._depth + text)

    def emit(self, text: str, scalar: str, shape: Shape, bound: float = inf) -> Val:
        """`TYPE` in the text stands for the result's."""
        text = text.replace("TYPE", spell(scalar, shape))
        if text in self._made and not text.startswith(("tt.load", "tt.atomic")) and self.chance(self.sharing):
            return self._made[text]
        result = self._made[text] = self.fresh(scalar, shape, bound)
        self.line(f"{result} = {text}")
        return result

    @contextmanager
    def region(self, opening: str, closing: str = "}") -> Iterator[None]:
        self.line(opening)
        values, counters, made = len(self.values), len(self.counters), dict(self._made)
        self._depth += 1
        yield
        self._depth, self._made = self._depth - 1, made
        del self.values[values:], self.counters[counters:]
        if closing:
            self.line(closing)

    def function(self, parameters: Sequence[Val], body: Callable[[], Val], marks: str = "") -> str:
        """Writes a private function, and returns its name."""
        outer = self.lines, self._depth, self._made
        self.lines, self._depth, self._made = [], 1, {}
        result = body()
        name = f"@helper{len(self.functions)}"
        signature = ", ".join(f"{value}: {value.type}" for value in parameters)
        head = f"tt.func private {name}({signature}) -> {result.type}{marks} {{"
        self.functions.append("\n".join([head, *self.lines, f"  tt.return {result} : {result.type}", "}"]))
        self.lines, self._depth, self._made = outer
        return name

    def constant(self, number: float, scalar: str, shape: Shape = ()) -> Val:
        text = (
            str(bool(number)).lower()
            if scalar == "i1"
            else repr(float(number) if is_float(scalar) else number)
        )
        text = f"dense<{text}> : TYPE" if shape else text if scalar == "i1" else f"{text} : TYPE"
        return self.emit(f"arith.constant {text}", scalar, shape, abs(number) if number % 1 == 0 else inf)

    def apply(self, op: str, *operands: Val, bound: float = inf) -> Val:
        """An op whose operands and result have one type."""
        return self.emit(f"{op} {names(operands)} : TYPE", operands[0].scalar, operands[0].shape, bound)

    def with_constant(self, op: str, x: Val, number: float, bound: float = inf) -> Val:
        return self.apply(op, x, self.constant(number, x.scalar, x.shape), bound=bound)

    def compare(self, predicate: str, a: Val, b: Val) -> Val:
        return self.emit(
            f"arith.cmp{'f' if is_float(a.scalar) else 'i'} {predicate}, {a}, {b} : {a.type}", "i1", a.shape
        )

    def select(self, condition: Val, a: Val, b: Val) -> Val:
        spelled = f"{condition.type}, TYPE" if condition.shape else "TYPE"
        return self.emit(
            f"arith.select {condition}, {a}, {b} : {spelled}", a.scalar, a.shape, max(a.bound, b.bound)
        )

    def cast(self, op: str, x: Val, scalar: str, bound: float = inf) -> Val:
        return self.emit(f"arith.{op} {x} : {x.type} to TYPE", scalar, x.shape, bound)

    def convert(self, x: Val, scalar: str) -> Val:
        """Converts to any other number type. A float that becomes an integer must fit it."""
        if x.scalar == scalar:
            return x
        widens = BITS[x.scalar] < BITS[scalar]
        if not is_float(x.scalar):
            return self.cast(
                "sitofp" if is_float(scalar) else "extsi" if widens else "trunci", x, scalar, x.bound
            )
        if not is_float(scalar):
            return self.cast("fptosi", x, scalar, x.bound)
        if BITS[x.scalar] == BITS[scalar]:
            return self.convert(self.convert(x, "f32"), scalar)
        return self.cast("extf" if widens else "truncf", x, scalar, x.bound)

    def view(self, op: str, x: Val, shape: Shape, middle: str = "") -> Val:
        return self.emit(f"tt.{op} {x}{middle} : {x.type} -> TYPE", x.scalar, shape, x.bound)

    def splat(self, x: Val, shape: Shape) -> Val:
        return x if x.shape == shape else self.view("splat", x, shape)

    def along(self, x: Val, axis: int, shape: Shape) -> Val:
        """A vector, repeated along all other axes of `shape`."""
        for new in (d for d in range(len(shape)) if d != axis):
            x = self.view("expand_dims", x, (*x.shape[:new], 1, *x.shape[new:]), f" {{axis = {new} : i32}}")
        return x if x.shape == shape else self.view("broadcast", x, shape)

    def range(self, length: int, start: int = 0) -> Val:
        text = f"tt.make_range {{end = {start + length} : i32, start = {start} : i32}} : TYPE"
        return self.emit(text, "i32", (length,), start + length)

    def text(self, parameters: Sequence[str]) -> str:
        head = f"tt.func public @kernel({', '.join(parameters)}) {{"
        return "\n".join([head, *self.lines, "  tt.return", "}", *self.functions]) + "\n"

    def shape(self) -> Shape:
        rows, columns, depth = self.extents
        flat, cube = (prod((rows, columns)),), (2, rows // 2, columns)
        return self.pick(
            (), (rows,), (columns,), flat, cube, (rows, depth), (columns, rows), *[(rows, columns)] * 5
        )
