"""Where results go: whole files or nothing, never over an input, and IR in colour only on a terminal."""

import errno
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import click

from ttxform.errors import TtxformError, printable

_STREAM_FOLDERS = ("/dev", "/dev/fd", "/proc/self/fd")


def echo(message: object, err: bool = False) -> None:
    """Prints a message that may hold a user's text."""
    click.echo(printable(str(message)), err=err)


def _identity(path: str | Path) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        if stat.S_ISREG((found := os.stat(path)).st_mode):
            return found.st_dev, found.st_ino
    return None


def _inputs() -> set[tuple[int, int] | None]:
    return click.get_current_context().meta.setdefault("ttxform.inputs", set())


def protect(paths: Iterable[str | Path]) -> None:
    """Keeps `write_file` from replacing these files, which the running command reads."""
    _inputs().update(filter(None, map(_identity, paths)))


def is_input(path: Path) -> bool:
    return _identity(path) in _inputs()


def is_stream(path: Path) -> bool:
    """A device or pipe cannot be replaced, and /dev/stdout may be a file that holds earlier output."""
    return str(path.parent) in _STREAM_FOLDERS or (path.exists() and not path.is_file())


def _refuse_input(path: Path) -> None:
    if is_input(path):
        raise TtxformError(f"cannot write {path}: it is an input; choose another place for the output")


def require_writable(path: Path, is_folder: bool = False) -> None:
    """For a command that works long before it writes."""
    _refuse_input(path)
    nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
    if nearest.is_dir() != (is_folder or nearest != path):
        kind = "a folder" if nearest.is_dir() else "not a folder"
        raise TtxformError(f"cannot write {path}: {'it' if nearest == path else nearest} is {kind}")
    if not _may_write(nearest):
        raise TtxformError(f"cannot write {path}: {'it' if nearest == path else nearest} is read-only")


def _may_write(path: Path) -> bool:
    return bool(path.stat().st_mode & 0o222) and os.access(path, os.W_OK)


def write_file(path: Path, content: str | bytes, may_replace: str | None = None) -> None:
    """`may_replace` is the one input that the user may mean to change in place."""
    if may_replace is None or _identity(may_replace) != _identity(path):
        _refuse_input(path)
    data = content.encode() if isinstance(content, str) else content
    try:
        if is_stream(path):
            with open(path, "ab") as stream:
                stream.write(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as failure:
        raise TtxformError(f"cannot write {path}: {failure.strerror}") from None


def _replace(path: Path, data: bytes) -> None:
    """Replaces a file, which keeps its permissions and, as far as we may, its owner."""
    old = path.stat() if path.exists() else None
    if old and not _may_write(path):
        raise PermissionError(errno.EACCES, "it is read-only")
    partial = path.with_name(f".ttxform-{os.urandom(8).hex()}")
    try:
        partial.touch(0o600 if old else 0o666, exist_ok=False)
        partial.write_bytes(data)
        if old:
            with suppress(OSError):
                os.chown(partial, -1, old.st_gid)
                os.chown(partial, old.st_uid, -1)
            partial.chmod(stat.S_IMODE(old.st_mode))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_ir(text: str, path: Path | None, may_replace: str | None = None) -> None:
    if path is not None and str(path) != "-":
        write_file(path, text, may_replace)
    elif sys.stdout.isatty():
        from ttxform.cli.highlight import print_highlighted

        print_highlighted(text)
    else:
        sys.stdout.write(text)
