"""Takes a kernel through the pipeline, and gathers the findings at the step where each can best be seen."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from typing import NamedTuple

from ttxform.analysis.versions import is_fallback
from ttxform.analysis.waiting import programs_may_wait
from ttxform.bridge.delegate import TritonDelegate
from ttxform.bridge.wheel import prefer_installed_release
from ttxform.dialects.builtin import ModuleOp
from ttxform.dialects.threads import Threads, target_of
from ttxform.errors import Source
from ttxform.explainer.accesses import access_findings
from ttxform.explainer.block_transfers import block_io_findings, tma_findings
from ttxform.explainer.buffers import buffer_findings
from ttxform.explainer.conversions import conversion_findings
from ttxform.explainer.dots import Obstacles, dot_findings, dot_obstacles
from ttxform.explainer.findings import Finding, Kind, Severity, ranked
from ttxform.explainer.miscompiles import miscompile_findings, overclaimed_indices
from ttxform.explainer.resources import excess_findings
from ttxform.ir.clone import clone
from ttxform.ir.walk import nested_ops
from ttxform.pipeline.build import Build
from ttxform.pipeline.catalog import build_pass
from ttxform.pipeline.config import Config
from ttxform.pipeline.runner import PassCrash, Runner
from ttxform.pipeline.steps import Step
from ttxform.targets import Target

Pipeline = Callable[[Config], Sequence[Step]]


class Change(NamedTuple):
    """A pass of `-O` that changes this kernel."""

    name: str
    summary: str


@dataclass
class Report:
    input: Source | None
    module: ModuleOp
    """The final TTGIR."""
    target: Target | None
    findings: list[Finding]
    changes: list[Change] | None = None
    """None if `-O` was not tried."""

    @property
    def warps(self) -> int:
        return Threads().inside(self.module, self.module.body).warps


def _run(module: ModuleOp, steps: Sequence[Step]) -> None:
    if steps:
        Runner(steps, TritonDelegate()).run(module)


def _settled(module: ModuleOp, steps: Sequence[Step]) -> list[Step]:
    """The steps that a compile ends up with, once it has skipped and undone what it must."""
    build, copy = Build(steps, TritonDelegate()), clone(module)
    copy.release = module.release
    build.run(copy)
    return list(build.ran)


def _run_until(module: ModuleOp, steps: list[Step], name: str) -> None:
    """Runs, and takes off the list, the steps before the one of this name, if that is still to come."""
    names = [step.name for step in steps]
    count = names.index(name) if name in names else 0
    _run(module, steps[:count])
    del steps[:count]


def _final_findings(module: ModuleOp, target: Target | None, obstacles: Obstacles) -> list[Finding]:
    return [
        *access_findings(module, target),
        *conversion_findings(module),
        *buffer_findings(module, target),
        *excess_findings(module, target),
        *dot_findings(module, target, obstacles),
    ]


def explain_ttgir(module: ModuleOp, target: Target | None = None) -> Report:
    """For IR whose layouts are chosen. It is not changed."""
    target = target_of(module) or target
    findings = [*overclaimed_indices(module), *_final_findings(module, target, dot_obstacles(module, target))]
    if target.is_intel if target else any(name.startswith("ttig.") for name in module.attributes):
        findings += block_io_findings(module)
    elif target is None or target.is_nvidia:
        findings += tma_findings(module)
    return Report(module.source, module, target, ranked(findings))


def explain_through_pipeline(module: ModuleOp, config: Config, pipeline: Pipeline, compare: bool) -> Report:
    """For front-end IR and TTIR, which becomes the final TTGIR. With `compare`, `-O` is tried on a copy."""
    prefer_installed_release(module)
    kept = clone(module)
    kept.release, kept.source = module.release, module.source
    if not programs_may_wait(module):
        with suppress(PassCrash):
            report, fits = _explain_steps(module, config, pipeline, compare)
            if fits:
                return report
        module.take_contents(clone(kept))
        module.source = kept.source
    return _explain_steps(module, config, cache(lambda config: _settled(kept, pipeline(config))), compare)[0]


def _explain_steps(
    module: ModuleOp, config: Config, pipeline: Pipeline, compare: bool
) -> tuple[Report, bool]:
    """The report, and whether each result fits the target."""
    source, target, steps = module.source, config.target, list(pipeline(config))
    copy = clone(module) if compare and not config.optimize else None
    _run_until(module, steps, "triton-combine")
    merged = clone(module)
    _run(merged, [Step("cse")])
    findings = miscompile_findings(merged, target)
    if target.is_nvidia:
        findings += tma_findings(merged)
    _run_until(module, steps, f"triton{'amd' * target.is_amd}gpu-accelerate-matmul")
    obstacles = dot_obstacles(module, target)
    _run(module, steps)
    report = Report(source, module, target, ranked(findings + _final_findings(module, target, obstacles)))
    if copy is not None:
        copy.release = module.release
        ordinary = {step.name for step in pipeline(config)}
        report.changes = _run_noting_changes(copy, pipeline(replace(config, optimize=True)), ordinary)
        _compare(report, copy)
    return report, not any(excess_findings(result, target) for result in (module, copy) if result is not None)


def _outline(module: ModuleOp) -> list[object]:
    return [(op.name, *op.result_types, *op.attributes.values()) for op in nested_ops(module)]


def _run_noting_changes(module: ModuleOp, steps: Sequence[Step], ordinary: set[str]) -> list[Change]:
    changes: dict[Change, None] = {}
    for is_ordinary, group in groupby(steps, lambda step: step.name in ordinary):
        if is_ordinary:
            _run(module, list(group))
            continue
        for step in group:
            before = _outline(module)
            _run(module, [step])
            # A step that cannot be left out alone only keeps books for the others.
            if step.optional and _outline(module) != before:
                changes[Change(step.name, (build_pass(step).__doc__ or "").partition("\n")[0])] = None
    return list(changes)


def _compare(report: Report, optimized: ModuleOp) -> None:
    """Notes on each finding what `-O` makes of it. Ops keep their locations, which pair the two."""
    better = (*access_findings(optimized, report.target), *conversion_findings(optimized))
    forms: dict[object, list[Finding]] = {}
    for finding in better:
        forms.setdefault((finding.kind, finding.op.location), []).append(finding)
    for finding in report.findings:
        if finding.severity is not Severity.SLOW:
            continue
        found = forms.get((finding.kind, finding.op.location), [])
        if finding.kind is Kind.ACCESS and found:
            widths = [form.facts["width"] for form in found]
            if max(widths) > finding.facts["width"]:
                how = "widens it to" if min(widths) == max(widths) else "adds a fast path with"
                finding.with_optimize = f"`-O` {how} {max(widths)} elements per {finding.facts['operation']}"
        elif finding.kind is Kind.CONVERSION:
            finding.with_optimize = _fate(finding, found, report, better)


def _fate(conversion: Finding, forms: list[Finding], report: Report, better: Sequence[Finding]) -> str:
    def through_shared(findings: Sequence[Finding]) -> int:
        usual = (found for found in findings if found.kind is Kind.CONVERSION and not is_fallback(found.op))
        return sum(found.weight for found in usual if found.facts["class"] == conversion.facts["class"])

    # One that is gone from its line may only have moved.
    if through_shared(forms) or through_shared(better) > through_shared(report.findings) - conversion.weight:
        return ""
    return (
        "`-O` adds a fast path without it"
        if any(is_fallback(form.op) for form in forms)
        else "`-O` avoids it"
    )
