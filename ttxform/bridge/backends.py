"""Wraps methods of Triton's backends, in this process, and undoes that.

Triton's own stage hook has one slot, which a program may fill before or after us, and in 3.6 it
has no say in the cache key. Wrapping the methods beneath it works alike in every release, and
leaves any hook running on top.
"""

import gc
import inspect
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import triton
import triton.knobs
from triton._C.libtriton import ir  # pyright: ignore[reportMissingImports, reportAttributeAccessIssue]
from triton.backends import backends
from triton.compiler.compiler import CompiledKernel
from triton.runtime.jit import JITFunction

Wrapper = Callable[..., Any]
"""Takes the method's object, the stock method bound to it, and the method's arguments."""


def _wrap(undo: ExitStack, owner: type, name: str, wrapper: Wrapper) -> None:
    stock = inspect.getattr_static(owner, name)

    def method(self: Any, *arguments: Any, **named: Any) -> Any:
        return wrapper(self, stock.__get__(self, type(self)), *arguments, **named)

    setattr(owner, name, method)
    undo.callback(setattr, owner, name, stock)


def _forget_compiled_kernels() -> None:
    """Kernels held in memory were compiled the other way. The disk cache keeps the two apart by key."""
    for item in gc.get_objects():
        if issubclass(type(item), JITFunction):
            for kernels, *_ in getattr(item, "device_caches", {}).values():
                kernels.clear()


def wrap_backends(methods: dict[str, Wrapper], on_kernel: Callable[[Any], None]) -> ExitStack:
    """`on_kernel` sees each kernel, compiled or found in the cache. Closing the result undoes it all."""

    def load_kernel(kernel: Any, stock: Any, *arguments: Any, **named: Any) -> None:
        stock(*arguments, **named)
        on_kernel(kernel)

    undo = ExitStack()
    undo.callback(_forget_compiled_kernels)
    for vendor in ("nvidia", "amd"):
        for name, wrapper in methods.items() if vendor in backends else ():
            _wrap(undo, backends[vendor].compiler, name, wrapper)
    _wrap(undo, CompiledKernel, "__init__", load_kernel)
    _forget_compiled_kernels()
    return undo


def parse_like(text: str, other: Any) -> Any:
    """Triton's module for `text`, in the context of its module `other`."""
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
        file.write(text)
        file.flush()
        module = ir.parse_mlir_module(file.name, other.context)
    module.context = other.context
    return module


def compile_settings(backend: Any, options: Any) -> dict[str, Any]:
    """Triton's options and knobs for one compile, by their own names, with the target as text."""
    knobs = {
        name: getattr(triton.knobs.amd, name)
        for name in triton.knobs.amd.knob_descriptors
        if "path" not in name
    }
    vendor = backend.target.backend
    arch = options.arch.removeprefix("sm") if vendor == "cuda" else options.arch
    return knobs | vars(options) | {"target": f"{vendor}:{arch}"}
