"""`ttxform tune`"""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ttxform.cli.batch import Amount, progress_bar, signature_option
from ttxform.cli.output import echo, is_stream, protect
from ttxform.cli.pass_flags import PassFlagsCommand, reject_unknown_flags
from ttxform.cli.pipeline_flags import pass_options, plan_from
from ttxform.errors import TtxformError
from ttxform.pipeline.steps import Step

if TYPE_CHECKING:
    from ttxform.inputs.files import Input
    from ttxform.inputs.recordings import Recorded
    from ttxform.tuner.journal import Journal
    from ttxform.tuner.schedule import Budget
    from ttxform.tuner.search import Search
    from ttxform.tuner.workshop import Workshop

_SECONDS = Amount(0, 1e6, min_open=True)
_CHOICES = Path("choices.jsonl")


def _launches(given: Input, launch: str | None) -> list[Recorded]:
    from ttxform.inputs.recordings import FIRST_LAUNCH, launches_in, read_recorded

    named = Path(launch or given.name)
    if (launch or named.suffix == ".json") and not named.is_dir():
        return [read_recorded(named)]
    folder = named if launch else named.parent
    if (given.python and not launch) or not (folder / FIRST_LAUNCH).is_file():
        raise TtxformError(
            f"there is no launch to tune {given.name} on",
            notes=["give one with --launch, or make a folder with `ttxform exec --record DIR -- COMMAND`"],
        )
    return list(map(read_recorded, launches_in(folder)))


def _search(searches: Sequence[Search], workshop: Workshop, budget: Budget, journal: Journal) -> None:
    from ttxform.tuner.schedule import Schedule

    if resumed := journal.resume(searches):
        echo(f"resuming with {resumed} builds from {journal.path}", err=True)
    schedule = Schedule(searches, workshop, budget, journal)
    with progress_bar() as progress:
        task = progress.add_task("tuning", total=1)

        def show(_: Search) -> None:
            builds = sum(len(search.results) for search in searches)
            progress.update(task, completed=schedule.progress(), description=f"{builds} builds", refresh=True)

        try:
            schedule.run(show)
        except KeyboardInterrupt:
            progress.stop()
            echo(f"interrupted; the same command goes on from {journal.path}", err=True)
            raise


@click.command(cls=PassFlagsCommand, options_metavar="[OPTIONS] [--PASS[=OPTIONS]]...")
@click.argument("files", nargs=-1, required=True, metavar="DIR|FILE...")
@click.option("--launch", metavar="launch.json", help="For a FILE that is no part of a recording.")
@click.option(
    "-o", "--output", type=Path, help="The choices; or NAME.ttgir, for one kernel.  [default: choices.jsonl]"
)
@click.option("--save-choices", type=Path, metavar="FILE", help="Also write the choices here.")
@click.option("--save-ttgir", type=Path, metavar="DIR", help="Also write each winner's TTGIR here.")
@click.option("--plot", type=Path, metavar="OUT.svg", help="Also draw the gains here.")
@click.option("--json", "as_json", is_flag=True, help="Print every build as JSON, instead of the table.")
@click.option(
    "--budget",
    type=_SECONDS,
    metavar="SECONDS",
    help="For all kernels.  [default: 25 for each, divided by -j]",
)
@click.option(
    "--budget-each", type=_SECONDS, metavar="SECONDS", help="Processor time for every kernel alike."
)
@click.option(
    "--timeout", type=_SECONDS, default=30, show_default=True, help="Seconds for one compile or run."
)
@click.option(
    "-j", "--jobs", type=click.IntRange(1, 256), help="Compiles at a time.  [default: one for each core]"
)
@click.option("--no-gpu", is_flag=True, help="Interpret for --target, and count steps instead of time.")
@click.option("--target", metavar="cuda:90", help="The GPU.  [default: this machine's, or the recording's]")
@click.option("--num-warps", type=int, help="What Triton's build has.  [default: the launch's]")
@click.option("--num-stages", type=int, help="Likewise.")
@signature_option
@pass_options
def command(files: tuple[str, ...], passes: list[Step | str], **flags: Any) -> None:
    """Find the fastest build of each kernel in DIR, a recording, on this machine's GPU.

    `exec --choices`, `install(choices=)` and `opt --choices` apply the file that this writes.
    """
    from ttxform.bridge.wheel import require_triton
    from ttxform.cli.gains import document_of, print_gains
    from ttxform.cli.tuned_outputs import check_outputs, write_outputs
    from ttxform.inputs.files import find_inputs
    from ttxform.jit.recipe import Recipe
    from ttxform.jit.settings import Settings
    from ttxform.targets import parse_target
    from ttxform.tuner.journal import Journal
    from ttxform.tuner.schedule import SECONDS_FOR_EACH, Budget
    from ttxform.tuner.search import Search
    from ttxform.tuner.subjects import merged, subject_of
    from ttxform.tuner.workshop import Workshop

    require_triton("tuning")
    plan, output = plan_from(passes, flags), flags["output"] or _CHOICES
    output = Path("/dev/stdout") if output == Path("-") else output
    plan.load()
    reject_unknown_flags(passes)
    loaded = [str(file.resolve()) for file in plan.files]
    recipe = Recipe(Settings(True, list(map(str, passes)), loaded, list(plan.disabled), list(plan.in_triton)))
    inputs = find_inputs(files, "earliest", flags=flags)
    if len(inputs) > 1 and (flags["launch"] or output.suffix == ".ttgir"):
        raise click.UsageError(f"--launch and -o NAME.ttgir take one kernel, not {len(inputs)}")
    if flags["budget"] and flags["budget_each"]:
        raise click.UsageError("give either --budget or --budget-each")
    launches = [_launches(given, flags["launch"]) for given in inputs]
    protect([*(given.file for given in inputs), *(each.path for some in launches for each in some)])
    check_outputs(output, flags)
    named = flags["target"] or (launches[0][0].target if flags["no_gpu"] else None)
    if flags["no_gpu"] and not named:
        raise click.UsageError("--no-gpu needs a --target, such as cuda:90")
    jobs, asked = flags["jobs"] or len(os.sched_getaffinity(0)), parse_target(named) if named else None
    with closing(
        Workshop(recipe.plan, jobs, asked if flags["no_gpu"] else None, flags["timeout"])
    ) as workshop:
        target, card = workshop.describe_device()
        if asked not in (None, target):
            raise TtxformError(f"this machine's GPU is {target}, not {asked}")
        flags["target"] = str(target)
        options = {name: flags[name] for name in ("num_warps", "num_stages") if flags[name] is not None}
        subjects = merged(
            subject_of(given.load(), given.label, some, target, options)
            for given, some in zip(inputs, launches)
        )
        searches = list(map(Search, subjects))
        seconds = flags["budget"] or SECONDS_FOR_EACH * len(subjects) / jobs
        is_each = flags["budget_each"] or (len(subjects) == 1 and not flags["budget"])
        budget = Budget(for_each=flags["budget_each"] or SECONDS_FOR_EACH) if is_each else Budget(seconds)
        setting = hashlib.sha256(f"{recipe.key() or os.urandom(8)} {card}".encode()).hexdigest()[:16]
        output.parent.mkdir(parents=True, exist_ok=True)
        journal = Journal(Path(f"{_CHOICES if is_stream(output) else output}.progress"), setting)
        _search(searches, workshop, budget, journal)
        has_written = write_outputs(searches, workshop, card, output, flags)
        journal.remove()
    if not has_written:
        first, *others = (
            f"'{search.subject.name}' cannot be tuned: {search.obstacle}" for search in searches
        )
        raise TtxformError(first, notes=others)
    if flags["as_json"]:
        click.echo(json.dumps(document_of(searches, card), indent=1))
    else:
        print_gains(searches, card)
