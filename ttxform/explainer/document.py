"""A report as plain data. This is what `--json` prints, and what the terminal and the page show."""

from collections import Counter
from typing import Any

from xdsl.ir import Attribute, Operation

from ttxform.explainer.findings import Finding, Kind, Severity
from ttxform.explainer.report import Report
from ttxform.explainer.resources import resource_figures
from ttxform.explainer.sources import Sources
from ttxform.ir.walk import nested_ops
from ttxform.syntax.parse import parse_module
from ttxform.syntax.writer import write_module

SCHEMA_VERSION = 1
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
            "weight": finding.weight,
            "facts": finding.facts,
            "causes": [
                {
                    "code": cause.code,
                    "text": cause.text,
                    "place": place(cause.location),
                    "cure": cause.cure or None,
                }
                for cause in finding.causes
            ],
            "with_optimize": finding.with_optimize or None,
        }

    changes = report.changes
    return {
        "schema_version": SCHEMA_VERSION,
        "input": name,
        "kernels": [op.sym_name for op in nested_ops(report.module) if getattr(op, "is_public", False)],  # pyright: ignore[reportAttributeAccessIssue]
        "target": report.target and str(report.target),
        "num_warps": report.warps,
        "resources": resource_figures(report.module, report.target),
        "findings": [entry(finding) for finding in report.findings],
        "optimize": None
        if changes is None
        else [{"pass": name, "summary": summary} for name, summary in changes],
    }


def tally(document: Document) -> dict[str, Counter[str]]:
    """For each kind that occurs, its findings by severity."""
    counts = {str(kind): Counter[str]() for kind in Kind}
    for finding in document["findings"]:
        counts[finding["kind"]][finding["severity"]] += 1
    return {kind: found for kind, found in counts.items() if found}


def heading(document: Document) -> str:
    kernels = ", ".join(document["kernels"]) or document["input"]
    return f"{kernels} on {document['target'] or 'an unnamed target'}, {document['num_warps']} warps"


def context(finding: Document) -> str:
    """What multiplies the cost of a finding."""
    depth, count = finding["loop_depth"], finding["count"]
    parts = ["in a loop" if depth == 1 else f"in {depth} nested loops"] * (depth > 0) + [
        f"{count} copies"
    ] * (count > 1)
    return ", ".join(parts)


def cures(finding: Document) -> list[str]:
    offered = (*(cause["cure"] for cause in finding["causes"]), finding["with_optimize"])
    return list(dict.fromkeys(filter(None, offered)))


def needs_attention(finding: Document) -> bool:
    return finding["severity"] != Severity.OK
