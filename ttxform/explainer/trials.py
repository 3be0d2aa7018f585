"""Tries cures by compiling the kernel with them, and decides what deserves to be called slow."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, reduce

from ttxform.bridge.delegate import TritonDelegate
from ttxform.cost.demand import Demand
from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import TtxformError
from ttxform.explainer.edits import Edit
from ttxform.explainer.findings import Finding, Kind, Severity, Trial
from ttxform.explainer.profile import Profile, copy_of
from ttxform.explainer.wording import size
from ttxform.pipeline.build import Build
from ttxform.pipeline.config import Config
from ttxform.pipeline.steps import Step
from ttxform.transforms.pipelining.remarks import collecting

Pipeline = Callable[[Config], Sequence[Step]]
Finder = Callable[[Profile, Kind], list[Finding]]
"""The findings of one kind in a build."""

REAL_GAIN = 0.1
"""The part of the kernel's time that a cure must save for its finding to be slow."""
REAL_SHARE = 0.3
"""The same where the cure cannot be tried, and may save only some of it."""
_MOST_BUILDS = 8
_MOST_ROUNDS = 3
"""Curing one cause can bring the next to light."""
_LEFT_OF_A_CURED_FLAW = 0.75
_NOISE = 0.05


class Trials:
    """Builds `inlined`, the kernel's TTIR, with edits. `base` is its build without any."""

    def __init__(
        self, inlined: ModuleOp, config: Config, pipeline: Pipeline, base: Profile, find: Finder
    ) -> None:
        self._inlined, self._config, self._pipeline, self._base, self._find = (
            inlined,
            config,
            pipeline,
            base,
            find,
        )
        self._builds: dict[frozenset[Edit], Profile | None] = {}
        self._found: dict[object, dict[object, list[Finding]]] = {}

    def build(self, edits: Sequence[Edit]) -> Profile | None:
        """None if the kernel then fails to compile."""
        if (key := frozenset(edits)) not in self._builds:
            module, config = copy_of(self._inlined), self._config
            try:
                for edit in edits:
                    edit.change(module)
                    config = edit.configure(config)
                with warnings.catch_warnings(action="ignore"), collecting() as remarks:
                    Build(self._pipeline(config), TritonDelegate(save_reproducers=False)).run(module)
                self._builds[key] = Profile(
                    module, config.target, self._base.timing.runs.pinned(), config.stages, remarks.values()
                )
            except TtxformError:
                self._builds[key] = None
        return self._builds[key]

    def run(self, findings: list[Finding]) -> None:
        """Tries the cures of the most costly findings. A cure that does not work is taken back."""
        for finding in findings:
            if finding.edits and (
                frozenset(finding.edits) in self._builds or len(self._builds) < _MOST_BUILDS
            ):
                finding.trial = self._try(finding)
                if not finding.trial.works:
                    failed = finding.cures
                    finding.causes = [
                        replace(x, cure="", edit=None) if x in failed else x for x in finding.causes
                    ]

    def _try(self, finding: Finding) -> Trial:
        causes = finding.causes
        for _ in range(_MOST_ROUNDS):
            if (built := self.build(finding.edits)) is None:
                return Trial(False, 0, "the kernel then does not compile")
            if not built.fits and (self._base.fits or finding.kind is Kind.RESOURCES):
                return Trial(False, 0, "the kernel then needs more than the GPU has")
            if finding.kind is Kind.SPILLS:
                self._measure(built)
            forms = self._forms(built, finding)
            left = [form for form in forms if form.severity is not Severity.OK]
            if sum(sum(form.saved) for form in left) < _LEFT_OF_A_CURED_FLAW * sum(finding.saved) or not left:
                return self._judged(finding, built, forms)
            more = [x for x in left[0].causes if x.edit not in finding.edits and x not in finding.causes]
            count, finding.causes = len(finding.edits), [*finding.causes, *more]
            if len(finding.edits) <= count:
                break
        finding.causes = causes
        return Trial(False, 0, "nothing changes")

    def _forms(self, built: Profile, finding: Finding) -> list[Finding]:
        """What has become of a finding in another build."""
        if (key := (built, finding.kind, built.usage)) not in self._found:
            self._found[key] = {}
            for form in self._find(built, finding.kind):
                self._found[key].setdefault(form.op.location, []).append(form)
        return self._found[key].get(finding.op.location, [])

    def _measure(self, built: Profile) -> None:
        if self._base.usage:
            built.measure()

    def _judged(self, finding: Finding, built: Profile, forms: list[Finding]) -> Trial:
        gain = 1 - built.timing.cycles / self._estimated_base.timing.cycles
        if built.usage or gain >= REAL_GAIN / 2:
            # Only ptxas knows what the cure does to the registers.
            self._measure(built)
            gain = (
                1 - built.timing.cycles / (self._base if built.usage else self._estimated_base).timing.cycles
            )
        if finding.severity is not Severity.UNSAFE and gain < -_NOISE:
            return Trial(False, gain, "the kernel is then estimated to be slower")
        return Trial(True, max(gain, 0), _outcome(finding, built, forms))

    @cached_property
    def _estimated_base(self) -> Profile:
        """An estimate is only held against an estimate."""
        base = self._base
        return Profile(base.module, base.target, base.workload, base.stages) if base.usage else base


def _outcome(finding: Finding, built: Profile, forms: list[Finding]) -> str:
    if finding.kind is Kind.RESOURCES:
        return f"it fits, with {size(max(each.shared_bytes for each in built.resources))} of shared memory"
    gone = {Kind.SPILLS: "nothing spills", Kind.WARPS: "no warp is idle"}.get(finding.kind, "it is gone")
    return max(forms, key=lambda form: form.loop_depth).title if forms else gone


def grade(findings: list[Finding], base: Profile, trials: Trials | None) -> None:
    """Gives each finding its share, and leaves `slow` only on a real share that has a cure."""
    costly = [found for found in findings if found.severity is not Severity.OK]
    for finding in costly:
        finding.share = base.timing.share(finding.saved)
    if trials:
        trials.run(sorted(costly, key=lambda found: (found.severity is not Severity.UNSAFE, -found.share)))
    costly = [found for found in costly if found.severity is not Severity.UNSAFE]
    together: dict[object, list[Finding]] = {}
    for finding in costly:
        together.setdefault(frozenset(finding.edits) or id(finding), []).append(finding)
    gains = {frozenset(x.edits): x.trial.gain for x in costly if x.trial and x.trial.works}
    for group in together.values():
        if (edits := frozenset(group[0].edits)) in gains:
            # What a part of the cure gains alone belongs to the finding that has only that part.
            part = max((gain for fewer, gain in gains.items() if fewer < edits), default=0)
            _divide(group, max(gains[edits] - part, 0), REAL_GAIN)
        else:
            saved = reduce(Demand.plus, (finding.saved for finding in group))
            is_usual = not trials and (edits or group[0].kind is Kind.BUFFER)
            _divide(group, base.timing.share(saved), REAL_GAIN if is_usual else REAL_SHARE)


def _divide(group: list[Finding], gain: float, least: float) -> None:
    """Findings with one cure divide its gain. One that has little part in it is a note."""
    total = sum(finding.share for finding in group)
    for finding in group:
        part = finding.share / total if total else 1 / len(group)
        has_cure = finding.cures and not any(cause.doubtful for cause in finding.cures)
        finding.share = gain * part
        if not (has_cure and gain >= least and part >= 1 / (4 * len(group))):
            finding.severity = Severity.NOTE
