"""Ways to watch the passes work: dumps, diffs and times."""

import difflib
import re
from collections.abc import Iterable
from pathlib import Path

import click

from ttxform.cli.output import write_file
from ttxform.dialects.builtin import ModuleOp
from ttxform.pipeline.runner import Observer
from ttxform.pipeline.steps import Step
from ttxform.syntax.writer import write_module

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
# Numbered names shift whenever an op comes or goes, which would make every later line differ.
_EXACT_DIFF_LINES = 30
_NUMBERING = re.compile(r"(?<=%)(?:arg)?\d+|(?<=\w)_\d+\b")


class PrintAfterAll(Observer):
    def after_pass(self, step: Step, module: ModuleOp) -> None:
        click.echo(f"// -----// IR Dump After {step.name} //----- //\n{write_module(module)}", err=True)


class DumpToFolder(Observer):
    def __init__(self, folder: Path) -> None:
        self.folder, self.count = folder, 0

    def start(self, module: ModuleOp) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        self.after_pass(Step("input"), module)

    def after_pass(self, step: Step, module: ModuleOp) -> None:
        write_file(self.folder / f"{self.count:02}-{step.name}.mlir", write_module(module))
        self.count += 1


class PrintChanges(Observer):
    def start(self, module: ModuleOp) -> None:
        self.lines = write_module(module, locations=False).splitlines()

    def after_pass(self, step: Step, module: ModuleOp) -> None:
        old = self.lines
        self.start(module)
        keys = [[_NUMBERING.sub("", line) for line in lines] for lines in (old, self.lines)]
        click.secho(f"// {step.name}{': no change' * (old == self.lines)}", bold=True, err=True)
        if keys[0] == keys[1] or len(old) < _EXACT_DIFF_LINES:
            keys = [old, self.lines]
        for hunk in difflib.SequenceMatcher(None, keys[0], keys[1]).get_grouped_opcodes(2):
            shown = [f"@@ line {hunk[0][3] + 1}"]
            for tag, old_start, old_end, start, end in hunk:
                shown += [f"-{line}" for line in old[old_start:old_end] if tag != "equal"]
                shown += [f"{' ' if tag == 'equal' else '+'}{line}" for line in self.lines[start:end]]
            for line in shown:
                click.secho(line, fg=_DIFF_COLOURS.get(line[0]), err=True)


def print_timings(timings: Iterable[tuple[str, str, float]]) -> None:
    totals: dict[tuple[str, str], list[float]] = {}
    for name, where, seconds in timings:
        totals.setdefault((name, where), []).append(seconds)
    click.echo("      ms  runs  where   pass", err=True)
    for (name, where), runs in totals.items():
        click.echo(f"{1000 * sum(runs):8.1f}  {len(runs):4}  {where:6}  {name}", err=True)
    click.echo(f"{1000 * sum(map(sum, totals.values())):8.1f}  total", err=True)
