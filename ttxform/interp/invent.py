"""Makes up launches for a function of which only the signature is known.

Buffers reach far to both sides, since nothing says how large they should be. Arguments keep what
their attributes promise and no more: a pointer without `tt.divisibility` is not aligned.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import prod
from random import Random as Chooser
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import Attribute

from ttxform.dialects import tt
from ttxform.interp.launch import Argument, Launch, Pointer, Tiled, module_of, parameter_names
from ttxform.interp.memory import BufferSpec, Random
from ttxform.interp.numbers import BOOL, DType, Value, dtype_of, is_float
from ttxform.interp.stops import Unsupported
from ttxform.ir.constants import DenseAttr, splat_raw
from ttxform.ir.types import TensorType, element_type
from ttxform.ir.walk import find_all

# Any 32-bit index into 8-byte elements stays inside.
_REACH = 1 << 34


class Style(NamedTuple):
    sizes: range
    integers: range
    """The contents of integer buffers and tensors."""
    floats: Random = Random("normal")


STYLES = (
    Style(range(33, 300, 2), range(16)),
    Style(range(128, 513, 128), range(100), Random("uniform", 0.25, 2)),
    Style(range(2, 9), range(4)),
    Style(range(9, 80), range(-100, 100)),
    Style(range(3), range(2)),
)


def argument_hint(attributes: dict[str, Attribute], name: str, rank: int = 1) -> tuple[int, ...]:
    hint = attributes.get(f"tt.{name}")
    given = hint.elements() if isinstance(hint, DenseAttr) else (splat_raw(hint) or 1,) * rank
    return tuple(max(value, 1) for value in given)


@dataclass
class _Inventor:
    style: Style
    seed: int
    buffers: list[BufferSpec] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.chooser = Chooser(self.seed)

    def contents(self, dtype: DType) -> Random:
        integers = range(2) if dtype == BOOL else self.style.integers
        drawn = self.style.floats if is_float(dtype) else Random("randint", integers.start, integers.stop)
        return replace(drawn, seed=self.seed)

    def buffer(self, name: str, dtype: DType, attributes: dict[str, Attribute]) -> None:
        size, margin = ((1 << 31) - 1, 0) if "tt.pointer_range" in attributes else (_REACH, _REACH)
        self.buffers.append(BufferSpec(name, dtype, size // dtype.itemsize, self.contents(dtype), margin))

    def argument(self, name: str, of: Attribute, attributes: dict[str, Attribute]) -> Argument:
        multiple = max(argument_hint(attributes, "divisibility"))
        if isinstance(of, tt.TensorDescType):
            self.buffer(name, dtype_of(of.element_type), attributes)
            shape = tuple(self.chooser.choice(self.style.sizes) + extent // 2 for extent in of.dims)
            padded = (*shape[:-1], -(-shape[-1] // 16) * 16)
            return Tiled(Pointer(name), shape, tuple(prod(padded[d + 1 :]) for d in range(len(shape))))
        if tt.is_pointer(of):
            dtype = dtype_of(tt.pointee_type(element_type(of)))
            self.buffer(name, dtype, attributes)
            step = max(multiple // dtype.itemsize, 1)
            if isinstance(of, TensorType):
                return Pointer(name, step + self.runs(of, attributes, step, distinct=True))
            return Pointer(name, step)
        dtype = dtype_of(of)
        if isinstance(of, TensorType):
            if attributes.keys() & {"tt.divisibility", "tt.contiguity", "tt.constancy"} and not is_float(
                dtype
            ):
                return self.runs(of, attributes, multiple, distinct=False)
            if dtype.kind == "i" and self.style.integers.start == 0 and self.seed % 2:
                return self.runs(of, attributes, 1, distinct=True)
            return self.contents(dtype).draw(dtype, of.size, self.chooser.getrandbits(32)).reshape(of.dims)
        if is_float(dtype):
            return round(self.chooser.uniform(0.25, 2), 2)
        if dtype == BOOL:
            return self.seed % 2 == 0 if self.seed < 2 else self.chooser.random() < 0.5
        return -(-self.chooser.choice(self.style.sizes) // multiple) * multiple % (1 << 8 * dtype.itemsize)

    def runs(
        self, tensor: TensorType, attributes: dict[str, Attribute], multiple: int, distinct: bool
    ) -> Value:
        """Integers that count up or repeat in runs as long as the hints say, and are otherwise unrelated."""
        counting, repeating = (
            argument_hint(attributes, name, tensor.rank) for name in ("contiguity", "constancy")
        )
        lengths = [max(pair) for pair in zip(counting, repeating)]
        counts = [-(-extent // length) for extent, length in zip(tensor.dims, lengths)]
        source = np.random.default_rng(self.chooser.getrandbits(32))
        starts = source.permutation(prod(counts)) if distinct else source.integers(0, 16, prod(counts))
        positions = np.indices(tensor.dims, sparse=True)
        first = starts.reshape(counts)[tuple(at // length for at, length in zip(positions, lengths))]
        return first * max(multiple, *counting) + sum(at % run for at, run in zip(positions, counting))


def invent_launches(function: tt.FuncOp) -> Iterator[Launch]:
    """A few launches of different character: ragged sizes, round ones, small ones, negative data, zeros."""
    axes = {op.axis for op in find_all(module_of(function), tt.GetProgramIdOp)}
    grid = tuple(count if axis in axes else 1 for axis, count in zip("xyz", (3, 2, 2)))
    names = parameter_names(function)
    for seed, style in enumerate(STYLES):
        inventor = _Inventor(style, seed)
        parameters = zip(names, function.function_type.inputs, function.argument_attributes())
        try:
            arguments: list[Any] = [inventor.argument(*parameter) for parameter in parameters]
        except Unsupported as stop:
            raise stop.at(function) from None
        scalars = [
            f"{name} = {value}" for name, value in zip(names, arguments) if isinstance(value, (int, float))
        ]
        summary = ", ".join([f"a made-up launch: grid {'x'.join(map(str, grid))}", *scalars])
        yield Launch(grid, arguments, inventor.buffers, summary)
