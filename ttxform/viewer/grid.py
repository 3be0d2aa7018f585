"""A layout as a table of coloured cells, which the terminal and SVG both draw."""

from collections.abc import Callable
from colorsys import hls_to_rgb
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

from ttxform.cost.banks import BANK_BYTES
from ttxform.errors import TtxformError
from ttxform.linear import Basis
from ttxform.linear.padding import padded_offset
from ttxform.viewer.placement import Placement

_VECTOR_WRAP = 16
"""A tensor of rank 1 is drawn in lines of this many elements."""
_PAD_COLOUR = "#d9d9d9"


class Cell(NamedTuple):
    text: str
    colour: str
    """A light background, as #rrggbb."""
    detail: str


@dataclass(frozen=True)
class Grid:
    """Cells are made on demand, since only a window of a large grid is ever drawn."""

    legend: str
    height: int
    width: int
    row_label: Callable[[int], str]
    cell: Callable[[int, int], Cell]


def _colour(hue: float, shade: int) -> str:
    channels = hls_to_rgb(hue % 1, (0.86, 0.74, 0.80, 0.68)[shade % 4], 0.7)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)


def _spread_hue(number: int) -> float:
    """A hue for a number, far from those of its neighbours."""
    return 0.58 + number * 0.382


def _place_colour(placement: Placement, place: dict[str, int]) -> str:
    if placement.kind == "distributed":
        warp = place["block"] * placement.layout.size("warp") + place["warp"]
        # Parity changes between neighbouring lanes in whichever dimension they lie.
        return _colour(_spread_hue(warp), place["lane"].bit_count() % 2)
    if placement.kind == "shared":
        return _colour(placement.bank(place) / placement.target.banks, 1)
    return _colour(_spread_hue(place["row"] // 32), place["row"] % 2)


def _point(coordinates: Basis) -> str:
    return ",".join(map(str, coordinates))


def element_grid(placement: Placement) -> Grid:
    """One cell for each element. Leading dimensions are stacked into rows."""
    layout = placement.layout
    width = layout.shape[-1] if layout.rank > 1 else min(prod(layout.shape), _VECTOR_WRAP)

    def row_label(row: int) -> str:
        return _point(layout.coordinates(row * width)[: max(layout.rank - 1, 1)])

    def cell(row: int, col: int) -> Cell:
        index = row * width + col
        places = placement.holders(index, limit=8)
        detail = f"({_point(layout.coordinates(index))}): {' '.join(map(placement.label, places))}"
        if placement.copies > len(places):
            detail += f" and {placement.copies - len(places)} more"
        if placement.kind == "shared":
            detail += f", bank {placement.bank(places[0])}"
        return Cell(placement.label(places[0]), _place_colour(placement, places[0]), detail)

    legend = {
        "distributed": "Tt:r is register r of thread t, the first holder. Colours are warps.",
        "shared": "Each element's offset, in elements. Colours are banks.",
        "tensor_memory": "Each element's row:column. Colours are the warps that can reach the row.",
    }
    return Grid(legend[placement.kind], prod(layout.shape) // width, width, row_label, cell)


def hardware_grid(placement: Placement) -> Grid:
    """The other way round: which element each register, word or cell holds."""
    if placement.kind == "shared":
        return _bank_grid(placement)
    layout = placement.layout
    across = "register" if placement.kind == "distributed" else "col"
    down = [name for name in layout.columns if name != across]

    def place(row: int, col: int) -> dict[str, int]:
        inputs = {across: col}
        for name in down:
            row, inputs[name] = divmod(row, layout.size(name))
        return inputs

    def cell(row: int, col: int) -> Cell:
        at = place(row, col)
        text = _point(layout.apply(**at))
        return Cell(text, _place_colour(placement, at), f"{placement.label(at)}: ({text})")

    legend = f"The element in each {'register of each thread' if across == 'register' else 'cell'}."
    height = prod(map(layout.size, down))
    return Grid(
        legend, height, layout.size(across), lambda r: placement.label(place(r, 0)).rpartition(":")[0], cell
    )


def _bank_grid(placement: Placement) -> Grid:
    layout, banks, size = placement.layout, placement.target.banks, placement.element_bytes
    stored = {padded_offset(at, placement.padding): index for at, index in enumerate(layout.images("offset"))}

    def cell(row: int, bank: int) -> Cell:
        byte = (row * banks + bank) * BANK_BYTES
        offsets = range(byte // size, (byte + BANK_BYTES - 1) // size + 1)
        held = [layout.coordinates(stored[offset]) for offset in offsets if offset in stored]
        if not held:
            return Cell("pad" if byte < placement.buffer_bytes else "", _PAD_COLOUR, f"byte {byte}: unused")
        detail = f"byte {byte}, bank {bank}: {' '.join(f'({_point(at)})' for at in held)}"
        line = sum(held[0]) - held[0][placement.layout.order("offset", range(layout.rank))[0]]
        return Cell(_point(held[0]), _colour(_spread_hue(line), 0), detail)

    line_bytes = banks * BANK_BYTES
    legend = (
        "Byte addresses down, banks across: the first element in each word. Colours are rows of the tensor."
    )
    return Grid(
        legend, -(-placement.buffer_bytes // line_bytes), banks, lambda row: str(row * line_bytes), cell
    )


@dataclass(frozen=True)
class Window:
    """The part of a grid that is drawn."""

    grid: Grid
    rows: range
    cols: range

    def cells(self) -> list[list[Cell]]:
        return [[self.grid.cell(row, col) for col in self.cols] for row in self.rows]

    @property
    def note(self) -> str:
        if (len(self.rows), len(self.cols)) == (self.grid.height, self.grid.width):
            return ""
        return (
            f"Rows {self.rows.start}:{self.rows.stop} of {self.grid.height}, "
            f"columns {self.cols.start}:{self.cols.stop} of {self.grid.width}."
        )


def window(grid: Grid, rows: slice, cols: slice) -> Window:
    shown = Window(grid, range(grid.height)[rows], range(grid.width)[cols])
    if not shown.rows or not shown.cols:
        raise TtxformError(f"nothing to draw there: the grid has {grid.height} rows and {grid.width} columns")
    return shown
