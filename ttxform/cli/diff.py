"""`ttxform diff`"""

import json
import shlex
import sys
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ttxform.cli.batch import signature_option
from ttxform.cli.output import protect
from ttxform.cli.pass_flags import PassFlagsCommand
from ttxform.cli.pipeline_flags import pass_options, target_options, together
from ttxform.cli.reports import report_options, reporter, write_page

_side_options = together(
    click.option("--triton-release", metavar="3.6", help="Build as for this release, not the installed one."),
    signature_option,
    report_options,
    target_options,
    pass_options,
)


@click.command("--left and --right", cls=PassFlagsCommand, add_help_option=False)
@_side_options
def _side(**_: Any) -> None:
    """Only parses the options of one side."""


def _side_flags(text: str, flags: dict[str, Any]) -> dict[str, Any]:
    """The command's flags, under those in `text`. Passes add up."""
    try:
        words = shlex.split(text)
    except ValueError as failure:
        raise click.UsageError(f"cannot read the options {text!r}: {failure}") from None
    context = _side.make_context(f"ttxform diff {_side.name}", words)
    own = {
        name: value
        for name, value in context.params.items()
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE
    }
    return flags | own | {"passes": flags["passes"] + context.params["passes"]}


@click.command("diff", cls=PassFlagsCommand)
@click.argument("first", metavar="A")
@click.argument("second", metavar="[B]", required=False)
@click.option("--left", default="", metavar="'OPTIONS'", help="Options for the left side only.")
@click.option("--right", default="", metavar="'OPTIONS'", help="Options for the right side only.")
@click.option("--all", "show_all", is_flag=True, help="Also show what is the same.")
@click.option("--json", "as_json", is_flag=True, help="Print every row as JSON.")
@click.option("--html", type=Path, metavar="OUT", help="Write a page with the IR of both sides.")
@_side_options
def command(first: str, second: str | None, left: str, right: str, html: Path | None, **flags: Any) -> None:
    """Show how two builds differ in widths, conversions, stages, shared memory and registers.

    Give two kernels, or one with other options on a side: --right='-O', --right='--target hip:gfx950'.
    """
    from rich.console import Console

    from ttxform.explainer.diff import diff_of
    from ttxform.explainer.diff_page import diff_page
    from ttxform.explainer.document import Listing, document_of
    from ttxform.explainer.sources import Sources
    from ttxform.explainer.terminal import print_diff
    from ttxform.inputs.files import find_each_input, find_input

    if second is None and not left and not right:
        raise click.UsageError("give a second kernel, or options for one side, as in --right='-O'")
    names, texts = (first, second or first), (left, right)
    sources, listings, documents = [], [], []
    for name, text, shared in zip(names, texts, find_each_input(names, "earliest", flags)):
        signature = tuple(filter(None, [shared.python and shared.python.signature]))
        own = _side_flags(text, flags | {"signature": signature})
        given = find_input(name, "earliest", own)
        protect([given.file])
        report = reporter(own["passes"], own, diagnose=False)(given)
        sources.append(Sources(report.input, own["source_root"], confined=html is not None))
        listings.append(Listing(report))
        documents.append(document_of(report, given.name, sources[-1], listings[-1]))
    labels = [f"{name * bool(second)} {text}".strip() or "as it is" for name, text in zip(names, texts)]
    diff = diff_of(documents, labels)
    if html is not None:
        write_page(html, diff_page(diff, sources, listings), sources)
    if flags["as_json"]:
        sys.stdout.write(json.dumps(diff, indent=2) + "\n")
    elif html is None:
        print_diff(diff, Console(), flags["show_all"])
