"""Turns an op's `syntax` into a list of steps that read it. Done when the op is first met."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from xdsl.ir import Attribute
from xdsl.utils.exceptions import VerifyException

from ttxform.ir.constants import IntArray
from ttxform.ir.fields import Arity, OperandField, RegionField, ResultField, ValueField
from ttxform.ir.locations import UNKNOWN
from ttxform.ir.op import OPERAND_SEGMENTS, Op
from ttxform.ir.op_text import Parts
from ttxform.ir.properties import REQUIRED, EnumProperty, Property
from ttxform.ir.types import i32
from ttxform.syntax.format import Element, parse_format

if TYPE_CHECKING:
    from ttxform.syntax.reader import Reader


Step = Callable[["Reader", Parts], object]
_TYPE_STARTS = ("!", "<", "tensor", "i", "f", "bf", "si", "ui", "tf")


def _run(steps: Sequence[Step], reader: Reader, parts: Parts) -> None:
    for step in steps:
        step(reader, parts)


def _first_field(element: Element) -> str:
    return element.fields[0] if element.kind == "field" else ""


class _Compiler:
    def __init__(self, kind: type[Op]) -> None:
        self.kind = kind

    def steps(self, elements: Sequence[Element]) -> list[Step]:
        compilers = [(getattr(self, e.kind.replace("-", "_")), e) for e in elements if e.kind != "space"]
        return [compile_element(element) for compile_element, element in compilers]

    def literal(self, element: Element) -> Step:
        text = element.text
        if text[0].isalpha():
            return lambda reader, _: reader.expect_keyword(text)
        return lambda reader, _: reader.expect(text)

    def attr_dict(self, element: Element) -> Step:
        def step(reader: Reader, parts: Parts) -> None:
            if reader.accept_keyword("attributes") if element.text else reader.text[reader.pos] == "{":
                parts.attributes.update(reader.dictionary())

        return step

    def custom(self, element: Element) -> Step:
        return getattr(self.kind, f"read_{element.text}")

    def field(self, element: Element) -> Step:
        name = element.fields[0]
        field = self.kind._fields.get(name)

        def all_operands(reader: Reader, parts: Parts) -> None:
            parts.operands[0] = reader.values()

        def operands(reader: Reader, parts: Parts) -> None:
            if arity is Arity.MANY:
                parts.operands[index] = reader.values()
            elif arity is Arity.ONE or reader.at("%"):
                parts.operands[index] = [reader.value()]

        def property_(reader: Reader, parts: Parts) -> None:
            parts.attributes[name] = field.read(reader)  # pyright: ignore[reportOptionalMemberAccess]

        def region(reader: Reader, parts: Parts) -> None:
            parts.regions += (reader.region(),)

        def successor(reader: Reader, parts: Parts) -> None:
            parts.successors += (reader.successor(),)

        if name == "operands":
            return all_operands
        if isinstance(field, OperandField):
            index, arity = field.index, field.arity
            return operands
        return (
            property_
            if isinstance(field, Property)
            else region
            if isinstance(field, RegionField)
            else successor
        )

    def _type_taker(self, name: str) -> Callable[[Reader, Parts, list[Attribute], int], None]:
        """A function that hands the types read at an offset to the field `name`."""
        field = self.kind._fields.get(name)

        def to_operands(reader: Reader, parts: Parts, types: list[Attribute], start: int) -> None:
            groups = parts.operands
            values = groups[field.index] if field else [value for group in groups for value in group]
            reader.check_types(values, types, start)

        def to_results(reader: Reader, parts: Parts, types: list[Attribute], start: int) -> None:
            if field:
                parts.result_types[field.index] = types
            else:
                parts.result_types = [types]

        return to_results if name == "results" or isinstance(field, ResultField) else to_operands

    def type(self, element: Element) -> Step:
        takers = [self._type_taker(name) for name in element.fields]
        field: Any = self.kind._fields.get(element.fields[0])
        arity = field.arity if field else Arity.MANY
        stripped = field.constraint.kind if field else None

        def one_type(reader: Reader) -> Attribute:
            return reader.stripped(stripped) if stripped and reader.at("<") else reader.type()

        def step(reader: Reader, parts: Parts) -> None:
            start = reader.pos
            if arity is Arity.ONE:
                types = [one_type(reader) if stripped else reader.type()]
            elif isinstance(field, OperandField):
                # Reading just as many types as there are values leaves a following comma alone.
                types = []
                for position in range(len(parts.operands[field.index])):
                    if position:
                        reader.expect(",")
                    types.append(one_type(reader))
            elif not reader.at(_TYPE_STARTS):
                types = []
            else:
                types = reader.types() if arity is Arity.MANY else [one_type(reader)]
            for take in takers:
                take(reader, parts, types, start)

        return step

    def functional_type(self, element: Element) -> Step:
        take_inputs, take_outputs = map(self._type_taker, element.fields)

        def step(reader: Reader, parts: Parts) -> None:
            start = reader.pos
            inputs, outputs = reader.function_type()
            take_inputs(reader, parts, inputs, start)
            take_outputs(reader, parts, outputs, start)

        return step

    def _opening(self, branch: Sequence[Element]) -> Callable[[Reader], bool]:
        """Whether the text goes on with `branch`, judged by its first element."""
        first = next(element for element in branch if element.kind != "space")
        field = self.kind._fields.get(first.fields[0]) if first.fields else None
        if first.kind == "literal" and first.text[0].isalpha():
            return lambda reader: reader.at(first.text) and reader.peek_identifier() == first.text
        if first.text == "," and isinstance(self.kind._fields.get(_first_field(branch[1])), OperandField):
            return lambda reader: reader.at_comma_before("%")
        if isinstance(field, EnumProperty):
            return lambda reader: reader.peek_identifier() in field.cases
        if first.kind == "literal":
            starts = first.text
        elif first.kind == "type":
            starts = _TYPE_STARTS
        else:
            starts = (
                "%"
                if isinstance(field, ValueField)
                else "{"
                if isinstance(field, RegionField)
                else tuple('#<["')
            )
        return lambda reader: reader.at(starts)

    def optional(self, element: Element) -> Step:
        present, absent = map(self.steps, element.branches)
        opens = self._opening(element.branches[0])
        return lambda reader, parts: _run(present if opens(reader) else absent, reader, parts)

    def oilist(self, element: Element) -> Step:
        clauses = [(self._opening(branch), self.steps(branch)) for branch in element.branches]

        def step(reader: Reader, parts: Parts) -> None:
            pending = list(clauses)
            while clause := next((clause for clause in pending if clause[0](reader)), None):
                pending.remove(clause)
                _run(clause[1], reader, parts)

        return step


def _infer_results(op: Op, reader: Reader, start: int) -> Sequence[Any]:
    """Infers the result types, after checking what that relies on: the verifier has not run yet."""
    for field, group in zip(op.operand_fields, op.operand_groups()):
        for value in group:
            if value.type is None:
                reader.fail(f"'{op.name}' uses a value that is not defined yet", start)
            if not field.constraint.allows(value.type):
                reader.fail(
                    f"'{op.name}' needs {field.constraint.description} as '{field.name}', not {value.type}",
                    start,
                )
    for name, field in op.property_fields.items():
        stored = op.properties.get(name)
        if field.default is REQUIRED if stored is None else not field.allows(stored):
            reader.fail(f"'{op.name}' needs '{name}' to be {field.description}", start)
    try:
        types = op.infer_types()
    except VerifyException as failure:
        reader.fail(f"'{op.name}' {failure}", start)
    return reader.fail(f"'{op.name}' needs a result type", start) if types is None else types


@cache
def compile_reader(kind: type[Op]) -> Callable[[Reader], Op]:
    steps = _Compiler(kind).steps(parse_format(kind.syntax or ""))
    fields = kind.result_fields
    # What a result is when the text gives it no type: absent, of its one allowed type, or inferred.
    unstated = [
        [] if f.arity is not Arity.ONE else None if f.constraint.only is None else [f.constraint.only]
        for f in fields
    ]
    inferred: dict[tuple[Any, ...], Sequence[Any]] = {}

    def read(reader: Reader) -> Op:
        start = reader.pos
        parts = Parts(kind)
        for step in steps:
            step(reader, parts)
        groups = parts.result_types
        if None in groups:
            groups = [default if types is None else types for types, default in zip(groups, unstated)]
        stated = None not in groups and not kind.sized_results
        op = object.__new__(kind)
        operands = [value for group in parts.operands for value in group]
        types = [of for group in groups for of in group or ()] if stated else ()
        op._set_up(operands, types, {}, {}, UNKNOWN, parts.successors, parts.regions)
        if kind.sized_operands:
            op.properties[OPERAND_SEGMENTS] = IntArray(tuple(map(len, parts.operands)), i32)
        if parts.attributes:
            op.add_attributes(parts.attributes)
        if kind.equal_operand_groups:
            sizes = {len(g) for g, f in zip(parts.operands, kind.operand_fields) if f.arity is not Arity.ONE}
            if len(sizes) > 1:
                reader.fail(f"'{kind.name}' needs lists of one length", start)
        if None in groups:
            key = (*[value.type for value in operands], *op.properties.items())
            op.set_result_types(
                inferred.get(key) or inferred.setdefault(key, _infer_results(op, reader, start))
            )
        elif not stated:
            op.set_result_types(groups)
        return op

    return read
