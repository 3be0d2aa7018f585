"""Remembers what was computed about an op, for all ops like it. Kernels repeat a few hundred kinds."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from xdsl.ir import Operation

from ttxform.ir.values import types_of

T = TypeVar("T")

_MOST_ENTRIES = 20_000


class OpMemo(Generic[T]):
    """For a function that looks only at an op's class, types, properties and attributes."""

    def __init__(self) -> None:
        self._known: dict[Hashable, tuple[T, list[Any]]] = {}

    def call(self, function: Callable[..., T], op: Operation, *arguments: Hashable) -> T:
        """`function(op, *arguments)`, or what that gave for an op like this one."""
        # xDSL's attributes hash slowly, so the key has their ids, and the entry keeps them alive.
        key: list[Hashable] = [type(op), arguments, len(op.results)]
        for value in op._operands:
            key.append(id(value._type))
        for value in op.results:
            key.append(id(value._type))
        for name, given in op.properties.items():
            key += name, id(given)
        for name, given in op.attributes.items():
            key += None, name, id(given)
        if (entry := self._known.get(tuple(key))) is None:
            if len(self._known) >= _MOST_ENTRIES:
                self._known.clear()
            parts = [types_of((*op._operands, *op.results)), *op.properties.values(), *op.attributes.values()]
            entry = self._known[tuple(key)] = function(op, *arguments), parts
        return entry[0]
