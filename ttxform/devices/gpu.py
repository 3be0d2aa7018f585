"""An NVIDIA GPU. Triton's driver launches the kernels; memory and events, which it lacks, are CUDA's."""

import ctypes
import threading
from collections.abc import Sequence
from contextlib import suppress
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from functools import cache
from statistics import median
from types import SimpleNamespace
from typing import Any

import numpy as np

from ttxform.bridge.builds import Binary
from ttxform.devices.device import (
    CHUNK_BYTES,
    Call,
    LaunchFailed,
    Loaded,
    NoGpu,
    Run,
    ShortOfMemory,
    host_bytes,
)
from ttxform.devices.distance import distance_kernel
from ttxform.interp.launch import Pointer, Tiled
from ttxform.interp.launch_file import DTYPES
from ttxform.interp.numbers import DType, Value, is_float
from ttxform.targets import parse_target

_CAPABILITY_MAJOR, _CAPABILITY_MINOR = 75, 76
_OUT_OF_MEMORY = 2
_PORTABLE = 1
_THREADS = 256
# Several times any L2 cache. Filling it also keeps the GPU busy while the timed launch is queued.
_FLUSH_BYTES, _FLUSHES = 256 << 20, 3


@cache
def _library() -> Any:
    try:
        return ctypes.CDLL("libcuda.so.1")
    except OSError:
        raise NoGpu("there is no NVIDIA driver on this machine") from None


def _cuda(name: str, *arguments: Any) -> None:
    if status := getattr(_library(), name)(*arguments):
        spelled = c_char_p()
        _library().cuGetErrorName(status, byref(spelled))
        kind = ShortOfMemory if status == _OUT_OF_MEMORY else LaunchFailed
        raise kind(f"{(spelled.value or b'an unknown error').decode()} from {name}")


def _made(kind: Any, name: str, *arguments: Any) -> Any:
    """The value that a function returns through its first parameter."""
    _cuda(name, byref(result := kind()), *arguments)
    return result.value


@cache
def _pinned(slot: int, thread: int) -> Value:
    return host_bytes(_made(c_void_p, "cuMemHostAlloc", c_size_t(CHUNK_BYTES), _PORTABLE), CHUNK_BYTES)


@cache
def _function(ptx: str, name: str, device: int) -> c_void_p:
    module = c_void_p(_made(c_void_p, "cuModuleLoadData", ptx.encode()))
    return c_void_p(_made(c_void_p, "cuModuleGetFunction", module, name.encode()))


def _pointer_to(address: int) -> Any:
    return SimpleNamespace(data_ptr=lambda: address)


def _launcher_values(call: Call) -> list[Any]:
    """All but descriptors go as 64-bit words, of which CUDA takes as many low bytes as a parameter has.

    So one of Triton's launchers, which 3.6 compiles from C, serves all kernels with as many parameters.
    """
    specs, values = {spec.name: spec for spec in call.launch.buffers}, list[Any]()

    def address(pointer: Pointer) -> int:
        return call.addresses[pointer.buffer] + pointer.offset * specs[pointer.buffer].dtype.itemsize

    pairs = zip(call.launch.arguments, call.types)
    for given, kind in pairs:
        if isinstance(given, Tiled):
            base, padding = _pointer_to(address(given.base)), "nan" if given.pads_with_nan else "zero"
            sizes = {"shape": given.shape, "strides": given.strides}
            values.append(
                SimpleNamespace(base=base, padding=padding, round_f32_to_tf32=given.to_tf32, **sizes)
            )
            # The launcher adds the shape and the strides itself.
            for _ in (*given.shape, *given.strides):
                next(pairs)
        elif isinstance(given, Pointer):
            values.append(address(given))
        elif kind in DTYPES and is_float(DTYPES[kind]):
            values.append(int.from_bytes(np.array(given, DTYPES[kind]).tobytes(), "little"))
        else:
            values.append(int(given) % (1 << 64))
    return values


class Gpu:
    def __init__(self, index: int = 0, stream: int = 0) -> None:
        self.index, self.stream = index, stream
        try:
            _cuda("cuInit", 0)
            self._device = _made(c_int, "cuDeviceGet", index)
            self.enter_thread()
        except LaunchFailed as failure:
            raise NoGpu(f"cannot use a GPU: {failure.message}") from None
        major, minor = (
            _made(c_int, "cuDeviceGetAttribute", key, self._device)
            for key in (_CAPABILITY_MAJOR, _CAPABILITY_MINOR)
        )
        _cuda("cuDeviceGetName", name := ctypes.create_string_buffer(256), len(name), self._device)
        self.target, self.card = parse_target(f"cuda:{10 * major + minor}"), name.value.decode()
        self._flush = self._cell = self._scratch = self._scratch_size = 0
        from ttxform.bridge.cuda_launcher import start_driver

        start_driver()

    def enter_thread(self) -> None:
        """Gives the context to a thread that has not used CUDA yet."""
        if not _made(c_void_p, "cuCtxGetCurrent"):
            _cuda("cuCtxSetCurrent", c_void_p(_made(c_void_p, "cuDevicePrimaryCtxRetain", self._device)))

    def allocate(self, size: int) -> int:
        return _made(c_uint64, "cuMemAlloc_v2", c_size_t(max(size, 1)))

    def free(self, address: int) -> None:
        # After a fault nothing can be freed, and that is not the error to report.
        with suppress(LaunchFailed):
            self._wait()
            _cuda("cuMemFree_v2", c_uint64(address))

    def extent(self, address: int) -> range | None:
        start, size = c_uint64(), c_size_t()
        failed = _library().cuMemGetAddressRange_v2(byref(start), byref(size), c_uint64(address))
        return None if failed else range(start.value, start.value + size.value)

    def _wait(self) -> None:
        _cuda("cuStreamSynchronize", c_void_p(self.stream))

    def copy(self, to: int, source: int, size: int) -> None:
        if size:
            _cuda("cuMemcpyAsync", c_uint64(to), c_uint64(source), c_size_t(size), c_void_p(self.stream))

    def write(self, address: int, data: Value) -> None:
        self.copy(address, data.ctypes.data, data.nbytes)
        self._wait()

    def read(self, address: int, size: int, slot: int = 0) -> Value:
        staging = _pinned(slot, threading.get_ident())
        self.copy(staging.ctypes.data, address, size)
        self._wait()
        return staging[:size]

    def distance(self, want: int, got: int, size: int, dtype: DType, floor: float) -> float | None:
        text, each = distance_kernel(dtype)
        self._cell, stream = self._cell or self.allocate(4), c_void_p(self.stream)
        values = c_uint64(want), c_uint64(got), c_uint32(size), c_float(floor), c_uint64(self._cell)
        places = (c_void_p * len(values))(*map(ctypes.addressof, values))
        grid = -(-size // (each * _THREADS)), 1, 1, _THREADS, 1, 1
        _cuda("cuMemsetD32Async", c_uint64(self._cell), 0, c_size_t(1), stream)
        _cuda("cuLaunchKernel", _function(text, "distance", self.index), *grid, 0, stream, places, None)
        found = self.read(self._cell, 4).view(np.uint32)
        return float((found - 1).view(np.float32)[0]) if found[0] else None

    def is_capturing(self) -> bool:
        # The default stream cannot even be asked while another one captures.
        failed = _library().cuStreamIsCapturing(c_void_p(self.stream), byref(status := c_int()))
        return bool(failed or status.value)

    def load(self, binary: Binary, call: Call) -> Loaded:
        from ttxform.bridge.cuda_launcher import CudaKernel

        types = [
            "u64" if isinstance(value, int) else f"tensordesc<i8[{','.join('1' * len(value.shape))}]>"
            for value in _launcher_values(call)
        ]
        try:
            kernel = CudaKernel(binary, types, self.target.capability, self.index)
        except RuntimeError as failure:
            raise LaunchFailed(f"it cannot be loaded: {failure}") from None
        return Loaded(kernel, kernel.registers)

    def unload(self, kernel: Loaded) -> None:
        with suppress(LaunchFailed):
            self._wait()
            _cuda("cuModuleUnload", c_void_p(kernel.handle.module))

    def _scratch_memory(self, size: int, *_: object) -> Any:
        if size > self._scratch_size:
            # The smaller one stays: a graph may hold its address.
            self._scratch, self._scratch_size = self.allocate(2 * size), 2 * size
        return _pointer_to(self._scratch)

    def bind(self, kernel: Loaded, call: Call) -> Run:
        launch = kernel.handle.bind(
            call.launch.grid, self.stream, _launcher_values(call), self._scratch_memory
        )

        def run() -> None:
            try:
                launch()
            except (RuntimeError, SystemError) as failure:
                raise LaunchFailed(str(failure.__cause__ or failure)) from None

        return run

    def time(self, runs: Sequence[Run], reset: Run, rounds: int) -> list[float]:
        self._flush, stream = self._flush or self.allocate(_FLUSH_BYTES), c_void_p(self.stream)
        events = [c_void_p(_made(c_void_p, "cuEventCreate", 0)) for _ in range(2 * rounds * len(runs))]
        pairs = list(zip(events[::2], events[1::2]))
        for run, (start, end) in zip([*runs] * rounds, pairs):
            reset()
            for _ in range(_FLUSHES):
                _cuda("cuMemsetD32Async", c_uint64(self._flush), 0, c_size_t(_FLUSH_BYTES // 4), stream)
            _cuda("cuEventRecord", start, stream)
            run()
            _cuda("cuEventRecord", end, stream)
        self._wait()
        times = [1000 * _made(c_float, "cuEventElapsedTime", *pair) for pair in pairs]
        for event in events:
            _cuda("cuEventDestroy_v2", event)
        return [median(times[first :: len(runs)]) for first in range(len(runs))]
