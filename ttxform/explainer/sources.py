"""From locations to lines of source, where the files are at hand."""

import os
from pathlib import Path
from typing import NamedTuple

from xdsl.ir import Attribute

from ttxform.errors import Source
from ttxform.ir.locations import FileLoc, walk_location
from ttxform.limits import MAX_PYTHON_FILE_BYTES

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

    def __init__(self, ir: Source | None, roots: tuple[Path, ...] = (), confined: bool = False) -> None:
        """A report that is made to be shared is `confined` to the places that the user chose or works in."""
        self._confined = confined
        here = Path.cwd()
        # Working in one's home folder, or above it, is no choice of all that lies below.
        too_wide = Path(os.path.expanduser("~")).resolve().is_relative_to(here)
        self._trees = [root.resolve() for root in roots] + [here] * (not too_wide)
        self._folders = [here, *([Path(ir.name).parent.resolve()] if ir else [])]
        self.files_read: dict[Path, None] = {}
        self.files_refused: dict[Path, None] = {}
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
        refused: list[Path] = []
        for candidate in (
            path,
            *(root.joinpath(*parts[n:]) for root in self._roots for n in range(len(parts))),
        ):
            try:
                # A link counts as what it points to.
                real = Path(os.path.realpath(candidate))
                if real.suffix != ".py" or not real.is_file() or real.stat().st_size > MAX_PYTHON_FILE_BYTES:
                    continue
                if self._allows(real):
                    lines = real.read_text("utf-8-sig", errors="replace").split("\n")
                    self.files_read[real] = None
                    return lines
                refused.append(real)
            except (OSError, ValueError):
                continue
        self.files_refused |= dict.fromkeys(refused[:1])
        return None

    def _allows(self, file: Path) -> bool:
        return (
            not self._confined or file.parent in self._folders or any(map(file.is_relative_to, self._trees))
        )

    def place(self, location: Attribute | None) -> Place | None:
        """For inlined code, the innermost line that is not Triton's own library."""
        positions = (
            [part for part in walk_location(location) if isinstance(part, FileLoc)] if location else []
        )
        if not positions:
            return None
        found = next((part for part in positions if _LIBRARY not in part.file), positions[0])
        return self.at(found.file, found.line, found.column)

    def at(self, file: str, line: int, column: int) -> Place:
        lines = self.lines(file) or []
        return Place(file, line, column, lines[line - 1] if 0 < line <= len(lines) else None)
