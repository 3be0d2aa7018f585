"""A layout as an SVG picture. Hovering over a cell lists all holders of its element."""

from collections.abc import Sequence
from html import escape
from textwrap import wrap

from ttxform.viewer.grid import Window

_LETTER = 6.7
_LINE = 18
_MARGIN = 12
_LEAST_WIDTH = 640


def _text(x: float, y: float, text: str, style: str = "") -> str:
    kind = f' class="{style}"' if style else ""
    return f'<text x="{x:g}" y="{y:g}"{kind}>{escape(text)}</text>'


def draw(shown: Window, captions: Sequence[str]) -> str:
    cells = shown.cells()
    labels = [shown.grid.row_label(row) for row in shown.rows]
    step = round(_LETTER * max(len(cell.text) for row in cells for cell in row)) + 10
    left = _MARGIN + round(_LETTER * max(map(len, labels))) + 6
    width = max(left + step * len(shown.cols) + _MARGIN, _LEAST_WIDTH)
    letters = int((width - 2 * _MARGIN) / _LETTER)
    lines = [
        line for caption in (*captions, shown.grid.legend, shown.note) for line in wrap(caption, letters)
    ]
    top = _MARGIN + _LINE * (len(lines) + 1)
    height = top + _LINE * len(cells) + _MARGIN

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}">',
        "<style>text{font:11px ui-monospace,Menlo,Consolas,monospace;fill:#111;text-anchor:middle}"
        ".caption{text-anchor:start}.row{text-anchor:end}.row,.col{fill:#666}g rect{stroke:#fff}</style>",
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
    ]
    parts += [_text(_MARGIN, _MARGIN + 10 + _LINE * i, line, "caption") for i, line in enumerate(lines)]
    parts += [_text(left + step * (i + 0.5), top - 5, str(col), "col") for i, col in enumerate(shown.cols)]
    for j, (label, row) in enumerate(zip(labels, cells)):
        y = top + _LINE * j
        parts.append(_text(left - 6, y + 13, label, "row"))
        for i, cell in enumerate(row):
            x = left + step * i
            box = f'<rect x="{x}" y="{y}" width="{step}" height="{_LINE}" fill="{cell.colour}"/>'
            parts.append(
                f"<g><title>{escape(cell.detail)}</title>{box}{_text(x + step / 2, y + 13, cell.text)}</g>"
            )
    return "\n".join([*parts, "</svg>\n"])
