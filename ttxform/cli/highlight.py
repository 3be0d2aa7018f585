"""IR in colour."""

from rich.console import Console
from rich.text import Text

# Later rows paint over earlier ones.
_STYLES = {
    r"\b[a-z]+\.[a-z_0-9.]+\b": "bold",
    r"%[\w$.#-]+": "cyan",
    r"(?<![\w%])[#!][\w.]+": "magenta",
    r"@[\w$.]+": "yellow",
    r'"[^"\n]*"': "green",
    r"\bloc\(#\w+\)|//[^\n\"]*(?=\n)": "dim",
}


def print_highlighted(ir: str) -> None:
    text = Text(ir)
    for pattern, style in _STYLES.items():
        text.highlight_regex(pattern, style)
    Console().print(text, soft_wrap=True, end="")
