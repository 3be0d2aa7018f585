"""The places where a live Triton is patched, so that a hook can take part in its compiles.

Triton's own stage hook has one slot, which a program may fill before or after us, and in 3.6 it has
no say in the cache key. So a compile is met where it makes its key. It takes the hook that is in
force then and keeps it to its end, whatever other threads install meanwhile. Each compile has a
backend object of its own, and only that object's methods are wrapped: the backend classes stay as
they are, and Triton's stage hook runs on top.

The patches stay once made, as compiles may be under way. With no hook in force they change nothing.
"""

import gc
import hashlib
import inspect
import sys
import threading
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, partial, update_wrapper
from typing import Any, Protocol
from weakref import WeakValueDictionary

import triton.compiler.compiler as compiler
import triton.runtime.cache
from triton.runtime._async_compile import AsyncCompileMode
from triton.runtime.errors import PTXASError as PTXASError
from triton.runtime.jit import JITFunction

Wrapper = Callable[..., Any]
"""Takes the backend, its stock method, and the method's arguments."""


class Compile(Protocol):
    """A hook's part in one call of `triton.compile`."""

    key: str
    cacheable: bool
    """Whether later compiles with this key may be given the result."""
    variant: str
    """Set once the result is not the one that the key stands for. It then gets a folder of its own."""
    redone: dict[str, str]
    """The IR of stages that were run again after Triton had saved their result."""

    def wrappers(self) -> dict[str, Wrapper]: ...

    def finish(self, kernel: Any, from_cache: bool) -> None: ...


class Hook(Protocol):
    outer_key: str
    """Joins `triton_key()`, on which the autotuner, Inductor and vLLM key their own caches."""

    def begin(self) -> Compile: ...


_in_force: Hook | None = None
_taken: ContextVar[Hook | None] = ContextVar("ttxform_hook")
_thread = threading.local()
# By thread and hash. An entry lives as long as its call of `triton.compile`.
_entries: "WeakValueDictionary[tuple[int, str], _CacheEntry]" = WeakValueDictionary()


def set_hook(hook: Hook | None) -> None:
    global _in_force
    _patch_triton()
    _in_force = hook
    _forget_compiled_kernels()


def _current_hook() -> Hook | None:
    return _taken.get(_in_force)


def _call_under(hook: Hook | None, function: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
    token = _taken.set(hook)
    try:
        return function(*arguments, **named)
    finally:
        _taken.reset(token)


class _CacheEntry:
    """Stands in for the cache manager of one compile. Triton finds an entry by its group, saved last."""

    def __init__(self, compile: Compile, digest: str, open_manager: Callable[[str], Any]) -> None:
        self.compile, self.from_cache = compile, True
        self._digest, self._open_manager = digest, cache(open_manager)

    @property
    def digest(self) -> str:
        variant = self.compile.variant
        return hashlib.sha256((self._digest + variant).encode()).hexdigest() if variant else self._digest

    def __getattr__(self, name: str) -> Any:
        return getattr(self._open_manager(self.digest), name)

    def put_group(self, filename: str, group: dict[str, str]) -> None:
        self.from_cache = False
        for name in group:
            if text := self.compile.redone.get(name.rpartition(".")[2]):
                group[name] = self.put(text, name)
        if self.compile.cacheable and not self.compile.variant:
            self._open_manager(self.digest).put_group(filename, group)


def _triton_key(stock: Any) -> str:
    hook = _current_hook()
    return f"{stock()}-{hook.outer_key}" if hook else stock()


def _cache_key(stock: Any, source: Any, backend: Any, *rest: Any, **named: Any) -> str:
    hook = _current_hook() if backend.target.backend in ("cuda", "hip") else None
    key = _call_under(None, stock, source, backend, *rest, **named)
    compile = hook.begin() if hook else None
    _thread.keyed = compile, backend
    return f"{key}-{compile.key}" if compile else key


def _cache_manager(stock: Any, digest: str) -> Any:
    """Opens the cache entry of the compile that `_cache_key` has just seen, and wraps its backend."""
    compile, backend = vars(_thread).pop("keyed", (None, None))
    if compile is None:
        _entries.pop((threading.get_ident(), digest), None)
        return stock(digest)
    for name, wrapper in compile.wrappers().items():
        if hasattr(backend, name):
            _wrap(backend, name, partial(wrapper, backend))
    entry = _entries[threading.get_ident(), digest] = _CacheEntry(compile, digest, stock)
    return entry


def _load_kernel(stock: Any, kernel: Any, *arguments: Any, **named: Any) -> None:
    stock(kernel, *arguments, **named)
    if entry := _entries.pop((threading.get_ident(), kernel.hash), None):
        # Inductor finds the binary's folder by this.
        kernel.hash = entry.digest
        entry.compile.finish(kernel, entry.from_cache)


def _submit(stock: Any, mode: Any, key: str, run_compile: Any, *rest: Any, **named: Any) -> Any:
    """Binds an asynchronous compile to the hook of the moment when it is asked for, not when it runs."""
    hook = _current_hook()
    key = f"{key}-{hook.outer_key}" if hook else key
    return stock(mode, key, partial(_call_under, hook, run_compile), *rest, **named)


def _wrap(owner: Any, name: str, wrapper: Wrapper) -> None:
    """`inspect` still shows the stock function's source and signature."""
    stock = getattr(owner, name)

    def wrapped(*arguments: Any, **named: Any) -> Any:
        return wrapper(stock, *arguments, **named)

    setattr(owner, name, update_wrapper(wrapped, stock))


@cache
def _patch_triton() -> None:
    _wrap(compiler.CompiledKernel, "__init__", _load_kernel)
    _wrap(compiler, "get_cache_manager", _cache_manager)
    _wrap(compiler, "get_cache_key", _cache_key)
    _wrap(AsyncCompileMode, "submit", _submit)
    stock_key = triton.runtime.cache.triton_key
    for module in list(sys.modules.values()):
        if inspect.getattr_static(module, "triton_key", None) is stock_key:
            _wrap(module, "triton_key", _triton_key)
            module.triton_key.cache_clear = getattr(stock_key, "cache_clear", None)


def _forget_compiled_kernels() -> None:
    """Drops the kernels held in memory, which were compiled the other way.

    Each table is replaced, not emptied, because a compile that is under way will still add to it.
    """
    objects = gc.get_objects()
    # Servers freeze their start-up objects, which hides them. The count of frozen objects does not tell,
    # since Python 3.12 freezes some by itself.
    if not any(item is sys.modules for item in objects):
        gc.unfreeze()
        objects = gc.get_objects()
        gc.freeze()
    functions = [item for item in objects if issubclass(type(item), JITFunction)]
    for function in functions:
        by_device = getattr(function, "device_caches", {})
        for device, (_, *rest) in list(by_device.items()):
            by_device[device] = ({}, *rest)
