"""From locations to lines of source, where the files are at hand."""

from pathlib import Path
from typing import NamedTuple

from xdsl.ir import Attribute

from ttxform.errors import Source
from ttxform.ir.locations import FileLoc, walk_location

_LARGEST_FILE = 8 << 20
_LIBRARY = "triton/language/"


class Place(NamedTuple):
    file: str
    line: int
    column: int
    text: str | None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Sources:
    """Only Python files are read, so that IR from elsewhere cannot pull other files into a report."""

    def __init__(self, ir: Source | None, roots: tuple[Path, ...] = ()) -> None:
        self._roots = (*roots, Path(ir.name).parent) if ir else roots
        self._lines: dict[str, list[str] | None] = {}
        if ir:
            self._lines[ir.name] = [""] * (ir.first_line - 1) + ir.text.split("\n")

    def lines(self, file: str) -> list[str] | None:
        if file not in self._lines:
            self._lines[file] = self._read(Path(file)) if file.endswith(".py") else None
        return self._lines[file]

    def _read(self, path: Path) -> list[str] | None:
        """The file where it was, or under a root with ever fewer of its folders."""
        parts = path.parts[path.is_absolute() :]
        for candidate in (
            path,
            *(root.joinpath(*parts[n:]) for root in self._roots for n in range(len(parts))),
        ):
            try:
                if candidate.is_file() and candidate.stat().st_size <= _LARGEST_FILE:
                    return candidate.read_text(errors="replace").split("\n")
            except (OSError, ValueError):
                continue
        return None

    def place(self, location: Attribute | None) -> Place | None:
        """For inlined code, the innermost line that is not Triton's own library."""
        positions = (
            [part for part in walk_location(location) if isinstance(part, FileLoc)] if location else []
        )
        if not positions:
            return None
        found = next((part for part in positions if _LIBRARY not in part.file), positions[0])
        lines = self.lines(found.file) or []
        text = lines[found.line - 1] if 0 < found.line <= len(lines) else None
        return Place(found.file, found.line, found.column, text)
