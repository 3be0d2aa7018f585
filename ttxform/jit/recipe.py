"""The passes that some settings stand for, and the cache key that tells their results from all others."""

import hashlib
import inspect
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from ttxform.bridge.delegate import TritonDelegate
from ttxform.bridge.wheel import require_triton
from ttxform.errors import TtxformError
from ttxform.jit.settings import Settings
from ttxform.pipeline.catalog import USER_PASSES
from ttxform.pipeline.config import Config
from ttxform.pipeline.plan import Plan
from ttxform.pipeline.runner import Runner
from ttxform.pipeline.standard import STAGES, check_anchors
from ttxform.pipeline.steps import Step, parse_flag
from ttxform.targets import parse_target
from ttxform.version import VERSION

# They carry an option out, and change nothing else.
_OPTION_PASSES = ("ttx-limit-registers", "ttx-amd-schedule-hint", "ttx-amd-force-buffer-ops")


@cache
def _own_digest() -> str:
    """Covers edits to an editable install, which leave the version as it is."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _source_of(name: str) -> str:
    """The whole file of a user's pass. Without one, results are never found in a cache again."""
    try:
        return Path(inspect.getfile(USER_PASSES[name])).read_bytes().hex()
    except (OSError, TypeError):
        return uuid.uuid4().hex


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
        self.loaded = self.plan.load()
        self.added = self.plan.added_to_stages(self.loaded)
        Runner([place.step for place in self.added], TritonDelegate())
        self.plan.check_names()
        check_anchors(self.added)
        sources = [
            (str(place), _source_of(place.step.name))
            for place in self.added
            if place.step.name in USER_PASSES
        ]
        deciding = replace(settings, load=[], dump_dir=None, log=None).to_json()
        digest = hashlib.sha256(repr((_own_digest(), deciding, sources)).encode())
        self.key = f"ttxform-{VERSION}-{digest.hexdigest()}"

    @property
    def runs_stock_stages(self) -> bool:
        """Triton's stages run as they are. To reach between two of their passes they must be rebuilt."""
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
        steps = self.plan.stages(config, self.loaded)[stage]
        if self.settings.keep_triton:
            wanted = {*_OPTION_PASSES, *(place.step.name for place in self.added)}
            steps = [step for step in steps if step.name in wanted or not step.name.startswith("ttx-")]
        return steps
