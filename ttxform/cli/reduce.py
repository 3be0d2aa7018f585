"""`ttxform reduce`"""

import tempfile
from pathlib import Path
from typing import Any

import click

from ttxform.cli.batch import signature_option
from ttxform.cli.output import echo, protect, write_file
from ttxform.cli.pass_flags import PassFlagsCommand, reject_unknown_flags
from ttxform.cli.pipeline_flags import config_from, pass_options, plan_from, target_options
from ttxform.errors import TtxformError, printable
from ttxform.pipeline.steps import Step


@click.command(cls=PassFlagsCommand, options_metavar="[OPTIONS] [--PASS[=OPTIONS]]...")
@click.argument("file")
@click.option("--test", metavar="'COMMAND {}'", help="Shrink while this shell command exits with 0.")
@click.option("-o", "--output", type=Path, help="The file for the result.  [default: NAME.reduced.mlir]")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 1e6, min_open=True),
    default=60,
    show_default=True,
    help="Seconds for each try.",
)
@click.option(
    "--launch", metavar="launch.json", help="Compare results on this launch instead of made-up ones."
)
@click.option(
    "--pipeline", multiple=True, expose_value=False, metavar="ttir|ttgir", help="Test a standard pipeline."
)
@signature_option
@target_options
@pass_options
def command(file: str, test: str | None, output: Path | None, passes: list[Step | str], **flags: Any) -> None:
    """Shrink FILE while --test succeeds, or while the given passes fail or change the result.

    The output always holds the smallest file so far, so it is safe to interrupt.
    """
    from rich.console import Console
    from rich.text import Text

    from ttxform.inputs.files import find_input
    from ttxform.interp.launch_file import read_launch
    from ttxform.reduce.edits import ALL_EDITS, KEEPING_ARGUMENTS
    from ttxform.reduce.faults import CommandTest, PassTest
    from ttxform.reduce.search import Search, count_ops
    from ttxform.syntax.parse import parse_module
    from ttxform.syntax.writer import write_module

    plan = plan_from(passes, flags)
    loaded = plan.load()
    reject_unknown_flags(passes)
    if bool(test) == bool(passes):
        raise click.UsageError("give either --test 'COMMAND {}' or the passes that go wrong")
    given = find_input(file, "earliest", flags)
    # A dump is a small part of its log, which -o cannot be meant to replace.
    protect([given.file] if given.file != given.name else [])
    module = parse_module(given.load(), allow_unregistered=True)
    name = Path("stdin.mlir" if file == "-" else given.label if given.python else given.name)
    destination = output or Path(f"{name.stem}.reduced.mlir")
    launch = read_launch(flags["launch"]) if flags["launch"] else None
    console, first_size, saved = Console(stderr=True), count_ops(module), [write_module(module)]

    def on_progress(search: Search, what: str) -> None:
        line = f"{count_ops(search.best)} ops after {search.tries} tries: {what}"
        status.update(Text(printable(line)))
        if search.text != saved[0]:
            write_file(destination, search.text)
            saved[0] = search.text
            if not console.is_terminal:
                echo(line, err=True)

    with tempfile.TemporaryDirectory() as folder, console.status("testing the input") as status:
        if test:
            shows_fault = CommandTest(test, Path(folder, f"candidate{name.suffix}"), flags["timeout"])
        else:
            defaults = ({} if "ttgir" in passes else {"target": "cuda:90"}) | given.settings()
            shows_fault = PassTest(
                plan.steps(lambda: config_from(flags, defaults), loaded), launch, flags["timeout"]
            )
        if not shows_fault(saved[0]):
            raise TtxformError(
                f"there is nothing to keep while shrinking: on {file} itself, {shows_fault.complaint}"
            )
        write_file(destination, saved[0])
        search = Search(module, shows_fault, on_progress, saved[0])
        try:
            search.run(KEEPING_ARGUMENTS if launch else ALL_EDITS)
        finally:
            status.stop()
            sizes = f"{first_size} ops to {count_ops(search.best)} in {search.tries} tries"
            echo(f"reduced {sizes}; the result is in {destination}", err=True)
