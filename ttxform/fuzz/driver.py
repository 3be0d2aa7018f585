"""The child process that talks to the CUDA driver, so that a kernel that faults or hangs ends only it.

It answers pickled requests on its standard streams, and imports nothing of ttxform. It shares three areas
of memory with its parent: the buffers before a launch, after the first, and after a later one.
"""

import ctypes
import mmap
import pickle
import signal
import sys
from ctypes import POINTER, Structure, byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from math import prod
from typing import Any

_CAPABILITY_MAJOR, _CAPABILITY_MINOR = 75, 76
_MAX_DYNAMIC_SHARED_BYTES = 8
_CLUSTER_DIMENSION = 4
_ORPHAN_SECONDS = 20
"""The parent ends a kernel that hangs sooner, unless it was itself ended."""


class _LaunchAttribute(Structure):
    _fields_ = [("id", c_uint), ("padding", c_uint), ("value", c_uint * 16)]


class _LaunchConfig(Structure):
    _fields_ = [
        ("grid", c_uint * 3),
        ("block", c_uint * 3),
        ("shared", c_uint),
        ("stream", c_void_p),
        ("attributes", POINTER(_LaunchAttribute)),
        ("count", c_uint),
    ]


class _Driver:
    def __init__(self, descriptor: int, area: int) -> None:
        self._cuda, self._libc = ctypes.CDLL("libcuda.so.1"), ctypes.CDLL(None)
        self._shared = mmap.mmap(descriptor, 3 * area)
        start = ctypes.addressof(ctypes.c_char.from_buffer(self._shared))
        self._before, self._first, self._later = (c_void_p(start + n * area) for n in range(3))
        device, context, major, minor = c_int(), c_void_p(), c_int(), c_int()
        self._call("cuInit", 0)
        self._call("cuDeviceGet", byref(device), 0)
        self._call("cuDevicePrimaryCtxRetain", byref(context), device)
        self._call("cuCtxSetCurrent", context)
        self._call("cuDeviceGetAttribute", byref(major), _CAPABILITY_MAJOR, device)
        self._call("cuDeviceGetAttribute", byref(minor), _CAPABILITY_MINOR, device)
        self.capability = 10 * major.value + minor.value
        self._initial, self._working, self._scratch = c_uint64(), c_uint64(), c_uint64()
        for address in (self._initial, self._working, self._scratch):
            self._call("cuMemAlloc_v2", byref(address), c_size_t(area))

    def _call(self, name: str, *arguments: Any) -> None:
        if status := getattr(self._cuda, name)(*arguments):
            spelled = c_char_p()
            self._cuda.cuGetErrorName(status, byref(spelled))
            raise RuntimeError(f"{(spelled.value or b'an unknown error').decode()} from {name}")

    def run(
        self,
        binary: dict[str, Any],
        grid: list[int],
        arguments: list[tuple[bool, int]],
        size: int,
        repeats: int,
    ) -> bool:
        """Whether a later launch left other bytes than the first. Pointers come as offsets."""
        module, function, length = c_void_p(), c_void_p(), c_size_t(size)
        self._call("cuModuleLoadData", byref(module), c_char_p(binary["cubin"]))
        self._call("cuModuleGetFunction", byref(function), module, c_char_p(binary["name"].encode()))
        self._call("cuFuncSetAttribute", function, _MAX_DYNAMIC_SHARED_BYTES, binary["shared"])
        ctas, (x, y, z) = binary["num_ctas"], grid
        cluster = _LaunchAttribute(_CLUSTER_DIMENSION, 0, (ctas, 1, 1))
        block = 32 * binary["num_warps"], 1, 1
        config = _LaunchConfig(
            (x * ctas, y, z), block, binary["shared"], None, ctypes.pointer(cluster), ctas > 1
        )
        if binary["global_scratch_size"] * prod(grid) * ctas > len(self._shared) // 3:
            raise RuntimeError("the kernel needs too much scratch memory")
        # The driver takes as many bytes as a parameter has, and the low ones come first. Triton adds two
        # pointers: to scratch memory, and to a profiler's.
        numbers = [number + is_pointer * self._working.value for is_pointer, number in arguments]
        values = [c_uint64(number) for number in (*numbers, self._scratch.value, 0)]
        parameters = (c_void_p * len(values))(*map(ctypes.addressof, values))
        self._call("cuMemcpyHtoD_v2", self._initial, self._before, length)
        varies = False
        for repeat in range(repeats):
            self._call("cuMemcpyDtoD_v2", self._working, self._initial, length)
            self._call("cuLaunchKernelEx", byref(config), function, parameters, None)
            self._call("cuMemcpyDtoH_v2", self._later if repeat else self._first, self._working, length)
            if varies := repeat > 0 and self._libc.memcmp(self._first, self._later, length) != 0:
                break
        self._call("cuCtxSynchronize")
        self._call("cuModuleUnload", module)
        return varies


def _answer(answer: Any) -> None:
    pickle.dump(answer, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def serve() -> None:
    """Answers requests, first with the compute capability. An error is a string, and ends the process."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        driver = _Driver(*map(int, sys.argv[1:]))
        _answer(driver.capability)
        while sys.stdin.buffer.peek():  # pyright: ignore[reportAttributeAccessIssue]
            signal.alarm(_ORPHAN_SECONDS)
            _answer(driver.run(*pickle.load(sys.stdin.buffer)))
            signal.alarm(0)
    except (OSError, RuntimeError) as failure:
        _answer(str(failure))


if __name__ == "__main__":
    serve()
