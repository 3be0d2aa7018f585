"""From what the user asked for to the steps that run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ttxform.errors import TtxformError, suggest
from ttxform.pipeline.catalog import pass_names
from ttxform.pipeline.steps import Placed, Step
from ttxform.pipeline.table import PASSES, TRITON_PASSES
from ttxform.pipeline.user_passes import load_entry_points, load_file, placement

if TYPE_CHECKING:
    from ttxform.pipeline.config import Config


@dataclass(frozen=True)
class Plan:
    requested: Sequence[Step | str] = ()
    """Passes, and names of standard pipelines, in order."""
    files: Sequence[Path] = ()
    """Python files with users' passes."""
    disabled: Sequence[str] = ()
    in_triton: Sequence[str] = ()
    """Passes for which Triton's own version runs, "all", or "none" to prefer ours everywhere."""
    keep_triton: bool = False
    """Standard pipelines are Triton's: its versions of its passes, and none of ours."""

    def load(self) -> list[str]:
        """Registers the users' passes, and returns the names of those from files."""
        names = [name for path in self.files for name in load_file(path)]
        known = set(pass_names())
        # Looking through the installed packages is slow, so it waits for a reason.
        if any(isinstance(item, str) or item.name not in known for item in self.requested):
            load_entry_points()
        return names

    def steps(self, config: Callable[[], Config], loaded: Sequence[str]) -> list[Step]:
        """For `opt`. In a standard pipeline, a pass with a place runs there, with its flag's options."""
        if not any(isinstance(item, str) for item in self.requested):
            return self._adjust([item for item in self.requested if isinstance(item, Step)])
        from ttxform.pipeline.standard import standard_pipeline

        placed, steps = self._placed(loaded), list[Step]()
        for item in self.requested:
            if isinstance(item, str):
                steps += standard_pipeline(item, config(), placed)
            elif placement(item) is None:
                steps.append(item)
        return self._adjust(steps)

    def added_to_stages(self, loaded: Sequence[str]) -> list[Placed]:
        """For a live compile, where every loaded pass runs: one with no place comes last."""
        named = [item for item in self.requested if isinstance(item, Step)]
        unnamed = [Step(name) for name in loaded if all(step.name != name for step in named)]
        last = [Placed(step, "ttgir", True) for step in (*named, *unnamed) if placement(step) is None]
        return [place for place in self._placed(loaded) + last if place.step.name not in self.disabled]

    def stages(self, config: Config, added: Sequence[Placed]) -> dict[str, list[Step]]:
        from ttxform.pipeline.standard import stage_steps

        return {name: self._adjust(steps) for name, steps in stage_steps(config, added).items()}

    def _placed(self, loaded: Sequence[str]) -> list[Placed]:
        steps = {name: Step(name) for name in (*load_entry_points(), *loaded)}
        steps |= {item.name: item for item in self.requested if isinstance(item, Step)}
        return [place for step in steps.values() if (place := placement(step))]

    def check_names(self) -> None:
        for name in self.disabled:
            if name not in pass_names():
                raise TtxformError(f"cannot disable the unknown pass '{name}'{suggest(name, pass_names())}")
        for name in self.in_triton:
            if name not in (*TRITON_PASSES, "all", "none"):
                raise TtxformError(f"Triton has no pass '{name}'{suggest(name, TRITON_PASSES)}")

    def _with_version(self, step: Step) -> Step:
        everywhere = step.name not in PASSES or PASSES[step.name].in_every_release
        if step.name in self.in_triton or ((self.keep_triton or "all" in self.in_triton) and everywhere):
            return step._replace(in_triton=True)
        return step._replace(in_triton=bool(step.in_triton)) if "none" in self.in_triton else step

    def _adjust(self, steps: list[Step]) -> list[Step]:
        self.check_names()
        return [
            self._with_version(step)
            for step in steps
            if step.name not in self.disabled and not (self.keep_triton and self._is_ours(step))
        ]

    def _is_ours(self, step: Step) -> bool:
        """Whether a standard pipeline adds the step to Triton's."""
        return bool(step.stage) and step.name.startswith("ttx-") and not PASSES[step.name].sets_option
