"""Judges many seeds, in several processes, and keeps the cases that someone should look at."""

import json
import multiprocessing
import signal
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ttxform.bridge.wheel import installed_release
from ttxform.devices.device import NoGpu
from ttxform.fuzz.cases import Case, case_for
from ttxform.fuzz.device import IsolatedRunner
from ttxform.fuzz.on_gpu import judge_on_gpu
from ttxform.fuzz.trial import judge
from ttxform.fuzz.verdicts import Ruling, Verdict
from ttxform.pipeline.choices_file import recorded_text
from ttxform.releases import Release
from ttxform.targets import Target
from ttxform.transforms.choices import Recorded, Site

_CASE_SECONDS = 120
_SILENT_SECONDS = 300
"""After so long without a report, the process that had the last seeds must have been killed."""


class _Overdue(BaseException):
    """Not an `Exception`, which the pipeline would take for the crash of a pass."""


class Report(NamedTuple):
    seed: int
    ruling: Ruling
    flags: str
    text: str
    launch: dict[str, Any]
    choices: Mapping[Site, Recorded] = {}

    def save(self, folder: Path) -> str:
        """Returns the command that shows the case to the interpreter."""
        folder.mkdir(parents=True, exist_ok=True)
        source, launch = folder / f"{self.seed}.mlir", folder / f"{self.seed}-{self.ruling.launch}.json"
        command = f"ttxform opt {source} {self.flags} --check-each --launch {launch}"
        if self.choices:
            (choices := folder / f"{self.seed}.jsonl").write_text(recorded_text(self.choices))
            command += f" --choices {choices}"
        notes = [*f"{self.ruling.verdict}: {self.ruling.message}".splitlines(), command]
        source.write_text(self.text + "".join(f"// {line}\n" for line in notes))
        launch.write_text(json.dumps(self.launch))
        return command


_gpu = cache(IsolatedRunner)


def _give_up(*_: Any) -> None:
    raise _Overdue


@dataclass(frozen=True)
class Campaign:
    release: Release
    on_gpu: bool = False
    compile_every: int = 0
    make: Callable[[int, Release, Target | None], Case] = case_for

    def _judge(self, case: Case) -> Ruling:
        if self.on_gpu:
            return judge_on_gpu(case, _gpu())
        can_compile = self.compile_every > 0 and self.release == installed_release()
        return judge(case, can_compile and case.seed % self.compile_every == 0)

    def report(self, seed: int) -> Report:
        case = self.make(seed, self.release, _gpu().target if self.on_gpu else None)
        signal.signal(signal.SIGALRM, _give_up)
        signal.alarm(_CASE_SECONDS)
        try:
            ruling = self._judge(case)
        except _Overdue:
            ruling = Ruling(Verdict.FAILED, f"no verdict after {_CASE_SECONDS} seconds")
        except NoGpu:
            raise
        except Exception:
            ruling = Ruling(Verdict.FAILED, traceback.format_exc(-3))
        finally:
            signal.alarm(0)
        return Report(
            seed, ruling, case.flags, case.kernel.text, case.kernel.launches[ruling.launch], case.choices
        )

    def reports(self, seeds: range, jobs: int, seconds: float | None) -> Iterator[Report]:
        """Yields reports as they are done. When the time is up, cases in progress are dropped."""
        end = None if seconds is None else time.monotonic() + seconds
        with multiprocessing.get_context("fork").Pool(jobs) as pool:
            done = pool.imap_unordered(self.report, seeds)
            for _ in seeds:
                try:
                    yield done.next(_SILENT_SECONDS if end is None else max(end - time.monotonic(), 0))
                except multiprocessing.TimeoutError:
                    return
