"""What recording, verifying, tuning and fuzzing need of the place where kernels run."""

import ctypes
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from ttxform.bridge.builds import Binary
from ttxform.errors import TtxformError
from ttxform.interp.launch import Launch
from ttxform.interp.numbers import DType, Value
from ttxform.targets import Target

CHUNK_BYTES = 1 << 23
"""The most that one `read` returns."""

Run = Callable[[], None]


class NoGpu(TtxformError):
    pass


class LaunchFailed(TtxformError):
    """The kernel faulted, hung or could not start."""


class ShortOfMemory(TtxformError):
    pass


class Loaded(NamedTuple):
    handle: Any
    registers: int | None = None
    """Of each thread, if the device knows."""


class Call(NamedTuple):
    """A launch whose buffers have their places on a device."""

    launch: Launch
    types: Sequence[str]
    """Of each argument, as Triton's signatures spell them."""
    addresses: Mapping[str, int]


class Device(Protocol):
    """Copies and launches happen in order; `read` waits for them."""

    target: Target
    card: str

    def allocate(self, size: int) -> int: ...

    def free(self, address: int) -> None: ...

    def extent(self, address: int) -> range | None:
        """The allocation around an address, if that can be told."""

    def copy(self, to: int, source: int, size: int) -> None: ...

    def write(self, address: int, data: Value) -> None: ...

    def read(self, address: int, size: int, slot: int = 0) -> Value:
        """Bytes, which the next read into the same `slot` may overwrite."""

    def distance(self, want: int, got: int, size: int, dtype: DType, floor: float) -> float | None:
        """The largest of `distances` over two arrays, or None if their bits are equal.

        It is NaN where the device cannot tell, as for integers. `size` is in bytes, up to CHUNK_BYTES.
        """

    def is_capturing(self) -> bool:
        """Whether work is being put into a graph instead of being done."""
        ...

    def load(self, binary: Binary, call: Call) -> Loaded:
        """The kernel, ready for calls with the types of this one."""
        ...

    def unload(self, kernel: Loaded) -> None: ...

    def bind(self, kernel: Loaded, call: Call) -> Run: ...

    def time(self, runs: Sequence[Run], reset: Run, rounds: int) -> list[float]:
        """The median microseconds of each. They take turns, each after `reset` and with cold caches."""
        ...


def host_bytes(address: int, size: int) -> Value:
    return np.frombuffer(memoryview((ctypes.c_ubyte * size).from_address(address)), np.uint8)


def contents(device: Device, address: int, size: int) -> Value:
    whole = np.empty(size, np.uint8)
    for done in range(0, size, CHUNK_BYTES):
        whole[done:][:CHUNK_BYTES] = device.read(address + done, min(CHUNK_BYTES, size - done))
    return whole
