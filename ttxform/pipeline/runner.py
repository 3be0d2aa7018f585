"""Runs a list of passes on a module."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Protocol

from xdsl.context import Context
from xdsl.passes import ModulePass

from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import IllegalKernel, TtxformError
from ttxform.pipeline.catalog import USER_PASSES, build_pass, runs_in_triton
from ttxform.pipeline.steps import Step
from ttxform.pipeline.user_passes import apply_user_pass
from ttxform.releases import Release
from ttxform.syntax.verify import verify


class Observer:
    """Is shown the module before the first pass and after each one."""

    def start(self, module: ModuleOp) -> None:
        pass

    def after_pass(self, step: Step, module: ModuleOp) -> None:
        pass

    def finish(self, module: ModuleOp) -> None:
        pass


class Delegate(Protocol):
    """Runs the passes that are not native. The bridge provides one."""

    def release(self) -> Release | None:
        """The release of the Triton that is installed, if one is."""
        ...

    def check(self, step: Step) -> None: ...

    def run(self, module: ModuleOp, steps: Sequence[Step]) -> list[Step]:
        """Changes `module` in place, and returns the steps that were not skipped."""
        ...


class PassCrash(TtxformError):
    """A pass raised an exception of its own, or left invalid IR."""

    step: Step | None = None
    """The pass, where it is known which."""
    input_verified = True
    """If not, an earlier pass may have left the invalid IR that this one tripped over."""

    def of(self, step: Step | None) -> "PassCrash":
        self.step = step
        return self


@dataclass
class Runner:
    steps: Sequence[Step]
    delegate: Delegate
    observers: Sequence[Observer] = ()
    verify_each: bool = False
    timings: list[tuple[str, str, float]] = field(default_factory=list)
    """What ran, where, and for how many seconds."""

    def __post_init__(self) -> None:
        """Reports unknown passes and options before any input is read."""
        self._passes: list[tuple[Step, ModulePass | None]] = []
        for step in self.steps:
            in_triton = runs_in_triton(step) and (step.in_triton or self.delegate.release() is not None)
            if in_triton:
                self.delegate.check(step)
            self._passes.append((step, None if in_triton else build_pass(step)))

    def run(self, module: ModuleOp) -> None:
        for observer in self.observers:
            observer.start(module)
        unverified: list[Step] = []
        for native, group in groupby(self._passes, lambda pair: pair[1] is not None):
            pairs = list(group)
            # Neighbours go to Triton in one hand-over, unless someone looks at the IR between them.
            for batch in [[pair] for pair in pairs] if native or self.observers else [pairs]:
                step, native_pass = batch[-1]
                started = time.perf_counter()
                if native_pass is None:
                    ran = self._hand_over([step for step, _ in batch], module, unverified)
                else:
                    try:
                        self._apply(step, native_pass, module)
                    except PassCrash as crash:
                        crash.input_verified = not unverified
                        raise
                    ran = [step]
                    unverified.append(step)
                if ran:
                    names = ", ".join(step.name for step in ran)
                    self.timings.append(
                        (names, "native" if native else "Triton", time.perf_counter() - started)
                    )
                if self.verify_each or self.observers or step.name in USER_PASSES:
                    _verify_after(unverified, module)
                for observer in self.observers:
                    observer.after_pass(step, module)
        _verify_after(unverified, module)
        for observer in self.observers:
            observer.finish(module)

    def _hand_over(self, steps: list[Step], module: ModuleOp, unverified: list[Step]) -> list[Step]:
        try:
            return self.delegate.run(module, steps)
        except PassCrash:
            # Triton is not to blame if it was given invalid IR.
            _verify_after(unverified, module)
            raise

    def _apply(self, step: Step, native_pass: ModulePass, module: ModuleOp) -> None:
        try:
            if step.name in USER_PASSES:
                apply_user_pass(native_pass, module)
            else:
                native_pass.apply(Context(), module)
        except TtxformError as failure:
            if isinstance(failure, IllegalKernel) or not step.optional:
                raise
            message = f"the pass '{step.name}' failed: {failure.message}"
            raise PassCrash(message, failure.position, failure.notes).of(step) from failure
        except (Exception, SystemExit) as failure:
            raise _crash(step, failure).of(step) from failure


def _crash(step: Step, failure: BaseException) -> PassCrash:
    import traceback

    frames = traceback.extract_tb(failure.__traceback__)
    cause = f"{type(failure).__name__}: {failure}"
    if step.name not in USER_PASSES:
        where = f"this is a fault in ttxform, at {frames[-1].filename}:{frames[-1].lineno}"
        return PassCrash(
            f"the pass '{step.name}' crashed: {cause}", notes=[f"{where}; TTXFORM_TRACEBACK=1 shows more"]
        )
    ours = str(Path(__file__).parents[1]) + os.sep
    first = next(
        (
            n
            for n, frame in enumerate(frames)
            if not frame.filename.startswith(ours) and "xdsl" not in frame.filename
        ),
        0,
    )
    trace = "".join(traceback.format_list(frames[first:]))
    return PassCrash(f"the pass '{step.name}' raised {cause}", notes=[f"its traceback:\n{trace}{cause}"])


def _verify_after(steps: list[Step], module: ModuleOp) -> None:
    if not steps:
        return
    try:
        verify(module)
    except TtxformError as failure:
        culprit = f"the pass '{steps[0].name}'" if len(steps) == 1 else "a pass (--verify-each names it)"
        raise PassCrash(f"{culprit} left invalid IR: {failure.message}", failure.position, failure.notes).of(
            steps[0] if len(steps) == 1 else None
        ) from None
    steps.clear()
