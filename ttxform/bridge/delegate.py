"""Runs Triton's own passes on our modules."""

import warnings
from collections.abc import Sequence
from typing import Any

from ttxform.bridge.wheel import INSTALL_HINT, installed_release, require_triton, why_no_triton
from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import Source, TtxformError, TtxformWarning
from ttxform.ir.walk import nested_ops
from ttxform.pipeline.catalog import convert_option, match_options, option_fields, option_key, pass_class
from ttxform.pipeline.runner import PassCrash
from ttxform.pipeline.steps import Step
from ttxform.pipeline.table import NATIVE_PASSES, PASSES, TRITON_PASSES
from ttxform.releases import Release
from ttxform.syntax.reader import Reader
from ttxform.syntax.writer import write_module


def _call(step: Step) -> tuple[str, list[Any]]:
    binding = TRITON_PASSES[step.name]
    if step.name in NATIVE_PASSES and step.options:
        # Reproducers spell out every option, also those that the binding leaves at their defaults.
        defaults = {
            option_key(key): str(f.default).lower() for key, f in option_fields(pass_class(step.name)).items()
        }
        settable = set(map(option_key, binding.options))
        ours = set(map(option_key, binding.own_options))
        options = [(k, v) for k, v in step.options.items() if option_key(k) not in ours]
        step = step._replace(
            options={
                k: v for k, v in options if option_key(k) in settable or defaults.get(option_key(k)) != v
            }
        )
    given = match_options(step, list(binding.options))
    return binding.triton, [
        convert_option(step, given[name], type(default).__name__) if name in given else default
        for name, default in binding.options.items()
    ]


class TritonDelegate:
    def __init__(self, save_reproducers: bool = True) -> None:
        self._save_reproducers = save_reproducers
        self._warned = False

    def release(self) -> Release | None:
        return installed_release()

    def check(self, step: Step) -> None:
        _call(step)

    def run(self, module: ModuleOp, steps: Sequence[Step]) -> list[Step]:
        from ttxform.transforms.ttx.fit_release import FitRelease

        marks = {"", *(name for op in nested_ops(module) for name in op.attributes)}
        useful = [step for step in steps if PASSES[step.name].needs_mark in marks]
        if not useful:
            return []
        if installed_release() is None and all(step.optional for step in useful):
            self._warn_once()
            return []
        needed = next((step for step in useful if not step.optional), useful[0])
        release = require_triton(f"the pass '{needed.name}' is not native, and")
        # What the first useful pass makes may give the later ones work.
        batch = list(steps[list(steps).index(useful[0]) :])
        FitRelease.fit(module, release)
        text = write_module(module, locations=True, release=release)
        output = _run_in_triton(text, batch, self._save_reproducers)
        module.take_contents(Reader(Source(f"<after {batch[-1].name}>", output)).module())
        return batch

    def _warn_once(self) -> None:
        if not self._warned:
            message = f"the passes that run in Triton are left out, as {why_no_triton()}; {INSTALL_HINT}"
            warnings.warn(message, TtxformWarning, stacklevel=2)
        self._warned = True


def _run_in_triton(text: str, steps: list[Step], save: bool) -> str:
    from ttxform.bridge.process import TritonFailure, call_triton

    try:
        return call_triton("run_passes", text, [_call(step) for step in steps])
    except TritonFailure as failure:
        raise _blame(text, steps, failure, save) from None


def _blame(text: str, steps: list[Step], failure: Exception, save: bool) -> TtxformError:
    """Runs ever more of the steps, to find the first that fails."""
    from ttxform.bridge.process import TritonFailure, call_triton
    from ttxform.pipeline.reproducer import save_reproducer

    count = 0
    try:
        while count < len(steps):
            call_triton("run_passes", text, [_call(step) for step in steps[:count]])
            count += 1
    except TritonFailure as earlier:
        failure = earlier
    name, release = steps[max(count, 1) - 1].name, installed_release()
    if count == 0:
        message = f"Triton {release} rejects the input of its pass '{name}': {failure}"
    elif str(failure).startswith("AttributeError"):
        return TtxformError(f"Triton {release} has no pass '{name}'")
    else:
        message = f"Triton's pass '{name}' failed: {failure}"
    crash = PassCrash(message, notes=[save_reproducer(text, steps[: count or 1])] if save else [])
    return crash.of(steps[count - 1] if count else None)
