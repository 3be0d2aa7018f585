"""A report as plain data. This is what `--json` prints, and what the terminal and the page show."""

import re
from typing import Any

from xdsl.ir import Attribute, Operation

from ttxform.cost.timing import CYCLES_PER_MICROSECOND
from ttxform.explainer.findings import Finding
from ttxform.explainer.report import Report
from ttxform.explainer.resources import resource_figures
from ttxform.explainer.sources import Sources
from ttxform.explainer.wording import value_name
from ttxform.interp.launch import entry_points
from ttxform.ir.walk import nested_ops
from ttxform.syntax.parse import parse_module
from ttxform.syntax.writer import write_module
from ttxform.transforms.choices import Candidate
from ttxform.transforms.policy import LIMITS

SCHEMA_VERSION = 1
_UNBOUNDED = 2**16
"""An estimate from here on only says that nothing bounds it."""
Document = dict[str, Any]


class Listing:
    """The text of the final TTGIR, and the line of each op in it."""

    def __init__(self, report: Report) -> None:
        self.text = write_module(report.module, locations=False)
        self.lines: dict[Operation, int] = {}
        line, position = 1, 0
        for op, read in zip(
            nested_ops(report.module), nested_ops(parse_module(self.text, allow_unregistered=True))
        ):
            if (offset := getattr(read, "text_offset", None)) is not None and offset >= position:
                line, position = line + self.text.count("\n", position, offset), offset
                self.lines[op] = line


def document_of(report: Report, name: str, sources: Sources, listing: Listing) -> Document:
    def place(location: Attribute | None) -> Document | None:
        found = sources.place(location)
        return found and found._asdict()

    def entry(finding: Finding) -> Document:
        ops = (finding.op, *finding.copies)
        return {
            "kind": str(finding.kind),
            "severity": str(finding.severity),
            "title": finding.title,
            "function": finding.function,
            "op": finding.op.name,
            "place": place(finding.op.location),
            "ir_lines": sorted(listing.lines[op] for op in ops if op in listing.lines),
            "count": len(ops),
            "loop_depth": finding.loop_depth,
            "weight": round(1000 * finding.share),
            "share": round(finding.share, 3),
            "facts": finding.facts,
            "causes": [
                {
                    "code": cause.code,
                    "text": cause.text,
                    "place": place(cause.location),
                    "cure": cause.cure or None,
                    "tried": bool(finding.trial and finding.trial.works) and cause in finding.cures,
                }
                for cause in finding.causes
            ],
            "trial": finding.trial and finding.trial._replace(gain=round(finding.trial.gain, 3))._asdict(),
            "with_optimize": finding.with_optimize or None,
        }

    changes = report.changes
    return {
        "schema_version": SCHEMA_VERSION,
        "input": name,
        "kernels": [op.sym_name for op in nested_ops(report.module) if getattr(op, "is_public", False)],  # pyright: ignore[reportAttributeAccessIssue]
        "target": report.target and str(report.target),
        "num_warps": report.warps,
        "resources": resource_figures(report.profile),
        "time": _time(report),
        "checks": [
            {"check": name, "text": text, "skipped": report.unexamined.get(name)}
            for name, text in report.checks.items()
        ],
        "findings": [entry(finding) for finding in report.findings],
        "optimize": None
        if changes is None
        else [{"pass": name, "summary": summary} for name, summary in changes],
        "choices": report.choices
        and [_choice(x, sources, report) for x in report.choices.candidates.values()],
    }


def _time(report: Report) -> Document:
    timing, has_grid = report.profile.timing, report.profile.workload.grid is not None
    microseconds = round(timing.cycles / CYCLES_PER_MICROSECOND, 1) if has_grid else None
    return {"bound": timing.limit, "microseconds": microseconds}


def _choice(candidate: Candidate, sources: Sources, report: Report) -> Document:
    at, reason = candidate.position, candidate.illegal or candidate.declined.replace("_", " ")
    # An estimate that must reach a least value is what the rewrite gains.
    gains = (
        f"{name.replace('_', ' ')} is {value:.3g}, at least {least}"
        for name, (least, _) in LIMITS[candidate.rewrite].items()
        if least > 0 and (value := candidate.estimates.get(name)) is not None and value < _UNBOUNDED
    )
    return {
        "rewrite": candidate.rewrite,
        "place": at and sources.at(at.file, at.line, at.column)._asdict(),
        "verdict": "taken" if candidate else "illegal" if candidate.illegal else "declined",
        "reason": ("; ".join(gains) or "it is legal, and within the policy's limits")
        if candidate
        else reason,
        "guard": _with_names(candidate.guard, report) if candidate and candidate.guard else None,
        "parameters": candidate.parameters,
    }


def _with_names(guard: str, report: Report) -> str:
    """A pass counts arguments, and the author names them."""
    kernels = entry_points(report.module)
    names = {f"argument {x.index}": value_name(x) for x in kernels[0].args} if len(kernels) == 1 else {}
    return re.sub(r"argument \d+", lambda found: names.get(found[0], found[0]), guard)
