"""What `-O` does to a kernel: the passes that change it, and what becomes of each finding."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from ttxform.analysis.versions import is_fallback
from ttxform.bridge.delegate import TritonDelegate
from ttxform.dialects.builtin import ModuleOp
from ttxform.explainer.accesses import access_findings
from ttxform.explainer.conversions import conversion_findings
from ttxform.explainer.findings import Finding, Kind, Severity
from ttxform.explainer.profile import Profile
from ttxform.ir.walk import nested_ops
from ttxform.pipeline.catalog import build_pass
from ttxform.pipeline.runner import Runner
from ttxform.pipeline.steps import Step


class Change(NamedTuple):
    """A pass of `-O` that changes this kernel."""

    name: str
    summary: str


def run_steps(module: ModuleOp, steps: Sequence[Step]) -> None:
    if steps:
        Runner(steps, TritonDelegate()).run(module)


def _outline(module: ModuleOp) -> list[object]:
    return [(op.name, *op.result_types, *op.attributes.values()) for op in nested_ops(module)]


def run_noting_changes(module: ModuleOp, steps: Sequence[Step], ordinary: set[str]) -> list[Change]:
    changes: dict[Change, None] = {}
    for is_ordinary, group in groupby(steps, lambda step: step.name in ordinary):
        if is_ordinary:
            run_steps(module, list(group))
            continue
        for step in group:
            before = _outline(module)
            run_steps(module, [step])
            # A step that cannot be left out alone only keeps books for the others.
            if step.optional and _outline(module) != before:
                changes[Change(step.name, (build_pass(step).__doc__ or "").partition("\n")[0])] = None
    return list(changes)


def note_effects(findings: list[Finding], optimized: Profile) -> None:
    """Notes on each finding what `-O` makes of it. Ops keep their locations, which pair the two."""
    better = (*access_findings(optimized), *conversion_findings(optimized))
    forms: dict[object, list[Finding]] = {}
    for finding in better:
        forms.setdefault((finding.kind, finding.op.location), []).append(finding)
    for finding in findings:
        if finding.severity is Severity.OK:
            continue
        found = forms.get((finding.kind, finding.op.location), [])
        if finding.kind is Kind.ACCESS and found:
            widths = [form.facts["width"] for form in found]
            if max(widths) > finding.facts["width"]:
                how = "widens it to" if min(widths) == max(widths) else "adds a fast path with"
                finding.with_optimize = f"`-O` {how} {max(widths)} elements per {finding.facts['operation']}"
        elif finding.kind is Kind.CONVERSION:
            finding.with_optimize = _fate(finding, found, findings, better)


def _fate(conversion: Finding, forms: list[Finding], plain: list[Finding], better: Sequence[Finding]) -> str:
    def through_shared(findings: Sequence[Finding]) -> float:
        usual = (found for found in findings if found.kind is Kind.CONVERSION and not is_fallback(found.op))
        return sum(sum(found.saved) for found in usual if found.facts["class"] == conversion.facts["class"])

    # One that is gone from its line may only have moved.
    if through_shared(forms) or through_shared(better) > through_shared(plain) - 0.9 * through_shared(
        [conversion]
    ):
        return ""
    return (
        "`-O` adds a fast path without it"
        if any(is_fallback(form.op) for form in forms)
        else "`-O` avoids it"
    )
