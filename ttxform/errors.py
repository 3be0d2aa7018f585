"""Errors that users see, and the positions in their text that the errors point at."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Position(NamedTuple):
    file: str
    line: int
    column: int
    line_text: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Source:
    """A piece of IR text. `first_line` is above 1 for a chunk cut out of a larger file."""

    name: str
    text: str
    first_line: int = 1

    def position(self, offset: int) -> Position:
        start = self.text.rfind("\n", 0, offset) + 1
        end = self.text.find("\n", offset)
        line = self.first_line + self.text.count("\n", 0, start)
        return Position(self.name, line, offset - start + 1, self.text[start : end if end >= 0 else None])


_SHOWN_COLUMNS = 160
# Control characters but for tab and newline, bidirectional overrides, and bytes that were no UTF-8.
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ENDLESS_WORD = re.compile(r"(\S{200})\S{200,}")


def printable(text: str) -> str:
    """`text` with whatever could steer a terminal spelled as an escape."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def format_diagnostic(severity: str, message: str, position: Position | None) -> str:
    """`file:line:column: severity: message`, then the line with a caret under the column."""
    message = printable(_ENDLESS_WORD.sub(r"\1...", message))
    if position is None:
        return f"{severity}: {message}"
    head = f"{printable(str(position))}: {severity}: {message}"
    if not position.line_text:
        return head
    start = max(0, position.column - _SHOWN_COLUMNS * 3 // 4)
    shown = position.line_text[start : start + _SHOWN_COLUMNS]
    shown = "".join(letter if letter.isprintable() else " " for letter in shown)
    return f"{head}\n{shown}\n{' ' * (position.column - 1 - start)}^"


class TtxformError(Exception):
    """Bad input or a refused request. The message names the cause; no traceback is needed."""

    def __init__(self, message: str, position: Position | None = None, notes: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.position = position
        self.notes = list(notes)

    def __str__(self) -> str:
        lines = [format_diagnostic("error", self.message, self.position)]
        return "\n".join(lines + [f"note: {printable(note)}" for note in self.notes])


class IllegalKernel(TtxformError):
    """The kernel itself is at fault, so compiling it with Triton's own passes is no remedy."""


class TtxformWarning(UserWarning):
    """Something that the user should know, though the work goes on."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The tail of a message that offers the known name nearest to `word`, if one is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(word, sorted(known), n=1)
    return f"; did you mean '{nearest[0]}'?" if nearest else ""
