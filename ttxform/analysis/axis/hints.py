"""The attributes that state axis facts in the IR."""

from collections.abc import Mapping

from xdsl.ir import Attribute, Operation

from ttxform.analysis.axis.info import Axis, AxisInfo, plain_info, power_of_two_in
from ttxform.dialects.tt import HINTS
from ttxform.ir.constants import DenseAttr, dense, splat_raw
from ttxform.ir.types import TensorType, i32

LARGEST_HINT = 1 << 30


def hint_vector(hint: Attribute | None, rank: int) -> tuple[int, ...] | None:
    """The entries of a hint; None for one that is absent or makes no sense."""
    numbers = hint.elements() if isinstance(hint, DenseAttr) else (splat_raw(hint) or 0,)
    return numbers if len(numbers) == rank and min(numbers) > 0 else None


def has_hints(attributes: Mapping[str, Attribute]) -> bool:
    return not attributes.keys().isdisjoint(HINTS)


def states_all(op: Operation) -> bool:
    return all(name in op.attributes for name in HINTS)


def with_hints(info: AxisInfo, attributes: Mapping[str, Attribute], step: int | None = None) -> AxisInfo:
    """Replaces each vector by its hint, which is all that Triton does.

    Given the `step` of a run, shorter runs also lower divisibility, and only powers of two count.
    """
    rank = len(info.axes)
    vectors = [hint_vector(attributes[name], rank) if name in attributes else None for name in HINTS]
    axes = info.axes
    if step:
        vectors = [vector and tuple(map(power_of_two_in, vector)) for vector in vectors]
        if vectors[0]:
            axes = [axis.cut(length, step) for axis, length in zip(axes, vectors[0])]
    columns = [hinted or known for hinted, known in zip(vectors, zip(*axes))]
    return plain_info(map(Axis, *columns), info.value)


def write_hints(op: Operation, info: AxisInfo) -> None:
    """Makes every later axis analysis, Triton's too, believe exactly `info` about the results of `op`."""
    vector = TensorType(i32, (len(info.axes),))
    for name, numbers in zip(HINTS, zip(*info.axes)):
        op.attributes[name] = dense(vector, [min(number, LARGEST_HINT) for number in numbers])
