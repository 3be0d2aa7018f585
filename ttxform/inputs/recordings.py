"""Reads what `exec --record` saves: a folder for each kernel, with its IR and a JSON file for each launch."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from ttxform.errors import Position, TtxformError
from ttxform.syntax.parse import load_json

FIRST_LAUNCH = "launch.json"
_LATER_LAUNCH = re.compile(r"launch-(\d+)\.json")
_FIELDS = {"ir": str, "target": str, "triton_release": str, "options": dict, "count": int, "runnable": bool}


class Recorded(NamedTuple):
    """What a launch file says of the kernel. The launch itself is for `interp.launch_file` to read."""

    path: Path
    ir: Path | None
    target: str | None
    release: str | None
    options: dict[str, Any]
    times: int
    runnable: bool


def read_recorded(path: Path) -> Recorded:
    described, start = load_json(path), Position(str(path), 1, 1)
    if not isinstance(described, dict):
        raise TtxformError("this is not a launch: expected a JSON object", start)
    for key, kind in _FIELDS.items():
        if key in described and type(described[key]) is not kind:
            raise TtxformError(f"the launch's '{key}' must be of type {kind.__name__}", start)
    options = described.get("options", {})
    if name := next(
        (key for key, x in options.items() if key.startswith("num_") and type(x) is not int), None
    ):
        raise TtxformError(f"the option '{name}' must be an integer", start)
    ir = path.with_name(Path(described["ir"]).name or "_") if "ir" in described else None
    given = described.get("target"), described.get("triton_release"), options
    return Recorded(path, ir, *given, max(described.get("count", 1), 1), described.get("runnable", True))


def launch_name(number: int) -> str:
    """Launches count from 1, the most frequent."""
    return FIRST_LAUNCH if number == 1 else f"launch-{number}.json"


def launches_in(folder: Path) -> list[Path]:
    later = {
        int(found[1]): path for path in folder.iterdir() if (found := _LATER_LAUNCH.fullmatch(path.name))
    }
    return [folder / FIRST_LAUNCH, *(later[number] for number in sorted(later))]


def recorded_beside(ir: Path) -> Recorded | None:
    """The most frequent launch of this IR file, if it is part of a recording."""
    if not (path := ir.with_name(FIRST_LAUNCH)).is_file() or b'"ir"' not in path.read_bytes():
        return None
    found = read_recorded(path)
    return found if found.ir == ir else None
