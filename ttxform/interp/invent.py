"""Makes up launches for a function of which only the signature is known.

Buffers reach far to both sides, since nothing says how large they should be. Arguments keep what
their attributes promise and no more: a pointer without `tt.divisibility` is not aligned.
"""

import operator
from collections.abc import Callable, Iterator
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
from ttxform.interp.roles import Roles, roles_of
from ttxform.interp.stops import Unsupported
from ttxform.ir.constants import DenseAttr, splat_raw
from ttxform.ir.types import TensorType, element_type
from ttxform.ir.walk import find_all

# Any 32-bit index into 8-byte elements stays inside.
_REACH = 1 << 34
_CONFINED = 1 << 26
WIDE_GRID = 1 << 15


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
# In a call in place, the input and the output have the same strides.
_EQUAL = Style(range(272, 273), range(4))
_LARGE = Style(range(4097, 9000, 2), range(16)), Style(range(4112, 9000, 32), range(16))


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


def _launch(function: tt.FuncOp, style: Style, seed: int, counts: tuple[int, ...] = (3, 2, 2)) -> Launch:
    axes = {op.axis for op in find_all(module_of(function), tt.GetProgramIdOp)}
    grid = tuple(count if axis in axes else 1 for axis, count in zip("xyz", counts))
    inventor = _Inventor(style, seed)
    parameters = zip(parameter_names(function), function.function_type.inputs, function.argument_attributes())
    try:
        arguments: list[Any] = [inventor.argument(*parameter) for parameter in parameters]
    except Unsupported as stop:
        raise stop.at(function) from None
    return Launch(grid, arguments, inventor.buffers)


def _summarized(function: tt.FuncOp, launch: Launch) -> Launch:
    facts = [f"a made-up launch: grid {'x'.join(map(str, launch.grid))}"]
    for name, value in zip(parameter_names(function), launch.arguments):
        if isinstance(value, (int, float)):
            facts.append(f"{name} = {value}")
        elif isinstance(value, Pointer) and value.buffer != name:
            facts.append(f"{name} = {value.buffer}")
    return replace(launch, summary=", ".join(facts))


def invent_launches(function: tt.FuncOp) -> Iterator[Launch]:
    """A few launches of different character: ragged sizes, round ones, small ones, negative data, zeros."""
    return (_summarized(function, _launch(function, style, seed)) for seed, style in enumerate(STYLES))


def invent_edge_launches(function: tt.FuncOp) -> Iterator[list[Launch]]:
    """Calls in place, negative and wrapping integers, a large grid, and sizes that fill large tiles.

    Each comes with an alternative that has shorter loops, in case it takes too long.
    """
    roles, everything = roles_of(function), set(range(len(function.args)))
    plain, seed = _launch(function, _EQUAL, 0), len(STYLES)
    launches = list(_in_place(plain, roles))
    signed = everything - roles.bounded - roles.conditions
    if (negative := _with_integers(function, plain, signed, lambda _: range(-300, -30))) is not None:
        launches.append(negative)
    wide = _confined(_launch(function, STYLES[0], seed, (WIDE_GRID, 2, 2)))
    wrapping = _with_integers(function, wide, everything - roles.bounded - roles.offsets, _near_overflow)
    if wrapping is not None or wide.grid[0] > 1:
        launches.append(wrapping or wide)
    if any(isinstance(plain.arguments[n], int) for n in roles.conditions | roles.bounded) and plain.buffers:
        launches += [_confined(_launch(function, style, seed)) for style in _LARGE]
    for launch in launches:
        scalars = {n for n in roles.bounded if type(launch.arguments[n]) is int}
        shorter = _with_integers(function, launch, scalars, lambda _: range(16, 32))
        yield [
            _summarized(function, replace(x, is_edge_case=True)) for x in (launch, shorter) if x is not None
        ]


def _in_place(launch: Launch, roles: Roles) -> Iterator[Launch]:
    """The first output in the place of the first input; then one buffer for all pointers of a type."""
    specs = {spec.name: spec for spec in launch.buffers}
    kinds: dict[object, dict[int, Pointer]] = {}
    for n, given in enumerate(launch.arguments):
        if isinstance(given, Pointer) and isinstance(given.offset, int) and n in roles.read | roles.written:
            kinds.setdefault((specs[given.buffer].dtype, specs[given.buffer].margin), {})[n] = given
    alike = [kind for kind in kinds.values() if len(kind) > 1 and roles.written & kind.keys()]
    pairs = [
        {n: kind[n] for n in (min(roles.written & kind.keys()), min(inputs))}
        for kind in alike
        if (inputs := kind.keys() - roles.written)
    ]
    for groups in filter(None, [pairs, alike] if pairs != alike else [alike]):
        # The pointer with the most alignment keeps the promises of all.
        same = {n: max(group.values(), key=lambda pointer: pointer.offset) for group in groups for n in group}
        yield replace(launch, arguments=[same.get(n, given) for n, given in enumerate(launch.arguments)])


def _near_overflow(dtype: DType) -> range:
    largest = np.iinfo(dtype).max
    return range(largest - min(largest // 2, 200), largest)


def _with_integers(
    function: tt.FuncOp, launch: Launch, chosen: set[int], values: Callable[[DType], range]
) -> Launch | None:
    """The chosen scalars come from `values`, and the chosen buffers reach as far on both sides of 0."""
    arguments, specs, chooser = list(launch.arguments), {b.name: b for b in launch.buffers}, Chooser(0)
    for n in sorted(chosen):
        given, of = arguments[n], function.function_type.inputs[n]
        if type(given) is int:
            multiple = max(argument_hint(function.argument_attributes()[n], "divisibility"))
            arguments[n] = (
                max(chooser.choice(values(dtype_of(of))), np.iinfo(dtype_of(of)).min) // multiple * multiple
            )
        elif isinstance(given, Pointer) and (spec := specs[given.buffer]).dtype.kind == "i":
            reach = abs(values(spec.dtype).start)
            specs[spec.name] = replace(spec, fill=Random("randint", -reach, reach))
    changed = replace(launch, arguments=arguments, buffers=list(specs.values()))
    is_same = changed.buffers == launch.buffers and all(map(operator.is_, arguments, launch.arguments))
    return None if is_same else changed


def _confined(launch: Launch) -> Launch:
    """An index that overflows then mostly faults, and the launch is left out, as passes may ignore it."""
    return replace(
        launch, buffers=[replace(b, size=min(b.size, _CONFINED), margin=0) for b in launch.buffers]
    )
