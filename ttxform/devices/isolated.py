"""An object in a child process of its own, so that a fault or a hang in one of its methods ends only that."""

import os
import pickle
import select
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ttxform.errors import TtxformError

_START_SECONDS = 120
_ORPHAN_SECONDS = 10
"""Past a call's limit, the child ends itself: its parent would have, unless that is gone."""


class Lost(TtxformError):
    """The process died or was too slow. The next call starts another, with a new object."""


class Isolated:
    def __init__(self, kind: Callable[..., Any], *arguments: Any) -> None:
        """The object is `kind(*arguments)`. All that goes to it and comes back is pickled."""
        self._recipe = kind, arguments
        self._process: Any = None
        self._is_closed = False

    def close(self) -> None:
        """Stops it for good."""
        self._is_closed = True
        self.stop()

    def start(self) -> None:
        if self._is_closed:
            raise Lost("the work was stopped")
        if self._process is None:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ
                | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "TTXFORM_SETTINGS": ""},
                start_new_session=True,
            )
            try:
                self._ask(self._recipe, _START_SECONDS)
            except BaseException:
                self.stop()
                raise

    def call(self, method: str, *arguments: Any, seconds: float) -> Any:
        """Raises the method's `TtxformError`, or `Lost`."""
        self.start()
        return self._ask((method, arguments), seconds)

    def _ask(self, request: tuple[Any, Any], seconds: float) -> Any:
        process = self._process
        try:
            pickle.dump((*request, seconds), process.stdin)
            process.stdin.flush()
            if not select.select([process.stdout], [], [], seconds)[0]:
                raise Lost(f"no end after {seconds:.0f} seconds")
            failure, answer = pickle.load(process.stdout)
        except BaseException as stop:
            self.stop()
            if isinstance(stop, (EOFError, OSError, ValueError, AttributeError, pickle.UnpicklingError)):
                raise Lost("its process died") from None
            raise
        if failure:
            raise failure(*answer)
        return answer

    def stop(self) -> None:
        """Ends the process with all that it started. Another thread may be in a call."""
        process, self._process = self._process, None
        if process is not None:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            for pipe in (process.stdin, process.stdout):
                with suppress(OSError):
                    pipe.close()


def serve() -> None:
    answers, subject = os.fdopen(os.dup(1), "wb"), None
    os.dup2(2, 1)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.setrecursionlimit(5_000)
    while sys.stdin.buffer.peek():  # pyright: ignore[reportAttributeAccessIssue]
        name, arguments, seconds = pickle.load(sys.stdin.buffer)
        signal.alarm(int(seconds) + _ORPHAN_SECONDS)
        try:
            if subject is None:
                subject, answer = name(*arguments), (None, None)
            else:
                answer = None, getattr(subject, name)(*arguments)
        except TtxformError as failure:
            answer = type(failure), (failure.message, failure.position, failure.notes)
        except Exception as failure:
            answer = TtxformError, (f"{type(failure).__name__}: {failure}",)
        signal.alarm(0)
        pickle.dump(answer, answers)
        answers.flush()
