"""Tells what became of each kernel: a warning, saved IR, and a line for the summary of `exec`.

The outcome is kept in the kernel's metadata, so one found in Triton's cache is reported as well.
"""

import json
import warnings
from collections import Counter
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


def report_kernel(kernel: Any, settings: Settings, compiled_here: bool) -> None:
    outcome = getattr(kernel.metadata, OUTCOME, Outcome.SKIPPED)
    if outcome == Outcome.FELL_BACK and compiled_here:
        message = f"ttxform left the kernel '{kernel.name}' to Triton:\n{getattr(kernel.metadata, FAILURE)}"
        warnings.warn(message, TtxformWarning, stacklevel=2)
    if settings.dump_dir and outcome == Outcome.HANDLED:
        folder = Path(settings.dump_dir, f"{kernel.name[:150]}-{kernel.hash[:8]}")
        folder.mkdir(parents=True, exist_ok=True)
        for stage in _SAVED_STAGES:
            if stage in kernel.asm:
                (folder / f"{kernel.name[:150]}.{stage}").write_text(kernel.asm[stage])
        metadata = json.dumps(kernel.metadata._asdict(), default=vars)
        (folder / f"{kernel.name[:150]}.json").write_text(metadata)
    # A program may outlive `exec`, which removes the log.
    if settings.log and Path(settings.log).exists():
        with open(settings.log, "a") as log:
            log.write(json.dumps([kernel.hash, outcome, compiled_here]) + "\n")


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
