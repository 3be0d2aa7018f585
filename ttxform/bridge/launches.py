"""Lets a watcher stand between a live Triton's kernels and their launchers.

`@triton.jit`, the autotuner, `triton.compile` and Inductor all launch through `CompiledKernel.run`.
Inductor's static launcher would not, but it leaves the kernels to Triton's while a launch hook is set.
"""

import json
import sys
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from triton import knobs
from triton.compiler.compiler import CompiledKernel, make_backend
from triton.runtime.driver import driver

from ttxform.bridge.backends import ASKED_WARPS, compile_settings
from ttxform.bridge.builds import Binary
from ttxform.targets import Target, parse_target

_FOLLOW_FROM_THE_TARGET = ("arch", "backend_name", "warp_size", "ir_override", "extern_libs")
_OWN_LIBRARIES = ("libdevice", "ocml", "ockl")
# The functions in which launches are only timed, by the end of their file's name.
_BENCHMARKS = {
    "_bench": "autotuner.py",
    "bench": "triton_heuristics.py",
    "benchmark_gpu": "benchmarking.py",
    "benchmark": ("benchmarking.py", "autotune_process.py"),
}
_BENCHMARK_DEPTH = 24


class LiveKernel:
    """What a watcher may know of a compiled kernel."""

    def __init__(self, kernel: Any) -> None:
        self.name: str = kernel.name
        self.hash: str = kernel.hash
        self.signature: dict[Any, Any] = kernel.src.signature
        self.metadata: dict[str, Any] = kernel.metadata._asdict()
        self.stages: dict[str, Any] = kernel.asm

    @cached_property
    def target(self) -> Target:
        return parse_target(f"{self.metadata['target'].backend}:{self.metadata['target'].arch}")

    @property
    def binary(self) -> Binary:
        return self.metadata | self.stages

    @cached_property
    def first_stage(self) -> str:
        """The earliest IR that pipelines can start from. For Gluon that is TTGIR."""
        return next((name for name in ("source", "ttir") if {name, "ttir"} <= self.stages.keys()), "ttgir")

    @cached_property
    def options(self) -> dict[str, Any]:
        """The compile options as JSON holds them, without those that name this machine's files."""
        known = vars(make_backend(self.metadata["target"]).parse_options({"enable_fp_fusion": True}))
        options = {name: self.metadata.get(name) for name in known if name not in _FOLLOW_FROM_THE_TARGET}
        libraries = [pair for pair in self.metadata.get("extern_libs") or () if pair[0] not in _OWN_LIBRARIES]
        options |= {"num_warps": self.metadata.get(ASKED_WARPS, options["num_warps"])}
        options |= {"extern_libs": dict(libraries) or None}
        return json.loads(json.dumps({name: x for name, x in options.items() if x is not None}))

    def settings(self) -> dict[str, Any]:
        """What its stages were given."""
        backend = make_backend(self.metadata["target"])
        return compile_settings(backend, backend.parse_options(dict(self.options)))


class Watcher(Protocol):
    def launch(
        self,
        kernel: LiveKernel,
        grid: Sequence[int],
        stream: int,
        arguments: Sequence[Any],
        proceed: Callable[[], None],
    ) -> None:
        """Calls `proceed` for the launch that the program asked for, or does that work another way."""


_watcher: Watcher | None = None


def set_watcher(watcher: Watcher | None) -> None:
    global _watcher
    if watcher is not None:
        _patch_triton()
        knobs.runtime.launch_enter_hook.add(_keep_tritons_launcher)  # pyright: ignore
    elif _watcher is not None:
        knobs.runtime.launch_enter_hook.remove(_keep_tritons_launcher)  # pyright: ignore
    _watcher = watcher


def _keep_tritons_launcher(*_: object) -> None:
    """A launch hook that matters only by being there."""


def current_device() -> int:
    return driver.active.get_current_device()  # pyright: ignore[reportAttributeAccessIssue]


def is_benchmarking() -> bool:
    """Whether the launch under way is one that an autotuner makes to time a config."""
    frame = sys._getframe()
    for _ in range(_BENCHMARK_DEPTH):
        if (frame := frame.f_back) is None:
            break
        if (files := _BENCHMARKS.get(frame.f_code.co_name)) and frame.f_code.co_filename.endswith(files):
            return True
    return False


class _Launcher:
    def __init__(self, kernel: Any, stock: Any) -> None:
        self._kernel, self._stock = LiveKernel(kernel), stock

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("_stock"), name)

    def __call__(self, *given: Any) -> None:
        grid, stream, arguments = given[:3], given[3], given[9:]
        if _watcher is None or len(arguments) != len(self._kernel.signature):
            self._stock(*given)
        else:
            _watcher.launch(self._kernel, grid, stream or 0, arguments, lambda: self._stock(*given))


@cache
def _patch_triton() -> None:
    stock: Any = CompiledKernel.run
    watched = WeakKeyDictionary[Any, _Launcher]()

    def run(kernel: Any) -> Any:
        launcher = stock.fget(kernel)
        # The launcher of a kernel that does not fit the GPU is a `partial` that raises.
        if _watcher is None or isinstance(launcher, partial):
            return launcher
        return watched.get(kernel) or watched.setdefault(kernel, _Launcher(kernel, launcher))

    CompiledKernel.run = property(run)  # pyright: ignore[reportAttributeAccessIssue]
