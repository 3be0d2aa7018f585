"""The marks that Proton, Triton's profiler, puts into a kernel. They may have any effect."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xdsl.dialects.builtin import StringAttr

from ttxform.dialects.declaration import OwnDialect
from ttxform.ir.constants import string_attr
from ttxform.ir.constraints import I32
from ttxform.ir.fields import operand_def, result_def
from ttxform.ir.op import Op, require
from ttxform.ir.properties import unit_prop

if TYPE_CHECKING:
    from ttxform.ir.op_text import Parts, Reader, Writer


class NamedMarkOp(Op):
    """Its attribute `name` cannot be a field, as that is the op's own name."""

    @staticmethod
    def read_label(reader: Reader, parts: Parts) -> None:
        parts.attributes["name"] = string_attr(reader.identifier_or_string("a name"))
        parts.attributes |= reader.optional_dictionary()

    def write_label(self, writer: Writer) -> str:
        """The name, then the other attributes."""
        others = {key: value for key, value in self.attributes.items() if key != "name"}
        return f" {writer.attribute(self.attributes['name'])}" + (
            f" {writer.dictionary(others)}" if others else ""
        )

    def verify_(self) -> None:
        require(isinstance(self.attributes.get("name"), StringAttr), "needs a string as its name")


class RecordOp(NamedMarkOp):
    """Reads the clock at the start or the end of a scope."""

    name = "proton.record"
    isStart = unit_prop()
    syntax = "(`start` $isStart^):(`end`)? custom<label>($name)"


class AllocateEventOp(NamedMarkOp):
    name = "proton.allocate_event"
    event = result_def(I32)
    syntax = "custom<label>($name) `:` type($event)"


class EventOp(Op):
    """Reads the clock at the start or the end of an asynchronous transfer."""

    name = "proton.event"
    isStart = unit_prop()
    event = operand_def(I32)
    syntax = "(`start` $isStart^):(`end`)? $event attr-dict `:` type($event)"


Proton = OwnDialect("proton")
