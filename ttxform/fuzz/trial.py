"""One generated kernel through one pipeline: the output verifies, computes the same and compiles."""

from typing import NamedTuple

from ttxform.bridge.delegate import TritonDelegate
from ttxform.bridge.lowering import lower
from ttxform.dialects.builtin import ModuleOp
from ttxform.errors import TtxformError
from ttxform.fuzz.kernels import Kernel
from ttxform.interp import Baseline, Verdict
from ttxform.interp.launch_file import parse_launch
from ttxform.pipeline.check_each import CheckEach
from ttxform.pipeline.config import Config
from ttxform.pipeline.runner import Observer, Runner
from ttxform.pipeline.standard import standard_pipeline
from ttxform.syntax.parse import parse_module
from ttxform.targets import parse_target

TARGETS = (
    "cuda:90",
    "hip:gfx942",
    "cuda:80",
    "hip:gfx950",
    "cuda:100",
    "hip:gfx1100",
    "cuda:90",
    "hip:gfx942",
)


class Failure(NamedTuple):
    launch: int
    """Which of the kernel's launches shows it."""
    message: str


def config_for(seed: int) -> Config:
    """Consecutive seeds cover each target with and without `-O`, at several numbers of warps."""
    warps = (4, 1, 4, 2, 8)[seed % 5]
    return Config(parse_target(TARGETS[seed // 2 % len(TARGETS)]), warps, optimize=seed % 2 == 1)


def flags_for(config: Config) -> str:
    return (
        f"--pipeline ttgir --target {config.target} --num-warps={config.num_warps}{' -O' * config.optimize}"
    )


def try_kernel(kernel: Kernel, config: Config, compiles: bool = True) -> Failure | None:
    def transformed(*observers: Observer) -> ModuleOp:
        module = parse_module(kernel.text)
        Runner(standard_pipeline("ttgir", config), TritonDelegate(), observers).run(module)
        return module

    number = 0
    try:
        launches = [parse_launch(launch) for launch in kernel.launches]
        source, result = parse_module(kernel.text), transformed()
        for number, launch in enumerate(launches):
            if (finding := Baseline(source, launch, vary=False).compare(result)).verdict is not Verdict.SAME:
                transformed(CheckEach(launch))
                return Failure(number, str(finding))
        if compiles:
            lower(result, config.target, {"num_stages": config.stages})
    except TtxformError as failure:
        return Failure(number, str(failure))
    return None
