"""Makes SIGTERM and SIGHUP act as Ctrl-C does, so that children and temporary files are cleaned up."""

import signal
import time

# `timeout` signals a process and then its group. The repeat must not cut the clean-up short.
_REPEAT_SECONDS = 2
_received: list[tuple[int, float]] = []


def _interrupt(number: int, _: object) -> None:
    if not _received or time.monotonic() - _received[-1][1] > _REPEAT_SECONDS:
        _received.append((number, time.monotonic()))
        raise KeyboardInterrupt


def interrupt_on(*numbers: int) -> None:
    for number in numbers:
        signal.signal(number, _interrupt)


def catch_signals() -> None:
    """Handles the signals that end a command. Ignored ones, as under `nohup`, stay so."""
    wanted = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
    interrupt_on(*(number for number in wanted if signal.getsignal(number) != signal.SIG_IGN))


def end_as_signalled() -> None:
    """After the clean-up, dies of the SIGTERM or SIGHUP that came, as its sender expects."""
    if _received and (number := _received[0][0]) != signal.SIGINT:
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
