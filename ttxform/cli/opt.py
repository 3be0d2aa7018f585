"""`ttxform opt`"""

from pathlib import Path
from typing import Any

import click

from ttxform.cli.main import report
from ttxform.cli.output import write_ir
from ttxform.cli.pass_flags import PassFlagsCommand, reject_unknown_flags
from ttxform.errors import TtxformError
from ttxform.pipeline.steps import Step
from ttxform.releases import Release


@click.command(cls=PassFlagsCommand, options_metavar="[OPTIONS] [--PASS[=OPTIONS]]...")
@click.argument("file", default="-")
@click.option("-o", "--output", type=Path, help="Write here instead of to standard output.")
@click.option(
    "-p", "--pass-pipeline", multiple=True, expose_value=False, help="Passes, as in 'canonicalize,cse'."
)
@click.option("--split-input-file", is_flag=True, help="Treat each part between '// -----' lines alone.")
@click.option(
    "--allow-unregistered-dialect", is_flag=True, help="Let generic ops of unknown dialects through."
)
@click.option("--mlir-print-op-generic", is_flag=True, help="Write the generic form.")
@click.option("--mlir-print-debuginfo", is_flag=True, help="Write locations even if the input has none.")
@click.option("--strip-locations", is_flag=True, help="Write no locations.")
@click.option("--triton-release", metavar="3.6", help="Write for this release instead of the input's.")
@click.option("--verify-each", is_flag=True, help="Verify after each pass, not only after the last.")
def command(file: str, output: Path | None, passes: list[Step | str], **flags: Any) -> int:
    """Read FILE, run the passes in the order of their flags, and write the IR.

    `ttxform passes` lists the passes.
    """
    from ttxform.pipeline.catalog import pass_names
    from ttxform.pipeline.runner import Runner
    from ttxform.syntax.parse import load_source, parse_module, split_source
    from ttxform.syntax.writer import write_module

    reject_unknown_flags(passes, pass_names())
    runner = Runner(passes, None, [], flags["verify_each"])
    release = flags["triton_release"] and Release.parse(flags["triton_release"])
    locations = False if flags["strip_locations"] else flags["mlir_print_debuginfo"] or None
    source = load_source(file)
    texts: list[str] = []
    for chunk in split_source(source) if flags["split_input_file"] else [source]:
        try:
            module = parse_module(
                chunk, allow_unregistered=flags["allow_unregistered_dialect"], locate_all=bool(locations)
            )
            runner.run(module)
            texts.append(
                write_module(
                    module, generic=flags["mlir_print_op_generic"], locations=locations, release=release
                )
            )
        except TtxformError as failure:
            report(failure)
            texts.append("")
    if all(texts) or (flags["split_input_file"] and output is None):
        write_ir("// -----\n".join(texts), output)
    return 0 if all(texts) else 1
