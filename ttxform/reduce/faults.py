"""What a candidate must still do: make a command succeed, or a pass fail."""

import contextlib
import os
import re
import shlex
import signal
import subprocess
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from ttxform.bridge.delegate import TritonDelegate
from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import TtxformError
from ttxform.interp.check import Baseline, Verdict
from ttxform.interp.launch import Launch
from ttxform.pipeline.runner import Runner
from ttxform.pipeline.steps import Step
from ttxform.syntax.parse import parse_module

# What changes in a message as the input shrinks.
_PARTICULARS = re.compile(r"<.*>|%[\w.#-]+|\d+")
_CHANGED = "changes the result"


class CommandTest:
    """The shell command must exit with 0. Each `{}` stands for the file, which else is appended."""

    def __init__(self, command: str, path: Path, seconds: float) -> None:
        self.path, self.seconds = path, seconds
        command = re.sub(r"""'\{\}'|"\{\}\"""", "{}", command if "{}" in command else command + " {}")
        self.command = command.replace("{}", shlex.quote(str(path)))
        self.complaint = ""

    def __call__(self, text: str) -> bool:
        self.path.write_text(text, "utf-8")
        quiet = subprocess.DEVNULL
        # A command that is killed cannot remove its temporary files, so they go beside ours.
        environment = os.environ | {"TMPDIR": str(self.path.parent)}
        process = subprocess.Popen(
            self.command,
            shell=True,
            env=environment,
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
            start_new_session=True,
        )
        try:
            status = process.wait(self.seconds)
            self.complaint = f"the test exits with {status}"
            return status == 0
        except subprocess.TimeoutExpired:
            self.complaint = f"the test takes over {self.seconds:g} s (see --timeout)"
            return False
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


class _TimedOut(BaseException):
    """Not an Exception, or the runner would take it for the pass's own."""


@contextlib.contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def expire(*_: object) -> None:
        raise _TimedOut

    previous = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


class PassTest:
    """The passes must go wrong as they did on the first input."""

    def __init__(self, steps: Sequence[Step], launch: Launch | None, seconds: float) -> None:
        self.runner = Runner(steps, TritonDelegate(save_reproducers=False))
        self.launch, self.seconds = launch, seconds
        self.fault: str | None = None
        self.complaint = "the passes neither fail nor change the result"

    def __call__(self, text: str) -> bool:
        try:
            with _time_limit(self.seconds), warnings.catch_warnings(action="ignore"):
                fault = self._fault(text)
        except _TimedOut:
            self.complaint = f"the passes take over {self.seconds:g} s (see --timeout)"
            return False
        self.fault = self.fault or fault
        return fault is not None and _PARTICULARS.sub("", fault) == _PARTICULARS.sub("", self.fault or "")

    def _fault(self, text: str) -> str | None:
        module = parse_module(text, allow_unregistered=True)
        try:
            self.runner.run(module)
        except TtxformError as failure:
            return failure.message
        return _CHANGED if self.fault in (None, _CHANGED) and self._differs(text, module) else None

    def _differs(self, text: str, module: ModuleOp) -> bool:
        try:
            finding = Baseline(parse_module(text, allow_unregistered=True), self.launch).compare(module)
        except TtxformError:
            if self.fault is None:
                raise
            return False
        self.complaint = f"the passes do not fail, and the interpreter says: {finding}"
        return finding.verdict is Verdict.DIFFERENT
