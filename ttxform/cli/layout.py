"""`ttxform layout`"""

import json
import re
from pathlib import Path
from typing import Any

import click

from ttxform.cli.batch import signature_option
from ttxform.cli.output import protect, write_file
from ttxform.errors import Source, TtxformError

_SVG_SIDE = 128


def _range(_context: click.Context, _option: click.Parameter, text: str | None) -> slice | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"([0-9]{0,9}):([0-9]{0,9})", text)):
        raise click.BadParameter("expected START:STOP, such as 0:16")
    return slice(*(int(bound) if bound else None for bound in found.groups()))


def _laid_out(word: str, flags: dict[str, Any]) -> Source:
    """The IR that `word` names. A Python kernel goes through the pipeline, to get its layouts."""
    from ttxform.api import parse, run_pipeline, to_text
    from ttxform.dialects.threads import has_layouts
    from ttxform.inputs.files import find_input

    given = find_input(word, flags=flags)
    protect([given.file])
    source = given.load()
    if not given.python or has_layouts(module := parse(source.text)):
        return source
    if not flags["target"]:
        raise TtxformError(
            "the layouts of a Python kernel depend on the GPU: add --target cuda:90 or the like"
        )
    counts = {name: x for name, x in given.settings().items() if name.startswith("num_")}
    run_pipeline(module, flags["target"], **counts)
    return Source(source.name, to_text(module))


@click.command("layout")
@click.argument("first", metavar="ENCODING")
@click.argument("second", metavar="TYPE", required=False)
@click.option(
    "--to", "other", metavar="ENCODING", help="Also show the cost of a conversion, store or load to this."
)
@click.option(
    "--target",
    metavar="TARGET",
    help="Whose banks to model. Default: the file's, or what the encoding suggests.",
)
@click.option("--file", "path", metavar="FILE", help="Take aliases such as #mma from this IR.")
@click.option(
    "--hardware", is_flag=True, help="Show what each register or bank holds, not where each element is."
)
@click.option("--rows", metavar="START:STOP", callback=_range, help="The rows to draw; ':' is all of them.")
@click.option("--cols", metavar="START:STOP", callback=_range, help="The columns to draw.")
@click.option(
    "--json", "as_json", is_flag=True, help="Print the bases, every element's places and the cost as JSON."
)
@click.option(
    "--svg", type=click.Path(dir_okay=False, path_type=Path), metavar="OUT", help="Write a picture."
)
@signature_option
def command(
    first: str,
    second: str | None,
    other: str | None,
    target: str | None,
    path: str | None,
    hardware: bool,
    rows: slice | None,
    cols: slice | None,
    as_json: bool,
    svg: Path | None,
    signature: tuple[str, ...],
) -> None:
    """Show which thread, register, offset and bank hold each element.

    \b
    ttxform layout '#ttg.blocked<{...}>' 'tensor<16x16xf16>'
    ttxform layout 'tensor<16x16xf16, #ttg.blocked<{...}>>'
    ttxform layout kernel.ttgir %acc
    """
    from rich.console import Console

    from ttxform.viewer import grid, summary, terminal
    from ttxform.viewer.subjects import resolve
    from ttxform.viewer.svg import draw

    flags = {"signature": signature, "target": target}
    placement, move = resolve(first, second, other, path, target, lambda word: _laid_out(word, flags))
    cost = summary.transfer(*move) if move else None
    cost_lines = [summary.transfer_sentence(cost)] if cost else []
    table = (grid.hardware_grid if hardware else grid.element_grid)(placement)
    if svg:
        protect([first, path or first])
        shown = grid.window(table, rows or slice(_SVG_SIDE), cols or slice(_SVG_SIDE))
        write_file(svg, draw(shown, [str(placement.encoding), summary.headline(placement), *cost_lines]))
    if as_json:
        facts: dict[str, Any] = summary.describe(placement) | {"cost": cost}
        click.echo(json.dumps(facts | {"elements": summary.elements(placement)}))
    elif not svg:
        console = Console(highlight=False)
        terminal.print_layout(
            console, placement, terminal.fitted_window(table, rows, cols, console.width), cost_lines
        )
