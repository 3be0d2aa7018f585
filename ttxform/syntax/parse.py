"""From files and text to verified modules."""

import os
import re
import sys
from pathlib import Path
from typing import Any

from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import Position, Source, TtxformError
from ttxform.limits import MAX_FILE_BYTES
from ttxform.syntax.reader import Reader
from ttxform.syntax.snippets import restore_thread_counts
from ttxform.syntax.verify import verify

_CHUNK_SEPARATOR = re.compile(r"^// -----[ \t]*$", re.MULTILINE)
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def load_source(path: str | Path) -> Source:
    """The text of a file, or of standard input for "-"."""
    return require_text(read_source(path))


def load_json(path: str | Path) -> Any:
    import json

    source = load_source(path)
    try:
        return json.loads(source.text)
    except (ValueError, RecursionError) as failure:
        position = source.position(getattr(failure, "pos", 0))._replace(line_text="")
        raise TtxformError(f"this is not JSON: {getattr(failure, 'msg', failure)}", position) from None


def require_text(source: Source) -> Source:
    if not source.text.isascii() and (stray := _STRAY_BYTE.search(source.text)):
        raise TtxformError("this is not UTF-8 text", source.position(stray.start())._replace(line_text=""))
    return source


def read_source(path: str | Path) -> Source:
    """Keeps bytes that are no UTF-8, which a log may hold outside the part that is wanted."""
    piped = path == "-"
    name = "<stdin>" if piped else str(path)
    try:
        with open(
            sys.stdin.fileno() if piped else path,
            encoding="utf-8-sig",
            errors="surrogateescape",
            closefd=not piped,
        ) as file:
            size = os.fstat(file.fileno()).st_size
            text = file.read(MAX_FILE_BYTES + 1) if size <= MAX_FILE_BYTES else ""
    except OSError as failure:
        raise TtxformError(f"cannot read {name}: {failure.strerror}") from None
    if max(size, len(text)) > MAX_FILE_BYTES:
        raise TtxformError(f"files of over {MAX_FILE_BYTES >> 20} MB are not read", Position(name, 1, 1))
    return Source(name, text)


def split_source(source: Source) -> list[Source]:
    """The chunks between `// -----` lines."""
    chunks: list[Source] = []
    line = source.first_line
    for text in _CHUNK_SEPARATOR.split(source.text):
        chunks.append(Source(source.name, text, line))
        line += text.count("\n")
    return chunks


def parse_module(
    source: Source | str, *, allow_unregistered: bool = False, locate_all: bool = False
) -> ModuleOp:
    """Reads and verifies. With `locate_all`, ops that lack a location get their place in the text."""
    source = Source("<string>", source) if isinstance(source, str) else source
    module = Reader(source, allow_unregistered, locate_all).module()
    if module.text_offset is None:
        restore_thread_counts(module)
    verify(module)
    return module
