"""Saves each distinct launch of a process, and counts them all. `exec` then gathers its processes' work."""

import hashlib
import json
import os
import threading
from collections.abc import Hashable
from pathlib import Path

from ttxform.bridge.launches import LiveKernel
from ttxform.devices.device import Call, Device
from ttxform.jit.snapshots import save_launch

MOST_LAUNCHES = 8
"""Of one kernel. Further ones count towards a saved one, with the same grid if there is one."""


def _short_hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]


class _Tally:
    """A line of this process's file of counts. It is rewritten at once, as a program may end in any way."""

    def __init__(self, file: int, label: str, grid: tuple[int, ...]) -> None:
        self.grid, self._file, self._count = grid, file, 0
        self._place = os.lseek(file, 0, os.SEEK_END)
        os.write(file, f"{0:16} {json.dumps(label)}\n".encode())

    def add(self) -> None:
        self._count += 1
        os.pwrite(self._file, b"%16d" % self._count, self._place)


class Recorder:
    def __init__(self, folder: str, room: int) -> None:
        self._folder, self._room = Path(folder), room
        self._lock, self._process, self._file = threading.Lock(), 0, -1
        self._tallies: dict[str, dict[Hashable, _Tally]] = {}

    def note(self, kernel: LiveKernel, call: Call, names: list[str], device: Device | None) -> None:
        """Launches differ by their grids, integers, sizes and sharing of buffers; not by floats."""
        launch = call.launch
        arguments = tuple(given for given in launch.arguments if not isinstance(given, float))
        shape = launch.grid, arguments, tuple(spec.size for spec in launch.buffers)
        with self._lock:
            if self._process != os.getpid():
                self._process, self._tallies = os.getpid(), {}
                self._file = os.open(self._folder / f"{os.urandom(8).hex()}.counts", os.O_WRONLY | os.O_CREAT)
            tallies = self._tallies.setdefault(kernel.hash, {})
            if shape not in tallies and len(tallies) < MOST_LAUNCHES:
                path = self._save(kernel, call, names, device, _short_hash(shape))
                tallies[shape] = _Tally(self._file, path.relative_to(self._folder).as_posix(), launch.grid)
            tally = tallies.get(shape) or min(tallies.values(), key=lambda each: each.grid != launch.grid)
            tally.add()

    def _save(
        self, kernel: LiveKernel, call: Call, names: list[str], device: Device | None, stem: str
    ) -> Path:
        identity = _short_hash(kernel.stages[kernel.first_stage], kernel.options, str(kernel.target))
        path = self._folder / f"{kernel.name[:150]}-{identity}" / f"{stem}.json"
        path.parent.mkdir(exist_ok=True)
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            # Another process of the program has seen the same launch.
            return path
        readable = device if device and not device.is_capturing() else None
        save_launch(path, kernel, call, names, readable, self._room)
        return path
