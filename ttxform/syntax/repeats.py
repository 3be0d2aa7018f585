"""Reads an op by looking up an earlier line that differs only in its values and its location.

Most lines have such a twin: `%_ = arith.addi %_, %_ : tensor<64xi32>`.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from xdsl.ir import Attribute, SSAValue

from ttxform.ir.locations import UNKNOWN
from ttxform.ir.op import Op
from ttxform.ir.values import types_of

_VALUE = re.compile(r"(%[\w$.#-]++)", re.ASCII)
# A line up to its location, or all of it if the next cannot be its continuation. The bound keeps it linear.
LINE = re.compile(
    r"[^\n]{1,400}(?= loc\(#\w++\)\n)|[^\n]{1,400}+(?=\n\s*+(?:%[\w$.-]++ =|\}|[a-z]++\.))", re.ASCII
)


class _Twin(NamedTuple):
    kind: type[Op]
    operand_types: list[Attribute]
    result_types: list[Attribute]
    properties: dict[str, Attribute]
    attributes: dict[str, Attribute]


class Repeats:
    """A `line` is what follows the names of an op's results. `values` are those in scope, by name."""

    def __init__(self, values: Mapping[str, SSAValue]) -> None:
        self._values = values
        self._twins: dict[tuple[str, ...], _Twin] = {}

    def note(self, line: str, op: Op) -> None:
        """Remembers an op that was read from all of `line`, if that names its operands in order."""
        pieces = _VALUE.split(line)
        names, operands = pieces[1::2], op.operands
        if list(map(self._values.get, names)) == operands and len(set(names)) == len(names):
            parts = types_of(operands), types_of(op.results), op.properties.copy(), op.attributes.copy()
            self._twins[tuple(pieces[::2])] = _Twin(type(op), *parts)

    def read(self, line: str) -> Op | None:
        """None where the line has no twin, or a fault that reading it in full will name."""
        pieces = _VALUE.split(line)
        if (twin := self._twins.get(tuple(pieces[::2]))) is None:
            return None
        kind, operand_types, result_types, properties, attributes = twin
        operands: list[Any] = list(map(self._values.get, pieces[1::2]))
        if None in operands or types_of(operands) != operand_types:
            return None
        op = object.__new__(kind)
        op._set_up(operands, result_types, properties.copy(), attributes.copy(), UNKNOWN, (), ())
        return op
