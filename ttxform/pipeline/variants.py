"""A variant: one way to build a kernel, as `tune` searches them and a file of choices names them."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ttxform.analysis.waiting import programs_may_wait
from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.ir.walk import find_all
from ttxform.pipeline.config import Config
from ttxform.pipeline.plan import Plan
from ttxform.releases import Release
from ttxform.syntax.writer import write_module
from ttxform.transforms.choices import Choices, Recorded, Site

PIPELINES = TRITON, PLAIN, OPTIMIZED = "triton", "ttxform", "-O"
COUNTS = "num_warps", "num_stages", "maxnreg"
MOST_WARPS = 32
_SYMBOL = re.compile(r'@(?:"(?:[^"\\]|\\.)*"|[\w$.-]+)')
# Each thread that holds a copy of an element repeats an atomic, and the copies go with the warps.
_SEES_THREADS = re.compile(
    r"(%|sreg\.)(n?tid|n?warpid|laneid|lanemask)|shfl|vote|activemask|\bbar|\b(atom|red|redux|match|elect)\."
)

Decision = bool | Mapping[str, int]
"""Whether to take a rewrite, or the parameters to take it with."""


@dataclass
class _ByRule(Choices):
    rules: Mapping[str, Decision] = field(default_factory=dict)

    def anew(self) -> Choices:
        return _ByRule({}, rules=self.rules)

    def recorded_for(self, site: Site) -> Recorded | None:
        number = sum(other.rewrite == site.rewrite for other in self.candidates)
        rule = self.rules.get(f"{site.rewrite}#{number}", self.rules.get(site.rewrite))
        return (
            None if rule is None else Recorded(rule, {}) if isinstance(rule, bool) else Recorded(True, rule)
        )


@dataclass(frozen=True)
class Variant:
    pipeline: str = OPTIMIZED
    counts: Mapping[str, int] = field(default_factory=dict)
    """Those of COUNTS that take the place of the kernel's own."""
    constants: Mapping[int, int] = field(default_factory=dict)
    """A guarded copy of the kernel is made for these values of the arguments with these numbers."""
    rules: Mapping[str, Decision] = field(default_factory=dict)
    """For all candidates of a rewrite, or as `REWRITE#2` for its second. Lines are not named: they move."""

    def plan(self, plan: Plan) -> Plan:
        return replace(plan, keep_triton=True) if self.pipeline == TRITON else plan

    def config(self, config: Config) -> Config:
        counts: dict[str, Any] = dict(self.counts)
        if config.target.is_amd:
            # There the launcher takes the warps from the options, not from the kernel.
            counts.pop("num_warps", None)
        constants = tuple(sorted(self.constants.items()))
        config = replace(config, written_for_warps=config.num_warps, any_warps=True)
        return replace(config, optimize=self.pipeline == OPTIMIZED, argument_values=constants, **counts)

    def why_not(self, module: ModuleOp, config: Config) -> str:
        """Empty if the kernel stays right when it is built this way."""
        chosen = self.config(config)
        resources = [(each.num_warps, each.stages, each.maxnreg) for each in (config, chosen)]
        if resources[0] != resources[1] and (config.launch_cooperative_grid or programs_may_wait(module)):
            return "all the kernel's programs must be resident, so its warps, stages and registers stay"
        if chosen.num_warps != config.num_warps and sees_threads(module):
            return "the kernel's inline assembly depends on its threads, so its warps stay"
        return ""

    def choices(self) -> Choices:
        return _ByRule({}, rules=self.rules)

    def as_json(self) -> dict[str, Any]:
        constants = {str(index): value for index, value in sorted(self.constants.items())}
        parts = {"constants": constants, "rules": dict(sorted(self.rules.items()))}
        counts = {name: self.counts[name] for name in COUNTS if name in self.counts}
        return {"pipeline": self.pipeline, **counts, **{name: part for name, part in parts.items() if part}}

    def __str__(self) -> str:
        words = [self.pipeline, *(f"{name}={self.counts[name]}" for name in COUNTS if name in self.counts)]
        words += ["specialized"] * bool(self.constants)
        for name, rule in sorted(self.rules.items()):
            given = "" if isinstance(rule, bool) else ",".join(f"{key}={x}" for key, x in rule.items())
            words.append(f"{'-' if rule is False else '+'}{name}" + f"({given})" * bool(given))
        return " ".join(words)


def sees_threads(module: ModuleOp) -> bool:
    """Whether its foreign code could do something else with other warps."""
    codes = [op.asm_string for op in find_all(module, tt.ElementwiseInlineAsmOp)]
    codes += [op.symbol for op in find_all(module, tt.ExternElementwiseOp)]
    return any(map(_SEES_THREADS.search, codes))


def text_digest(module: ModuleOp, release: Release) -> str:
    """Stands for what a kernel does, wherever its file lies and whatever its functions are called."""
    numbers: dict[str, int] = {}
    text = write_module(module, locations=False, release=release)
    text = _SYMBOL.sub(lambda found: f"@{numbers.setdefault(found[0], len(numbers))}", text)
    return hashlib.sha256(text.encode()).hexdigest()[:16]
