"""Tells whether IR has changed, whoever changed it, for a fraction of what a sweep of patterns costs."""

from itertools import chain
from operator import attrgetter
from typing import Any

from xdsl.ir import Operation

_TYPE = attrgetter("_type")


def snapshot(ops: list[Operation]) -> list[list[Any]]:
    """Equals a later one if the ops are the same in order, block, operands, types and attributes."""

    def each(field: str) -> list[Any]:
        return list(map(attrgetter(field), ops))

    operands = list(map(tuple, each("_operands")))
    types = map(_TYPE, chain.from_iterable(operands + each("results")))
    return [
        ops,
        each("parent"),
        operands,
        list(types),
        list(map(dict, each("properties") + each("attributes"))),
    ]
