"""Stands in for Triton's TTIR and TTGIR stages, and goes back to them when something fails."""

import gc
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from ttxform.bridge.backends import ASKED_WARPS, compile_settings, is_sanitized, parse_like
from ttxform.bridge.delegate import TritonDelegate
from ttxform.bridge.hook import PTXASError, Wrapper
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import target_of
from ttxform.errors import IllegalKernel, Source, TtxformError
from ttxform.jit.keys import unique_key
from ttxform.jit.recipe import Recipe
from ttxform.jit.report import CHOICE, FAILURE, OUTCOME, Outcome, Reporter
from ttxform.pipeline.build import Build, Origin
from ttxform.pipeline.catalog import USER_PASSES
from ttxform.pipeline.reproducer import save_reproducer
from ttxform.pipeline.runner import Runner
from ttxform.pipeline.steps import Step
from ttxform.syntax.parse import parse_module
from ttxform.syntax.writer import write_module
from ttxform.targets import Target

# Dialects and passes load on first use, and a half-loaded one must not be seen by another thread.
_lock = threading.RLock()
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """Lets a kernel's IR die young. Once old, it would bring on collections of the program's whole heap."""
    young, *older = gc.get_threshold()
    gc.set_threshold(young and max(young, 200_000), *older)
    try:
        yield
    finally:
        gc.set_threshold(young, *older)


class Stages:
    """What the compiles under one installation share."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.outer_key = recipe.outer.text
        self.reporter = Reporter(recipe.settings, recipe.choices_file.kernels or [])
        self.reproducers: dict[int, str] = {}
        """A kernel that fell back is tried again each time, but one reproducer is enough."""

    def begin(self) -> "Compile":
        return Compile(self)


class Compile:
    """One kernel's way through the stages."""

    def __init__(self, stages: Stages) -> None:
        self.stages, self.recipe = stages, stages.recipe
        key = self.recipe.key()
        self.key, self.cacheable, self.variant = key or unique_key(), key is not None, ""
        self.redone: dict[str, str] = {}
        self._name = ""
        self._choices = self.recipe.choices()
        self._metadata: dict[str, Any] = {}
        # A fallback starts from the last IR that was not ours, and runs the stock stages since.
        self._start = self._stage_input = self._last_output = ""
        self._stood_in_for: list[tuple[str, Callable[[Any], Any]]] = []
        self._last_input: tuple[str, Sequence[Step]] = "", ()
        self._steps_since_start: Sequence[Step] = ()
        self._ours: ModuleOp | None = None
        """What those steps made, so that the next stage need not read it again."""
        self._fitted: Target | None = None
        """The target, once the TTGIR is known to fit it or has to."""
        self._lowered: str | None = None
        """The latest LLVM IR or PTX, if it comes from our TTGIR with no override between."""
        self._lower_again: Callable[[TtxformError], str] | None = None
        """Falls back, and gives Triton's own LLVM IR."""

    def wrappers(self) -> dict[str, Wrapper]:
        return {
            "make_ttir": partial(self._stage, "ttir"),
            "make_ttgir": partial(self._stage, "ttgir"),
            "gluon_to_ttgir": self._gluon,
            "make_llir": self._lowering,
            "make_ptx": self._ptx,
            "make_cubin": self._ptxas,
        }

    def finish(self, kernel: Any, from_cache: bool) -> None:
        # This cycle holds Triton's module. If it lasts until the program ends, nanobind lists that as a leak.
        self._lower_again = None
        if self.variant or self.key != self.recipe.outer.inner:
            self.recipe.outer.retire()
        self.stages.reporter.report(kernel, from_cache)

    @property
    def _is_resized(self) -> bool:
        return bool(self.recipe.variant and self.recipe.variant.counts)

    def keep_from_caches(self, variant: str) -> None:
        """Marks the result as not what its key stands for, as the fault that made it so may pass.

        Results with one key and one `variant` must be equal. Call this before the stage returns.
        """
        self.variant += variant

    def _handles(self, stage: str, stock: Any, module: Any, metadata: dict[str, Any], *rest: Any) -> bool:
        """Whether this stage is ours to run. If so, the way back to Triton's is noted."""
        metadata.setdefault(ASKED_WARPS, rest[0].num_warps)
        if OUTCOME not in metadata:
            self._name, patterns = module.get_entry_func_name(), self.recipe.settings.kernels
            chosen = not patterns or any(fnmatchcase(self._name, pattern) for pattern in patterns)
            # Sanitizers add passes of their own to the stages.
            metadata[OUTCOME] = Outcome.HANDLED if chosen and not is_sanitized(rest[0]) else Outcome.SKIPPED
        if metadata[OUTCOME] != Outcome.HANDLED:
            return False
        self._metadata = metadata
        # An override or a stage hook may have come between two stages.
        self._stage_input = str(module)
        if self._stage_input != self._last_output:
            self._start, self._stood_in_for, self._steps_since_start = self._stage_input, [], ()
        self._stood_in_for.append((stage, lambda module: stock(module, metadata, *rest)))
        return True

    def _transform(self, module: Any, steps: Sequence[Step], text: str = "") -> Any:
        """`text` is that of `module`, if it has been printed."""
        if not steps:
            return module
        text = text or str(module)
        self._last_input = text, steps
        with _lock, _collecting_rarely():
            build = Build(steps, TritonDelegate(), strict=self.recipe.settings.strict)
            # What -O chose in the stage before may have to be undone in this one.
            earlier = () if self.recipe.runs_stock_stages else self._steps_since_start
            ours = self._ours = self._ours if earlier and self._ours else self._read(text)
            ours.choices = self._choices
            build.run(ours, Origin(partial(self._read, self._start if earlier else text), earlier))
            text, self._steps_since_start = write_module(ours), build.ran
            self._choices = ours.choices
            # A choice must not make a kernel too large for the GPU.
            self._fitted = target_of(ours) if build.fits or self._is_resized else None
            if earlier and (kept := [step for step in build.ran if step in earlier]) != list(earlier):
                ttir = self._read(self._start)
                ttir.choices = self.recipe.choices()
                Runner(kept, TritonDelegate()).run(ttir)
                self.redone["ttir"] = write_module(ttir)
        for crash in build.crashes:
            self.keep_from_caches(f"skipped {crash.step}")
        return parse_like(text, module)

    def _read(self, text: str) -> ModuleOp:
        module = parse_module(Source(f"<{self._name}>", text))
        module.release = self.recipe.release
        return module

    def _take_choice(self, module: Any, settings: dict[str, Any]) -> None:
        with _lock:
            self.recipe, entry, why_not = self.recipe.for_kernel(self._read(str(module)), settings)
        self._choices = self.recipe.choices()
        self._metadata[CHOICE] = f"{entry.position.line} {why_not}" if entry and entry.position else ""

    def _hand_back(self, stage: str, module: Any) -> Any:
        self._last_output = str(module)
        if stage == "ttgir":
            self._ours = None
            # The host encodes each descriptor's box and swizzle from this; a stale one raises no error.
            self._metadata["tensordesc_meta"] = module.get_tensordesc_metadata()
        return module

    def _stage(self, stage: str, backend: Any, stock: Any, module: Any, *rest: Any) -> Any:
        if not self._handles(stage, stock, module, *rest):
            return stock(module, *rest)
        options = rest[1]
        try:
            if self.recipe.choices_file.kernels and CHOICE not in self._metadata:
                self._take_choice(module, compile_settings(backend, options))
            recipe = self.recipe
            if recipe.runs_stock_stages:
                module = stock(self._transform(module, recipe.around(stage, after=False)), *rest)
                module = self._transform(module, recipe.around(stage, after=True))
            else:
                steps = recipe.steps(stage, compile_settings(backend, options))
                module = self._transform(module, steps, self._stage_input)
        except Exception as failure:
            return self._fall_back(stage, module, failure)
        return self._hand_back(stage, module)

    def _gluon(self, backend: Any, stock: Any, module: Any, metadata: dict[str, Any], *rest: Any) -> Any:
        """The author chose the layouts, so only users' own passes run, after Triton's stage."""
        steps = [step for step in self.recipe.around("ttgir", after=True) if step.name in USER_PASSES]
        if not steps:
            metadata[OUTCOME] = Outcome.SKIPPED
        if not self._handles("ttgir", stock, module, metadata, *rest):
            return stock(module, metadata, *rest)
        module = stock(module, metadata, *rest)
        try:
            module = self._transform(module, steps)
        except Exception as failure:
            return self._fall_back("ttgir", module, failure)
        return self._hand_back("ttgir", module)

    def _lowering(self, backend: Any, stock: Any, module: Any, metadata: dict[str, Any], *rest: Any) -> Any:
        if metadata.get(OUTCOME) != Outcome.HANDLED or str(module) != self._last_output:
            return stock(module, metadata, *rest)

        def lower_again(refusal: TtxformError) -> str:
            return stock(self._fall_back("llir", module, refusal), metadata, *rest)

        try:
            lowered = stock(module, metadata, *rest)
            if self._fitted is None or metadata["shared"] <= self._fitted.shared_memory_bytes:
                self._lowered, self._lower_again = lowered, lower_again
                return lowered
            cause = "its choice takes" if self._is_resized else "ttxform did not foresee"
            refusal = TtxformError(f"{cause} {metadata['shared']:,} bytes of shared memory")
        except RuntimeError as failure:
            refusal = TtxformError(f"Triton cannot lower the TTGIR that ttxform made: {failure}")
        return lower_again(refusal)

    def _ptx(self, backend: Any, stock: Any, llir: str, *rest: Any) -> str:
        ptx = stock(llir, *rest)
        self._lowered = ptx if llir == self._lowered else None
        return ptx

    def _ptxas(self, backend: Any, stock: Any, ptx: str, *rest: Any) -> bytes:
        try:
            return stock(ptx, *rest)
        except PTXASError as failure:
            if ptx != self._lowered or self._lower_again is None or self.recipe.settings.strict:
                raise
            complaint = str(failure).partition("Repro command")[0].strip()
        refusal = TtxformError(f"ptxas cannot compile the kernel that ttxform made: {complaint}")
        self.redone["llir"] = self._lower_again(refusal)
        self.redone["ptx"] = backend.make_ptx(self.redone["llir"], *rest)
        return stock(self.redone["ptx"], *rest)

    def _fall_back(self, failed_stage: str, module: Any, failure: Exception) -> Any:
        """What Triton's own stages would have made by now."""
        if isinstance(failure, IllegalKernel):
            failure.notes.append(f"this was while compiling the kernel '{self._name}'")
            raise failure
        error = (
            failure
            if isinstance(failure, TtxformError)
            else TtxformError(f"{type(failure).__name__}: {failure}")
        )
        if self._last_input[0] and not any("reproducer" in note for note in error.notes):
            saved, case = self.stages.reproducers, hash((self._last_input[0], error.message))
            saved[case] = saved.get(case) or save_reproducer(*self._last_input)
            error.notes.append(saved[case])
        if self.recipe.settings.strict:
            error.notes.append(f"this was while compiling the kernel '{self._name}'")
            raise error from (None if error is failure else failure)
        self._metadata[OUTCOME], self._metadata[FAILURE] = Outcome.FELL_BACK, str(error)
        self.keep_from_caches(f"fell back in {failed_stage}")
        module = parse_like(self._start, module)
        for stage, stock in self._stood_in_for:
            module = stock(module)
            if stage != failed_stage:
                self.redone[stage] = str(module)
        return module
