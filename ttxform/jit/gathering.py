"""Turns what the processes of a program recorded into one recording."""

import json
import shutil
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from ttxform.errors import TtxformError
from ttxform.inputs.recordings import FIRST_LAUNCH, launch_name, launches_in, read_recorded


def launch_text(described: dict[str, Any]) -> str:
    """JSON with a line for each key, argument and buffer."""
    lines = {key: json.dumps(value) for key, value in described.items()}
    lines["args"] = "[" + ",".join(f"\n  {json.dumps(entry)}" for entry in described["args"]) + "\n ]"
    buffers = (f"\n  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in described["buffers"].items())
    lines["buffers"] = "{" + ",".join(buffers) + "\n }"
    return "{\n" + ",\n".join(f" {json.dumps(key)}: {text}" for key, text in lines.items()) + "\n}\n"


def _data_files(described: dict[str, Any]) -> list[str]:
    fills = (buffer["fill"] for buffer in described["buffers"].values())
    return [Path(fill["file"]).name for fill in fills if isinstance(fill, dict) and "file" in fill]


def _remove_earlier(folder: Path) -> None:
    """Removes the files of an earlier recording, and no others."""
    for first in folder.glob(f"*/{FIRST_LAUNCH}"):
        for path in launches_in(first.parent):
            with suppress(TtxformError, LookupError, TypeError, AttributeError):
                if ir := read_recorded(path).ir:
                    data = map(path.with_name, _data_files(json.loads(path.read_text("utf-8-sig"))))
                    for file in (*data, ir, path):
                        file.unlink(missing_ok=True)
        with suppress(OSError):
            first.parent.rmdir()


def gather(staging: Path, folder: Path) -> tuple[list[Path], int]:
    """Moves what is whole into `folder`, in place of an earlier recording.

    Returns the kernels' folders and the number of launches.
    """
    counts = Counter[str]()
    for line in (line for file in staging.glob("*.counts") for line in file.read_text().splitlines()):
        count, label = line.split(maxsplit=1)
        counts[json.loads(label)] += int(count)
    kernels: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for label, count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
        # Its process may have been ended while it wrote this.
        with suppress(ValueError):
            kernels[Path(label).parent.name] += [json.loads((staging / label).read_text()) | {"count": count}]
    kernels = {name: launches for name, launches in kernels.items() if launches}
    if kernels:
        _remove_earlier(folder)
    for name, launches in kernels.items():
        (folder / name).mkdir(exist_ok=True)
        for file in {file for described in launches for file in (described["ir"], *_data_files(described))}:
            shutil.move(staging / name / file, folder / name / file)
        for number, described in enumerate(launches, 1):
            (folder / name / launch_name(number)).write_text(launch_text(described), "utf-8")
    return [folder / name for name in kernels], counts.total()
