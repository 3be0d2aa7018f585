"""MLIR's string literals. They hold bytes; those that are not UTF-8 travel as surrogates."""

import re

_NEEDS_ESCAPE = re.compile(rb"[^ !#-\[\]-~]")
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|.)")
_NAMED = {b"n": b"\n", b"t": b"\t"}
_BARE = re.compile(r"[A-Za-z_][A-Za-z0-9_$.]*")


def quote(text: str) -> str:
    if text.isascii() and text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    data = text.encode(errors="surrogateescape")
    escaped = _NEEDS_ESCAPE.sub(lambda byte: rb"\\" if byte[0] == b"\\" else b"\\%02X" % byte[0][0], data)
    return f'"{escaped.decode()}"'


def unescape(body: str) -> str:
    """The text that the inside of a well-formed literal stands for."""
    if "\\" not in body:
        return body

    def byte(escape: re.Match[bytes]) -> bytes:
        return bytes([int(escape[1], 16)]) if len(escape[1]) == 2 else _NAMED.get(escape[1], escape[1])

    return _ESCAPE.sub(byte, body.encode(errors="surrogateescape")).decode(errors="surrogateescape")


def bare_or_quoted(name: str) -> str:
    return name if _BARE.fullmatch(name) else quote(name)
