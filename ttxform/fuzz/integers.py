"""Integer expressions whose range is tracked, so that the buffers can be made to fit them."""

from collections.abc import Callable
from typing import NamedTuple

from ttxform.fuzz.draft import BITS, Draft, Shape, Val


class Int(NamedTuple):
    value: Val
    low: int
    high: int

    @property
    def size(self) -> int:
        return max(-self.low, self.high)


def limits(scalar: str) -> tuple[int, int]:
    return -(1 << BITS[scalar] - 1), (1 << BITS[scalar] - 1) - 1


def fitted(value: Val, low: int, high: int) -> Int:
    """What does not fit the type wraps, and may then be anything."""
    least, most = limits(value.scalar)
    return Int(value, low, high) if least <= low and high <= most else Int(value, least, most)


def _corners(function: Callable[[int, int], int]) -> Callable[[Int, Int], tuple[int, int]]:
    def bounds(a: Int, b: Int) -> tuple[int, int]:
        corners = [function(x, y) for x in (a.low, a.high) for y in (b.low, b.high)]
        return min(corners), max(corners)

    return bounds


# Divisors are positive. The second operand of an `and`, an unsigned remainder or a shift is not negative.
_BOUNDS: dict[str, Callable[[Int, Int], tuple[int, int]]] = {
    "addi": _corners(int.__add__),
    "subi": _corners(int.__sub__),
    "muli": _corners(int.__mul__),
    "minsi": _corners(min),
    "maxsi": _corners(max),
    "shli": _corners(int.__lshift__),
    "shrsi": _corners(int.__rshift__),
    "divsi": _corners(lambda x, y: abs(x) // y * (1 if x >= 0 else -1)),
    "remsi": lambda a, b: (max(min(a.low, 0), 1 - b.high), min(max(a.high, 0), b.high - 1)),
    "remui": lambda _, b: (0, b.high - 1),
    "andi": lambda _, b: (0, b.high),
    "xori": lambda a, b: (
        -(min(a.low, b.low) < 0) << max(a.size, b.size).bit_length(),
        (1 << max(a.size, b.size).bit_length()) - 1,
    ),
}
_NEUTRAL = {"addi": 0, "subi": 0, "muli": 1}


class Integers:
    """Arithmetic that takes numbers for constants, and splats and widens operands to fit each other."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft

    def number(self, number: int, scalar: str = "i32", shape: Shape = ()) -> Int:
        return Int(self.draft.constant(number, scalar, shape), number, number)

    def range(self, length: int) -> Int:
        return Int(self.draft.range(length), 0, length - 1)

    def program(self, axis: str, count: int) -> Int:
        return Int(self.draft.emit(f"tt.get_program_id {axis} : i32", "i32", ()), 0, count - 1)

    def cast(self, x: Int, scalar: str) -> Int:
        return fitted(self.draft.convert(x.value, scalar), x.low, x.high)

    def along(self, x: Int, axis: int, shape: Shape) -> Int:
        spread = self.draft.along(x.value, axis, shape) if x.value.shape else self.draft.splat(x.value, shape)
        return x._replace(value=spread)

    def apply(self, op: str, a: Int | int, b: Int | int) -> Int:
        if isinstance(a, Int) and isinstance(b, int) and b == _NEUTRAL.get(op):
            return a
        if isinstance(b, Int) and isinstance(a, int) and a == _NEUTRAL.get(op) and op != "subi":
            return b
        a, b = self._alike(a, b)
        return fitted(self.draft.apply(f"arith.{op}", a.value, b.value), *_BOUNDS[op](a, b))

    def add(self, a: Int | int, b: Int | int) -> Int | int:
        return a + b if isinstance(a, int) and isinstance(b, int) else self.apply("addi", a, b)

    def multiply(self, a: Int | int, b: Int | int) -> Int | int:
        if isinstance(a, int) and isinstance(b, int):
            return a * b
        return 0 if 0 in (a, b) else self.apply("muli", a, b)

    def compare(self, predicate: str, a: Int | int, b: Int | int) -> Val:
        a, b = self._alike(a, b)
        return self.draft.compare(predicate, a.value, b.value)

    def select(self, condition: Val, a: Int | int, b: Int | int) -> Int:
        a, b = self._alike(a, b, condition.shape)
        return Int(self.draft.select(condition, a.value, b.value), min(a.low, b.low), max(a.high, b.high))

    def _alike(self, a: Int | int, b: Int | int, shape: Shape = ()) -> list[Int]:
        values = [x.value for x in (a, b) if isinstance(x, Int)]
        scalar = max((x.scalar for x in values), key=BITS.__getitem__, default="i32")
        shape = max([shape, *(x.shape for x in values)], key=len)
        return [
            self.number(x, scalar, shape)
            if isinstance(x, int)
            else x._replace(value=self.draft.splat(self.draft.convert(x.value, scalar), shape))
            for x in (a, b)
        ]
