"""Lets a program get as far as its launches on a machine with no GPU. A watcher must then do their work."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import wraps
from types import SimpleNamespace
from typing import Any

from triton.runtime.autotuner import Autotuner
from triton.runtime.driver import driver
from triton.runtime.jit import JITFunction

from ttxform.bridge.absent_gpu import AbsentGpu
from ttxform.bridge.front_end import as_triton_argument
from ttxform.errors import TtxformError
from ttxform.targets import Target

_MOST_THREADS = 1024


class _NoLauncher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self._count = len(source.signature)

    def __call__(self, *given: Any) -> None:
        raise TypeError(f"the kernel takes {self._count} arguments, not {len(given[9:])}")


def _compile_only(launch: Callable[[], None], quantiles: Sequence[float] = (), **_: Any) -> list[float]:
    """All configs tie, so the first that compiles and fits wins."""
    launch()
    return [1.0] * len(quantiles)


class _Driver(AbsentGpu):
    launcher_cls = _NoLauncher

    @property
    def utils(self) -> Any:
        target = self.target
        properties = {
            "max_shared_mem": target.shared_memory_bytes,
            "max_num_regs": target.multiprocessor.registers,
            "multiprocessor_count": target.multiprocessors,
            "warpSize": target.warp_size,
        }
        return SimpleNamespace(
            get_device_properties=lambda _: properties,
            load_binary=lambda *_: (None, 0, 1, 0, _MOST_THREADS),
        )

    def get_device_interface(self) -> Any:
        raise TtxformError("nothing can be timed under --no-gpu")


def launch_on_the_cpu(undo: ExitStack, target: Target) -> None:
    """Until `undo` is closed. NumPy arrays then pass for tensors."""
    undo.callback(driver.set_active, driver._active)  # pyright: ignore[reportArgumentType]
    driver.set_active(_Driver(target))  # pyright: ignore[reportArgumentType]
    stock = JITFunction.run

    @wraps(stock)
    def run(kernel: Any, *arguments: Any, grid: Any, **named: Any) -> Any:
        named = {name: as_triton_argument(value) for name, value in named.items()}
        return stock(kernel, *map(as_triton_argument, arguments), grid=grid, **named)

    for owner, name, value in (
        (JITFunction, "run", run),
        (Autotuner, "do_bench", property(lambda _: _compile_only)),
    ):
        undo.callback(setattr, owner, name, vars(owner)[name])
        setattr(owner, name, value)
