"""`ttxform explain`"""

import json
import sys
from pathlib import Path
from typing import Any

import click

from ttxform.cli.batch import is_batch, jobs_option, run_batch, signature_option, stage_option
from ttxform.cli.output import echo, protect, write_file
from ttxform.cli.pass_flags import PassFlagsCommand, reject_unknown_flags
from ttxform.cli.pipeline_flags import config_from, pass_options, plan_from, target_options
from ttxform.errors import TtxformError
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
@click.option(
    "--source-root",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Also look for the Python files here.",
)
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

    from ttxform.bridge.lowering import finish_gluon
    from ttxform.dialects.threads import has_layouts
    from ttxform.explainer.document import Listing, document_of
    from ttxform.explainer.page import page_of
    from ttxform.explainer.report import Report, explain_through_pipeline, explain_ttgir
    from ttxform.explainer.sources import Sources
    from ttxform.explainer.terminal import print_report
    from ttxform.inputs.files import Input, find_inputs
    from ttxform.ir.diagnostics import error_at
    from ttxform.ir.walk import nested_ops
    from ttxform.syntax.parse import parse_module
    from ttxform.targets import parse_target

    plan, many, terminal = plan_from(["ttgir", *passes], flags), is_batch(files), Console()
    loaded = plan.load()
    reject_unknown_flags(passes)

    def report_on(given: Input) -> Report:
        module, settings = parse_module(given.load(), locate_all=True), given.settings()
        if not nested_ops(module):
            raise error_at(module, "there is nothing to explain: the module is empty")
        finish_gluon(module, given.is_from_front_end and not given.python)
        if not has_layouts(module):
            config = config_from(flags, settings)
            return explain_through_pipeline(
                module, config, lambda chosen: plan.steps(lambda: chosen, loaded), not flags["no_compare"]
            )
        if flags["optimize"] or passes:
            raise TtxformError(
                f"{given.name} is TTGIR, which is explained as it is: give its TTIR to run passes"
            )
        named = flags["target"] or settings.get("target")
        report = explain_ttgir(module, parse_target(named) if named else None)
        if flags["target"] and report.target != parse_target(flags["target"]):
            raise TtxformError(f"{given.name} has layouts for {report.target}, not for {flags['target']}")
        return report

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
            write_file(path, page_of(document, sources, listing))
            embedded = ", ".join(map(str, sources.files_read))
            echo(f"wrote {path}" + f", with lines of {embedded}" * bool(embedded), err=True)
            for file in sources.files_refused:
                echo(
                    f"note: {file} is left out of the page; --source-root with its folder lets it in",
                    err=True,
                )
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
