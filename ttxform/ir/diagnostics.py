"""Errors and warnings that point at an op."""

import warnings

from xdsl.ir import Operation

from ttxform.errors import Position, TtxformError, TtxformWarning, format_diagnostic
from ttxform.ir.locations import source_line


def text_position(op: Operation) -> Position | None:
    """Where `op` stands in the IR text, if it was read and not made by a pass."""
    offset = getattr(op, "text_offset", None)
    source = getattr(op.get_toplevel_object(), "source", None)
    if offset is None and op.parent is None:
        # The module that the text leaves out.
        offset = 0
    return None if offset is None or source is None else source.position(offset)


def source_position(op: Operation) -> Position | None:
    """The line that the location of `op` names: in real kernels, a line of Python."""
    line = source_line(op.location)
    return line and Position(line.file, line.line, line.column)


def position_of(op: Operation) -> Position | None:
    """The line of Python if the op has one, and else that of the IR."""
    return source_position(op) or text_position(op)


def error_at(op: Operation, message: str) -> TtxformError:
    """An error to raise, at the op's place in the IR text and with its source line as a note."""
    in_text, in_source = text_position(op), source_position(op)
    both = in_text and in_source and in_text.file != in_source.file
    return TtxformError(message, in_text or in_source, [f"the op comes from {in_source}"] if both else [])


def warn_at(op: Operation, message: str) -> None:
    position = text_position(op) or source_position(op)
    warnings.warn(format_diagnostic("warning", message, position), TtxformWarning, stacklevel=2)
