"""The passes that some settings stand for, and the cache key that tells their results from all others."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ttxform.bridge.delegate import TritonDelegate
from ttxform.bridge.wheel import require_triton
from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import TtxformError
from ttxform.jit.keys import OuterKey, cache_key
from ttxform.jit.settings import Settings
from ttxform.pipeline.catalog import USER_PASSES, build_pass
from ttxform.pipeline.config import Config
from ttxform.pipeline.plan import Plan
from ttxform.pipeline.runner import Runner
from ttxform.pipeline.standard import STAGES, check_anchors
from ttxform.pipeline.steps import Step, parse_flag
from ttxform.pipeline.tuned_file import ChoicesFile, Tuned, find_tuned, read_choices
from ttxform.pipeline.variants import Variant
from ttxform.targets import parse_target
from ttxform.transforms.choices import Choices


class Recipe:
    """Building one loads the users' passes and reports every mistake in the settings."""

    def __init__(self, settings: Settings, steps: Sequence[Step] | None = None) -> None:
        if settings.keep_triton and settings.optimize:
            raise TtxformError(
                "-O is part of ttxform's pipeline, so it cannot be used while keeping Triton's"
            )
        if settings.keep_triton and settings.choices:
            raise TtxformError(
                "choices are for ttxform's pipeline, so they cannot be used while keeping Triton's"
            )
        self.settings = settings
        self.choices_file = read_choices(settings.choices) if settings.choices else ChoicesFile()
        self.variant: Variant | None = None
        self._stages: dict[Config, dict[str, list[Step]]] = {}
        self.release = require_triton("running inside a compile")
        steps = [parse_flag(flag) for flag in settings.passes] if steps is None else steps
        files = [Path(file) for file in settings.load]
        self.plan = Plan(steps, files, settings.disable, settings.in_triton, settings.keep_triton)
        # Users' passes are built now, because a later pass of the same name takes their place in the catalog.
        self.added = [
            place._replace(step=place.step._replace(built=build_pass(place.step)))
            if place.step.name in USER_PASSES
            else place
            for place in self.plan.added_to_stages(self.plan.load())
        ]
        Runner([place.step for place in self.added], TritonDelegate())
        self.plan.check_names()
        check_anchors(self.added)
        self.outer = OuterKey(**settings.outer) if settings.outer else OuterKey.above(self.key())
        if settings.watches_launches and not settings.outer:
            # Inductor's cached graphs hold their kernels' launchers, and static ones cannot be watched.
            # With no GPU an autotuner times nothing, so what it caches must not reach a run on one.
            mode = "interpreted" if settings.no_gpu else "watched"
            self.outer = self.outer._replace(text=f"{self.outer.text}-{mode}")
        self.settings = replace(settings, outer=self.outer._asdict())

    def key(self) -> str | None:
        """Stands for the passes as they are now. None if there is no telling what one of them does."""
        deciding = replace(
            self.settings, passes=[], load=[], dump_dir=None, log=None, logs_choices=False, outer={}
        )
        deciding = replace(deciding, choices=None, verify=False, record=None, record_bytes=0, no_gpu=None)
        return cache_key(deciding.to_json(), self.choices_file.text, self.added)

    def for_kernel(
        self, source: ModuleOp, compile_settings: Mapping[str, Any]
    ) -> tuple["Recipe", Tuned | None, str]:
        """The recipe with the kernel's tuned variant, if it has one; then what `find_tuned` says."""
        entries, config = self.choices_file.kernels or [], self._config(compile_settings)
        entry, why_not = find_tuned(entries, source, config, self.settings.cards)
        if entry is None or why_not:
            return self, entry, why_not
        tuned = copy(self)
        tuned.variant, tuned.plan, tuned._stages = entry.build, entry.build.plan(self.plan), {}
        return tuned, entry, ""

    def choices(self) -> Choices | None:
        """For a module that is about to go through the stages."""
        candidates = self.choices_file.candidates
        return self.variant.choices() if self.variant else Choices(candidates) if candidates else None

    @property
    def runs_stock_stages(self) -> bool:
        """Whether Triton's stages run as they are. To reach between two passes they must be rebuilt."""
        untouched = not (self.settings.disable or self.settings.amd) and all(
            place.anchor in STAGES for place in self.added
        )
        return self.plan.keep_triton and untouched

    def around(self, stage: str, after: bool) -> list[Step]:
        return [place.step for place in self.added if (place.anchor, place.after) == (stage, after)]

    def _config(self, compile_settings: Mapping[str, Any]) -> Config:
        known = {field.name for field in fields(Config)}
        given = {name: value for name, value in compile_settings.items() if name in known}
        target = parse_target(given["target"])
        given |= {"target": target} | (self.settings.amd if target.is_amd else {})
        return Config(**given, optimize=self.settings.optimize, any_warps=True, release=self.release)

    def steps(self, stage: str, compile_settings: Mapping[str, Any]) -> list[Step]:
        config = self._config(compile_settings)
        if config not in self._stages:
            chosen = self.variant.config(config) if self.variant else config
            self._stages[config] = self.plan.stages(chosen, self.added)
        return self._stages[config][stage]
