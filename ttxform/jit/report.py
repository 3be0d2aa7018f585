"""Tells what became of each kernel: a warning, saved IR, and a line for the summary of `exec`.

The outcome is kept in the kernel's metadata, so one found in Triton's cache is reported as well.
"""

import json
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Any

from ttxform.errors import TtxformError, TtxformWarning, printable
from ttxform.jit.settings import Settings
from ttxform.pipeline.tuned_file import Tuned, ignored

OUTCOME, FAILURE = "ttxform", "ttxform_failure"
CHOICE = "ttxform_choice"
"""The line of the nearest entry in the file of choices, then why it does not apply if it does not."""
_SAVED_STAGES = ("source", "ttir", "ttgir")


class Outcome(StrEnum):
    HANDLED = "handled"
    SKIPPED = "skipped"
    FELL_BACK = "fell back"


class Verdict(StrEnum):
    """Of `--verify`. A kernel gets the last in this order that any of its launches got."""

    NOT_VERIFIED = "not verified"
    SAME_BITS = "with the same bits"
    ROUNDING = "within rounding"
    DIFFERS = "different"


class Reporter:
    def __init__(self, settings: Settings, choices: Sequence[Tuned] = ()) -> None:
        self.settings = settings
        self._choices = {entry.position.line: entry for entry in choices if entry.position}
        self.kernels: list[tuple[str, str]] = []
        self._warned: set[tuple[str, str]] = set()

    def report(self, kernel: Any, from_cache: bool) -> None:
        outcome = getattr(kernel.metadata, OUTCOME, Outcome.SKIPPED)
        self.kernels.append((kernel.name, str(outcome)))
        self._log("compile", kernel.hash, outcome, not from_cache)
        line, _, why_not = getattr(kernel.metadata, CHOICE, "").partition(" ")
        if line and outcome == Outcome.HANDLED:
            note = why_not and ignored(self._choices[int(line)], why_not)
            # `exec` waits for the end: an autotuner's next config may be the one that the choice is for.
            if self.settings.logs_choices:
                self._log("choice", int(line), note)
            elif note:
                self.warn_once("", note)
        if outcome == Outcome.FELL_BACK:
            failure = getattr(kernel.metadata, FAILURE)
            self.warn_once(kernel.hash, f"ttxform left the kernel '{kernel.name}' to Triton:\n{failure}")
        if self.settings.dump_dir and outcome == Outcome.HANDLED:
            try:
                _save(kernel, self.settings.dump_dir)
            except OSError as failure:
                self.warn_once("", f"ttxform cannot save IR in {self.settings.dump_dir}: {failure.strerror}")

    def verified(self, kernel: Any, verdict: Verdict, reason: str) -> None:
        self._log("verdict", kernel.hash, kernel.name, verdict)
        if verdict is Verdict.DIFFERS:
            message = (
                f"ttxform's build of the kernel '{kernel.name}' differs from Triton's, which is used instead"
            )
            self.warn_once("", f"{message}: {printable(reason)}")
        elif verdict is Verdict.NOT_VERIFIED:
            self.warn_once("", f"a launch of the kernel '{kernel.name}' was not verified: {reason}")

    def _log(self, *record: object) -> None:
        # A program may outlive `exec`, which removes the log.
        if self.settings.log and Path(self.settings.log).exists():
            with suppress(OSError), open(self.settings.log, "a") as log:
                log.write(json.dumps(record) + "\n")

    def warn_once(self, subject: str, message: str) -> None:
        if (subject, message) not in self._warned:
            self._warned.add((subject, message))
            warnings.warn_explicit(message, TtxformWarning, "<ttxform>", 0, __name__)


def reason_of(failure: Exception) -> str:
    if isinstance(failure, TtxformError):
        return failure.message
    return getattr(failure, "strerror", None) or f"{type(failure).__name__}: {failure}"


def _save(kernel: Any, dump_dir: str) -> None:
    name = kernel.name[:150]
    folder = Path(dump_dir, f"{name}-{kernel.hash[:8]}")
    texts = {stage: kernel.asm[stage] for stage in _SAVED_STAGES if stage in kernel.asm}
    texts["json"] = json.dumps(kernel.metadata._asdict(), default=vars)
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, text in texts.items():
        (folder / f"{name}.{suffix}").write_text(text, "utf-8")


def summary(log: str, settings: Settings, choices: Sequence[Tuned] | None) -> str:
    records: dict[str, list[Any]] = defaultdict(list)
    for kind, *record in map(json.loads, log.splitlines()):
        records[kind].append(record)
    lines = [_compiles(records["compile"])]
    if choices is not None:
        applied = {line for line, note in records["choice"] if not note}
        notes = {line: note for line, note in sorted(records["choice"]) if line not in applied}
        lines = [*notes.values(), *lines, f"ttxform: applied {len(applied)} of {len(choices)} choices"]
    if settings.verify:
        lines += _verdicts(records["verdict"])
    return "\n".join(lines)


def _verdicts(records: list[Any]) -> list[str]:
    """It names the kernels that differ, since many programs turn warnings off."""
    records = sorted(records, key=lambda record: list(Verdict).index(record[2]))
    worst = {(digest, name): verdict for digest, name, verdict in records}
    counts = Counter(worst.values())
    parts = [f"{counts[each]} {each}" for each in (*list(Verdict)[1:], Verdict.NOT_VERIFIED) if counts[each]]
    names = sorted({f"'{name}'" for (_, name), verdict in worst.items() if verdict == Verdict.DIFFERS})
    lines = [f"ttxform: went back to Triton's build of {', '.join(names)}"] if names else []
    return [*lines, f"ttxform: compared with Triton's builds: {', '.join(parts) or 'no kernel was launched'}"]


def _compiles(records: list[Any]) -> str:
    outcomes = {key: outcome for key, outcome, _ in records}
    counts = Counter(outcomes.values())
    fresh = {key for key, outcome, compiled in records if compiled and outcome == Outcome.HANDLED}
    handled = counts[Outcome.HANDLED]
    parts = [f"ttxform: handled {handled} kernel{'s' * (handled != 1)}"]
    if cached := handled - len(fresh):
        parts[0] += f" ({cached} from the cache)"
    if counts[Outcome.FELL_BACK]:
        parts.append(f"{counts[Outcome.FELL_BACK]} fell back to Triton")
    if counts[Outcome.SKIPPED]:
        parts.append(f"{counts[Outcome.SKIPPED]} left to Triton")
    return ", ".join(parts)
