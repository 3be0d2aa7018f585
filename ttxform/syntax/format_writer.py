"""Turns an op's `syntax` into the pieces that write it, with MLIR's spacing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from xdsl.ir import SSAValue

from ttxform.ir.fields import Arity, RegionField, SuccessorField, ValueField
from ttxform.ir.op import OPERAND_SEGMENTS, RESULT_SEGMENTS, Op
from ttxform.ir.properties import Property, UnitProperty
from ttxform.syntax.format import Element, parse_format

if TYPE_CHECKING:
    from ttxform.syntax.writer import Writer

Piece = str | Callable[[Any, "Writer"], str]


def join_pieces(pieces: Sequence[Piece], op: Op, writer: Writer) -> str:
    return "".join([piece if piece.__class__ is str else piece(op, writer) for piece in pieces])  # pyright: ignore


class _Compiler:
    def __init__(self, kind: type[Op], elements: Sequence[Element]) -> None:
        self.kind = kind
        mentioned = [name for element in elements for name in element.mentioned_fields()]
        self.elided = (*mentioned, OPERAND_SEGMENTS, RESULT_SEGMENTS)
        self.wants_space, self.after_punctuation = True, False

    def pieces(self, elements: Sequence[Element]) -> list[Piece]:
        pieces: list[Piece] = []
        for element in elements:
            for piece in getattr(self, element.kind.replace("-", "_"))(element):
                if isinstance(piece, str) and pieces and isinstance(pieces[-1], str):
                    pieces[-1] += piece
                elif piece:
                    pieces.append(piece)
        return pieces

    def _spaced(self, piece: Piece) -> list[Piece]:
        space = self.wants_space or not self.after_punctuation
        self.wants_space, self.after_punctuation = True, False
        return [" " * space, piece]

    def literal(self, element: Element) -> list[Piece]:
        text = element.text
        hugs = len(text) == 1 and text in (">)}]," if self.after_punctuation else "<>(){}[],")
        space = self.wants_space and not hugs
        self.wants_space, self.after_punctuation = text not in tuple("<({["), not text[0].isalpha()
        return [" " * space + text]

    def space(self, element: Element) -> list[Piece]:
        self.wants_space, self.after_punctuation = False, not element.text
        return [element.text]

    def attr_dict(self, element: Element) -> list[Piece]:
        self.after_punctuation = False
        elided, keyword = self.elided, bool(element.text)
        return [
            lambda op, writer: (
                writer.attribute_dictionary(op, elided, keyword) if op.attributes or op.properties else ""
            )
        ]

    def custom(self, element: Element) -> list[Piece]:
        self.wants_space, self.after_punctuation = True, False
        return [getattr(self.kind, f"write_{element.text}")]

    def _values(self, name: str) -> Callable[[Op], Sequence[SSAValue]]:
        field = self.kind._fields.get(name)
        if field is None or field.arity is Arity.MANY:
            return lambda op: getattr(op, name)
        return lambda op: () if (value := getattr(op, name)) is None else (value,)

    def field(self, element: Element) -> list[Piece]:
        name = element.fields[0]
        field = self.kind._fields.get(name)
        if isinstance(field, UnitProperty):
            return []
        if isinstance(field, Property):
            if element.text == "qualified":
                return self._spaced(lambda op, writer: writer.attribute(op.properties[name]))
            return self._spaced(
                lambda op, writer: field.write(op.properties.get(name, field.default_attribute), writer)
            )
        if isinstance(field, RegionField):
            return self._spaced(lambda op, writer: writer.region(getattr(op, name)))
        if isinstance(field, SuccessorField):
            return self._spaced(lambda op, writer: writer.block_name(getattr(op, name)))
        if field and field.fixed:
            index = field.index
            return self._spaced(lambda op, writer: writer.names[op.operands[index]])
        values = self._values(name)
        return self._spaced(lambda op, writer: writer.values(values(op)))

    def type(self, element: Element) -> list[Piece]:
        name = element.fields[0]
        field: ValueField | None = self.kind._fields.get(name)
        values = self._values(name)
        if field and field.constraint.kind and field.arity is not Arity.MANY and element.text != "qualified":
            return self._spaced(lambda op, writer: "".join(writer.stripped(v.type) for v in values(op)))
        if field and field.arity is Arity.ONE:
            return self._spaced(lambda op, writer: writer.attribute(getattr(op, name).type))
        return self._spaced(lambda op, writer: writer.types([value.type for value in values(op)]))

    def functional_type(self, element: Element) -> list[Piece]:
        inputs, outputs = map(self._values, element.fields)
        return self._spaced(
            lambda op, writer: writer.function_type(
                [v.type for v in inputs(op)], [v.type for v in outputs(op)]
            )
        )

    def _presence(self, name: str) -> Callable[[Op], object]:
        field = self.kind._fields.get(name)
        if isinstance(field, Property):
            return lambda op: name in op.properties
        if isinstance(field, RegionField):
            return lambda op: getattr(op, name).first_block
        return self._values(name)

    def optional(self, element: Element) -> list[Piece]:
        is_present = self._presence(element.fields[0])
        present, absent = map(self.pieces, element.branches)
        return [
            lambda op, writer: (
                join_pieces(pieces, op, writer) if (pieces := present if is_present(op) else absent) else ""
            )
        ]

    def oilist(self, element: Element) -> list[Piece]:
        anchors = [
            next(name for part in clause for name in part.mentioned_fields()) for clause in element.branches
        ]
        groups = [
            Element("optional", "", (anchor,), (clause, ()))
            for anchor, clause in zip(anchors, element.branches)
        ]
        return self.pieces(groups)


@cache
def compile_writer(kind: type[Op]) -> list[Piece]:
    elements = parse_format(kind.syntax or "")
    return _Compiler(kind, elements).pieces(elements)
