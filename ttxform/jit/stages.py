"""Stands in for Triton's TTIR and TTGIR stages, and goes back to them when something fails."""

import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from ttxform.bridge.backends import Wrapper, compile_settings, parse_like
from ttxform.bridge.delegate import TritonDelegate
from ttxform.errors import IllegalKernel, Source, TtxformError
from ttxform.jit.recipe import Recipe
from ttxform.jit.report import FAILURE, OUTCOME, Outcome
from ttxform.pipeline.catalog import USER_PASSES
from ttxform.pipeline.reproducer import save_reproducer
from ttxform.pipeline.runner import Runner
from ttxform.pipeline.steps import Step
from ttxform.syntax.parse import parse_module
from ttxform.syntax.writer import write_module

# Dialects and passes load on first use, and a half-loaded one must not be seen by another thread.
_lock = threading.RLock()
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


@dataclass
class _Compile:
    """One kernel's way through the stages."""

    metadata: dict[str, Any]
    name: str
    by_triton: Callable[[], Any]
    """Makes what Triton's own stages would have made by now."""
    last_input: str = ""
    last_steps: Sequence[Step] = ()


class Stages:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.compiled_here: set[str] = set()
        self._thread = threading.local()

    def wrappers(self) -> dict[str, Wrapper]:
        return {
            "hash": lambda _, stock: f"{stock()}-{self.recipe.key}",
            "make_ttir": lambda *arguments: self._stage("ttir", *arguments),
            "make_ttgir": lambda *arguments: self._stage("ttgir", *arguments),
            "gluon_to_ttgir": self._gluon,
            "make_llir": self._lowering,
        }

    def _current(self, module: Any, metadata: dict[str, Any], options: Any) -> _Compile | None:
        """The compile that this stage is part of; None if it is Triton's alone."""
        if OUTCOME not in metadata:
            name, patterns = module.get_entry_func_name(), self.recipe.settings.kernels
            chosen = not patterns or any(fnmatchcase(name, pattern) for pattern in patterns)
            # Sanitizers add passes of their own to the stages.
            plain = not getattr(options, "instrumentation_mode", "")
            metadata[OUTCOME] = Outcome.HANDLED if chosen and plain else Outcome.SKIPPED
            text = str(module)
            self._thread.compile = _Compile(metadata, name, lambda: parse_like(text, module))
            self.compiled_here.add(metadata.get("hash", ""))
        return self._thread.compile if metadata[OUTCOME] == Outcome.HANDLED else None

    def _transform(self, current: _Compile, module: Any, steps: Sequence[Step]) -> Any:
        if not steps:
            return module
        current.last_input, current.last_steps = str(module), steps
        with _lock:
            ours = parse_module(Source(f"<{current.name}>", current.last_input))
            ours.release = self.recipe.release
            Runner(steps, TritonDelegate()).run(ours)
            text = write_module(ours)
        return parse_like(text, module)

    def _stage(self, stage: str, backend: Any, stock: Any, module: Any, *rest: Any) -> Any:
        metadata, options = rest[:2]
        if (current := self._current(module, metadata, options)) is None:
            return stock(module, *rest)
        earlier, recipe = current.by_triton, self.recipe
        current.by_triton = lambda: stock(earlier(), *rest)
        try:
            if recipe.runs_stock_stages:
                module = stock(self._transform(current, module, recipe.around(stage, after=False)), *rest)
                module = self._transform(current, module, recipe.around(stage, after=True))
            else:
                module = self._transform(
                    current, module, recipe.steps(stage, compile_settings(backend, options))
                )
        except Exception as failure:
            return self._fall_back(current, failure)
        return _with_launch_metadata(module, metadata) if stage == "ttgir" else module

    def _gluon(self, backend: Any, stock: Any, module: Any, *rest: Any) -> Any:
        """The author chose the layouts, so only users' own passes run, after Triton's stage."""
        metadata, options = rest[:2]
        if (current := self._current(module, metadata, options)) is None:
            return stock(module, *rest)
        earlier = current.by_triton
        current.by_triton = lambda: stock(earlier(), *rest)
        steps = [step for step in self.recipe.around("ttgir", after=True) if step.name in USER_PASSES]
        module = stock(module, *rest)
        if not steps:
            metadata[OUTCOME] = Outcome.SKIPPED
            return module
        try:
            return _with_launch_metadata(self._transform(current, module, steps), metadata)
        except Exception as failure:
            return self._fall_back(current, failure)

    def _lowering(self, backend: Any, stock: Any, module: Any, metadata: dict[str, Any], *rest: Any) -> Any:
        if metadata.get(OUTCOME) != Outcome.HANDLED:
            return stock(module, metadata, *rest)
        current, self._thread.compile = self._thread.compile, None
        try:
            return stock(module, metadata, *rest)
        except RuntimeError as failure:
            refusal = TtxformError(f"Triton cannot lower the TTGIR that ttxform made: {failure}")
        return stock(self._fall_back(current, refusal), metadata, *rest)

    def _fall_back(self, current: _Compile, failure: Exception) -> Any:
        if isinstance(failure, IllegalKernel):
            failure.notes.append(f"this was while compiling the kernel '{current.name}'")
            raise failure
        error = (
            failure
            if isinstance(failure, TtxformError)
            else TtxformError(f"{type(failure).__name__}: {failure}")
        )
        if current.last_input and not any("reproducer" in note for note in error.notes):
            error.notes.append(save_reproducer(current.last_input, current.last_steps))
        if self.recipe.settings.strict:
            error.notes.append(f"this was while compiling the kernel '{current.name}'")
            raise error from (None if error is failure else failure)
        current.metadata[OUTCOME], current.metadata[FAILURE] = Outcome.FELL_BACK, str(error)
        return current.by_triton()


def _with_launch_metadata(module: Any, metadata: dict[str, Any]) -> Any:
    """The host encodes each descriptor's box and swizzle from this; a stale one raises no error."""
    metadata["tensordesc_meta"] = module.get_tensordesc_metadata()
    return module
