"""Runs a command on many inputs: in parallel, with a progress bar, past failures, and with a summary."""

from __future__ import annotations

import contextlib
import io
import math
import os
import sys
from collections.abc import Callable, Generator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from ttxform.cli.main import INTERRUPTED, guarded
from ttxform.cli.output import echo
from ttxform.errors import printable

if TYPE_CHECKING:
    from rich.progress import Progress

    from ttxform.inputs.files import Input

Work = Callable[["Input"], int | None]
"""Handles one input, writing to the standard streams, and returns its exit status."""

jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(min=1), help="Processes for many files.  [default: one for each core]"
)
stage_option = click.option(
    "--stage",
    type=click.Choice(["source", "ttir", "ttgir"]),
    help="In folders, take only this stage's files.",
)
signature_option = click.option(
    "--signature",
    multiple=True,
    metavar="'*fp16:16,i32,128'",
    help="For FILE.py:KERNEL: a type or a value for each parameter.",
)


class Amount(click.FloatRange):
    """Click's range lets NaN through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail("nan is not a number.", param, ctx)
        return number


class _Done(NamedTuple):
    status: int
    out: str
    err: str


def _captured(work: Work, given: Input) -> _Done:
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        status = guarded(lambda: work(given))
    if status == INTERRUPTED:
        raise KeyboardInterrupt
    return _Done(status, out.getvalue(), err.getvalue())


def _died(code: int) -> _Done:
    how = f"was killed by signal {-code}, perhaps for lack of memory" if code < 0 else f"exited with {code}"
    return _Done(1, "", f"error: the process that worked on it {how}\n")


def _results(inputs: Sequence[Input], work: Work, jobs: int) -> Generator[_Done, None, None]:
    from ttxform.cli.pool import in_processes

    # Only this process can read standard input.
    if jobs == 1 or not hasattr(os, "fork") or any(given.name == "-" for given in inputs):
        return (_captured(work, given) for given in inputs)
    return in_processes(lambda number: _captured(work, inputs[number]), len(inputs), jobs, _died)


def progress_bar(counted: bool = False) -> Progress:
    """One that shows on a terminal only, and goes away at its end."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    return Progress(
        *Progress.get_default_columns(),
        *[MofNCompleteColumn()] * counted,
        console=console,
        transient=True,
        disable=not console.is_terminal,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )


def run_batch(inputs: Sequence[Input], work: Work, jobs: int | None) -> int:
    """Runs the inputs, and writes their output in order. The status is 1 if any of them failed."""
    failed: list[str] = []
    progress = progress_bar(counted=True)
    results = _results(inputs, work, min(jobs or os.cpu_count() or 1, len(inputs)))
    with contextlib.closing(results), progress:
        task = progress.add_task("files", total=len(inputs))
        for given, done in zip(inputs, results):
            if done.out or done.err:
                progress.stop()
                sys.stdout.write(done.out)
                name = printable(given.name)
                sys.stderr.write(done.err if name in done.err or not done.err else f"{name}: {done.err}")
                progress.start()
            if done.status:
                failed.append(given.name)
            progress.update(task, advance=1, refresh=True)
    echo(f"{len(inputs)} files: {len(inputs) - len(failed)} done, {len(failed)} failed", err=True)
    for name in failed:
        echo(f"  failed: {name}", err=True)
    return 1 if failed else 0


def is_batch(arguments: Sequence[str]) -> bool:
    return len(arguments) > 1 or os.path.isdir(arguments[0])
