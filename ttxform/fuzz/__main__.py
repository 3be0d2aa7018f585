"""`python -m ttxform.fuzz`"""

import gc
import sys
import time
import warnings
from collections import Counter
from pathlib import Path

import click

from ttxform.bridge.wheel import installed_release, require_triton
from ttxform.errors import TtxformError, TtxformWarning
from ttxform.fuzz.campaign import Campaign
from ttxform.fuzz.cases import case_for, loop_case_for, specialized_case
from ttxform.fuzz.verdicts import Verdict
from ttxform.releases import NEWEST, Release

_KEPT = 10
"""Of each verdict that is no failure. All failures are kept."""


def _summary(counts: Counter[Verdict], started: float) -> str:
    parts = [f"{counts[v]} {v}" for v in Verdict if counts[v] and v is not Verdict.FAILED]
    head = f"{counts.total()} kernels in {time.monotonic() - started:.0f} s"
    return f"{head}: {', '.join([*parts, f'{counts[Verdict.FAILED]} failed'])}"


def _release(given: str | None, gpu: bool) -> Release:
    release = Release.parse(given) if given else installed_release() or NEWEST
    if gpu and release != require_triton("--gpu"):
        raise TtxformError(f"--gpu compiles with the installed Triton {installed_release()}, not {release}")
    return release


@click.command()
@click.option("--first", default=0, help="The first seed.", show_default=True)
@click.option("--count", default=100, help="How many kernels.", show_default=True)
@click.option(
    "--compile-every", default=1, metavar="N", help="Let Triton compile one output in N; 0 for none."
)
@click.option("--keep", type=Path, default="fuzz-failures", metavar="DIR", help="Where failing kernels go.")
@click.option("--gpu", is_flag=True, help="Run each kernel on an NVIDIA GPU, built by Triton and through -O.")
@click.option("--loops", is_flag=True, help="Make only small loops for the pipeliners.")
@click.option(
    "--specialized", is_flag=True, help="Make only kernels whose warps are specialized, for Hopper."
)
@click.option("--triton-release", metavar="X.Y", help="The release to compile for, if not the installed one.")
@click.option("-j", "--jobs", default=1, type=click.IntRange(1), metavar="N", help="How many processes.")
@click.option("--seconds", type=click.FloatRange(0), metavar="S", help="Stop after this long.")
def main(
    first: int,
    count: int,
    compile_every: int,
    keep: Path,
    gpu: bool,
    loops: bool,
    specialized: bool,
    triton_release: str | None,
    jobs: int,
    seconds: float | None,
) -> None:
    """Run generated kernels through the pipelines, and report each that fails."""
    warnings.simplefilter("ignore", TtxformWarning)
    gc.set_threshold(200_000, 50, 100)
    counts, started = Counter[Verdict](), time.monotonic()
    try:
        make = specialized_case if specialized else loop_case_for if loops else case_for
        campaign = Campaign(_release(triton_release, gpu), gpu, compile_every, make)
        for report in campaign.reports(range(first, first + count), jobs, seconds):
            verdict, message, _ = report.ruling
            counts[verdict] += 1
            if verdict is Verdict.FAILED:
                click.echo(f"seed {report.seed}: {message}\n  {report.save(keep)}")
            elif verdict is not Verdict.AGREES and counts[verdict] <= _KEPT:
                report.save(keep / verdict.name.lower())
            if counts.total() % max(100, count // 20) == 0 and counts.total() < count:
                click.echo(_summary(counts, started))
    except TtxformError as failure:
        raise click.ClickException(failure.message) from None
    click.echo(_summary(counts, started))
    sys.exit(counts[Verdict.FAILED] > 0 or (seconds is None and counts.total() < count))


if __name__ == "__main__":
    main()
