"""The HTML that the pages of `explain` and `diff` share. All of the user's text is escaped here."""

import re
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from html import escape
from importlib.resources import files
from typing import Any

from ttxform.explainer.document import Listing
from ttxform.explainer.phrases import Document
from ttxform.explainer.sources import Sources

IR_TOKENS = re.compile(
    r'(?P<text>"[^"\n]*")|(?P<value>%[\w$.#-]+)|(?P<alias>[#!][\w.]+)|(?P<op>\b[a-z]+\.[a-z_0-9.]+\b)'
)
PYTHON_TOKENS = re.compile(
    r"""(?P<text>"[^"\n]*"|'[^'\n]*')|(?P<comment>#.*)|(?P<op>\btl\.\w+)"""
    r"|(?P<alias>\b(?:def|for|in|if|elif|else|while|return|and|or|not|import|from|as)\b|@[\w.]+)"
)


def prose(text: str) -> str:
    return re.sub(r"`([^`]*)`", r"<code>\1</code>", escape(text))


def coloured(line: str, tokens: re.Pattern[str]) -> str:
    parts, end = [], 0
    for token in tokens.finditer(line):
        parts += (
            escape(line[end : token.start()]),
            f'<span class="{token.lastgroup}">{escape(token[0])}</span>',
        )
        end = token.end()
    return "".join(parts) + escape(line[end:])


def code_line(number: int, code: str, key: str, severity: str, own_id: str = "") -> str:
    identity = f' id="{own_id}"' if own_id else ""
    return f'<div class="line {severity}"{identity} data-key="{key}"><b>{number}</b>{code}</div>'


class Keys:
    """Names source lines without any of the user's text, and remembers those that it has named."""

    def __init__(self) -> None:
        self.files: dict[str, int] = {}
        self.places: dict[tuple[str, int], None] = {}

    def of(self, place: Document | None) -> str:
        if place is None:
            return ""
        self.places[place["file"], place["line"]] = None
        return f"s{self.files.setdefault(place['file'], len(self.files))}-{place['line']}"

    def of_ir(self, listing: Listing, sources: Sources) -> dict[int, str]:
        places = {line: sources.place(op.location) for op, line in listing.lines.items()}
        return {line: self.of(place._asdict()) for line, place in places.items() if place}


def ir_lines(listing: Listing, keys: Mapping[int, str], marks: Mapping[Any, str], prefix: str) -> str:
    return "".join(
        code_line(n, coloured(line, IR_TOKENS), keys.get(n, ""), marks.get(n, ""), f"{prefix}-{n}")
        for n, line in enumerate(listing.text.split("\n"), 1)
    )


def code_pane(title: str, own_id: str, lines: str, kind: str = "") -> str:
    code = f'<div class="code {kind}" id="{own_id}"><div>{lines}</div></div>'
    return f'<div class="pane"><h2>{escape(title)}</h2>{code}</div>'


def _asset(name: str) -> tuple[str, str]:
    """The text, and the hash by which the page's policy allows it and nothing else."""
    text = files("ttxform.explainer").joinpath(name).read_text("utf-8")
    return text, f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def whole_page(title: str, badges: str, panes: str) -> str:
    (style, style_hash), (script, script_hash) = _asset("page.css"), _asset("page.js")
    policy = f"default-src 'none'; style-src {style_hash}; script-src {script_hash}"
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{escape(title)}</title><style>{style}</style></head>
<body><header><h1>{escape(title)}</h1>{badges}</header>
<main>{panes}</main><script>{script}</script></body></html>
"""
