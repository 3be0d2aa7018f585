"""The words and punctuation of IR text.

The scanner always rests on the first character of the next token, so trying a token is one
string comparison or one anchored match. No pattern here can backtrack.
"""

import re
from collections.abc import Callable, Mapping
from typing import NoReturn, TypeVar

from ttxform.errors import Source, TtxformError
from ttxform.ir.strings import unescape

T = TypeVar("T")

_SPACE = re.compile(r"(?:[ \t\r\n]++|//[^\n]*+)*+")
_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_$.]*+")
_INTEGER = re.compile(r"[-+]?(?:0x[0-9A-Fa-f]{1,400}+|[0-9]{1,400}+)")
_STRING = re.compile(r'"((?:[^"\\\n]++|\\[0-9A-Fa-f]{2}|\\["\\nt])*+)"')
_EXTENT = re.compile(r"([0-9]{1,18}+) *+x")
_NEXT_WORD = re.compile(r"[%#!@^]?[\w$.-]{1,40}|.", re.DOTALL)


class Scanner:
    def __init__(self, source: Source) -> None:
        self.source = source
        # The final NUL lets every step look at one character without a bounds check.
        # The newline keeps it out of a comment on the last line.
        self.text = source.text + "\n\0"
        self.pos = 0
        self.move_to(0)

    def move_to(self, offset: int) -> None:
        """Goes on at the first token at or after `offset`."""
        text = self.text
        if text[offset] == " ":
            offset += 1
        if text[offset] in " \n/\t\r":
            offset = _SPACE.match(text, offset).end()  # pyright: ignore[reportOptionalMemberAccess]
        self.pos = offset

    @property
    def at_end(self) -> bool:
        return self.pos == len(self.text) - 1

    def fail(self, message: str, offset: int | None = None) -> NoReturn:
        offset = self.pos if offset is None else offset
        if offset == len(self.text) - 1:
            offset = len(self.source.text.rstrip())
        raise TtxformError(message, self.source.position(offset))

    def fail_expecting(self, wanted: str) -> NoReturn:
        if self.at("\x1b"):
            self.fail("this is a terminal's colour code: save the IR as plain text")
        found = _NEXT_WORD.match(self.source.text, self.pos)
        self.fail(f"expected {wanted}, but " + (f"found {found[0]!r}" if found else "the input ends here"))

    def at(self, punctuation: str | tuple[str, ...]) -> bool:
        return self.text.startswith(punctuation, self.pos)

    def at_comma_before(self, punctuation: str) -> bool:
        start = self.pos
        found = self.accept(",") and self.at(punctuation)
        self.pos = start
        return found

    def accept(self, punctuation: str) -> bool:
        if self.text.startswith(punctuation, self.pos):
            self.move_to(self.pos + len(punctuation))
            return True
        return False

    def expect(self, punctuation: str) -> None:
        if not self.text.startswith(punctuation, self.pos):
            self.fail_expecting(f"'{punctuation}'")
        self.move_to(self.pos + len(punctuation))

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Consumes `pattern` if it comes next."""
        found = pattern.match(self.text, self.pos)
        if found:
            self.move_to(found.end())
        return found

    def peek_identifier(self) -> str:
        found = _IDENTIFIER.match(self.text, self.pos)
        return found[0] if found else ""

    def accept_keyword(self, keyword: str) -> bool:
        if self.text.startswith(keyword, self.pos) and self.peek_identifier() == keyword:
            self.move_to(self.pos + len(keyword))
            return True
        return False

    def expect_keyword(self, keyword: str) -> None:
        if not self.accept_keyword(keyword):
            self.fail_expecting(f"'{keyword}'")

    def identifier(self, wanted: str = "a name") -> str:
        return (self.match(_IDENTIFIER) or self.fail_expecting(wanted))[0]

    def integer(self) -> int:
        digits = (self.match(_INTEGER) or self.fail_expecting("an integer"))[0]
        return int(digits, 16 if "x" in digits else 10)

    def boolean(self) -> bool:
        if self.accept_keyword("true"):
            return True
        return not (self.accept_keyword("false") or self.fail_expecting("'true' or 'false'"))

    def bit_set(self, bits: Mapping[str, int]) -> int:
        """`local|global_read`"""
        found = 0
        while (word := self.peek_identifier()) in bits:
            self.accept(word)
            found |= bits[word]
            if not self.accept("|"):
                return found
        self.fail_expecting(f"one of {', '.join(bits)}")

    def string(self) -> str:
        if found := self.match(_STRING):
            return unescape(found[1])
        if self.at('"'):
            self.fail("this string has no closing quote on its line, or holds an unknown escape")
        self.fail_expecting("a string")

    def identifier_or_string(self, wanted: str = "a name") -> str:
        return self.string() if self.at('"') else self.identifier(wanted)

    def symbol(self) -> str:
        self.expect("@")
        return self.identifier_or_string("a symbol name")

    def extents(self) -> tuple[int, ...]:
        """The `64x32x` in front of an element type."""
        extents: list[int] = []
        while found := self.match(_EXTENT):
            extents.append(int(found[1]))
        if self.at("?"):
            self.fail("Triton has no dynamic extents")
        return tuple(extents)

    def separated(self, item: Callable[[], T]) -> list[T]:
        """One or more items with commas between them."""
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def delimited(self, brackets: str, item: Callable[[], T]) -> list[T]:
        """Any number of items with commas between them, in `brackets` such as "[]"."""
        self.expect(brackets[0])
        if self.accept(brackets[1]):
            return []
        items = self.separated(item)
        if not self.accept(brackets[1]):
            self.fail_expecting(f"',' or '{brackets[1]}'")
        return items

    def integers(self) -> tuple[int, ...]:
        """`[1, 0]`"""
        return tuple(self.delimited("[]", self.integer))
