"""What `--record`, `--verify` and `--no-gpu` do at each launch of a live program."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from ttxform.bridge.launches import LiveKernel, current_device, is_benchmarking
from ttxform.devices.arguments import Parameter, call_of, flatten
from ttxform.devices.device import Call, Device, LaunchFailed, Loaded, NoGpu
from ttxform.devices.gpu import Gpu
from ttxform.devices.interpreter import Interpreter
from ttxform.jit.recorder import Recorder
from ttxform.jit.report import reason_of
from ttxform.jit.stages import Stages
from ttxform.jit.verifier import Verifier


class LiveLaunch:
    """One launch. Its parts are worked out only if they are asked for."""

    def __init__(
        self, kernel: LiveKernel, grid: Sequence[int], arguments: Sequence[Any], device: Callable[[], Device]
    ) -> None:
        self.kernel, self.grid, self._arguments, self._device = kernel, tuple(grid), arguments, device

    @cached_property
    def device(self) -> Device:
        return self._device()

    @cached_property
    def is_benchmark(self) -> bool:
        return is_benchmarking()

    @cached_property
    def parameters(self) -> list[Parameter]:
        return list(flatten(self.kernel.signature, self._arguments))

    @property
    def names(self) -> list[str]:
        return [parameter.name for parameter in self.parameters]

    @cached_property
    def call(self) -> Call:
        return call_of(self.parameters, self.grid, self.device)


class Watching:
    def __init__(self, stages: Stages) -> None:
        self._settings = settings = stages.recipe.settings
        self._reporter = stages.reporter
        self._recorder = Recorder(settings.record, settings.record_bytes) if settings.record else None
        self._verifier = Verifier(stages.recipe, stages.reporter) if settings.verify else None
        self._devices: dict[tuple[int, int], Device] = {}
        self._loaded: dict[tuple[str, bool, int], Loaded] = {}

    def _device(self, kernel: LiveKernel, stream: int) -> Device:
        index = current_device()
        if not (self._settings.no_gpu or kernel.target.is_nvidia):
            raise NoGpu("ttxform can copy memory only on NVIDIA's GPUs")
        if (index, stream) not in self._devices:
            self._devices[index, stream] = (
                Interpreter(kernel.target) if self._settings.no_gpu else Gpu(index, stream)
            )
        if isinstance(device := self._devices[index, stream], Gpu):
            device.enter_thread()
        return device

    def launch(
        self,
        kernel: LiveKernel,
        grid: Sequence[int],
        stream: int,
        arguments: Sequence[Any],
        proceed: Callable[[], None],
    ) -> None:
        launch = LiveLaunch(kernel, grid, arguments, lambda: self._device(kernel, stream))
        if self._settings.no_gpu and (launch.is_benchmark or not all(grid)):
            return
        if self._recorder and all(grid) and not launch.is_benchmark:
            self._record(self._recorder, launch)
        replacement = self._verifier.replacement(launch) if self._verifier and all(grid) else None
        if replacement is None and not self._settings.no_gpu:
            proceed()
            return
        key = kernel.hash, replacement is None, current_device()
        if key not in self._loaded:
            self._loaded[key] = launch.device.load(replacement or kernel.binary, launch.call)
        try:
            launch.device.bind(self._loaded[key], launch.call)()
        except LaunchFailed as failure:
            failure.notes.append(f"this was in a launch of the kernel '{kernel.name}'")
            raise

    def _record(self, recorder: Recorder, launch: LiveLaunch) -> None:
        kernel = launch.kernel
        try:
            try:
                device = launch.device
            except NoGpu:
                device = None
            call = launch.call if device else call_of(launch.parameters, launch.grid, None)
            recorder.note(kernel, call, launch.names, device)
        except Exception as failure:
            reason = reason_of(failure)
            self._reporter.warn_once(
                kernel.hash, f"ttxform cannot record the kernel '{kernel.name}': {reason}"
            )
