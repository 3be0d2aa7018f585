"""Carries an installation into child processes and into Inductor, whose caches sit above Triton's."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ttxform.jit.settings import ENVIRONMENT_VARIABLE, Settings

STARTUP_FOLDER = str(Path(__file__).with_name("startup"))
_CACHE_TAG = "TORCH_COMPILE_CACHE_KEY_TAG"


def child_environment(settings: Settings, key: str) -> dict[str, str]:
    """The variables under which a fresh Python installs `settings` once it imports Triton."""
    return {
        ENVIRONMENT_VARIABLE: settings.to_json(),
        "PYTHONPATH": os.pathsep.join(filter(None, [STARTUP_FOLDER, os.environ.get("PYTHONPATH")])),
        _CACHE_TAG: os.environ.get(_CACHE_TAG, "") + key,
    }


def _set_variable(undo: ExitStack, name: str, value: str) -> None:
    old = os.environ.get(name)
    os.environ[name] = value
    undo.callback(lambda: os.environ.pop(name, None) if old is None else os.environ.update({name: old}))


def _torch_option(module: str, name: str) -> Any:
    return getattr(sys.modules.get(module), name, None)


def _set_torch_option(module: str, name: str, value: object) -> None:
    """Sets an option of Torch if that is loaded. It reads its variables only on import."""
    if module in sys.modules:
        setattr(sys.modules[module], name, value)


def _restart_inductor() -> None:
    """Drops Inductor's workers and the kernels held in memory, which were made the other way."""
    if stop_workers := _torch_option("torch._inductor.async_compile", "shutdown_compile_workers"):
        stop_workers()
        sys.modules["torch._inductor.utils"].clear_caches()
        sys.modules["torch._dynamo"].reset()
    if backend_hash := _torch_option("torch.utils._triton", "triton_hash_with_backend"):
        backend_hash.cache_clear()
    # These hold `triton_key()`. vLLM keys its compile cache on the second.
    if forget_key := getattr(_torch_option("torch._inductor.codecache", "triton_key"), "clear", None):
        forget_key()
    if cache_base := _torch_option("torch._inductor.codecache", "CacheBase"):
        cache_base.get_system.cache_clear()


def reach_children(undo: ExitStack, settings: Settings, key: str, portable: bool) -> None:
    """Installs in child processes. Passes that are not `portable` make Inductor compile here instead."""
    undo.callback(_restart_inductor)
    tag = _torch_option("torch.compiler.config", "cache_key_tag") or os.environ.get(_CACHE_TAG, "")
    variables = child_environment(settings, key)
    if portable:
        # Inductor gives its workers this process's `sys.path` as their PYTHONPATH.
        sys.path.insert(0, STARTUP_FOLDER)
        undo.callback(lambda: STARTUP_FOLDER in sys.path and sys.path.remove(STARTUP_FOLDER))
    else:
        variables |= {ENVIRONMENT_VARIABLE: "", "TORCHINDUCTOR_COMPILE_THREADS": "1"}
        threads = _torch_option("torch._inductor.config", "compile_threads")
        _set_torch_option("torch._inductor.config", "compile_threads", 1)
        undo.callback(_set_torch_option, "torch._inductor.config", "compile_threads", threads)
    for name, value in variables.items():
        _set_variable(undo, name, value)
    _set_torch_option("torch.compiler.config", "cache_key_tag", tag + key)
    undo.callback(_set_torch_option, "torch.compiler.config", "cache_key_tag", tag)
    _restart_inductor()
