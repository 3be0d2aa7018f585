"""A report for the terminal. All of it goes through `Text`, so that nothing is read as markup."""

from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from ttxform.explainer.diff import SIDES, caveat, cell_text, place_of
from ttxform.explainer.findings import Severity
from ttxform.explainer.phrases import (
    Document,
    advice,
    choices,
    conclusions,
    context,
    heading,
    needs_attention,
    overview,
    tally,
)

_MARGIN = 6
_LONGEST_LINE = 300
_LONGEST_REPEAT = 100
_COLOURS = {"unsafe": "bold red", "slow": "bold yellow", "note": "bold blue", "ok": "green"}


def _plain(text: str, style: str = "") -> Text:
    """Blanks out control characters, which could steer the terminal."""
    return Text("".join(letter if letter.isprintable() else " " for letter in text), style)


def _prose(text: str, style: str = "") -> Text:
    shown = _plain(text, style)
    shown.highlight_regex(r"`[^`]*`", "cyan")
    return shown


def _where(place: Document, beside: Document | None = None) -> str:
    if beside and beside["file"] == place["file"]:
        return f"line {place['line']}"
    return f"{place['file']}:{place['line']}"


def _print_row(console: Console, label: Text, text: Text) -> None:
    """The label in a margin, and the text wrapped beside it."""
    label.align("right", _MARGIN)
    for line in text.wrap(console, max(console.width - _MARGIN - 1, 20), overflow="fold"):
        line.rstrip()
        console.print(label, line, soft_wrap=True)
        label = Text(" " * _MARGIN)


def _rows(finding: Document, given: set[str]) -> Iterator[tuple[Text, Text]]:
    place = finding["place"]
    yield Text(finding["severity"], _COLOURS[finding["severity"]]), _prose(finding["title"], "bold")
    if whereabouts := ", ".join(filter(None, (place and _where(place), context(finding)))):
        yield Text(), _plain(whereabouts, "dim")
    if place and place["text"]:
        yield Text(str(place["line"]), "dim"), _plain(place["text"].strip()[:_LONGEST_LINE], "magenta")
    for cause in finding["causes"]:
        text = _prose(cause["text"])
        root = cause["place"]
        if root and (not place or _where(root) != _where(place)) and _where(root, place) not in cause["text"]:
            text.append(_plain(f" ({_where(root, place)})", "dim"))
        yield Text("why", "dim"), text
    for label, text in advice(finding):
        is_repeat = text in given and len(text) > _LONGEST_REPEAT
        given.add(text)
        yield Text(label, "green" if label == "cure" else "dim"), _prose("as above" if is_repeat else text)


def _summary(document: Document) -> RenderableType:
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("")
    for severity in Severity:
        table.add_column(severity, justify="right")
    for kind, counts in tally(document).items():
        table.add_row(
            kind, *(Text(str(counts[s]), _COLOURS[s]) if counts[s] else Text("-", "dim") for s in Severity)
        )
    return table


def print_report(document: Document, console: Console, limit: int | None) -> None:
    """Prints the findings; with a `limit`, only that many, and none that is fine."""
    findings = document["findings"]
    shown = findings if limit is None else list(filter(needs_attention, findings))[:limit]
    console.print(_plain(heading(document), "bold underline"))
    for label, text in overview(document):
        _print_row(console, Text(label, "dim"), _plain(text))
    given: set[str] = set()
    for finding in shown:
        console.print()
        for label, text in _rows(finding, given):
            _print_row(console, label, text)
    console.print()
    for sentence in conclusions(document):
        console.print(_prose(sentence))
    if (changes := document["optimize"]) is not None:
        console.print()
        console.print(_prose("`-O` would change this kernel:" if changes else "`-O` would change nothing."))
        for change in changes:
            _print_row(console, Text("pass", "dim"), _prose(f"`{change['pass']}`: {change['summary']}"))
    candidates = choices(document)
    if candidates:
        console.print()
        console.print(_prose("The candidates of `-O`:"))
    for choice, text in candidates[:limit]:
        _print_row(console, Text(str((choice["place"] or {}).get("line", "")), "dim"), _prose(text))
    if findings:
        console.print()
        console.print(_summary(document))
    if hidden := len(findings) - len(shown) + len(candidates) - len(candidates[:limit]):
        console.print(Text(f"--all shows {hidden} more.", "dim"))


def print_diff(diff: Document, console: Console, show_all: bool) -> None:
    rows = [row for row in diff["rows"] if show_all or row["changed"]]
    table = Table(box=None, pad_edge=False, header_style="bold")
    for title in ("line", "", *(diff[side]["label"] for side in SIDES)):
        table.add_column(_plain(title), overflow="fold")
    for row in rows:
        line, style = (place_of(row) or {}).get("line", ""), "" if row["changed"] else "dim"
        table.add_row(Text(str(line), "dim"), row["what"], *(_plain(cell_text(row, x), style) for x in SIDES))
    console.print(table if rows else "Nothing differs in widths, conversions, stages, memory or registers.")
    if note := caveat(diff):
        console.print(_plain(note, "dim"))
    if hidden := len(diff["rows"]) - len(rows):
        console.print(Text(f"--all shows {hidden} more that are the same.", "dim"))
