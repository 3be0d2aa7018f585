"""A report as one self-contained web page, with the source and the IR side by side."""

import re
from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files

from ttxform.explainer.document import Document, Listing, context, cures, heading, needs_attention, tally
from ttxform.explainer.findings import Severity
from ttxform.explainer.sources import Sources

_LINES_AROUND = 6
_IR_TOKENS = re.compile(
    r'(?P<text>"[^"\n]*")|(?P<value>%[\w$.#-]+)|(?P<alias>[#!][\w.]+)|(?P<op>\b[a-z]+\.[a-z_0-9.]+\b)'
)
_PYTHON_TOKENS = re.compile(
    r"""(?P<text>"[^"\n]*"|'[^'\n]*')|(?P<comment>#.*)|(?P<op>\btl\.\w+)"""
    r"|(?P<alias>\b(?:def|for|in|if|elif|else|while|return|and|or|not|import|from|as)\b|@[\w.]+)"
)
Key = tuple[str, int]


def _prose(text: str) -> str:
    return re.sub(r"`([^`]*)`", r"<code>\1</code>", escape(text))


def _coloured(line: str, tokens: re.Pattern[str]) -> str:
    parts, end = [], 0
    for token in tokens.finditer(line):
        parts += (
            escape(line[end : token.start()]),
            f'<span class="{token.lastgroup}">{escape(token[0])}</span>',
        )
        end = token.end()
    return "".join(parts) + escape(line[end:])


def _line(number: int, code: str, key: str, severity: str, own_id: str = "") -> str:
    identity = f' id="{own_id}"' if own_id else ""
    return f'<div class="line {severity}"{identity} data-key="{key}"><b>{number}</b>{code}</div>'


class _Page:
    def __init__(self, document: Document, sources: Sources, listing: Listing) -> None:
        self.document, self.sources, self.listing = document, sources, listing
        self.files: dict[str, int] = {}
        self.places: dict[Key, None] = {}
        self.ir_keys = {}
        for op, line in listing.lines.items():
            if place := sources.place(op.location):
                self.ir_keys[line] = self.key(place._asdict())
        self.marks: dict[str | int, str] = {}
        for finding in reversed(list(filter(needs_attention, document["findings"]))):
            for line in (self.key(finding["place"]), *finding["ir_lines"]):
                self.marks[line] = finding["severity"]
        self.marks.pop("", None)

    def key(self, place: Document | None) -> str:
        """Names a source line without any of the user's text."""
        if place is None:
            return ""
        self.places[place["file"], place["line"]] = None
        return f"s{self.files.setdefault(place['file'], len(self.files))}-{place['line']}"

    def link(self, place: Document | None) -> str:
        if place is None:
            return ""
        label = f"{place['file'].rpartition('/')[2]}:{place['line']}"
        return f' <a href="#{self.key(place)}" data-key="{self.key(place)}">{escape(label)}</a>'

    def finding(self, finding: Document) -> str:
        severity, causes = finding["severity"], finding["causes"]
        rows = [
            f"<dt>why</dt><dd>{_prose(cause['text'])}{self.link(cause['place'])}</dd>" for cause in causes
        ]
        rows += [f'<dt class="cure">cure</dt><dd>{_prose(cure)}</dd>' for cure in cures(finding)]
        return (
            f'<article class="{severity}" tabindex="0" data-key="{self.key(finding["place"])}" '
            f'data-ir="{" ".join(map(str, finding["ir_lines"]))}">'
            f'<p><span class="badge">{severity}</span>{self.link(finding["place"])} {context(finding)}</p>'
            f"<h3>{_prose(finding['title'])}</h3><dl>{''.join(rows)}</dl></article>"
        )

    def findings(self) -> str:
        every, changes = self.document["findings"], self.document["optimize"]
        fine = [self.finding(finding) for finding in every if not needs_attention(finding)]
        html = "".join(self.finding(finding) for finding in every if needs_attention(finding))
        html = html or '<p class="empty">Nothing slow or unsafe was found.</p>'
        if changes is not None:
            items = "".join(
                f"<li><code>{escape(c['pass'])}</code> {_prose(c['summary'])}</li>" for c in changes
            )
            what = "this kernel" if items else "nothing"
            html += f"<section><h3><code>-O</code> would change {what}</h3><ul>{items}</ul></section>"
        return html + (
            f"<details><summary>{len(fine)} that are fine</summary>{''.join(fine)}</details>" if fine else ""
        )

    def source(self) -> str:
        """Shows the lines around those that the kernel comes from. A file may hold much else."""
        html: list[str] = []
        for file, index in self.files.items():
            html.append(f"<h4>{escape(file)}</h4>")
            if (lines := self.sources.lines(file)) is None:
                html.append(
                    '<p class="empty">Not included. <code>--source-root</code> says where to look.</p>'
                )
                continue
            near = {
                line + d
                for name, line in self.places
                if name == file
                for d in range(-_LINES_AROUND, _LINES_AROUND + 1)
            }
            tokens = _PYTHON_TOKENS if file.endswith(".py") else _IR_TOKENS
            for number in sorted(n for n in near if 0 < n <= len(lines)):
                key = f"s{index}-{number}"
                html.append("<hr>" * (number > 1 and number - 1 not in near))
                html.append(
                    _line(number, _coloured(lines[number - 1], tokens), key, self.marks.get(key, ""), key)
                )
        return "".join(html)

    def ir(self) -> str:
        return "".join(
            _line(n, _coloured(line, _IR_TOKENS), self.ir_keys.get(n, ""), self.marks.get(n, ""), f"ir-{n}")
            for n, line in enumerate(self.listing.text.split("\n"), 1)
        )


def _asset(name: str) -> tuple[str, str]:
    """The text, and the hash by which the page's policy allows it and nothing else."""
    text = files("ttxform.explainer").joinpath(name).read_text("utf-8")
    return text, f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def page_of(document: Document, sources: Sources, listing: Listing) -> str:
    page = _Page(document, sources, listing)
    (style, style_hash), (script, script_hash) = _asset("page.css"), _asset("page.js")
    totals = {severity: sum(counts[severity] for counts in tally(document).values()) for severity in Severity}
    badges = "".join(
        f'<span class="{name}"><span class="badge">{n} {name}</span></span>'
        for name, n in totals.items()
        if n
    )
    policy = f"default-src 'none'; style-src {style_hash}; script-src {script_hash}"
    title, findings = escape(heading(document)), page.findings()
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{title}</title><style>{style}</style></head>
<body><header><h1>{title}</h1>{badges}</header>
<main>
<div class="pane"><h2>Findings</h2><div id="findings">{findings}</div></div>
<div class="pane"><h2>Source</h2><div class="code" id="source"><div>{page.source()}</div></div></div>
<div class="pane"><h2>TTGIR</h2><div class="code" id="ir"><div>{page.ir()}</div></div></div>
</main><script>{script}</script></body></html>
"""
