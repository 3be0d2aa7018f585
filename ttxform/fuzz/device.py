"""Launches a binary on a device, with the same data that the interpreter would make up."""

from contextlib import ExitStack
from typing import Protocol

import numpy as np

from ttxform.bridge.builds import Binary
from ttxform.devices.device import Call, Device, LaunchFailed, contents
from ttxform.devices.gpu import Gpu
from ttxform.devices.interpreter import Interpreter
from ttxform.devices.isolated import Isolated, Lost
from ttxform.interp.launch import Launch
from ttxform.interp.memory import PAGE, Memory
from ttxform.interp.numbers import Value
from ttxform.targets import Target, parse_target

_RUN_SECONDS = 20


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

    def call(self, address: int) -> Call:
        """With the arena at this address. The fuzzer's kernels take no floats."""
        places = {name: address + start for name, start in self.starts.items()}
        return Call(self.launch, [""] * len(self.launch.arguments), places)


class Runner(Protocol):
    target: Target

    def run(self, binary: Binary, arena: Arena, repeats: int) -> list[Value]:
        """The arena after the first launch, and after a later one if that differs."""
        ...


class DeviceRunner:
    """On the GPU, unless a target is given to the interpreter."""

    def __init__(self, interpreted: Target | None = None) -> None:
        self._device: Device = Interpreter(interpreted) if interpreted else Gpu()
        self.target = self._device.target

    def target_name(self) -> str:
        return str(self.target)

    def run(self, binary: Binary, arena: Arena, repeats: int) -> list[Value]:
        device, size, results = self._device, len(arena.initial), list[Value]()
        with ExitStack() as held:
            initial = device.allocate(2 * size)
            held.callback(device.free, initial)
            call = arena.call(initial + size)
            held.callback(device.unload, kernel := device.load(binary, call))
            device.write(initial, arena.initial)
            for _ in range(repeats):
                device.copy(initial + size, initial, size)
                device.bind(kernel, call)()
                result = contents(device, initial + size, size)
                results += [] if results and np.array_equal(result, results[0]) else [result]
                if len(results) > 1:
                    break
        return results


class IsolatedRunner:
    """A `DeviceRunner` in a process of its own, which a kernel that faults or hangs ends."""

    def __init__(self, interpreted: Target | None = None) -> None:
        self._runner = Isolated(DeviceRunner, interpreted)
        self.target = parse_target(self._runner.call("target_name", seconds=_RUN_SECONDS))

    def run(self, binary: Binary, arena: Arena, repeats: int) -> list[Value]:
        try:
            return self._runner.call("run", binary, arena, repeats, seconds=_RUN_SECONDS)
        except (LaunchFailed, Lost) as failure:
            self._runner.stop()
            raise LaunchFailed(failure.message) from None
