"""`ttxform opt`"""

from pathlib import Path
from typing import Any

import click

from ttxform.cli.batch import is_batch, jobs_option, run_batch, signature_option, stage_option
from ttxform.cli.output import protect, write_ir
from ttxform.cli.pass_flags import PassFlagsCommand
from ttxform.cli.pipeline_flags import pass_options, strict_option, target_options
from ttxform.pipeline.steps import Step


@click.command(cls=PassFlagsCommand, options_metavar="[OPTIONS] [--PASS[=OPTIONS]]...")
@click.argument("files", nargs=-1, metavar="[FILE|DIR]...")
@click.option("-o", "--output", type=Path, help="The file to write; for many inputs, a folder.")
@jobs_option
@stage_option
@signature_option
@click.option(
    "--pipeline", multiple=True, expose_value=False, metavar="ttir|ttgir", help="Run a standard pipeline."
)
@target_options
@pass_options
@strict_option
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
@click.option("--print-choices", is_flag=True, help="Show each candidate of the ttx-* passes, and its fate.")
@click.option("--save-choices", type=Path, metavar="FILE", help="Write them to a file that you can edit.")
@click.option("--choices", type=Path, metavar="FILE", help="Choose as this file says, not by the policy.")
@click.option("--timing", is_flag=True, help="Show what ran where, and for how long.")
def command(files: tuple[str, ...], output: Path | None, passes: list[Step | str], **flags: Any) -> int:
    """Read each FILE, run the passes in the order of their flags, and write the IR.

    `ttxform passes` lists the passes. Without a FILE, standard input is read.
    """
    from ttxform.cli.opt_job import OptJob
    from ttxform.inputs.files import Input, find_inputs

    job, files = OptJob(passes, flags), files or ("-",)
    pipelines = [item for item in passes if isinstance(item, str)]

    def output_of(label: Path) -> Path:
        return label.with_suffix(f".{pipelines[-1]}") if pipelines else label

    inputs = find_inputs(
        files,
        flags["stage"] or ("earliest" if pipelines else "all"),
        output_of,
        flags | {"runs_passes": True},
    )
    protect(given.file for given in inputs)
    for_one = flags["save_choices"] or (flags["choices"] and not job.is_tuned)
    if for_one and (is_batch(files) or flags["split_input_file"]):
        raise click.UsageError(
            "--choices and --save-choices take one module at a time, unless `tune` wrote them"
        )

    def one_of_many(given: Input) -> int:
        text, succeeded = job.run(given, given.label)
        if succeeded and output is None:
            click.echo(f"// from {given.name!r}\n{text}// -----")
        elif succeeded and output:
            path = output / output_of(given.label)
            path.parent.mkdir(parents=True, exist_ok=True)
            write_ir(text, path, may_replace=given.name)
        return 0 if succeeded else 1

    if is_batch(files):
        return run_batch(inputs, one_of_many, flags["jobs"])
    text, succeeded = job.run(inputs[0])
    if succeeded or (flags["split_input_file"] and output is None):
        write_ir(text, output, may_replace=inputs[0].name)
    return 0 if succeeded else 1
