"""`exec --explain`: one report on all kernels that a program launched, worst first."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ttxform.cli.pool import in_processes
from ttxform.cli.reports import reporter
from ttxform.errors import TtxformError, printable
from ttxform.explainer.document import Document, Listing, document_of
from ttxform.explainer.findings import Severity
from ttxform.explainer.sources import Sources
from ttxform.explainer.terminal import print_report
from ttxform.inputs.files import Input
from ttxform.inputs.recordings import FIRST_LAUNCH, launches_in, read_recorded
from ttxform.pipeline.steps import Step

_FINDINGS_SHOWN = 3


def _document(folder: Path, passes: list[Step | str], flags: Mapping[str, Any]) -> Document | str:
    """For the kernel's most frequent launch; or why there is none."""
    given = Input(str(folder / FIRST_LAUNCH), Path(folder.name))
    ours = {name: flags[name] for name in ("optimize", "load", "disable", "in_triton")}
    if given.file.endswith(".ttgir"):
        passes, ours["optimize"] = [], False
    try:
        report = reporter(passes, defaultdict(lambda: None, ours, no_compare=True))(given)
    except TtxformError as failure:
        return failure.message
    document = document_of(report, folder.name, Sources(report.input), Listing(report))
    launches = sum(read_recorded(path).times for path in launches_in(folder))
    return document | {"launches": launches, "choices": None}


def _with(document: Document, severity: Severity) -> list[Document]:
    return [finding for finding in document["findings"] if finding["severity"] == severity]


def _microseconds(document: Document) -> float:
    return document["launches"] * (document["time"]["microseconds"] or 0)


def _badness(document: Document) -> tuple[bool, float, float]:
    """What is unsafe comes first, and then the most time that slow findings cost the program."""
    lost = min(sum(finding["share"] for finding in _with(document, Severity.SLOW)), 1)
    return bool(_with(document, Severity.UNSAFE)), lost * _microseconds(document), _microseconds(document)


def explain_program(folders: Sequence[Path], passes: list[Step | str], flags: Mapping[str, Any]) -> None:
    def explain(number: int) -> Document | str:
        return _document(folders[number], passes, flags)

    jobs = min(len(os.sched_getaffinity(0)), len(folders))
    found = list(in_processes(explain, len(folders), jobs, lambda _: "explaining it crashed"))
    documents = sorted((each for each in found if not isinstance(each, str)), key=_badness, reverse=True)
    console, total = Console(stderr=True, highlight=False), sum(map(_microseconds, documents)) or 1
    table = Table(box=None, pad_edge=False, title="All kernels, worst first", title_justify="left")
    table.add_column("kernel", overflow="fold")
    for heading in ("launches", "estimated time", Severity.UNSAFE, Severity.SLOW):
        table.add_column(heading, justify="right")
    for document in documents:
        counts = [len(_with(document, severity)) for severity in (Severity.UNSAFE, Severity.SLOW)]
        if any(counts):
            print_report(document, console, _FINDINGS_SHOWN)
            console.print()
        name, share = Text(printable(", ".join(document["kernels"]))), _microseconds(document) / total
        table.add_row(
            name, f"{document['launches']:,}", f"{share:.0%}", *(str(count or "-") for count in counts)
        )
    console.print(table)
    console.print(
        "`ttxform explain DIR --all` shows every finding of a folder from `--record DIR`.", style="dim"
    )
    for folder, each in zip(folders, found):
        if isinstance(each, str):
            console.print(Text(printable(f"{folder.name} was not examined: {each}")), soft_wrap=True)
