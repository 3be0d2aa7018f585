"""Loads and launches a cubin with Triton's own CUDA driver, which needs no PyTorch for that."""

from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import partial
from types import SimpleNamespace
from typing import Any

import triton
from triton.backends.compiler import GPUTarget
from triton.backends.nvidia.compiler import CUDABackend
from triton.backends.nvidia.driver import CudaLauncher, CudaUtils
from triton.runtime.driver import driver

from ttxform.bridge.builds import Binary


def start_driver() -> None:
    """Unless the program has. The whole driver would import PyTorch; a launcher needs only this part."""
    if driver._active is None:
        driver.set_active(SimpleNamespace(utils=CudaUtils()))  # pyright: ignore[reportArgumentType]


class CudaKernel:
    def __init__(self, binary: Binary, types: Sequence[str], capability: int, device: int) -> None:
        """`types` has one entry for each value that the launcher takes."""
        self.metadata = metadata = SimpleNamespace(**binary)
        source = SimpleNamespace(signature=dict(enumerate(types)), constants={})
        self._launcher = CudaLauncher(source, metadata)
        self._packed = CUDABackend(GPUTarget("cuda", capability, 32)).pack_metadata(metadata)
        loaded = driver.active.utils.load_binary(metadata.name, metadata.cubin, metadata.shared, device)  # pyright: ignore
        self.module, self._function, self.registers, _, self.most_threads = loaded

    def bind(
        self, grid: Sequence[int], stream: int, values: Sequence[Any], allocate: Any
    ) -> Callable[[], Any]:
        """`allocate` gives scratch memory, in place of the program's allocator."""
        context = copy_context()
        context.run(triton.set_allocator, allocate)
        fixed = *grid, stream, self._function, self._packed, None, None, None
        return partial(context.run, self._launcher, *fixed, *values)
