"""Tells what became of each kernel: a warning, saved IR, and a line for the summary of `exec`.

The outcome is kept in the kernel's metadata, so one found in Triton's cache is reported as well.
"""

import json
import warnings
from collections import Counter
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Any

from ttxform.errors import TtxformWarning
from ttxform.jit.settings import Settings

OUTCOME, FAILURE = "ttxform", "ttxform_failure"
_SAVED_STAGES = ("source", "ttir", "ttgir")


class Outcome(StrEnum):
    HANDLED = "handled"
    SKIPPED = "skipped"
    FELL_BACK = "fell back"


class Reporter:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.kernels: list[tuple[str, str]] = []
        self._warned: set[tuple[str, str]] = set()

    def report(self, kernel: Any, from_cache: bool) -> None:
        outcome = getattr(kernel.metadata, OUTCOME, Outcome.SKIPPED)
        self.kernels.append((kernel.name, str(outcome)))
        # A program may outlive `exec`, which removes the log.
        if self.settings.log and Path(self.settings.log).exists():
            with suppress(OSError), open(self.settings.log, "a") as log:
                log.write(json.dumps([kernel.hash, outcome, not from_cache]) + "\n")
        if outcome == Outcome.FELL_BACK:
            failure = getattr(kernel.metadata, FAILURE)
            self.warn_once(kernel.hash, f"ttxform left the kernel '{kernel.name}' to Triton:\n{failure}")
        if self.settings.dump_dir and outcome == Outcome.HANDLED:
            try:
                _save(kernel, self.settings.dump_dir)
            except OSError as failure:
                self.warn_once("", f"ttxform cannot save IR in {self.settings.dump_dir}: {failure.strerror}")

    def warn_once(self, subject: str, message: str) -> None:
        if (subject, message) not in self._warned:
            self._warned.add((subject, message))
            warnings.warn(message, TtxformWarning, stacklevel=2)


def _save(kernel: Any, dump_dir: str) -> None:
    name = kernel.name[:150]
    folder = Path(dump_dir, f"{name}-{kernel.hash[:8]}")
    texts = {stage: kernel.asm[stage] for stage in _SAVED_STAGES if stage in kernel.asm}
    texts["json"] = json.dumps(kernel.metadata._asdict(), default=vars)
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, text in texts.items():
        (folder / f"{name}.{suffix}").write_text(text, "utf-8")


def summary(log: str) -> str:
    records = [json.loads(line) for line in log.splitlines()]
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
