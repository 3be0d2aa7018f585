"""A kernel as Triton alone would lay it out, to tell its own races from those that a pass made."""

import warnings
from dataclasses import replace
from typing import cast

from ttxform.dialects.builtin import ModuleOp, inherited_int
from ttxform.dialects.threads import NUM_CTAS, NUM_WARPS, has_layouts, target_of
from ttxform.errors import TtxformError
from ttxform.ir.clone import clone
from ttxform.pipeline.config import Config
from ttxform.pipeline.plan import Plan
from ttxform.pipeline.runner import Delegate, Runner
from ttxform.pipeline.steps import Step


class TritonBuild:
    """The `reference` of `Baseline.compare`. Without a `config`, the changed module's attributes give one.

    Triton's own passes run where it is installed, and else the native ones of the same names. A module that
    has layouts only loses the conversions that Triton would remove, and their barriers with them.
    """

    def __init__(self, delegate: Delegate, config: Config | None = None, stages: int | None = None) -> None:
        self._delegate, self._config, self._stages = delegate, config, stages
        self._built: dict[tuple[ModuleOp, Config | None], ModuleOp | None] = {}

    def __call__(self, original: ModuleOp, changed: ModuleOp) -> ModuleOp | None:
        config = None if has_layouts(original) else self._config or self._config_of(changed)
        if config is None and not has_layouts(original):
            return None
        if (original, config) not in self._built:
            self._built[original, config] = self._build(original, config)
        return self._built[original, config]

    def _config_of(self, module: ModuleOp) -> Config | None:
        target, warps = target_of(module), inherited_int(module, NUM_WARPS)
        if target is None or warps is None:
            return None
        ctas = inherited_int(module, NUM_CTAS) or 1
        return Config(target, warps, self._stages, ctas, release=self._delegate.release() or module.release)

    def _build(self, original: ModuleOp, config: Config | None) -> ModuleOp | None:
        module, installed = clone(original), self._delegate.release()
        module.release = installed or original.release
        requested = "ttgir" if config else Step("tritongpu-remove-layout-conversions")
        plan = Plan([requested], in_triton=["all"] if installed else [])
        try:
            steps = plan.steps(lambda: replace(cast(Config, config), optimize=False), [])
            with warnings.catch_warnings(action="ignore"):
                Runner([step for step in steps if not step.name.startswith("ttx-")], self._delegate).run(
                    module
                )
        except TtxformError:
            return None
        return module
