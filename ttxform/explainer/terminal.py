"""A report for the terminal. All of it goes through `Text`, so that nothing is read as markup."""

from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from ttxform.explainer.document import Document, context, cures, heading, needs_attention, tally
from ttxform.explainer.findings import Severity

_MARGIN = 6
_LONGEST_LINE = 300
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


def _rows(finding: Document) -> Iterator[tuple[Text, Text]]:
    place = finding["place"]
    yield Text(finding["severity"], _COLOURS[finding["severity"]]), _prose(finding["title"], "bold")
    if whereabouts := ", ".join(filter(None, (place and _where(place), context(finding)))):
        yield Text(), _plain(whereabouts, "dim")
    if place and place["text"]:
        yield Text(str(place["line"]), "dim"), _plain(place["text"].strip()[:_LONGEST_LINE], "magenta")
    for cause in finding["causes"]:
        text = _prose(cause["text"])
        if (root := cause["place"]) and (not place or _where(root) != _where(place)):
            text.append(_plain(f" ({_where(root, place)})", "dim"))
        yield Text("why", "dim"), text
    yield from ((Text("cure", "green"), _prose(cure)) for cure in cures(finding))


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
    for finding in shown:
        console.print()
        for label, text in _rows(finding):
            _print_row(console, label, text)
    if not any(map(needs_attention, findings)):
        console.print("\nNothing slow or unsafe was found.")
    if (changes := document["optimize"]) is not None:
        console.print()
        console.print(_prose("`-O` would change this kernel:" if changes else "`-O` would change nothing."))
        for change in changes:
            _print_row(console, Text("pass", "dim"), _prose(f"`{change['pass']}`: {change['summary']}"))
    if findings:
        console.print()
        console.print(_summary(document))
    if hidden := len(findings) - len(shown):
        console.print(Text(f"--all shows {hidden} more.", "dim"))
