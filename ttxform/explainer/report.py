"""Takes a kernel through the pipeline, and gathers the findings at the step where each can best be seen."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

from ttxform.analysis.waiting import programs_may_wait
from ttxform.bridge.delegate import TritonDelegate
from ttxform.bridge.wheel import installed_release, prefer_installed_release
from ttxform.cost.workload import Workload
from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import Threads, target_of
from ttxform.errors import Source
from ttxform.explainer.accesses import access_findings
from ttxform.explainer.atomics import atomic_findings
from ttxform.explainer.block_transfers import block_io_findings, tma_findings
from ttxform.explainer.buffers import buffer_findings
from ttxform.explainer.conversions import conversion_findings
from ttxform.explainer.dots import Obstacles, dot_findings, dot_obstacles
from ttxform.explainer.findings import Finding, Kind, merged, ranked
from ttxform.explainer.hazards import hazard_findings, takes_locks
from ttxform.explainer.loops import loop_findings
from ttxform.explainer.miscompiles import miscompile_findings, overclaimed_indices
from ttxform.explainer.optimizations import Change, note_effects, run_noting_changes, run_steps
from ttxform.explainer.profile import Profile, copy_of
from ttxform.explainer.races import needs_a_run, race_findings
from ttxform.explainer.resources import resource_findings
from ttxform.explainer.trials import Pipeline, Trials, grade
from ttxform.explainer.windows import window_findings
from ttxform.interp.launch import BadLaunch, Launch, entry_points
from ttxform.ir.traits import BufferAccess
from ttxform.ir.walk import find_all, nested_ops
from ttxform.pipeline.build import Build
from ttxform.pipeline.config import Config
from ttxform.pipeline.reference import TritonBuild
from ttxform.pipeline.runner import PassCrash
from ttxform.pipeline.steps import Step
from ttxform.targets import Target
from ttxform.transforms.choices import Choices
from ttxform.transforms.pipelining.remarks import Remark, collecting

CHECKS = {
    "size": "whether it fits the GPU",
    "races": "races within a program and missing waits",
    "shared-stores": "stores that programs share",
    "masks": "masks that other accesses have",
    "widening": "offsets widened too late",
    "miscompiles": "what Triton miscompiles",
}
"""What is looked at for `unsafe` findings."""


@dataclass
class Report:
    input: Source | None
    profile: Profile
    findings: list[Finding]
    unexamined: dict[str, str] = field(default_factory=dict)
    """For each of `checks` that was not made, why."""
    changes: list[Change] | None = None
    """None if `-O` was not tried."""
    choices: Choices | None = None
    """Those of the build with `-O`."""

    @property
    def module(self) -> ModuleOp:
        """The final TTGIR."""
        return self.profile.module

    @property
    def target(self) -> Target | None:
        return self.profile.target

    @property
    def checks(self) -> dict[str, str]:
        has_windows = any(op.has_trait(BufferAccess) for op in nested_ops(self.module))
        return CHECKS | ({"windows": "offsets of buffer ops"} if has_windows else {})

    @property
    def warps(self) -> int:
        return Threads().inside(self.module, self.module.body).warps


def workload_of(launch: Launch, module: ModuleOp) -> Workload:
    for kernel in entry_points(module):
        if len(kernel.args) != len(launch.arguments):
            count = len(launch.arguments)
            raise BadLaunch(
                f"@{kernel.sym_name} takes {len(kernel.args)} arguments, but the launch has {count}"
            )
    return Workload(launch.grid, {index: x for index, x in enumerate(launch.arguments) if type(x) is int})


def _settled(module: ModuleOp, steps: Sequence[Step]) -> list[Step]:
    """The steps that a compile ends up with, once it has skipped and undone what it must."""
    build = Build(steps, TritonDelegate())
    build.run(copy_of(module))
    return list(build.ran)


def _run_until(module: ModuleOp, steps: list[Step], name: str) -> None:
    """Runs, and takes off the list, the steps before the one of this name, if that is still to come."""
    names = [step.name for step in steps]
    count = names.index(name) if name in names else 0
    run_steps(module, steps[:count])
    del steps[:count]


def _final_findings(profile: Profile, obstacles: Obstacles, remarks: Iterable[Remark]) -> list[Finding]:
    accesses = access_findings(profile)
    return [
        *accesses,
        *atomic_findings(profile),
        *conversion_findings(profile),
        *buffer_findings(profile),
        *resource_findings(profile),
        *dot_findings(profile, obstacles),
        *loop_findings(profile, remarks, accesses),
    ]


def _findings_of_kind(profile: Profile, kind: Kind) -> list[Finding]:
    """For a build with a cure."""
    finders = {
        Kind.ACCESS: access_findings,
        Kind.ATOMIC: atomic_findings,
        Kind.DOT: lambda built: dot_findings(built, {}),
        Kind.LOOP: lambda built: loop_findings(built, built.remarks, access_findings(built)),
    }
    return merged([found for found in finders.get(kind, resource_findings)(profile) if found.kind is kind])


def _unexamined(profile: Profile) -> dict[str, str]:
    unexamined: dict[str, str] = {}
    if not profile.resources:
        unexamined["size"] = "it is known only for NVIDIA and AMD, and for Triton's layouts"
    if takes_locks(profile.module):
        unexamined["shared-stores"] = "an atomic's result is used, so a lock may guard them"
    if find_all(profile.module, tt.CallOp):
        unexamined |= dict.fromkeys(("races", "shared-stores", "masks", "widening"), "a call is not inlined")
    return unexamined


def _find_races(report: Report, module: ModuleOp | None) -> None:
    """`module` is the build to run; None if there is none."""
    if module is None:
        report.unexamined["races"] = "Triton's passes fail on it"
    for kernel in filter(needs_a_run, entry_points(module) if module else ()):
        races, obstacle = race_findings(kernel, report.profile.as_given)
        report.findings += races
        report.unexamined |= {"races": obstacle} if obstacle else {}


def _find_missed_windows(report: Report, launch: Launch | None) -> None:
    if "windows" not in report.checks:
        return
    if launch is None:
        report.unexamined["windows"] = "it takes a launch file"
        return
    for kernel in entry_points(report.module):
        found, obstacle = window_findings(kernel, launch)
        report.findings += found
        report.unexamined |= {"windows": obstacle} if obstacle else {}


def _graded(report: Report, trials: Trials | None) -> Report:
    report.findings = merged(report.findings)
    grade(report.findings, report.profile, trials)
    report.findings = ranked(report.findings)
    return report


def explain_ttgir(
    module: ModuleOp,
    target: Target | None = None,
    workload: Workload = Workload(),
    measure: bool = True,
    diagnose: bool = True,
    launch: Launch | None = None,
) -> Report:
    """For IR whose layouts are chosen. It is not changed.

    With `measure`, Triton lowers it if it can. Without `diagnose`, it is not run and no cure is tried.
    """
    prefer_installed_release(module)
    profile = Profile(module, target := target_of(module) or target, workload)
    if measure:
        profile.measure()
    findings = [*overclaimed_indices(module), *hazard_findings(module, workload.grid)]
    findings += _final_findings(profile, dot_obstacles(module, target), ())
    if target.is_intel if target else any(name.startswith("ttig.") for name in module.attributes):
        findings += block_io_findings(profile)
    elif target is None or target.is_nvidia:
        findings += tma_findings(module)
    report = Report(module.source, profile, findings, _unexamined(profile))
    report.unexamined["miscompiles"] = "most show only before the passes have run"
    if diagnose:
        _find_races(report, module)
        _find_missed_windows(report, launch)
    return _graded(report, None)


def explain_through_pipeline(
    module: ModuleOp,
    config: Config,
    pipeline: Pipeline,
    compare: bool,
    workload: Workload = Workload(),
    measure: bool = True,
    diagnose: bool = True,
    launch: Launch | None = None,
) -> Report:
    """For front-end IR and TTIR, which becomes the final TTGIR. With `compare`, `-O` is tried on a copy."""
    prefer_installed_release(module)
    if installed_release() not in (None, config.release):
        module.release = config.release
    kept, built = copy_of(module), None
    if not programs_may_wait(module):
        with suppress(PassCrash):
            built = _Built(module, config, pipeline, compare, workload)
    if built is None or not built.fits:
        settled = cache(lambda config: _settled(kept, pipeline(config)))
        built = _Built(copy_of(kept), config, settled, compare, workload)
    profile = built.profile
    if installed_release() not in (None, config.release):
        profile.why_estimated = f"Triton {config.release} is not the one installed"
    elif measure:
        profile.measure()
    findings = built.early_findings + _final_findings(profile, built.obstacles, profile.remarks)
    report = Report(kept.source, profile, findings, _unexamined(profile), built.changes, built.choices)
    if diagnose and any(map(needs_a_run, entry_points(built.inlined))):
        # Our own build has barriers that hide a race which the kernel has under Triton.
        stock = TritonBuild(TritonDelegate(save_reproducers=False), config)
        _find_races(report, stock(built.inlined, profile.module))
    if diagnose:
        _find_missed_windows(report, launch)
    _graded(report, Trials(built.inlined, config, pipeline, profile, _findings_of_kind) if diagnose else None)
    if built.optimized:
        note_effects(report.findings, built.optimized)
    return report


class _Built:
    """A kernel taken through the pipeline, with what could be seen only on the way."""

    def __init__(
        self, module: ModuleOp, config: Config, pipeline: Pipeline, compare: bool, workload: Workload
    ) -> None:
        target, steps = config.target, list(pipeline(config))
        copy = copy_of(module) if compare and not config.optimize else None
        self.choices = Choices({}) if copy or config.optimize else None
        (copy or module).choices = self.choices
        _run_until(module, steps, "triton-combine")
        self.inlined, plain = copy_of(module), copy_of(module)
        run_steps(plain, [Step("cse")])
        self.early_findings = miscompile_findings(plain, target) + hazard_findings(plain, workload.grid)
        self.early_findings += tma_findings(plain) if target.is_nvidia else []
        _run_until(module, steps, f"triton{'amd' * target.is_amd}gpu-accelerate-matmul")
        self.obstacles = dot_obstacles(module, target)
        with collecting() as remarks:
            run_steps(module, steps)
        self.profile = Profile(module, target, workload, config.stages, remarks.values())
        self.changes = self.optimized = None
        if copy is not None:
            ordinary = {step.name for step in pipeline(config)}
            self.changes = run_noting_changes(copy, pipeline(replace(config, optimize=True)), ordinary)
            self.optimized = Profile(copy, target, self.profile.timing.runs.pinned(), config.stages)

    @property
    def fits(self) -> bool:
        return self.profile.fits and (self.optimized is None or self.optimized.fits)
