"""Checks and times builds on the device. It lives in a process of its own, which a build may take down."""

from collections.abc import Sequence
from contextlib import ExitStack
from statistics import fmean
from typing import NamedTuple

from ttxform.bridge.builds import Binary
from ttxform.devices.device import Device, Loaded, ShortOfMemory
from ttxform.devices.gpu import Gpu
from ttxform.devices.interpreter import Interpreter
from ttxform.devices.trial import Trial
from ttxform.errors import TtxformError
from ttxform.interp.launch_file import read_launch
from ttxform.targets import Target
from ttxform.tuner.subjects import TIMED_LAUNCHES, Subject

_KEPT_BYTES = 16 << 30
"""Of other kernels' buffers, so that searches can take turns without setting those up again."""
_SLOW_MICROSECONDS = 2000
"""A launch that takes longer is timed fewer times."""


class Rejected(TtxformError):
    """The build is of no use, but the device is sound."""


class Timed(NamedTuple):
    reference: float
    """Microseconds for one launch of Triton's build, which took turns with the others."""
    times: list[float]
    registers: list[int | None]


class _Setup:
    """A kernel's buffers for each of its timed launches, with the results of Triton's build."""

    def __init__(self, device: Device, subject: Subject, reference: Binary) -> None:
        launches = subject.launches[:TIMED_LAUNCHES]
        self.weights = [count for _, count in launches]
        with ExitStack() as held:
            self.trials = [
                held.enter_context(Trial(device, read_launch(path), subject.types, subject.precision))
                for path, _ in launches
            ]
            self.reference = self.trials[0].load(reference)
            for trial in self.trials:
                trial.expect(self.reference)
                trial.calibrate(self.reference)
                if unsteady := trial.unsteady():
                    raise Rejected(f"Triton's build differs from itself in '{unsteady[0]}'")
            self.slowest = max(trial.time([self.reference], 1)[0] for trial in self.trials)
            self.close = held.pop_all().close

    def check(self, kernel: Loaded) -> None:
        for trial in self.trials:
            if difference := trial.difference(trial.errors(kernel)):
                raise Rejected(f"its results differ: {difference}")


class Bench:
    def __init__(self, interpreted: Target | None) -> None:
        self._device: Device = Interpreter(interpreted) if interpreted else Gpu()
        self._setups: dict[tuple[str, str], _Setup] = {}

    def describe(self) -> tuple[str, str]:
        return str(self._device.target), self._device.card

    def _drop_oldest(self) -> None:
        self._setups.pop(next(iter(self._setups))).close()

    def _setup(self, subject: Subject, reference: Binary) -> _Setup:
        setup = self._setups.pop(subject.identity, None)
        while sum(trial.held_bytes for each in self._setups.values() for trial in each.trials) > _KEPT_BYTES:
            self._drop_oldest()
        while setup is None:
            try:
                setup = _Setup(self._device, subject, reference)
            except ShortOfMemory:
                if not self._setups:
                    raise Rejected("there is no memory for three copies of its buffers") from None
                self._drop_oldest()
        self._setups[subject.identity] = setup
        return setup

    def measure(self, subject: Subject, reference: Binary, binaries: Sequence[Binary], rounds: int) -> Timed:
        """Raises `Rejected` if one of the binaries gives other results."""
        setup = self._setup(subject, reference)
        kernels = [setup.trials[0].load(binary) for binary in binaries]
        for kernel in kernels:
            setup.check(kernel)
        rounds = max(rounds // 4, min(rounds, int(rounds * _SLOW_MICROSECONDS / setup.slowest)))
        each = [trial.time([setup.reference, *kernels], rounds) for trial in setup.trials]
        first, *others = (fmean(times, setup.weights) for times in zip(*each))
        return Timed(first, others, [kernel.registers for kernel in kernels])

    def forget(self, subject: Subject) -> None:
        if setup := self._setups.pop(subject.identity, None):
            setup.close()
