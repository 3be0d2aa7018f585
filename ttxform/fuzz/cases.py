"""What a seed stands for: a kernel, and the pipeline that it goes through."""

from dataclasses import replace
from random import Random
from typing import NamedTuple

from ttxform.bridge.wheel import installed_release
from ttxform.fuzz import dense, kernels, matmuls
from ttxform.fuzz.parameters import Kernel
from ttxform.pipeline.config import Config
from ttxform.releases import Release
from ttxform.targets import Target, parse_target

_KINDS = {"dense": 87, "matmul": 9, "large matmul": 1, "long": 3}
_TARGETS = {"cuda:90": 70, "cuda:80": 7, "cuda:100": 7, "hip:gfx942": 10, "hip:gfx950": 3, "hip:gfx1100": 3}
_MATMUL_TARGETS = _TARGETS | {"cuda:90": 40, "cuda:80": 10, "cuda:100": 10, "hip:gfx942": 30, "hip:gfx950": 7}


class Case(NamedTuple):
    seed: int
    kind: str
    kernel: Kernel
    config: Config
    release: Release
    """That the output is for. The passes that are not native run in the installed one."""

    @property
    def flags(self) -> str:
        """For `ttxform opt`."""
        config = self.config
        sizes = f"--num-warps={config.num_warps} --num-stages={config.stages} --num-ctas={config.num_ctas}"
        return (
            f"--pipeline ttgir --target {config.target} {sizes} --triton-release {self.release}"
            + " -O" * config.optimize
        )


def case_for(seed: int, release: Release, gpu: Target | None = None) -> Case:
    """Makes a seed's case. For a `gpu` it has `-O` and no long kernel: those race, and round floats."""
    random = Random(f"case {seed}")
    [kind] = random.choices(list(_KINDS), list(_KINDS.values()))
    kind = "dense" if gpu and kind == "long" else kind
    targets = _MATMUL_TARGETS if kind == "matmul" else _TARGETS
    target = parse_target(*random.choices(list(targets), list(targets.values())))
    optimize, warps = random.random() < 0.88, random.choice([1, 2, 4, 4, 4, 4, 8])
    config = Config(
        gpu or target, warps, optimize=optimize or gpu is not None, release=installed_release() or release
    )
    if kind == "dense":
        return Case(seed, kind, dense.generate(seed, warps, config.target.warp_size), config, release)
    if kind == "long":
        return Case(seed, kind, kernels.generate(seed), config, release)
    stages, paired = random.choice([1, 2, 3, 3, 4, 4, 5]), random.random() < 0.12
    if kind == "large matmul":
        config = replace(config, num_warps=8, num_stages=max(stages, 3), optimize=True)
    else:
        ctas = 2 if paired and config.target.capability == 90 else 1
        config = replace(
            config, num_warps=max(warps, 4) if stages > 2 else warps, num_stages=stages, num_ctas=ctas
        )
    return Case(seed, kind, matmuls.generate(seed, config, kind == "large matmul"), config, release)
