"""`ttxform passes`"""

import json
from pathlib import Path

import click


@click.command()
@click.option("--load", multiple=True, type=Path, metavar="FILE.py", help="List your own passes too.")
@click.option("--json", "as_json", is_flag=True, help="Write a list of {name, runs, options, summary}.")
def command(load: tuple[Path, ...], as_json: bool) -> None:
    """List every pass with its options, and whether it is native, Triton's or yours."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from ttxform.pipeline.listing import describe_passes
    from ttxform.pipeline.user_passes import load_entry_points, load_file

    load_entry_points()
    for path in load:
        load_file(path)
    passes = describe_passes()
    if as_json:
        click.echo(json.dumps([entry._asdict() for entry in passes], indent=1))
        return
    table = Table(Column("pass", no_wrap=True), "runs", "what it does", box=None, pad_edge=False)
    for entry in passes:
        lines = filter(None, (entry.summary, entry.spelled_options()))
        table.add_row(Text(f"--{entry.name}", "bold"), entry.runs, Text("\n".join(lines)))
    console = Console()
    console.width = console.width if console.is_terminal else 200
    console.print(table)
