"""Reads what `exec --record` saves: a folder for each kernel, with its IR and a JSON file for each launch."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from ttxform.errors import Position, TtxformError
from ttxform.pipeline.config import Config
from ttxform.syntax.parse import load_json
from ttxform.targets import parse_target

FIRST_LAUNCH = "launch.json"
STAGING_PREFIX = ".recording-"
"""Of the folder in which a running program's processes save their launches."""
_LATER_LAUNCH = re.compile(r"launch-(\d+)\.json")
_FIELDS = {"ir": str, "target": str, "triton_release": str, "options": dict, "count": int, "runnable": bool}
_OPTIONS = {"maxnreg": int, "kpack": int, "matrix_instr_nonkdim": int, "schedule_hint": str}
_OPTIONS |= {"clc": bool, "launch_cooperative_grid": bool}
_NOT_TRITONS = "gluon", "argument_values", "written_for_warps"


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
    described = load_json(path)
    try:
        return _recorded(path, described)
    except TtxformError as failure:
        raise TtxformError(failure.message, Position(str(path), 1, 1)) from None


def _check_options(options: dict[str, Any]) -> None:
    """Those that the pipelines read. The others are for Triton alone."""
    for name, value in options.items():
        if name in _NOT_TRITONS:
            raise TtxformError(f"Triton has no option '{name}'")
        if name.startswith("num_") and type(value) is not int:
            raise TtxformError(f"the option '{name}' must be an integer")
        if name in _OPTIONS and not isinstance(value, _OPTIONS[name] | None):
            raise TtxformError(f"the option '{name}' must be of type {_OPTIONS[name].__name__}")
    counts = {name: options[name] for name in ("num_warps", "num_stages", "num_ctas") if name in options}
    Config(parse_target("cuda:90"), **counts)


def _recorded(path: Path, described: Any) -> Recorded:
    if not isinstance(described, dict):
        raise TtxformError("this is not a launch: expected a JSON object")
    for key, kind in _FIELDS.items():
        if key in described and type(described[key]) is not kind:
            raise TtxformError(f"the launch's '{key}' must be of type {kind.__name__}")
    _check_options(options := described.get("options", {}))
    ir = None
    if "ir" in described:
        if not (name := Path(described["ir"]).name) or "\0" in name:
            raise TtxformError("the launch's 'ir' must name a file")
        ir = path.with_name(name)
        if described.get("target"):
            parse_target(described["target"])
    given = described.get("target"), described.get("triton_release"), options
    return Recorded(path, ir, *given, max(described.get("count", 1), 1), described.get("runnable", True))


def is_unfinished(file: Path) -> bool:
    """Whether it belongs to a recording that is under way, or whose `exec` was killed."""
    return file.parent.parent.name.startswith(STAGING_PREFIX)


def launch_name(number: int) -> str:
    """Launches count from 1, the most frequent."""
    return FIRST_LAUNCH if number == 1 else f"launch-{number}.json"


def launches_in(folder: Path) -> list[Path]:
    later = {
        int(found[1]): path for path in folder.iterdir() if (found := _LATER_LAUNCH.fullmatch(path.name))
    }
    return [folder / FIRST_LAUNCH, *(later[number] for number in sorted(later))]


def recorded_in(folder: Path) -> Recorded | None:
    """The most frequent launch, if this is a kernel's folder in a recording."""
    path = folder / FIRST_LAUNCH
    return read_recorded(path) if path.is_file() and b'"ir"' in path.read_bytes() else None


def recorded_beside(ir: Path) -> Recorded | None:
    """The most frequent launch of this IR file, if it is any stage of a kernel in a recording."""
    found = recorded_in(ir.parent)
    return found if found and found.ir and found.ir.stem == ir.stem else None
