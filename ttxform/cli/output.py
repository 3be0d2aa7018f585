"""Where results go: whole files or nothing, and IR in colour only on a terminal."""

import os
import sys
from pathlib import Path

from ttxform.errors import TtxformError


def write_file(path: Path, content: str | bytes) -> None:
    data = content.encode() if isinstance(content, str) else content
    path = path.resolve() if path.is_symlink() and path.is_file() else path
    # A device or pipe cannot be replaced, only written to.
    partial = path if path.exists() and not path.is_file() else path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_bytes(data)
        if partial != path:
            partial.replace(path)
    except OSError as failure:
        raise TtxformError(f"cannot write {path}: {failure.strerror}") from None
    finally:
        if partial != path and partial.exists():
            partial.unlink()


def write_ir(text: str, path: Path | None) -> None:
    if path is not None and str(path) != "-":
        write_file(path, text)
    elif sys.stdout.isatty():
        from ttxform.cli.highlight import print_highlighted

        print_highlighted(text)
    else:
        sys.stdout.write(text)
