"""The files that `tune` writes: choices, the winners' TTGIR and the plot."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ttxform.cli.gains import plot_of
from ttxform.cli.output import echo, write_file
from ttxform.errors import TtxformError
from ttxform.pipeline.tuned_file import Tuned, own_options, read_choices, tuned_text
from ttxform.tuner.search import TRITONS, Search
from ttxform.tuner.workshop import Workshop


def _choices(path: Path, searches: Sequence[Search], card: str) -> str:
    """Keeps the lines that the file already has for other cards and releases."""
    config = searches[0].subject.config
    here = str(config.target), card, str(config.release)
    try:
        earlier = read_choices(path).kernels if path.is_file() else None
    except TtxformError:
        earlier = None
    entries = [entry for entry in earlier or () if (entry.target, entry.card, entry.release) != here]
    for search in searches:
        # A kernel that got no share of the budget is left to the flags.
        if (outcome := search.outcome) and len(search.results) > 1:
            subject, speedup = search.subject, round(outcome.triton / outcome.best, 3)
            identity = subject.name, subject.digest, own_options(subject.config)
            entries.append(Tuned(*identity, *here, outcome.winner, speedup))
    return tuned_text(entries)


def _ttgir(search: Search, workshop: Workshop) -> str | None:
    """For a kernel that could not be tuned, Triton's own if there is one."""
    if search.outcome:
        return workshop.binary(search.subject, search.outcome.winner)["ttgir"]
    try:
        return None if search.subject.has_layouts else workshop.binary(search.subject, TRITONS)["ttgir"]
    except TtxformError:
        return None


def write_outputs(
    searches: Sequence[Search], workshop: Workshop, card: str, output: Path, flags: Mapping[str, Any]
) -> bool:
    """Whether there was anything to write."""
    files, folder, is_ttgir = dict[Path, str](), flags["save_ttgir"], output.suffix == ".ttgir"
    for search in searches if folder or is_ttgir else ():
        if text := _ttgir(search, workshop):
            files |= {folder / label.with_suffix(".ttgir"): text for label in search.subject.labels if folder}
            files |= {output: text} if is_ttgir else {}
    if any(search.outcome for search in searches):
        for path in filter(None, (None if is_ttgir else output, flags["save_choices"])):
            files[path] = _choices(path, searches, card)
        files |= {flags["plot"]: plot_of(searches, card)} if flags["plot"] else {}
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, text)
    if files:
        shown = dict.fromkeys(str(folder if folder in path.parents else path) for path in files)
        echo(f"wrote {', '.join(shown)}", err=True)
    return bool(files)
