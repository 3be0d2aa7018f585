"""The file of choices that `tune` writes: a line for each kernel, with its best variant."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ttxform.dialects import tt
from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import Position, Source, TtxformError, format_diagnostic, suggest
from ttxform.pipeline.choices_file import TUNED_HEADER, entries_of, is_tuned, parse_choices
from ttxform.pipeline.config import Config
from ttxform.pipeline.variants import COUNTS, MOST_WARPS, OPTIMIZED, PIPELINES, TRITON, Variant, text_digest
from ttxform.syntax.parse import load_source
from ttxform.targets import parse_target
from ttxform.transforms.choices import Recorded, Site
from ttxform.transforms.policy import LIMITS

_FIELDS = {
    "kernel": str,
    "text": str,
    "options": dict,
    "target": str,
    "card": str,
    "release": str,
    "build": dict,
}
_MOST_REGISTERS = 256


def own_options(config: Config) -> dict[str, int]:
    """What tells the builds of one text apart, as in an autotuner's configs."""
    options = {"num_warps": config.num_warps, "num_stages": config.stages, "num_ctas": config.num_ctas}
    return options | ({"maxnreg": config.maxnreg} if config.maxnreg else {})


class Tuned(NamedTuple):
    kernel: str
    text: str
    options: dict[str, int]
    target: str
    card: str
    release: str
    build: Variant
    speedup: float | None = None
    position: Position | None = None

    @property
    def subject(self) -> str:
        """What it chooses for. A file has one line for each."""
        return json.dumps([self.text, self.options, self.target, self.card, self.release], sort_keys=True)

    def why_not(self, text: str, config: Config, cards: Sequence[str]) -> str:
        """Empty if it is for this kernel. `cards` are the machine's GPUs; with none, any card will do."""
        if self.text != text:
            return "it is for another text of the kernel, or other types or constants"
        if self.options != own_options(config):
            return f"it is for {' '.join(f'{name}={value}' for name, value in self.options.items())}"
        if self.release != str(config.release):
            return f"it is for Triton {self.release}, not {config.release}"
        if self.target != str(config.target):
            return f"it is for {self.target}, not {config.target}"
        # A slice of a card has the card's name and more.
        if cards and not any(self.card == card or self.card.startswith(f"{card} MIG") for card in cards):
            return f"it is for the card '{self.card}', not '{cards[0]}'"
        return ""


def find_tuned(
    entries: Sequence[Tuned], module: ModuleOp, config: Config, cards: Sequence[str]
) -> tuple[Tuned | None, str]:
    """The entry for this kernel; or else the nearest one, and why that does not apply."""
    text, names = (
        text_digest(module, config.release),
        {each.sym_name for each in tt.defined_functions(module) if each.is_public},
    )
    near = [
        (entry, entry.why_not(text, config, cards) or entry.build.why_not(module, config))
        for entry in entries
        if entry.text == text or entry.kernel in names
    ]
    return min(near, key=lambda pair: (bool(pair[1]), pair[0].text != text), default=(None, ""))


def _integers(given: Any) -> bool:
    return isinstance(given, dict) and all(type(value) is int for value in given.values())


def parse_variant(build: dict[str, Any]) -> Variant:
    known = ("pipeline", *COUNTS, "constants", "rules")
    if unknown := next((key for key in build if key not in known), None):
        raise TtxformError(f"a build has no '{unknown}'{suggest(unknown, known)}")
    pipeline, constants, rules = build.get("pipeline"), build.get("constants", {}), build.get("rules", {})
    counts = {name: build[name] for name in COUNTS if name in build}
    if pipeline not in PIPELINES:
        raise TtxformError(f"a build's 'pipeline' is one of {', '.join(map(json.dumps, PIPELINES))}")
    if (pipeline == TRITON and len(build) > 1) or (
        pipeline != OPTIMIZED and (constants or "num_warps" in build)
    ):
        raise TtxformError(f'only "{OPTIMIZED}" takes warps and constants, and "{TRITON}" takes nothing')
    if not _integers(counts) or not 0 < counts.get("maxnreg", 1) <= _MOST_REGISTERS:
        raise TtxformError(f"{', '.join(COUNTS)} are integers, the last from 1 to {_MOST_REGISTERS}")
    if counts.get("num_warps", 1) > MOST_WARPS:
        raise TtxformError(f"a program has at most {MOST_WARPS} warps, not {counts['num_warps']}")
    if not _integers(constants) or not all(
        key.isascii() and key.isdigit() and len(key) < 6 for key in constants
    ):
        raise TtxformError("'constants' gives integers by the number of their argument")
    if not isinstance(rules, dict) or not all(
        type(rule) is bool or _integers(rule) for rule in rules.values()
    ):
        raise TtxformError("each of the 'rules' is true, false or an object of integers")
    for name, _, number in (key.partition("#") for key in rules):
        if name not in LIMITS or not (number or "1").isdecimal():
            raise TtxformError(f"unknown rewrite '{name}{'#' * bool(number)}{number}'{suggest(name, LIMITS)}")
    return Variant(pipeline, counts, {int(key): value for key, value in constants.items()}, rules)


def parse_tuned(source: Source) -> list[Tuned]:
    found: dict[str, Tuned] = {}
    for entry, position in entries_of(source):
        try:
            for key, kind in _FIELDS.items():
                if not isinstance(entry, dict) or type(entry.get(key)) is not kind:
                    raise TtxformError(f"a choice needs '{key}', of type {kind.__name__}")
            given: dict[str, Any] = {key: entry[key] for key in _FIELDS} | {
                "build": parse_variant(entry["build"])
            }
            tuned = Tuned(**given, speedup=entry.get("speedup"), position=position._replace(line_text=""))
            tuned.build.config(Config(parse_target(tuned.target)))
            if tuned.subject in found:
                raise TtxformError("an earlier line chooses for the same kernel, card and release")
        except TtxformError as failure:
            raise TtxformError(failure.message, position) from None
        found[tuned.subject] = tuned
    return list(found.values())


class ChoicesFile(NamedTuple):
    """Of either kind: for the candidates of one kernel, or tuned."""

    candidates: dict[Site, Recorded] = {}
    kernels: list[Tuned] | None = None
    text: str = ""


def read_choices(path: str | Path) -> ChoicesFile:
    source = load_source(path)
    if is_tuned(source):
        return ChoicesFile({}, parse_tuned(source), source.text)
    return ChoicesFile(parse_choices(source), None, source.text)


def ignored(entry: Tuned, reason: str) -> str:
    return format_diagnostic("note", f"the choice for '{entry.kernel}' is ignored: {reason}", entry.position)


def tuned_text(entries: Iterable[Tuned]) -> str:
    lines = [
        {"kernel": entry.kernel, "speedup": entry.speedup, "build": entry.build.as_json()}
        | {key: getattr(entry, key) for key in _FIELDS if key not in ("kernel", "build")}
        for entry in entries
    ]
    return "".join(json.dumps(line) + "\n" for line in (TUNED_HEADER, *lines))
