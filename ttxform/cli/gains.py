"""What `tune` found: as a table with a plot in the terminal, as a picture, and as JSON."""

from collections.abc import Sequence
from html import escape
from typing import Any

from rich.bar import Bar
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ttxform.errors import printable
from ttxform.tuner.search import Outcome, Search

_NAME_COLUMNS, _FIGURE_COLUMNS = 40, 52
_ROW, _LEFT, _WIDTH = 22, 330, 420


def _tuned(searches: Sequence[Search]) -> list[tuple[Search, Outcome]]:
    """Those with an outcome, the longest in the program first."""
    found = [(search, search.outcome) for search in searches if search.outcome]
    return sorted(found, key=lambda pair: -pair[0].microseconds)


def _totals(searches: Sequence[Search]) -> tuple[float, float, float]:
    """The microseconds of all launches: with Triton, with `-O` where that was timed, and tuned."""
    rows = [(search.subject.count, each) for search, each in _tuned(searches)]
    times = ((n * x.triton, n * (x.default or x.triton), n * x.best) for n, x in rows)
    triton, default, best = map(sum, zip(*times))
    return triton, default, best


def _short(name: str, columns: int = _NAME_COLUMNS) -> str:
    """Inductor's names differ at their ends."""
    cut = f"{name[: columns - 11]}…{name[-10:]}"
    return printable(name if len(name) <= columns else cut)


def _headline(searches: Sequence[Search], card: str) -> str:
    triton, default, best = _totals(searches)
    where = "in the interpreter's steps" if card == "interpreter" else f"on {card}"
    alone = f", {triton / default:.2f}x with -O alone" * any(each.default for _, each in _tuned(searches))
    return f"All launches together, {where}: {triton / best:.2f}x tuned{alone}"


def _print_tables(console: Console, searches: Sequence[Search]) -> None:
    rows, total = _tuned(searches), _totals(searches)[0]
    table = Table("kernel", box=None, pad_edge=False)
    table.columns[0].overflow = "fold"
    for heading in ("share", "Triton", "tuned", "-O", "gain", "builds"):
        table.add_column(heading, justify="right", no_wrap=True)
    plot = Table.grid(padding=(0, 1))
    plot.add_column(overflow="fold")
    plot.add_column(no_wrap=True)
    plot.add_column(no_wrap=True)
    plot.add_column(overflow="fold")
    most = max(each.triton / each.best for _, each in rows)
    for search, each in rows:
        name, gain = (
            Text(_short(search.subject.name, max(console.width - _FIGURE_COLUMNS, 20))),
            each.triton / each.best,
        )
        share = f"{search.subject.count * each.triton / total:.0%}"
        default = f"{each.triton / each.default:.2f}x" if each.default else "-"
        times = f"{each.triton:.1f} us", f"{each.best:.1f} us"
        table.add_row(name, share, *times, default, f"{gain:.2f}x", str(len(search.results)))
        winner = str(each.winner) if len(search.results) > 1 else "not searched: the budget ran out"
        plot.add_row(
            name,
            f"{gain - 1:+.0%}",
            Bar(max(most - 1, 0.1), 0, gain - 1, width=12, color="green"),
            Text(winner),
        )
    console.print(table, "", plot, "")


def print_gains(searches: Sequence[Search], card: str) -> None:
    console = Console(highlight=False)
    if _tuned(searches):
        _print_tables(console, searches)
    for search in searches:
        failed = [each for each in search.results.values() if each.problem]
        if search.obstacle:
            console.print(
                Text(printable(f"'{search.subject.name}' was not tuned: {search.obstacle}")), soft_wrap=True
            )
        for each in [] if search.obstacle else failed[:3]:
            line = f"'{search.subject.name}' rejected {each.attempt.variant}: {each.problem}"
            console.print(Text(printable(line), "dim"), soft_wrap=True)
    if _tuned(searches):
        console.print(Text(_headline(searches, card), "bold"), soft_wrap=True)


def plot_of(searches: Sequence[Search], card: str) -> str:
    """SVG: a bar for each kernel's speedup, with a mark at that of `-O` alone."""
    rows = _tuned(searches)
    scale = _WIDTH / max(each.triton / each.best for _, each in rows)
    height, one = _ROW * (len(rows) + 3), _LEFT + scale
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_LEFT + _WIDTH + 60}" height="{height}" '
        'font-family="monospace" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="8" y="16" font-weight="bold">{escape(_headline(searches, card))}</text>',
        '<text x="8" y="34">Bars: tuned. Marks: -O alone. Line: Triton.</text>',
    ]
    for number, (search, each) in enumerate(rows, 2):
        top, gain, name = _ROW * number, each.triton / each.best, escape(_short(search.subject.name))
        parts += [
            f'<text x="{_LEFT - 8}" y="{top + 13}" text-anchor="end">{name}</text>',
            f'<rect x="{_LEFT}" y="{top}" width="{gain * scale:.1f}" height="17" fill="#7fb8e0">',
            f"<title>{escape(str(each.winner))}</title></rect>",
            f'<text x="{_LEFT + gain * scale + 6:.1f}" y="{top + 13}">{gain:.2f}x</text>',
        ]
        if each.default:
            mark = _LEFT + each.triton / each.default * scale
            parts.append(f'<circle cx="{mark:.1f}" cy="{top + 8.5}" r="3"/>')
    parts.append(f'<path d="M{one:.1f} {2 * _ROW - 4}V{height - _ROW}" stroke="black"/>')
    return "\n".join([*parts, "</svg>\n"])


def document_of(searches: Sequence[Search], card: str) -> dict[str, Any]:
    def kernel(search: Search) -> dict[str, Any]:
        each = search.outcome
        builds = [
            {"build": x.attempt.variant.as_json(), "speedup": round(x.speedup, 3) or None}
            | {"registers": x.registers, "problem": x.problem or None, "seconds": round(x.seconds, 2)}
            for x in search.results.values()
        ]
        return {
            "kernel": search.subject.name,
            "inputs": list(map(str, search.subject.labels)),
            "launches": search.subject.count,
            "not_tuned": search.obstacle or None,
            "winner": each and each.winner.as_json(),
            "microseconds": each and {"triton": each.triton, "optimized": each.default, "tuned": each.best},
            "seconds": round(search.spent, 2),
            "builds": builds,
        }

    return {"version": 1, "card": card, "kernels": list(map(kernel, searches))}
