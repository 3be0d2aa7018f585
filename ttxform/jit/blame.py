"""Finds the pass that makes a live kernel differ from Triton's build, and saves a reproducer."""

from __future__ import annotations

import warnings
from bisect import bisect_left
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ttxform.bridge.builds import build_text
from ttxform.bridge.delegate import TritonDelegate
from ttxform.bridge.process import TritonFailure
from ttxform.devices.device import LaunchFailed
from ttxform.devices.trial import Trial
from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import Source, TtxformError
from ttxform.jit.recipe import Recipe
from ttxform.jit.report import reason_of
from ttxform.jit.snapshots import save_launch
from ttxform.pipeline.reproducer import reproducer_note, write_reproducer
from ttxform.pipeline.runner import Runner
from ttxform.pipeline.standard import STAGES
from ttxform.pipeline.steps import Step
from ttxform.pipeline.table import PASSES, TRITON_PASSES
from ttxform.syntax.parse import parse_module
from ttxform.syntax.writer import write_module

if TYPE_CHECKING:
    from ttxform.jit.watching import LiveLaunch

_SAVED_BYTES = 64 << 20


def _tritons_way(step: Step) -> list[Step]:
    """What Triton does in the place of this step."""
    if step.name in TRITON_PASSES and step.stage:
        return [step._replace(in_triton=True)] if PASSES[step.name].in_every_release else [step]
    return [step] if step.stage and not (step.optional or step.optimizing) else []


def blame(recipe: Recipe, launch: LiveLaunch, trial: Trial) -> list[str]:
    """Notes for the user. It bisects over builds that take our steps up to some point, and then Triton's."""
    kernel = launch.kernel

    def source() -> ModuleOp:
        module = parse_module(Source(f"<{kernel.name}>", kernel.stages[kernel.first_stage]))
        module.release = recipe.release
        return module

    settings = kernel.settings()
    recipe = recipe.for_kernel(source(), settings)[0]
    steps = [step for stage in STAGES for step in recipe.steps(stage, settings)]
    suspects = [number for number, step in enumerate(steps) if _tritons_way(step) != [step]]

    def text_after(some: Sequence[Step]) -> str:
        module = source()
        module.choices = recipe.choices()
        with warnings.catch_warnings(action="ignore"):
            Runner(some, TritonDelegate(save_reproducers=False)).run(module)
        return write_module(module)

    def differs_with(last: int) -> bool:
        mixed = [*steps[: last + 1], *(other for step in steps[last + 1 :] for other in _tritons_way(step))]
        try:
            loaded = trial.load(build_text(text_after(mixed), "llir", kernel.target, kernel.options))
        except (TtxformError, TritonFailure):
            return False
        try:
            return bool(trial.difference(trial.errors(loaded)))
        except LaunchFailed:
            return True

    place = bisect_left([-1, *suspects], True, key=differs_with) - 1
    if 0 <= place < len(suspects):
        guilty = steps[suspects[place]]
        finding, before, rest = (
            f"the pass '{guilty.name}' makes the difference",
            steps[: suspects[place]],
            [guilty],
        )
    else:
        finding, before, rest = "no single pass was found to make the difference", [], steps
    notes = [f"note: {finding}"]
    if rest[0].stage:
        notes.append("note: where Triton miscompiles, ours is the right result; `--check-each` can tell")
    try:
        path = write_reproducer(text_after(before), rest)
        (folder := path.with_suffix("")).mkdir()
        save_launch(folder / "launch.json", kernel, launch.call, launch.names, launch.device, _SAVED_BYTES)
    except (OSError, TtxformError) as failure:
        return [*notes, f"note: no reproducer could be written: {reason_of(failure)}"]
    return [
        *notes,
        f"note: {reproducer_note(path)}",
        f"note: add `--check-each --launch {folder}` to run it on this data",
    ]
