"""A layout in the terminal."""

from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from ttxform.viewer.grid import Grid, Window, window
from ttxform.viewer.placement import Placement
from ttxform.viewer.summary import headline

_DEFAULT_ROWS = 32


def fitted_window(grid: Grid, rows: slice | None, cols: slice | None, columns: int) -> Window:
    """Where the user chose nothing: the first rows, and the columns that fit the terminal."""
    chosen = window(grid, rows or slice(_DEFAULT_ROWS), cols or slice(columns // 2))
    if cols is None:
        margin = max((len(grid.row_label(row)) for row in chosen.rows), default=0)
        fitting = (columns - margin) // (_cell_width(chosen) + 1)
        chosen = Window(grid, chosen.rows, chosen.cols[: max(fitting, 1)])
    return chosen


def _cell_width(shown: Window) -> int:
    return max([len(str(shown.cols.stop - 1)), *(len(cell.text) for row in shown.cells() for cell in row)])


def print_layout(console: Console, placement: Placement, shown: Window, notes: Sequence[str]) -> None:
    def say(text: Text | str, style: str = "") -> None:
        console.print(Text(text, style) if isinstance(text, str) else text, soft_wrap=True)

    say(str(placement.encoding), "bold")
    say(headline(placement))
    for name in placement.layout.columns:
        if bases := placement.layout.bases(name):
            say(
                Text.assemble((f"  {name:<9}", "cyan"), " ".join(f"({','.join(map(str, b))})" for b in bases))
            )
    for note in notes:
        say(note, "bold")
    say("")
    labels = [shown.grid.row_label(row) for row in shown.rows]
    margin, width = max(map(len, labels)), _cell_width(shown) + 1
    say(" " * margin + "".join(f"{col:>{width}}" for col in shown.cols), "dim")
    for label, cells in zip(labels, shown.cells()):
        painted = [(f"{cell.text:>{width}}", f"#000000 on {cell.colour}") for cell in cells]
        say(Text.assemble((f"{label:>{margin}}", "dim"), *painted))
    say(shown.grid.legend, "dim")
    if shown.note:
        say(f"{shown.note} Choose others with --rows and --cols.", "dim")
