"""The files that `tune` writes: choices, the winners' TTGIR and the plot."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ttxform.bridge.wheel import prefer_installed_release
from ttxform.cli.gains import plot_of
from ttxform.cli.output import echo, is_stream, require_writable, write_file
from ttxform.errors import Source, TtxformError
from ttxform.interp.arrays import find_kernel
from ttxform.pipeline.choices_file import TUNED_HEADER
from ttxform.pipeline.tuned_file import Tuned, own_options, read_choices, tuned_text
from ttxform.syntax.parse import parse_module
from ttxform.syntax.writer import write_module
from ttxform.tuner.search import TRITONS, Search
from ttxform.tuner.workshop import Workshop


def _earlier(path: Path) -> list[Tuned]:
    """The lines of the file that is to be written. A damaged one is refused, as they would be lost."""
    if (
        is_stream(path)
        or not path.exists()
        or not any(key.encode() in path.read_bytes() for key in TUNED_HEADER)
    ):
        return []
    try:
        return read_choices(path).kernels or []
    except TtxformError as failure:
        failure.notes.append("`tune` keeps this file's other lines: repair it, or remove it")
        raise


def _choices_files(output: Path, flags: Mapping[str, Any]) -> list[Path]:
    return list(filter(None, (None if output.suffix == ".ttgir" else output, flags["save_choices"])))


def check_outputs(output: Path, flags: Mapping[str, Any]) -> None:
    """Finds what would keep the results from being written, before the search has cost its time."""
    for path in filter(None, (output, flags["save_choices"], flags["plot"])):
        require_writable(path)
    if flags["save_ttgir"]:
        require_writable(flags["save_ttgir"], is_folder=True)
    choices = _choices_files(output, flags)
    others = filter(None, (output if output.suffix == ".ttgir" else None, flags["plot"]))
    files = [
        *{path.resolve() for path in choices},
        *(path.resolve() for path in others if not is_stream(path)),
    ]
    if len(set(files)) < len(files):
        raise TtxformError("the choices, the TTGIR and the plot each need a file of their own")
    for path in choices:
        _earlier(path)


def _choices(path: Path, searches: Sequence[Search], card: str) -> str:
    """Keeps the lines that the file already has for other kernels, cards and releases."""
    config = searches[0].subject.config
    here = str(config.target), card, str(config.release)
    entries = {entry.subject: entry for entry in _earlier(path)}
    for search in searches:
        # A kernel that got no share of the budget is left to the flags.
        if (outcome := search.outcome) and len(search.results) > 1:
            subject, speedup = search.subject, round(outcome.triton / outcome.best, 3)
            identity = subject.name, subject.digest, own_options(subject.config)
            entry = Tuned(*identity, *here, outcome.winner, speedup)
            entries[entry.subject] = entry
    return tuned_text(entries.values())


def _ttgir(search: Search, workshop: Workshop) -> str | None:
    """For a kernel that could not be tuned, Triton's own if there is one."""
    if search.outcome:
        return workshop.binary(search.subject, search.outcome.winner)["ttgir"]
    try:
        return None if search.subject.has_layouts else workshop.binary(search.subject, TRITONS)["ttgir"]
    except TtxformError:
        return None


def _renamed(ttgir: str, name: str) -> str:
    module = parse_module(Source(f"<{name}>", ttgir))
    prefer_installed_release(module)
    find_kernel(module).sym_name = name
    return write_module(module)


def write_outputs(
    searches: Sequence[Search], workshop: Workshop, card: str, output: Path, flags: Mapping[str, Any]
) -> bool:
    """Whether there was anything to write."""
    files, folder, is_ttgir = dict[Path, str](), flags["save_ttgir"], output.suffix == ".ttgir"
    for search in searches if folder or is_ttgir else ():
        if text := _ttgir(search, workshop):
            for label, name in search.subject.labels.items() if folder else ():
                files[folder / label.with_suffix(".ttgir")] = (
                    text if name == search.subject.name else _renamed(text, name)
                )
            files |= {output: text} if is_ttgir else {}
    if any(search.outcome for search in searches):
        for path in _choices_files(output, flags):
            files[path] = _choices(path, searches, card)
        files |= {flags["plot"]: plot_of(searches, card)} if flags["plot"] else {}
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, text)
    if files:
        shown = dict.fromkeys(str(folder if folder in path.parents else path) for path in files)
        echo(f"wrote {', '.join(shown)}", err=True)
    return bool(files)
