"""Two documents side by side: the whole kernel, and each access, conversion, loop and dot."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from ttxform.explainer.findings import Kind
from ttxform.explainer.phrases import Document
from ttxform.explainer.wording import size

SIDES = ("left", "right")

_FIGURES: dict[str, Callable[[Document], object]] = {
    "shared memory": lambda figures: size(figures["shared_bytes"]),
    "tensor memory": lambda figures: f"{figures['tensor_memory_columns']} columns",
    "registers": lambda figures: figures["registers"],
    "spills": lambda figures: f"{figures['spilled_bytes']:,} bytes",
    "programs on an SM": lambda figures: figures["programs_per_multiprocessor"],
}
# For each kind: what the op is called, and what is compared.
_OPS: dict[str, Callable[[Document], tuple[str, str]]] = {
    Kind.LOOP: lambda facts: ("loop", f"{facts['stages']} stages" if facts["pipelined"] else "not pipelined"),
    Kind.ACCESS: lambda facts: (
        facts["operation"],
        f"{facts['width']} wide" + ", async" * facts["asynchronous"],
    ),
    Kind.DOT: lambda facts: ("dot", facts["instruction"]),
    Kind.CONVERSION: lambda facts: ("conversion", f"{size(facts['bytes'])}, {facts['class']}"),
}


class _Item(NamedTuple):
    """The ops of one kind that come from one expression."""

    place: Document | None
    states: list[str]
    ir_lines: list[int]

    @property
    def key(self) -> object:
        """Two versions of a file have the same line under different numbers."""
        return self.place and ((self.place["text"] or "").strip() or self.place["line"])

    def cell(self) -> Document:
        text = " / ".join(dict.fromkeys(self.states))
        return {"text": text, "place": self.place, "ir_lines": sorted(self.ir_lines)}


def _items(document: Document) -> dict[str, list[_Item]]:
    items: dict[str, dict[object, _Item]] = {}
    findings = (finding for finding in document["findings"] if finding["kind"] in _OPS)
    for finding in sorted(findings, key=lambda x: ((x["place"] or {}).get("line", 0), x["ir_lines"])):
        what, state = _OPS[finding["kind"]](finding["facts"])
        place = finding["place"]
        at = (place["file"], place["line"], place["column"]) if place else id(finding)
        item = items.setdefault(what, {}).setdefault(at, _Item(place, [], []))
        item.states.append(state)
        item.ir_lines.extend(finding["ir_lines"])
    return {what: list(found.values()) for what, found in items.items()}


def _pairs(left: list[_Item], right: list[_Item]) -> Iterator[tuple[_Item | None, _Item | None]]:
    """Those of one line belong together. What lies between them is paired in order."""
    matcher = SequenceMatcher(None, [x.key for x in left], [x.key for x in right], autojunk=False)
    for _, left_start, left_end, start, end in matcher.get_opcodes():
        yield from zip_longest(left[left_start:left_end], right[start:end])


def _row(what: str, left: Document | None, right: Document | None) -> Document:
    changed = (left and left["text"]) != (right and right["text"])
    return {"what": what, "changed": changed, "left": left, "right": right}


def _whole(what: str, values: list[object]) -> Document:
    cells = (None if x is None else {"text": str(x), "place": None, "ir_lines": []} for x in values)
    return _row(what, *cells)


def diff_of(documents: Sequence[Document], labels: Sequence[str]) -> Document:
    rows = [
        _whole("target", [x["target"] for x in documents]),
        _whole("warps", [x["num_warps"] for x in documents]),
    ]
    for kernels in zip_longest(*(document["resources"] for document in documents)):
        rows += [_whole(what, [x and figure(x) for x in kernels]) for what, figure in _FIGURES.items()]
    left, right = map(_items, documents)
    ops = [
        _row(what, first and first.cell(), second and second.cell())
        for what in left | right
        for first, second in _pairs(left.get(what, []), right.get(what, []))
    ]
    rows += sorted(ops, key=lambda row: (place_of(row) or {}).get("line", 0))
    kept = ("input", "kernels", "target", "num_warps", "resources")
    sides = {
        side: {"label": label} | {key: document[key] for key in kept}
        for side, label, document in zip(SIDES, labels, documents)
    }
    return {"schema_version": documents[0]["schema_version"], **sides, "rows": rows}


def place_of(row: Document) -> Document | None:
    return (row["left"] or row["right"] or {}).get("place")


def cell_text(row: Document, side: str) -> str:
    return row[side]["text"] if row[side] else "none"


def caveat(diff: Document) -> str:
    """Which side's registers and spills are estimates."""
    reasons = {
        side: x["why_estimated"] for side in SIDES for x in diff[side]["resources"] if x["why_estimated"]
    }
    where = " and the ".join(reasons)
    return (
        f"Registers and spills on the {where} are estimated: {next(iter(reasons.values()))}."
        if reasons
        else ""
    )
