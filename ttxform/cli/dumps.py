"""`ttxform dumps`"""

import json

import click

from ttxform.cli.output import echo
from ttxform.errors import TtxformError


@click.command()
@click.argument("log")
@click.option(
    "--json", "as_json", is_flag=True, help="Write a list of {number, when, pass, kernel, line, lines}."
)
def command(log: str, as_json: bool) -> None:
    """List the dumps in a log made with MLIR_ENABLE_DUMP=1.

    Every command takes one of them as LOG@NUMBER, LOG@PASS or LOG@PASS:2.
    """
    from ttxform.inputs.logs import find_dumps
    from ttxform.syntax.parse import read_source

    dumps = find_dumps(read_source(log))
    if not dumps:
        raise TtxformError(f"{log} holds no '// -----// IR Dump' lines")
    if as_json:
        keys = ("number", "when", "pass", "kernel", "line", "lines")
        rows = [(d.number, d.when, d.pass_name, d.kernel, d.line, d.lines) for d in dumps]
        click.echo(json.dumps([dict(zip(keys, row)) for row in rows], indent=1))
        return
    click.echo("dump     line   lines  kernel and pass")
    for dump in dumps:
        function = f" on {dump.function}" if dump.function.isprintable() and dump.function else ""
        what = f"{dump.kernel} {dump.when} {dump.pass_name}{function}"
        echo(f"{dump.number:4} {dump.line:8} {dump.lines:7}  {what}")
