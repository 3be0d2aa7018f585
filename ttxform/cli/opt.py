"""`ttxform opt`"""

from pathlib import Path
from typing import Any

import click

from ttxform.cli.output import write_ir
from ttxform.cli.pass_flags import PassFlagsCommand
from ttxform.cli.pipeline_flags import pass_options, target_options
from ttxform.pipeline.steps import Step


@click.command(cls=PassFlagsCommand, options_metavar="[OPTIONS] [--PASS[=OPTIONS]]...")
@click.argument("file", default="-")
@click.option("-o", "--output", type=Path, help="Write here instead of to standard output.")
@click.option(
    "--pipeline", multiple=True, expose_value=False, metavar="ttir|ttgir", help="Run a standard pipeline."
)
@target_options
@pass_options
@click.option("--run-reproducer", is_flag=True, help="Run the pipeline that a reproducer file holds.")
@click.option("--split-input-file", is_flag=True, help="Treat each part between '// -----' lines alone.")
@click.option("--verify-diagnostics", is_flag=True, help="Match errors against 'expected-error' comments.")
@click.option(
    "--allow-unregistered-dialect", is_flag=True, help="Let generic ops of unknown dialects through."
)
@click.option("--mlir-print-op-generic", is_flag=True, help="Write the generic form.")
@click.option("--mlir-print-debuginfo", is_flag=True, help="Write locations even if the input has none.")
@click.option("--strip-locations", is_flag=True, help="Write no locations.")
@click.option("--triton-release", metavar="3.6", help="Write for this release instead of the input's.")
@click.option("--verify-each", is_flag=True, help="Verify after each pass, not only after the last.")
@click.option("--check-each", is_flag=True, help="Interpret after each pass; fail if the result changes.")
@click.option("--check-strict", is_flag=True, help="--check-each, failing also where it cannot tell.")
@click.option("--launch", metavar="launch.json", help="For --check-each, instead of made-up launches.")
@click.option("--mlir-print-ir-after-all", is_flag=True, help="Show the IR after each pass.")
@click.option("--print-changes", is_flag=True, help="Show what each pass changes, as a diff.")
@click.option("--dump-dir", type=Path, metavar="DIR", help="Write the IR after each pass into this folder.")
@click.option("--timing", is_flag=True, help="Show what ran where, and for how long.")
def command(file: str, output: Path | None, passes: list[Step | str], **flags: Any) -> int:
    """Read FILE, run the passes in the order of their flags, and write the IR.

    `ttxform passes` lists the passes.
    """
    from ttxform.cli.opt_job import OptJob
    from ttxform.syntax.parse import load_source

    job = OptJob(passes, flags)
    text, succeeded = job.run(load_source(file))
    if succeeded or (flags["split_input_file"] and output is None):
        write_ir(text, output)
    return 0 if succeeded else 1
