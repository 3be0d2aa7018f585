"""A report as one self-contained web page, with the source and the IR side by side."""

from html import escape

from ttxform.explainer.document import Listing
from ttxform.explainer.findings import Severity
from ttxform.explainer.markup import (
    IR_TOKENS,
    PYTHON_TOKENS,
    Keys,
    code_line,
    code_pane,
    coloured,
    ir_lines,
    prose,
    whole_page,
)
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
from ttxform.explainer.sources import Sources

_LINES_AROUND = 6


class _Page:
    def __init__(self, document: Document, sources: Sources, listing: Listing) -> None:
        self.document, self.sources, self.listing = document, sources, listing
        self.keys = Keys()
        self.ir_keys = self.keys.of_ir(listing, sources)
        self.marks: dict[str | int, str] = {}
        for finding in reversed(list(filter(needs_attention, document["findings"]))):
            for line in (self.keys.of(finding["place"]), *finding["ir_lines"]):
                self.marks[line] = finding["severity"]
        self.marks.pop("", None)

    def link(self, place: Document | None) -> str:
        if place is None:
            return ""
        label = f"{place['file'].rpartition('/')[2]}:{place['line']}"
        return f' <a href="#{self.keys.of(place)}" data-key="{self.keys.of(place)}">{escape(label)}</a>'

    def finding(self, finding: Document) -> str:
        severity, causes = finding["severity"], finding["causes"]
        rows = [f"<dt>why</dt><dd>{prose(cause['text'])}{self.link(cause['place'])}</dd>" for cause in causes]
        rows += [f'<dt class="{label}">{label}</dt><dd>{prose(text)}</dd>' for label, text in advice(finding)]
        return (
            f'<article class="{severity}" tabindex="0" data-key="{self.keys.of(finding["place"])}" '
            f'data-ir="{" ".join(map("ir-{}".format, finding["ir_lines"]))}">'
            f'<p><span class="badge">{severity}</span>{self.link(finding["place"])} {context(finding)}</p>'
            f"<h3>{prose(finding['title'])}</h3><dl>{''.join(rows)}</dl></article>"
        )

    def findings(self) -> str:
        every, changes = self.document["findings"], self.document["optimize"]
        fine = [self.finding(finding) for finding in every if not needs_attention(finding)]
        html = "".join(self.finding(finding) for finding in every if needs_attention(finding))
        rows = "".join(f"<dt>{label}</dt><dd>{escape(text)}</dd>" for label, text in overview(self.document))
        html = f'<section id="kernel"><dl>{rows}</dl></section>{html}'
        html += "".join(f'<p class="empty">{prose(sentence)}</p>' for sentence in conclusions(self.document))
        if changes is not None:
            items = "".join(
                f"<li><code>{escape(c['pass'])}</code> {prose(c['summary'])}</li>" for c in changes
            )
            what = "this kernel" if items else "nothing"
            html += f"<section><h3><code>-O</code> would change {what}</h3><ul>{items}</ul></section>"
        if candidates := choices(self.document):
            items = "".join(
                f"<li>{prose(text)}{self.link(choice['place'])}</li>" for choice, text in candidates
            )
            html += (
                f'<section id="choices"><h3>The candidates of <code>-O</code></h3><ul>{items}</ul></section>'
            )
        return html + (
            f"<details><summary>{len(fine)} that are fine</summary>{''.join(fine)}</details>" if fine else ""
        )

    def source(self) -> str:
        """Shows the lines around those that the kernel comes from. A file may hold much else."""
        html: list[str] = []
        for file, index in self.keys.files.items():
            html.append(f"<h4>{escape(file)}</h4>")
            if (lines := self.sources.lines(file)) is None:
                html.append(
                    '<p class="empty">Not included. <code>--source-root</code> says where to look.</p>'
                )
                continue
            near = {
                line + d
                for name, line in self.keys.places
                if name == file
                for d in range(-_LINES_AROUND, _LINES_AROUND + 1)
            }
            tokens = PYTHON_TOKENS if file.endswith(".py") else IR_TOKENS
            for number in sorted(n for n in near if 0 < n <= len(lines)):
                key = f"s{index}-{number}"
                html.append("<hr>" * (number > 1 and number - 1 not in near))
                html.append(
                    code_line(number, coloured(lines[number - 1], tokens), key, self.marks.get(key, ""), key)
                )
        return "".join(html)


def page_of(document: Document, sources: Sources, listing: Listing) -> str:
    page = _Page(document, sources, listing)
    totals = {severity: sum(counts[severity] for counts in tally(document).values()) for severity in Severity}
    badges = "".join(
        f'<span class="{name}"><span class="badge">{n} {name}</span></span>'
        for name, n in totals.items()
        if n
    )
    panes = f'<div class="pane"><h2>Findings</h2><div id="findings">{page.findings()}</div></div>'
    panes += code_pane("Source", "source", page.source())
    panes += code_pane("TTGIR", "ir", ir_lines(listing, page.ir_keys, page.marks, "ir"), "ir")
    return whole_page(heading(document), badges, panes)
