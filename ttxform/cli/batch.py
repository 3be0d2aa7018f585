"""Runs a command on many inputs: in parallel, with a progress bar, past failures, and with a summary."""

from __future__ import annotations

import atexit
import contextlib
import io
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from ttxform.cli.main import guarded

if TYPE_CHECKING:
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


class _Done(NamedTuple):
    status: int
    out: str
    err: str


# Forked workers inherit it, so that it need not be pickled.
_work: Any = None


def _captured(given: Input) -> _Done:
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        return _Done(guarded(lambda: _work(given)), out.getvalue(), err.getvalue())


def _start_worker() -> None:
    from multiprocessing.util import Finalize

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Finalize(None, atexit._run_exitfuncs, exitpriority=0)


@contextlib.contextmanager
def _results(inputs: Sequence[Input], jobs: int) -> Iterator[Iterator[_Done]]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    if jobs == 1 or "fork" not in multiprocessing.get_all_start_methods():
        yield map(_captured, inputs)
        return
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _start_worker)
    try:
        yield pool.map(_captured, inputs)
    finally:
        pool.shutdown(cancel_futures=True)


def run_batch(inputs: Sequence[Input], work: Work, jobs: int | None) -> int:
    """Output keeps the order of the inputs. The status is 1 if any of them failed."""
    from concurrent.futures import BrokenExecutor

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    global _work
    _work, succeeded = work, set[str]()
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    progress = Progress(
        *columns,
        console=console,
        transient=True,
        disable=not console.is_terminal,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    with _results(inputs, min(jobs or os.cpu_count() or 1, len(inputs))) as results, progress:
        task = progress.add_task("files", total=len(inputs))
        try:
            for given, done in zip(inputs, results):
                if done.out or done.err:
                    progress.stop()
                    sys.stdout.write(done.out)
                    sys.stderr.write(
                        done.err if given.name in done.err or not done.err else f"{given.name}: {done.err}"
                    )
                    progress.start()
                if done.status == 130:
                    raise KeyboardInterrupt
                if not done.status:
                    succeeded.add(given.name)
                progress.update(task, advance=1, refresh=True)
        except BrokenExecutor:
            click.echo("error: a worker process was killed, perhaps for lack of memory; try -j 1", err=True)
    failed = [given.name for given in inputs if given.name not in succeeded]
    click.echo(f"{len(inputs)} files: {len(inputs) - len(failed)} done, {len(failed)} failed", err=True)
    for name in failed:
        click.echo(f"  failed: {name}", err=True)
    return 1 if failed else 0


def is_batch(arguments: Sequence[str]) -> bool:
    return len(arguments) > 1 or os.path.isdir(arguments[0])
