"""Launches near a given one, on which masks and small terms matter.

Real sizes are mostly multiples of the block and real grids end with the data, so that no mask does
anything, and one block often covers a whole row. Next to data of size 1, an epsilon vanishes and no
threshold is reached.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import takewhile

import numpy as np

from ttxform.dialects import tt
from ttxform.interp.groups import Program
from ttxform.interp.invent import argument_hint
from ttxform.interp.launch import Launch, Tiled, module_of, parameter_names
from ttxform.interp.memory import BufferSpec, Random
from ttxform.ir.types import is_int
from ttxform.ir.walk import find_all

_ROOM, _MOST = 1 << 16, 1 << 28
"""Elements. A buffer under 2 GiB must stay so, as its argument may promise that."""
_TRIED_PROGRAMS = 6

Variant = tuple[Launch, list[Program]]


def _resized(function: tt.FuncOp, launch: Launch, resize: Callable[[int, int], int]) -> Iterator[Variant]:
    """`resize` takes a size or stride, and what it must stay a multiple of.

    The second variant spares small numbers, which may be counts of heads that the grid depends on.
    """
    parameters = zip(parameter_names(function), function.function_type.inputs, function.argument_attributes())
    # After a descriptor, arguments and parameters may no longer pair up.
    paired = takewhile(lambda pair: not isinstance(pair[0], Tiled), zip(launch.arguments, parameters))
    sizes = [
        (index, name, old, argument_hint(attributes, "divisibility")[0])
        for index, (old, (name, of, attributes)) in enumerate(paired)
        if isinstance(old, int) and is_int(of)
    ]
    singles: list[Variant] = []
    for chosen in dict.fromkeys(tuple(size for size in sizes if size[2] >= least) for least in (32, 128)):
        arguments = list(launch.arguments)
        for index, _, old, multiple in chosen:
            arguments[index] = resize(old, multiple)
        if changes := ", ".join(f"{name} = {arguments[index]}" for index, name, *_ in chosen):
            summary = f"a ragged variant of the launch: {changes}"
            variant = replace(launch, arguments=arguments, summary=summary)
            yield variant, launch.sampled_programs(2)
            singles += [(variant, [program]) for program in launch.sampled_programs(_TRIED_PROGRAMS)]
    # Other sizes can send the last program astray, and the first may have nothing to store.
    yield from singles


def _with_room(launch: Launch, factor: int) -> Launch:
    def roomy(buffer: BufferSpec) -> BufferSpec:
        return replace(buffer, size=min(factor * buffer.size + _ROOM, max(buffer.size, _MOST)))

    return replace(
        launch, buffers=[b if isinstance(b.fill, np.ndarray) else roomy(b) for b in launch.buffers]
    )


def _overhanging(launch: Launch, axis: int) -> Iterator[Variant]:
    """One more program along `axis`."""
    grid = tuple(extent + (dim == axis) for dim, extent in enumerate(launch.grid))
    summary = f"the launch with longer buffers and a grid of {'x'.join(map(str, grid))}"
    longer = replace(_with_room(launch, 2), grid=grid, summary=summary)
    extra = tuple(extent - 1 if dim == axis else 0 for dim, extent in enumerate(grid))
    yield longer, [(0, 0, 0), extra]


def _refilled(launch: Launch, fill: Random, what: str) -> Iterator[Variant]:
    if (changed := launch.with_floats(fill)) is not launch:
        variant = replace(changed, summary=f"the launch with {what} for its random floats")
        yield from ((variant, [program]) for program in launch.sampled_programs(_TRIED_PROGRAMS))


def variants(function: tt.FuncOp, launch: Launch) -> Iterator[Iterator[Variant]]:
    """Each kind of variant, as alternatives of which the first that runs is enough."""
    module = module_of(function)
    if any(op.access_mask is not None for op in find_all(module, tt.PointerAccessOp)):
        yield _resized(function, launch, lambda old, multiple: old - (multiple if multiple > 1 else 3))
        yield _resized(
            function, launch, lambda old, multiple: max(multiple, min(old // 3, 41) // multiple * multiple)
        )
        yield _resized(function, _with_room(launch, 8), lambda old, multiple: 2 * old + multiple)
        for axis in sorted({op.axis for op in find_all(module, tt.GetProgramIdOp)}):
            yield _overhanging(launch, "xyz".index(axis))
    yield _refilled(launch, Random("uniform", 2**-12, 2**-9), "numbers near 0.001")
    yield _refilled(launch, Random("uniform", 0, 0), "zeros")
    yield _refilled(launch, Random("uniform", -24, 24), "numbers of up to 24")
