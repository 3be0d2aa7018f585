"""`ttxform explain`"""

import json
import sys
from pathlib import Path
from typing import Any

import click

from ttxform.cli.batch import is_batch, jobs_option, run_batch, signature_option, stage_option
from ttxform.cli.output import protect
from ttxform.cli.pass_flags import PassFlagsCommand
from ttxform.cli.pipeline_flags import pass_options, target_options
from ttxform.cli.reports import report_options, reporter, write_page
from ttxform.pipeline.steps import Step

_SHOWN = 12


@click.command("explain", cls=PassFlagsCommand)
@click.argument("files", nargs=-1, required=True, metavar="FILE|DIR...")
@click.option("--all", "show_all", is_flag=True, help=f"Show every finding, not only the worst {_SHOWN}.")
@click.option(
    "--json", "as_json", is_flag=True, help="Print every finding as JSON; for many files, one line each."
)
@click.option(
    "--html", type=Path, metavar="OUT", help="Write a page with source and IR; for many files, a folder."
)
@report_options
@click.option("--no-compare", is_flag=True, help="Do not try what -O would change, which halves the time.")
@jobs_option
@stage_option
@signature_option
@target_options
@pass_options
def command(files: tuple[str, ...], passes: list[Step | str], html: Path | None, **flags: Any) -> int | None:
    """Tell what is slow or unsafe in a kernel, why, and on which source line.

    Front-end IR and TTIR go through the ttgir pipeline for --target first. TTGIR is taken as it is.
    """
    from rich.console import Console

    from ttxform.explainer.document import Listing, document_of
    from ttxform.explainer.page import page_of
    from ttxform.explainer.sources import Sources
    from ttxform.explainer.terminal import print_report
    from ttxform.inputs.files import Input, find_inputs

    many, terminal, report_on = is_batch(files), Console(), reporter(passes, flags)

    def explain_one(given: Input) -> None:
        report = report_on(given)
        sources, listing = (
            Sources(report.input, flags["source_root"], confined=html is not None),
            Listing(report),
        )
        document = document_of(report, given.name, sources, listing)
        if html is not None:
            path = html / f"{given.label}.html" if many else html
            if many:
                path.parent.mkdir(parents=True, exist_ok=True)
            write_page(path, page_of(document, sources, listing), [sources])
        if flags["as_json"]:
            sys.stdout.write(json.dumps(document, indent=None if many else 2) + "\n")
        elif html is None:
            # A worker's output is captured, so the terminal is asked about once, outside.
            console = Console(force_terminal=terminal.is_terminal, width=terminal.width)
            print_report(document, console, None if flags["show_all"] else _SHOWN)
            sys.stdout.write("\n" * many)

    inputs = find_inputs(files, flags["stage"] or "earliest", flags=flags)
    protect(given.file for given in inputs)
    return run_batch(inputs, explain_one, flags["jobs"]) if many else explain_one(inputs[0])
