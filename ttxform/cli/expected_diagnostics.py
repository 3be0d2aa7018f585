"""`--verify-diagnostics`: comments such as `// expected-error @+1 {{text}}` say what must be reported."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ttxform.errors import Source, TtxformError

_EXPECTATION = re.compile(r"expected-(error|warning)(-re)? *(?:@(?:([+-]\d+)|(above|below)))? *\{\{(.*)\}\}")
_REPORTED = re.compile(r"(?:.*?:(\d+):\d+: )?(error|warning): (.*)")


class _Expectation(NamedTuple):
    severity: str
    line: int
    pattern: str
    offset: int


def _expectations(source: Source) -> list[_Expectation]:
    lines = source.text.split("\n")
    found: list[_Expectation] = []
    for comment in _EXPECTATION.finditer(source.text):
        severity, is_regex, distance, direction, text = comment.groups()
        index = source.text.count("\n", 0, comment.start()) + int(distance or 0)
        while direction and 0 <= index < len(lines) and _EXPECTATION.search(lines[index]):
            index += 1 if direction == "below" else -1
        parts = re.split(r"\{\{(.*?)\}\}", text) if is_regex else [text]
        pattern = "".join(part if position % 2 else re.escape(part) for position, part in enumerate(parts))
        found.append(_Expectation(severity, source.first_line + index, pattern, comment.start()))
    return found


def mismatches(source: Source, reported: Iterable[str]) -> list[TtxformError]:
    """An error for each diagnostic that was not expected, and for each expected one that did not come."""
    pending, errors = _expectations(source), list[TtxformError]()
    for diagnostic in reported:
        parts = _REPORTED.match(diagnostic)
        line, severity, message = parts.groups() if parts else (None, "warning", diagnostic)
        fitting = (e for e in pending if (str(e.line), e.severity) == (line, severity))
        try:
            expected = next((e for e in fitting if re.search(e.pattern, message)), None)
        except re.error as failure:
            raise TtxformError(
                f"an expected diagnostic has a bad pattern: {failure}", source.position(0)
            ) from None
        if expected:
            pending.remove(expected)
        else:
            errors.append(TtxformError(f"unexpected diagnostic: {diagnostic}"))
    return errors + [
        TtxformError(f"this {e.severity} was not reported", source.position(e.offset)) for e in pending
    ]
