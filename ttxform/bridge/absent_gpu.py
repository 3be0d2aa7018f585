"""A Triton driver for a GPU that is not there, so that kernels compile for any target on any machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from triton.backends.compiler import GPUTarget
from triton.runtime.driver import driver

from ttxform.bridge.builds import gpu_fields
from ttxform.targets import Target


def gpu_target(target: Target) -> GPUTarget:
    return GPUTarget(*gpu_fields(target))


class AbsentGpu:
    """Answers what `@triton.jit` and `tl.target_info` ask before a launch."""

    def __init__(self, target: Target) -> None:
        self.target = target

    def get_current_target(self) -> GPUTarget:
        return gpu_target(self.target)

    def get_current_device(self) -> int:
        return 0

    def set_current_device(self, device: int) -> None:
        pass

    def get_current_stream(self, device: int | None = None) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        import torch  # pyright: ignore[reportMissingImports]

        return torch.device("cpu")


@contextmanager
def compiling_for(target: Target) -> Iterator[None]:
    """Makes `target` Triton's current one. A driver that already has it stays."""
    active: Any = driver._active
    if active is None or active.get_current_target() != gpu_target(target):
        driver.set_active(AbsentGpu(target))  # pyright: ignore[reportArgumentType]
    try:
        yield
    finally:
        driver._active = active
