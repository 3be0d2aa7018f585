"""IR among other output: `MLIR_ENABLE_DUMP` logs, and what Triton prints when a pass crashes."""

import re
from typing import NamedTuple

from ttxform.errors import Position, Source, TtxformError, suggest
from ttxform.inputs.prefixes import by_process

_HEADER = re.compile(r"// -----// (.*?)IR Dump (Before|After):? (.*)\n?")
# `Canonicalizer (canonicalize)` up to Triton 3.7, `CanonicalizerPass: canonicalize{...}` after it.
_PASS_FLAG = re.compile(r"\w+ \(([\w-]+)\)|\w+: ([\w-]+)|([\w-]+)")
_FUNCTION = re.compile(r"operation: (@\S+)\)")
_KERNEL = re.compile(r"func (?:public )?@([\w$.]+)")
_MODULE = re.compile(r'^(?:module|"builtin\.module")\W.*?^\}[^\n]*', re.MULTILINE | re.DOTALL)
_NOT_AN_ALIAS = re.compile(r"^(?![#!][\w$.-]+ = ).+", re.MULTILINE)
_SOME_OP = re.compile(r"^[ \t]*+[^\s#!/]", re.MULTILINE)
_TRAILER = re.compile(r"^\{-#.*?^#-\}", re.MULTILINE | re.DOTALL)


class Dump(NamedTuple):
    number: int
    when: str
    """Before or after the pass."""
    pass_name: str
    kernel: str
    function: str
    """The function that the pass ran on, if not the whole module."""
    line: int
    lines: int
    text: str


def find_dumps(source: Source) -> list[Dump]:
    """Where several processes wrote the log, each one's dumps follow those of the one before."""
    dumps = [dump for part in by_process(source) for dump in _dumps_of_a_process(part)]
    return [dump._replace(number=number) for number, dump in enumerate(dumps, 1)]


def _dumps_of_a_process(source: Source) -> list[Dump]:
    text = source.text
    headers = list(_HEADER.finditer(text))
    dumps: list[Dump] = []
    line = source.first_line + (text.count("\n", 0, headers[0].start()) if headers else 0)
    for header, end in zip(headers, [*(header.start() for header in headers[1:]), len(text)]):
        flag, function = _PASS_FLAG.match(header[3]), _FUNCTION.search(header[3])
        name = (
            f"{header[1].split()[0]}.{header[3].split()[0]}"
            if header[1].strip() and flag
            else flag and flag[flag.lastindex or 0]
        )
        kernel, lines = _KERNEL.search(text, header.end(), end), text.count("\n", header.end(), end)
        place = (
            kernel[1] if kernel else "",
            function[1] if function else "",
            line + 1,
            lines,
            text[header.end() : end],
        )
        dumps.append(Dump(len(dumps) + 1, header[2].lower(), name or "?", *place))
        line += lines + 1
    return dumps


def without_other_output(source: Source) -> Source:
    """Empties all lines but the last module, its aliases and a trailer, so that line numbers hold."""
    text = source.text
    kept = [*list(_MODULE.finditer(text))[-1:], *_TRAILER.finditer(text)]
    if not kept or kept[0].re is not _MODULE:
        return source
    pieces, position = list[str](), 0
    for part in sorted(kept, key=re.Match.start):
        pieces += [_NOT_AN_ALIAS.sub("", text[position : part.start()]), part[0]]
        position = part.end()
    return Source(source.name, "".join(pieces) + _NOT_AN_ALIAS.sub("", text[position:]), source.first_line)


def _cut_short(source: Source, line: int) -> TtxformError:
    return TtxformError("no IR follows this header: the log is cut short", Position(source.name, line, 1))


def pick_dump(source: Source, choice: str) -> Source:
    """`12` is a dump's number; `cse` is the first at that pass, and `cse:2` the second."""
    dumps = find_dumps(source)
    name, _, count = choice.partition(":") if not choice.isdecimal() else ("", "", choice)
    fitting = [dump for dump in dumps if dump.pass_name == name or not name]
    if not fitting:
        hint = suggest(name, {dump.pass_name for dump in dumps})
        raise TtxformError(
            f"{source.name} holds no dump" + (f" at the pass '{name}'{hint}" if dumps else "s")
        )
    if not (count or "1").isdecimal() or len(count) > 9 or not 1 <= int(count or 1) <= len(fitting):
        raise TtxformError(f"{source.name} has no dump '{choice}': choose from 1 to {len(fitting)}")
    dump = fitting[int(count or 1) - 1]
    if not _SOME_OP.search(dump.text):
        raise _cut_short(source, dump.line - 1)
    if "llvm.func" in dump.text:
        raise TtxformError(
            f"dump {dump.number} of {source.name} is in the LLVM dialect, past what ttxform reads"
        )
    return without_other_output(Source(source.name, dump.text, dump.line))


def single_module(source: Source) -> Source:
    """Takes the module out of text that was pasted from a log. A whole log needs a choice."""
    count = len(find_dumps(source)) if "IR Dump" in source.text else 0
    if count > 1:
        notes = [f"`ttxform dumps` lists them; name one as {source.name}@NUMBER or {source.name}@PASS"]
        raise TtxformError(f"{source.name} is a log of {count} dumps", notes=notes)
    if count:
        return pick_dump(source, "1")
    first, *_ = by_process(source)
    if (header := first.text.find("// -----// ")) >= 0 and not _SOME_OP.search(first.text):
        raise _cut_short(source, first.position(header).line)
    return without_other_output(first) if first is not source or "mlir_reproducer" in first.text else first
