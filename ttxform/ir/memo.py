"""Remembers what was computed about an op, for all ops like it. Kernels repeat a few hundred kinds."""

from collections.abc import Callable, Hashable
from operator import attrgetter
from typing import Any, Generic, TypeVar

from xdsl.ir import Operation

T = TypeVar("T")

_MOST_ENTRIES = 20_000
_TYPE = attrgetter("_type")


class OpMemo(Generic[T]):
    """For a function that looks only at an op's class, types, properties and attributes."""

    def __init__(self) -> None:
        self._known: dict[Hashable, tuple[T, list[Any]]] = {}

    def call(self, function: Callable[..., T], op: Operation, *arguments: Hashable) -> T:
        """`function(op, *arguments)`, or what that gave for an op like this one."""
        properties, attributes = op.properties, op.attributes
        parts = [
            *map(_TYPE, op._operands),
            *map(_TYPE, op.results),
            *properties.values(),
            *attributes.values(),
        ]
        # xDSL's attributes hash slowly, so the key has their ids, and the entry keeps them alive.
        key = (type(op), len(op.results), arguments, *properties, None, *attributes, *map(id, parts))
        if (entry := self._known.get(key)) is None:
            if len(self._known) >= _MOST_ENTRIES:
                self._known.clear()
            entry = self._known[key] = function(op, *arguments), parts
        return entry[0]
