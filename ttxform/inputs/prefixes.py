"""Logs in which a launcher marks each line with the process that wrote it: `[rank0]:`, `(Worker pid=12)`."""

import re

from ttxform.errors import Source

_COLOUR = r"(?:\x1b\[[\d;]*+m)*+"
_TIME = r"\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.,:+Z-]*+\]?"
_WRITER = "|".join(
    (
        r"\[[\w, -]{1,40}+\](?:<std(?:out|err)>)?:?",  # torchrun, mpirun
        r"\([^()\n]{0,80}?pid=\d++[^()\n]{0,80}+\)",  # vLLM, Ray
        r" {0,4}\d{1,6}+:(?= |$)",  # srun
        r"[\w.-]{1,80}+ ++\|",  # docker compose
    )
)
_PREFIX = rf"(?:{_COLOUR}(?:{_TIME}|{_WRITER}){_COLOUR} ?){{1,6}}+"
_PREFIXED_IR = re.compile(rf'^{_PREFIX}(?:// -----// |module\b|"builtin\.module"|tt\.func )', re.MULTILINE)
# Few inputs need these, so they are compiled on first use.
_LINE = rf"({_PREFIX})?(.*)"
_NOT_THE_WRITER = rf"{_TIME}|\x1b\[[\d;]*+m| "


def by_process(source: Source) -> list[Source]:
    """What each process that printed IR wrote, without the prefixes. Other lines are left empty.

    Text without prefixes is the one result.
    """
    if not _PREFIXED_IR.search(source.text):
        return [source]
    lines = source.text.split("\n")
    streams: dict[str, dict[int, str]] = {}
    for number, line in enumerate(lines):
        prefix, rest = re.findall(_LINE, line)[0]
        streams.setdefault(re.sub(_NOT_THE_WRITER, "", prefix), {})[number] = rest
    texts = (
        "\n".join(stream.get(number, "") for number in range(len(lines)))
        for stream in streams.values()
        if any(
            line.startswith(("// -----// ", "module", '"builtin.module"', "tt.func "))
            for line in stream.values()
        )
    )
    return [Source(source.name, text, source.first_line) for text in texts]
