"""The custom syntax of users' IRDL ops and attributes.

xDSL's parser and printer run it, and come back to ours for values, types, blocks and regions.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from io import StringIO
from typing import Any

from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.utils.exceptions import ParseError

from ttxform.ecosystem.contexts import lazy_context
from ttxform.ir.attribute import Interned
from ttxform.ir.foreign import own_attribute, resume_parser, xdsl_attribute
from ttxform.ir.op_text import Argument, Name, Reader, Writer


class _Parser(Parser):
    def __init__(self, reader: Reader) -> None:
        super().__init__(lazy_context(), reader.source.text, reader.source.name)
        self.reader = reader

    def run(self, parse: Callable[[Any], Any]) -> Any:
        try:
            resume_parser(self, self.reader.pos)
            parsed = parse(self)
        except ParseError as failure:
            self.reader.fail(failure.msg, failure.span.start)
        self.reader.move_to(self.pos)
        return parsed

    def _read_if(self, start: str | tuple[str, ...], read: Callable[[], Any]) -> Any:
        self.reader.pos = self.pos
        if not self.reader.at(start):
            return None
        found = read()
        resume_parser(self, self.reader.pos)
        return found

    def parse_optional_type(self) -> Any:
        return self._read_if(("!", "tensor"), self.reader.type) or super().parse_optional_type()

    def parse_optional_attribute(self) -> Attribute | None:
        read = self._read_if(("#", "dense<"), self.reader.attribute)
        return super().parse_optional_attribute() if read is None else xdsl_attribute(read)

    def parse_optional_successor(self) -> Block | None:
        return self._read_if("^", self.reader.successor)

    def parse_optional_region(self, arguments: Sequence[Parser.Argument] | None = None) -> Region | None:
        ours = [
            Argument(Name(a.name.text, a.name.start), own_attribute(a.type), None) for a in arguments or ()
        ]
        return self._read_if("{", lambda: self.reader.region(ours))

    def resolve_operand(self, operand: UnresolvedOperand, type: Any) -> SSAValue[Any]:
        self.reader.pos = operand.span.start
        value = self.reader.value()
        self.reader.check_types([value], [own_attribute(type)], operand.span.start)
        return value


class _Printer(Printer):
    writer: Writer

    def print_ssa_value(self, value: SSAValue) -> str:
        self.print_string(name := self.writer.value(value))
        return name[1:]

    def print_block_name(self, block: Block) -> str:
        self.print_string(name := self.writer.block_name(block))
        return name[1:]

    def print_attribute(self, attribute: Attribute) -> None:
        if isinstance(ours := own_attribute(attribute), Interned):
            return self.print_string(self.writer.attribute(ours))
        super().print_attribute(attribute)

    def print_region(
        self,
        region: Region,
        print_entry_block_args: bool = True,
        print_empty_block: bool = True,
        print_block_terminators: bool = True,
    ) -> None:
        self.print_string(self.writer.region(region, print_entry_block_args, print_block_terminators))


def read_op(kind: type[Operation], reader: Reader) -> Operation:
    """Reads what follows the op's name."""
    return _Parser(reader).run(kind.parse)


def read_attribute(reader: Reader) -> Attribute:
    """Reads a type or attribute, from its name on."""
    return _Parser(reader).run(
        Parser.parse_optional_type if reader.at("!") else Parser.parse_optional_attribute
    )


def write_op(op: Operation, writer: Writer) -> str | None:
    """What follows the op's name; None if it has only the generic form."""
    if type(op).print is Operation.print:
        return None
    printer = _Printer(stream=(text := StringIO()))
    printer.writer = writer
    op.print(printer)
    return text.getvalue()
