"""Candidates as text, and the file of choices: JSON Lines, a version and then one candidate a line."""

import json
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from ttxform.errors import Position, Source, TtxformError, TtxformWarning, format_diagnostic, suggest
from ttxform.transforms.choices import Candidate, Choices, Recorded, Site
from ttxform.transforms.policy import LIMITS

_HEADER, TUNED_HEADER = {"ttxform_choices": 1}, {"ttxform_tuned": 1}
_FIELDS = {
    "rewrite": (str,),
    "function": (str,),
    "line": (int, type(None)),
    "number": (int,),
    "taken": (bool, type(None)),
    "parameters": (dict,),
}


def _entry(source: Source, number: int, text: str) -> tuple[Any, Position]:
    position = Position(source.name, number, 1, text)
    try:
        return json.loads(text), position
    except (ValueError, RecursionError) as failure:
        position = position._replace(column=getattr(failure, "colno", 1))
        raise TtxformError(f"this is not JSON: {getattr(failure, 'msg', failure)}", position) from None


def is_tuned(source: Source) -> bool:
    """Whether `tune` wrote the file, which then chooses for whole kernels: see `tuned_file.py`."""
    header, position = _entry(source, 1, source.text.partition("\n")[0])
    if header not in (_HEADER, TUNED_HEADER):
        raise TtxformError(f"expected {json.dumps(_HEADER)} or {json.dumps(TUNED_HEADER)}", position)
    return header == TUNED_HEADER


def entries_of(source: Source) -> Iterator[tuple[Any, Position]]:
    """The lines after the first."""
    lines = enumerate(source.text.split("\n"), 1)
    return (_entry(source, number, text) for number, text in lines if number > 1 and text.strip())


def parse_choices(source: Source) -> dict[Site, Recorded]:
    recorded: dict[Site, Recorded] = {}
    for entry, position in entries_of(source):
        entry = {"line": None, "number": 0, "parameters": {}} | (entry if isinstance(entry, dict) else {})
        for key, kinds in _FIELDS.items():
            if key not in entry or type(entry[key]) not in kinds:
                raise TtxformError(f"a choice needs '{key}', of type {kinds[0].__name__}", position)
        site = Site(*(entry[key] for key in Site._fields))
        if site.rewrite not in LIMITS:
            raise TtxformError(f"unknown rewrite '{site.rewrite}'{suggest(site.rewrite, LIMITS)}", position)
        if any(type(value) is not int for value in entry["parameters"].values()):
            raise TtxformError("parameters must be integers", position)
        if site in recorded:
            raise TtxformError("an earlier line chooses for the same candidate", position)
        if entry["taken"] is not None:
            recorded[site] = Recorded(entry["taken"], entry["parameters"], position._replace(line_text=""))
    return recorded


def choices_text(choices: Choices) -> str:
    entries = [
        site._asdict()
        | {"taken": None if found.tried and not found else bool(found)}
        | {"parameters": found.parameters, "verdict": _verdict(found)}
        | {"guard": found.guard, "allowed": found.allowed, "estimates": found.estimates}
        for site, found in choices.candidates.items()
    ]
    return "".join(json.dumps(entry) + "\n" for entry in (_HEADER, *entries))


def recorded_text(recorded: Mapping[Site, Recorded]) -> str:
    entries = [
        site._asdict() | {"taken": x.taken, "parameters": x.parameters} for site, x in recorded.items()
    ]
    return "".join(json.dumps(entry) + "\n" for entry in (_HEADER, *entries))


def _verdict(candidate: Candidate) -> str:
    if candidate.illegal:
        return f"illegal: {candidate.illegal}"
    if candidate.recorded:
        return "taken, as recorded" if candidate else "declined, as recorded"
    return "taken" if candidate else f"declined: {candidate.declined}"


def describe(site: Site, candidate: Candidate) -> str:
    name = " ".join([site.rewrite, *(f"{key}={value}" for key, value in candidate.parameters.items())])
    known = [
        f"{key}={round(value, 2):.10g}" for key, value in candidate.estimates.items() if value is not None
    ]
    lines = [f"{candidate.position or site.function}: {name}: {_verdict(candidate)}"]
    lines += [f"  estimates: {' '.join(known)}"] if known else []
    return "\n".join([*lines, f"  guard: {candidate.guard}"] if candidate and candidate.guard else lines)


def warn_of_unused(choices: Choices) -> None:
    """Warns of each recorded choice that was to be taken and was not, or that matches no candidate."""
    for site, recorded in choices.recorded.items():
        found = choices.candidates.get(site)
        if found is None or (recorded.taken and not found):
            reason = "there is no such candidate" if found is None else found.illegal
            message = format_diagnostic("warning", f"this choice is ignored: {reason}", recorded.position)
            warnings.warn(message, TtxformWarning, stacklevel=2)
