"""Calls into the worker process, which is started on first use and again after a crash."""

import atexit
import os
import pickle
import re
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

_COMPLAINT = re.compile(r"error: (.+)|(Assertion .+|LLVM ERROR: .+)")
_SECONDS_TO_CLEAN_UP = 1


class TritonFailure(Exception):
    """Triton refused the IR or crashed. The message is its complaint."""


class _Worker:
    def __init__(self) -> None:
        self.log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 (it lives as long as the worker)
        self.process: Any = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "TTXFORM_SETTINGS": ""},
        )

    def call(self, name: str, arguments: tuple[Any, ...], folder: str) -> Any:
        """`folder` is for the temporary files."""
        self.log.seek(0)
        self.log.truncate()
        try:
            pickle.dump((name, arguments, folder), self.process.stdin)
            self.process.stdin.flush()
            answer = pickle.load(self.process.stdout)
        except (EOFError, BrokenPipeError):
            self.process.wait()
            answer = None
        if answer is None:
            self.log.seek(0)
            log = self.log.read().decode(errors="replace").strip()
            found = _COMPLAINT.search(log)
            raise TritonFailure(
                (found[1] or found[2] if found else log.rpartition("\n")[2] or "it crashed")[:500]
            )
        return answer

    def stop(self) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_SECONDS_TO_CLEAN_UP)
        self.process.kill()
        self.process.communicate()
        self.log.close()


# Workers that no thread is using. Each thread in a call has its own.
_idle: list[_Worker] = []
_lock = threading.Lock()


def call_triton(name: str, *arguments: Any) -> Any:
    """Runs the function `name` of `worker.py`."""
    with tempfile.TemporaryDirectory(prefix="ttxform-", ignore_cleanup_errors=True) as folder:
        with _lock:
            worker = _idle.pop() if _idle else _Worker()
        try:
            answer = worker.call(name, arguments, folder)
        except BaseException as failure:
            if isinstance(failure, TritonFailure) and worker.process.poll() is None:
                _idle.append(worker)
            else:
                worker.stop()
            raise
    _idle.append(worker)
    return answer


@atexit.register
def stop_workers() -> None:
    while _idle:
        _idle.pop().stop()


def _forget_workers() -> None:
    """Drops the workers after a fork: a child must not talk to its parent's."""
    global _lock
    _lock = threading.Lock()
    _idle.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_workers)
