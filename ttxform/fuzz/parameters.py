"""A kernel's parameters, added as it needs them, and the two launches that give them values.

The first launch has the sizes that pass the guards of fast paths, and the second has awkward ones.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ttxform.fuzz.draft import BITS, Draft, Val, is_float
from ttxform.fuzz.integers import Int, limits

FLOAT_BOUND = 4
"""Float buffers start with whole numbers of at most this size."""
Program = tuple[int, int, int]
Owner = Callable[[int, int], Program]
"""From the number of a launch and an element of a buffer to the one program that may write it."""

_FP8 = {"f8E4M3FN": "fp8e4nv", "f8E5M2": "fp8e5", "f8E4M3FNUZ": "fp8e4b8", "f8E5M2FNUZ": "fp8e5b16"}


class Kernel(NamedTuple):
    text: str
    launches: list[dict[str, Any]]
    """In the form of `launch.json`."""
    owners: Mapping[str, Owner] = {}
    """For each buffer that may be written."""
    strains_rules: bool = False
    """It need only be right if Triton's build is."""
    zeros: Sequence[str] = ()
    """Buffers that get the difference between an op's result and exact arithmetic."""
    waits: bool = False
    """It spins on a flag for as long as that takes."""
    announced: tuple[int, int] | None = None
    """The places among the parameters of a flag, and of data that may be read only after polling it."""


def launch_dtype(scalar: str) -> str:
    return _FP8.get(scalar) or (scalar.replace("f", "fp") if scalar[0] == "f" else scalar)


@dataclass(eq=False)
class Buffer:
    scalar: str
    owner: Owner | None
    """None if it is never written."""
    contents: tuple[int, int]
    """The least and the greatest number that it starts with."""
    aligned: bool
    pointers: list[Val] = field(default_factory=list)
    """The parameters that point to it. More than one makes the call an update in place."""
    low: int = 0
    high: int = 0
    """Between these elements, counted from the pointers, lie all that are accessed."""

    def reach(self, low: int, high: int) -> None:
        self.low, self.high = min(self.low, low), max(self.high, high)


class Parameters:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self.buffers: list[Buffer] = []
        self.strains_rules = self.waits = False
        self.zeros: list[str] = []
        self.announced: tuple[Buffer, Buffer] | None = None
        self._integers: list[tuple[Val, Sequence[int]]] = []

    def integer(self, first: int, second: int, *, scalar: str = "i32") -> Int:
        value = Val(f"%n{len(self._integers)}", scalar, ())
        self._integers.append((value, (first, second)))
        return Int(value, min(first, second), max(first, second))

    def buffer(self, scalar: str, owner: Owner | None = None, aligned: bool = True) -> Buffer:
        contents = (
            (-FLOAT_BOUND, FLOAT_BOUND) if is_float(scalar) else limits("i8" if scalar == "i8" else "i16")
        )
        self.buffers.append(buffer := Buffer(scalar, owner, contents, aligned))
        self.alias(buffer)
        return buffer

    def alias(self, buffer: Buffer) -> Val:
        count = sum(len(other.pointers) for other in self.buffers)
        buffer.pointers.append(Val(f"%p{count}", f"!tt.ptr<{buffer.scalar}>", ()))
        return buffer.pointers[-1]

    def _place(self, buffer: Buffer) -> int:
        return sum(len(other.pointers) for other in self.buffers[: self.buffers.index(buffer)])

    def kernel(self, grids: Sequence[Sequence[int]]) -> Kernel:
        """Marks multiples of 16 as Triton does. In the second launch, aliases may be buffers of their own."""
        marked = [(pointer, buffer.aligned) for buffer in self.buffers for pointer in buffer.pointers]
        marked += [(value, not any(n % 16 for n in numbers)) for value, numbers in self._integers]
        spelled = [f"{x}: {x.scalar}" + " {tt.divisibility = 16 : i32}" * mark for x, mark in marked]
        owners: dict[str, Owner] = {}
        launches = [
            self._launch(number, grid, number > 0 and self._draft.chance(0.5), owners)
            for number, grid in enumerate(grids)
        ]
        text = self._draft.text(spelled)
        places = self.announced and (self._place(self.announced[0]), self._place(self.announced[1]))
        return Kernel(text, launches, owners, self.strains_rules, self.zeros, self.waits, places)

    def _launch(
        self, number: int, grid: Sequence[int], apart: bool, owners: dict[str, Owner]
    ) -> dict[str, Any]:
        arguments, buffers = list[dict[str, Any]](), dict[str, Any]()
        for buffer in self.buffers:
            origin = -(buffer.low // 16) * 16 + (not buffer.aligned) * (64 // BITS[buffer.scalar] - 1 or 1)
            for pointer in buffer.pointers:
                name = (pointer if apart else buffer.pointers[0]).name[1:]
                arguments.append({"name": pointer.name[1:], "buffer": name, "offset": origin})
                buffers[name] = {
                    "dtype": launch_dtype(buffer.scalar),
                    "numel": origin + buffer.high + 1,
                    "fill": {"randint": [buffer.contents[0], buffer.contents[1] + 1]},
                }
                if (owner := buffer.owner) is not None:
                    owners[name] = lambda launch, at, owner=owner, origin=origin: owner(launch, at - origin)
        arguments += [{"name": x.name[1:], "value": numbers[number]} for x, numbers in self._integers]
        return {"grid": list(grid), "args": arguments, "buffers": buffers}
