"""Runs builds of a kernel on private copies of a launch's buffers, and compares what they leave.

Integers must be equal. A float may be off by the interpreter's tolerance for its type, times its size plus
the typical size of what the kernel wrote near it. Errors are counted in that unit.
"""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from math import inf
from typing import NamedTuple, Self

import numpy as np
from xdsl.ir import Operation

from ttxform.analysis.waiting import programs_may_wait
from ttxform.bridge.builds import Binary
from ttxform.devices.device import CHUNK_BYTES, Call, Device, LaunchFailed, Loaded
from ttxform.devices.distance import distances
from ttxform.dialects import tt
from ttxform.interp.compare import tolerance
from ttxform.interp.launch import Launch
from ttxform.interp.memory import PAGE, BufferSpec, Random
from ttxform.interp.numbers import F64, UNSIGNED, Value, is_float
from ttxform.ir.types import element_type, i64
from ttxform.ir.walk import nested_ops

OUTSIDE = "the memory around the buffers"
_NOISE_FACTOR, _MOST_NOISE = 8, 64
"""A build may be this many times as far from the reference as that is from itself, up to a limit."""
_RARE_FACTOR = 8
"""A few elements may be this much further off: a recurrence can grow a rounding that went the other way."""
# A prime, so that an index that is off by a power of two meets other data.
_RANDOM_ELEMENTS = 262_139
_TYPICAL_SAMPLE = 4096


class Error(NamedTuple):
    size: float
    example: str


def reaches_other_memory(module: Operation) -> bool:
    """Whether the kernel may use an address that is none of its arguments'."""
    for op in nested_ops(module):
        if isinstance(op, tt.IntToPtrOp):
            return True
        if isinstance(op, tt.LoadOp) and tt.is_pointer(op.result.type):
            return True
        if getattr(op, "pure", None) is False and any(element_type(x.type) == i64 for x in op.operands):
            return True
    return False


def why_not_on_copies(module: Operation) -> str:
    """Empty if the kernel can be run on copies of its buffers."""
    if reaches_other_memory(module):
        return "it takes pointers from memory or from integers, which would lead out of the copies"
    return (
        "its programs wait on memory, which on copies may never change" if programs_may_wait(module) else ""
    )


class _Written(NamedTuple):
    """What the reference wrote in a chunk. The rest may be anything, so it must not set the scale."""

    elements: int
    typical: float


def _written(want: Value, before: Value) -> _Written:
    bits = UNSIGNED[want.itemsize]
    at = np.flatnonzero(want.view(bits) != before.view(bits))
    sizes = abs(want[at[:: len(at) // _TYPICAL_SAMPLE | 1]].astype(F64))
    sizes = sizes[np.isfinite(sizes) & (sizes != 0)]
    return _Written(len(at), float(np.median(sizes)) if len(sizes) else 0.0)


def _worst(want: Value, got: Value, written: _Written, precision: int) -> tuple[float, int]:
    """The size and the index of the largest error between arrays that differ."""
    bits = UNSIGNED[want.itemsize]
    at = np.flatnonzero(want.view(bits) != got.view(bits))
    if not is_float(want.dtype):
        return inf, int(at[0])
    errors = distances(want[at], got[at], written.typical) / tolerance(want.dtype, precision)
    is_rare = np.count_nonzero(errors > 1) <= written.elements // 1000
    return float(errors.max()) / (_RARE_FACTOR if is_rare else 1), int(at[errors.argmax()])


class Trial:
    """Holds three copies of the buffers: as they were, as the reference leaves them, and one to work on."""

    def __init__(
        self,
        device: Device,
        launch: Launch,
        types: Sequence[str],
        precision: int,
        contents: Mapping[str, int] | None = None,
    ) -> None:
        """`contents` has the addresses to copy from. Without it, buffers are filled as the launch says."""
        self.device, self._precision = device, precision
        self.noise: dict[str, float] = {}
        """For each buffer, the largest error among builds that are taken to be right."""
        self._written: dict[int, _Written] = {}
        self._offsets, self._spans, self._size = dict[str, int](), list[tuple[BufferSpec, int]](), 0
        for spec in launch.buffers:
            self._add_guard(PAGE + -self._size % PAGE + (contents[spec.name] % 256 if contents else 0))
            self._offsets[spec.name] = self._size
            self._spans.append((spec, self._size))
            self._size += spec.size * spec.dtype.itemsize
        self._add_guard(PAGE)
        with ExitStack() as self._held:
            self._initial, self._expected, self._working = (self._allocate() for _ in range(3))
            for spec, offset in self._spans:
                if contents and spec.name in contents:
                    device.copy(self._initial + offset, contents[spec.name], spec.size * spec.dtype.itemsize)
                else:
                    self._fill(spec, offset)
            self._held = self._held.pop_all()
        places = {name: self._working + offset for name, offset in self._offsets.items()}
        self._call = Call(launch, types, places)

    @property
    def held_bytes(self) -> int:
        return 3 * self._size

    def _add_guard(self, size: int) -> None:
        self._spans.append(
            (BufferSpec(OUTSIDE, UNSIGNED[1], size, np.full(size, 0x5A, np.uint8)), self._size)
        )
        self._size += size

    def _allocate(self) -> int:
        self._held.callback(self.device.free, address := self.device.allocate(self._size))
        return address

    def _fill(self, spec: BufferSpec, offset: int) -> None:
        """Random contents repeat, because making them on the host would take longer than all else."""
        start, total, count = self._initial + offset, spec.size * spec.dtype.itemsize, _RANDOM_ELEMENTS
        if isinstance(spec.fill, Random):
            first = replace(spec.fill, seed=offset).draw(spec.dtype, min(spec.size, count))
        else:
            first = (
                np.zeros(min(spec.size, count), spec.dtype) if spec.fill is None else spec.fill[: spec.size]
            )
        self.device.write(start, np.ascontiguousarray(first))
        done = first.nbytes
        while done < total:
            self.device.copy(start + done, start, min(done, total - done))
            done *= 2

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def load(self, binary: Binary) -> Loaded:
        """It stays loaded as long as the trial lasts."""
        self._held.callback(self.device.unload, kernel := self.device.load(binary, self._call))
        return kernel

    def _reset(self) -> None:
        self.device.copy(self._working, self._initial, self._size)

    def _run(self, kernel: Loaded) -> None:
        self._reset()
        self.device.bind(kernel, self._call)()

    def expect(self, reference: Loaded) -> None:
        self._run(reference)
        self._written.clear()
        self.device.copy(self._expected, self._working, self._size)
        # A fault shows only when the device is waited for.
        self.device.read(self._expected, 1)

    def survives(self) -> bool:
        """Whether the device can still be used. On a GPU, a fault ends all work of the process."""
        with suppress(LaunchFailed):
            return self.device.read(self._expected, 1) is not None
        return False

    def errors(self, kernel: Loaded) -> dict[str, Error]:
        """The largest error in each buffer whose bits differ from the reference's."""
        self._run(kernel)
        found: dict[str, Error] = {}
        for spec, offset in self._spans:
            total = spec.size * spec.dtype.itemsize
            for done in range(0, total, CHUNK_BYTES):
                error = self._compare(spec, offset, done, min(CHUNK_BYTES, total - done))
                if error and (spec.name not in found or error.size > found[spec.name].size):
                    found[spec.name] = error
        return found

    def _compare(self, spec: BufferSpec, offset: int, done: int, size: int) -> Error | None:
        start, dtype = offset + done, spec.dtype

        def read(copy: int, slot: int) -> Value:
            return self.device.read(copy + start, size, slot).view(dtype)

        distance = partial(self.device.distance, self._expected + start, self._working + start, size, dtype)
        if distance(0) is None:
            return None
        with np.errstate(all="ignore"):
            if start not in self._written:
                self._written[start] = _written(read(self._expected, 0), read(self._initial, 1))
            written = self._written[start]
            if is_float(dtype):
                error = (distance(written.typical) or 0) / tolerance(dtype, self._precision)
                if error <= 1:
                    return Error(error / _RARE_FACTOR, f"{spec.name} is rounded otherwise")
            want, got = read(self._expected, 0), read(self._working, 1)
            error, at = _worst(want, got, written, self._precision)
        example = f"{spec.name}[{done // spec.dtype.itemsize + at}] is {got[at]!s}, not {want[at]!s}"
        return Error(error, f"{OUTSIDE} is written" if spec.name == OUTSIDE else example)

    def calibrate(self, kernel: Loaded) -> None:
        """Runs the reference again, or a build as right as it, to learn how far such builds vary."""
        for name, error in self.errors(kernel).items():
            self.noise[name] = max(self.noise.get(name, 0), error.size)

    def unsteady(self) -> list[str]:
        """The buffers that vary too much to be compared."""
        return [name for name, size in self.noise.items() if size > _MOST_NOISE]

    def difference(self, errors: Mapping[str, Error]) -> str | None:
        """An example of an error that neither rounding nor the reference's own noise explains."""
        for name, error in errors.items():
            if name not in self.unsteady() and error.size > max(1, _NOISE_FACTOR * self.noise.get(name, 0)):
                return error.example
        return None

    def time(self, kernels: Sequence[Loaded], rounds: int) -> list[float]:
        return self.device.time([self.device.bind(each, self._call) for each in kernels], self._reset, rounds)
