"""The passes that some settings stand for, and the cache key that tells their results from all others."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ttxform.bridge.delegate import TritonDelegate
from ttxform.bridge.wheel import require_triton
from ttxform.errors import TtxformError
from ttxform.jit.keys import OuterKey, cache_key
from ttxform.jit.settings import Settings
from ttxform.pipeline.catalog import USER_PASSES, build_pass
from ttxform.pipeline.config import Config
from ttxform.pipeline.plan import Plan
from ttxform.pipeline.runner import Runner
from ttxform.pipeline.standard import STAGES, check_anchors
from ttxform.pipeline.steps import Step, parse_flag
from ttxform.pipeline.table import PASSES
from ttxform.targets import parse_target


class Recipe:
    """Building one loads the users' passes and reports every mistake in the settings."""

    def __init__(self, settings: Settings, steps: Sequence[Step] | None = None) -> None:
        if settings.keep_triton and settings.optimize:
            raise TtxformError(
                "-O is part of ttxform's pipeline, so it cannot be used while keeping Triton's"
            )
        self.settings = settings
        self.release = require_triton("running inside a compile")
        steps = [parse_flag(flag) for flag in settings.passes] if steps is None else steps
        in_triton = ["all"] if settings.keep_triton else settings.in_triton
        self.plan = Plan(steps, [Path(file) for file in settings.load], settings.disable, in_triton)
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
        self.settings = replace(settings, outer=self.outer._asdict())

    def key(self) -> str | None:
        """Stands for the passes as they are now. None if there is no telling what one of them does."""
        deciding = replace(self.settings, passes=[], load=[], dump_dir=None, log=None, outer={})
        return cache_key(deciding.to_json(), self.added)

    @property
    def runs_stock_stages(self) -> bool:
        """Whether Triton's stages run as they are. To reach between two passes they must be rebuilt."""
        untouched = not (self.settings.disable or self.settings.amd) and all(
            place.anchor in STAGES for place in self.added
        )
        return self.settings.keep_triton and untouched

    def around(self, stage: str, after: bool) -> list[Step]:
        return [place.step for place in self.added if (place.anchor, place.after) == (stage, after)]

    def steps(self, stage: str, compile_settings: Mapping[str, Any]) -> list[Step]:
        known = {field.name for field in fields(Config)}
        given = {name: value for name, value in compile_settings.items() if name in known}
        target = parse_target(given["target"])
        given |= {"target": target} | (self.settings.amd if target.is_amd else {})
        config = Config(**given, optimize=self.settings.optimize, release=self.release)
        steps = self.plan.stages(config, self.added)[stage]
        if self.settings.keep_triton:
            wanted = {name for name, row in PASSES.items() if row.sets_option}
            wanted |= {place.step.name for place in self.added}
            steps = [step for step in steps if step.name in wanted or not step.name.startswith("ttx-")]
        return steps
