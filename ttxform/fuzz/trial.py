"""One generated kernel through the pipelines: each output verifies, computes the same and compiles."""

from dataclasses import replace
from typing import NamedTuple

from ttxform.bridge.delegate import TritonDelegate
from ttxform.bridge.lowering import lower
from ttxform.bridge.wheel import installed_release
from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import TtxformError
from ttxform.fuzz.kernels import Kernel
from ttxform.interp import Baseline, Verdict
from ttxform.interp.launch_file import parse_launch
from ttxform.pipeline.check_each import CheckEach
from ttxform.pipeline.config import Config
from ttxform.pipeline.runner import Observer, Runner
from ttxform.pipeline.standard import standard_pipeline
from ttxform.releases import NEWEST
from ttxform.syntax.parse import parse_module
from ttxform.targets import parse_target

# The vendors take turns, so that targets an odd number of places apart are of both.
_TARGETS = (
    *("cuda:90", "hip:gfx942", "cuda:80", "hip:gfx950"),
    *("cuda:100", "hip:gfx1100", "cuda:90", "hip:gfx942"),
)
_WARPS = (4, 1, 4, 2, 8)


class Failure(NamedTuple):
    launch: int
    """Which of the kernel's launches shows it."""
    message: str


def configs_for(seed: int) -> list[Config]:
    """An NVIDIA and an AMD target, with and without `-O`. Consecutive seeds put each of these first."""
    targets = [parse_target(_TARGETS[(seed // 2 + shift) % len(_TARGETS)]) for shift in (0, 5)]
    first = Config(targets[0], _WARPS[seed % len(_WARPS)], release=installed_release() or NEWEST)
    odd = seed % 2 == 1
    return [replace(first, target=target, optimize=on) for target in targets for on in (odd, not odd)]


def flags_for(config: Config) -> str:
    return (
        f"--pipeline ttgir --target {config.target} --num-warps={config.num_warps}{' -O' * config.optimize}"
    )


class KernelTrial:
    """Interprets the kernel once, for all the pipelines that are then tried on it."""

    def __init__(self, kernel: Kernel) -> None:
        self._text = kernel.text
        self._launches = [parse_launch(launch) for launch in kernel.launches]
        source = parse_module(kernel.text)
        self._baselines = [Baseline(source, launch, vary=False) for launch in self._launches]

    def failure(self, config: Config, compiles: bool = True) -> Failure | None:
        number = 0
        try:
            result = self._transformed(config)
            for number, baseline in enumerate(self._baselines):
                if (finding := baseline.compare(result)).verdict is not Verdict.SAME:
                    self._transformed(config, CheckEach(self._launches[number]))
                    return Failure(number, str(finding))
            if compiles:
                lower(result, config.target, {"num_stages": config.stages})
        except TtxformError as failure:
            return Failure(number, str(failure))
        return None

    def _transformed(self, config: Config, *observers: Observer) -> ModuleOp:
        module = parse_module(self._text)
        module.release = config.release
        Runner(standard_pipeline("ttgir", config), TritonDelegate(), observers).run(module)
        return module
