"""The interpreter as a device. Its memory is this process's, and it runs a binary's final TTGIR."""

import ctypes
from collections.abc import Sequence
from dataclasses import replace
from math import nan

import numpy as np

from ttxform.bridge.builds import Binary
from ttxform.bridge.wheel import prefer_installed_release
from ttxform.devices.device import Call, LaunchFailed, Loaded, Run, ShortOfMemory, host_bytes
from ttxform.devices.distance import distances
from ttxform.dialects import tt
from ttxform.errors import Source
from ttxform.interp.arrays import find_kernel
from ttxform.interp.execute import execute
from ttxform.interp.launch import BadLaunch
from ttxform.interp.machine import Options
from ttxform.interp.numbers import UNSIGNED, DType, Value, is_float
from ttxform.interp.stops import Stop
from ttxform.syntax.parse import parse_module
from ttxform.targets import Target

_ALIGNMENT = 256
_STEPS_A_MICROSECOND = 1000


class Interpreter:
    card = "interpreter"

    def __init__(self, target: Target) -> None:
        self.target = target
        self._blocks: dict[int, Value] = {}
        self._steps = 0

    def allocate(self, size: int) -> int:
        try:
            block = np.zeros(size + _ALIGNMENT, np.uint8)
        except MemoryError:
            raise ShortOfMemory(f"{size:,} bytes cannot be allocated") from None
        address = block.ctypes.data + -block.ctypes.data % _ALIGNMENT
        self._blocks[address] = block
        return address

    def free(self, address: int) -> None:
        del self._blocks[address]

    def extent(self, address: int) -> None:
        return None

    def copy(self, to: int, source: int, size: int) -> None:
        ctypes.memmove(to, source, size)

    def write(self, address: int, data: Value) -> None:
        self.copy(address, data.ctypes.data, data.nbytes)

    def read(self, address: int, size: int, slot: int = 0) -> Value:
        return host_bytes(address, size)

    def distance(self, want: int, got: int, size: int, dtype: DType, floor: float) -> float | None:
        old, new = (host_bytes(address, size).view(UNSIGNED[dtype.itemsize]) for address in (want, got))
        if not (differs := old != new).any():
            return None
        old, new = (bits[differs].view(dtype) for bits in (old, new))
        return float(distances(old, new, floor).max()) if is_float(dtype) else nan

    def is_capturing(self) -> bool:
        return False

    def load(self, binary: Binary, call: Call) -> Loaded:
        module = parse_module(Source(f"<{binary['name']}>", binary["ttgir"]), allow_unregistered=True)
        prefer_installed_release(module)
        return Loaded(find_kernel(module))

    def unload(self, kernel: Loaded) -> None:
        pass

    def bind(self, kernel: Loaded, call: Call) -> Run:
        return lambda: self._interpret(kernel.handle, call)

    def _interpret(self, function: tt.FuncOp, call: Call) -> None:
        arrays = {
            spec.name: host_bytes(call.addresses[spec.name], spec.size * spec.dtype.itemsize).view(spec.dtype)
            for spec in call.launch.buffers
        }
        specs = [replace(spec, fill=arrays[spec.name] if spec.size else None) for spec in call.launch.buffers]
        launch = replace(call.launch, buffers=specs)
        try:
            outcome = execute(function, launch, Options(on_print=print), launch.all_programs())
        except (Stop, BadLaunch) as stop:
            raise LaunchFailed(stop.message, stop.position, stop.notes) from None
        for name, buffer in outcome.memory.named.items():
            if len(indices := buffer.written_indices(buffer.spec.dtype)):
                arrays[name][indices] = buffer.elements(indices, buffer.spec.dtype)
        self._steps = outcome.steps

    def time(self, runs: Sequence[Run], reset: Run, rounds: int) -> list[float]:
        """Counts the interpreter's steps. That is repeatable, but says little about a GPU."""
        times: list[float] = []
        for run in runs:
            reset()
            run()
            times.append(max(self._steps, 1) / _STEPS_A_MICROSECOND)
        return times
