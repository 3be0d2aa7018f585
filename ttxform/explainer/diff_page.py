"""A diff as one self-contained web page: what changed, beside the TTGIR of both sides."""

from collections.abc import Sequence
from html import escape

from ttxform.explainer.diff import SIDES, caveat, cell_text, place_of
from ttxform.explainer.document import Listing
from ttxform.explainer.markup import Keys, code_pane, ir_lines, whole_page
from ttxform.explainer.phrases import Document
from ttxform.explainer.sources import Sources


def _article(row: Document) -> str:
    ids = " ".join(f"{side}-{n}" for side in SIDES if row[side] for n in row[side]["ir_lines"])
    place = place_of(row)
    where = f", line {place['line']}" if place else ""
    code = f"<p><code>{escape(place['text'].strip())}</code></p>" if place and place["text"] else ""
    states = "".join(f"<dt>{side}</dt><dd>{escape(cell_text(row, side))}</dd>" for side in SIDES)
    return (
        f'<article class="{"note" if row["changed"] else "ok"}" tabindex="0" data-key="" data-ir="{ids}">'
        f"<h3>{row['what']}{where}</h3>{code}<dl>{states}</dl></article>"
    )


def diff_page(diff: Document, sources: Sequence[Sources], listings: Sequence[Listing]) -> str:
    changed = [row for row in diff["rows"] if row["changed"]]
    same = [_article(row) for row in diff["rows"] if not row["changed"]]
    rows = "".join(map(_article, changed)) or '<p class="empty">Nothing differs.</p>'
    rows += f'<p class="empty">{escape(caveat(diff))}</p>' * bool(caveat(diff))
    rows += f"<details><summary>{len(same)} that are the same</summary>{''.join(same)}</details>"
    panes, keys = f'<div class="pane"><h2>Changes</h2><div id="findings">{rows}</div></div>', Keys()
    for side, each, listing in zip(SIDES, sources, listings):
        marks = {n: "note" for row in changed if row[side] for n in row[side]["ir_lines"]}
        lines = ir_lines(listing, keys.of_ir(listing, each), marks, side)
        panes += code_pane(f"{side}: {diff[side]['label']}", side, lines, "ir")
    return whole_page(" against ".join(diff[side]["label"] for side in SIDES), "", panes)
