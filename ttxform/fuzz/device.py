"""Launches a binary on an NVIDIA GPU, on the same data that the interpreter would make up."""

import mmap
import os
import pickle
import select
import subprocess
import sys
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from ttxform.errors import TtxformError
from ttxform.interp.launch import Launch, Pointer
from ttxform.interp.memory import PAGE, Memory
from ttxform.interp.numbers import Value
from ttxform.targets import Target, parse_target

Binary = dict[str, Any]
"""Triton's metadata, with the output of each stage."""

_AREA_BYTES = 1 << 28
_START_SECONDS, _RUN_SECONDS = 90, 10


class NoGpu(TtxformError):
    pass


class LaunchFailed(Exception):
    """The kernel faulted, hung or could not start."""


class Arena:
    """A launch's buffers side by side. A spare page around each shows stores that miss it."""

    def __init__(self, launch: Launch) -> None:
        self.launch, self.starts = launch, dict[str, int]()
        parts = [spare := np.full(PAGE, 0x5A, np.uint8)]
        for name, buffer in Memory(launch.buffers).named.items():
            self.starts[name] = sum(map(len, parts))
            parts += [buffer.initial_bytes(), spare]
        self.initial: Value = np.concatenate(parts)
        self.specs = {spec.name: spec for spec in launch.buffers}

    def elements(self, contents: Value, name: str) -> Value:
        spec = self.specs[name]
        return contents[self.starts[name] :][: spec.size * spec.dtype.itemsize].view(spec.dtype)

    def arguments(self) -> list[tuple[bool, int]]:
        """For each, whether it is a pointer, and its offset in bytes or else its value."""
        return [
            (True, self.starts[x.buffer] + x.offset * self.specs[x.buffer].dtype.itemsize)
            if isinstance(x, Pointer)
            else (False, int(x))  # pyright: ignore[reportArgumentType]
            for x in self.launch.arguments
        ]


class Device(Protocol):
    target: Target

    def run(self, binary: Binary, arena: Arena, repeats: int) -> list[Value]:
        """The arena after the first launch, and after a later one if that differs."""
        ...


class Gpu:
    def __init__(self) -> None:
        self._descriptor = os.memfd_create("ttxform-fuzz")
        os.ftruncate(self._descriptor, 3 * _AREA_BYTES)
        self._areas = np.frombuffer(mmap.mmap(self._descriptor, 0), np.uint8).reshape(3, -1)
        self._process: Any = None
        self.target = parse_target(f"cuda:{self._start()}")

    def _start(self) -> int:
        script = Path(__file__).with_name("driver.py")
        self._process = subprocess.Popen(
            [sys.executable, "-I", str(script), str(self._descriptor), str(_AREA_BYTES)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[self._descriptor],
        )
        try:
            return self._ask(None, _START_SECONDS)
        except LaunchFailed as failure:
            raise NoGpu(f"cannot use a GPU: {failure}") from None

    def _ask(self, request: Any, seconds: int) -> Any:
        process, self._process = self._process, None
        try:
            if request is not None:
                pickle.dump(request, process.stdin)
                process.stdin.flush()
            if not select.select([process.stdout], [], [], seconds)[0]:
                raise LaunchFailed(f"no end after {seconds} seconds")
            if isinstance(answer := pickle.load(process.stdout), str):
                raise LaunchFailed(answer)
            self._process = process
            return answer
        except (EOFError, BrokenPipeError):
            raise LaunchFailed("the driver's process died") from None
        finally:
            if self._process is None:
                process.kill()
                process.communicate()

    def run(self, binary: Binary, arena: Arena, repeats: int) -> list[Value]:
        if self._process is None:
            self._start()
        size = len(arena.initial)
        self._areas[0, :size] = arena.initial
        varies = self._ask((binary, list(arena.launch.grid), arena.arguments(), size, repeats), _RUN_SECONDS)
        return [area[:size].copy() for area in self._areas[1 : 2 + varies]]
