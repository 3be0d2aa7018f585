"""What a seed stands for: a kernel, and the pipeline that it goes through."""

from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import NamedTuple

from ttxform.bridge.wheel import installed_release
from ttxform.fuzz import attention, dense, idioms, kernels, loops, matmuls, rare, specialized
from ttxform.fuzz.parameters import Kernel
from ttxform.pipeline.config import Config
from ttxform.releases import Release
from ttxform.targets import Target, parse_target
from ttxform.transforms.choices import Recorded, Site

_KINDS = {"dense": 87, "matmul": 9, "large matmul": 1, "long": 3}
_TARGETS = {"cuda:90": 70, "cuda:80": 7, "cuda:100": 7, "hip:gfx942": 10, "hip:gfx950": 3, "hip:gfx1100": 3}
_MATMUL_TARGETS = _TARGETS | {"cuda:90": 40, "cuda:80": 10, "cuda:100": 10, "hip:gfx942": 30, "hip:gfx950": 7}
_LOOP_TARGETS = {"cuda:90": 8, "cuda:80": 2, "cuda:100": 3, "cuda:120": 1}
_LOOP_TARGETS |= {"hip:gfx942": 2.5, "hip:gfx950": 2.5, "hip:gfx90a": 0.5, "hip:gfx1100": 0.5}
_RARE_KINDS = {"handover": 1, "fma": 0.3, "saturation": 0.3, "exchange": 1, "poll": 1, "hint": 0.3}
_RARE_KINDS |= {"cooperative": 0.3, "setting": 0.7}
_RARE_KINDS |= idioms.SHARES
"""Of a hundred dense kernels, so many give way to each."""
_RARE_ON_GPU = ("handover", "fma", "saturation", *idioms.SHARES)
"""The others may race, spin, or make Triton abort."""
_ATTENTION = 0.012
"""Its share of the dense kernels that remain."""


class _Setting(NamedTuple):
    """One under which a matmul gets other instructions."""

    target: str
    switch: str | None = None
    scalar: str | None = None
    schedule_hint: str = "none"


_SETTINGS = (
    _Setting("cuda:90", switch="DISABLE_MMA_V3"),
    _Setting("cuda:100", switch="DISABLE_MMA_V5"),
    _Setting("cuda:103", scalar="i8"),
    _Setting("cuda:110", scalar="i8"),
    _Setting("hip:gfx942", schedule_hint="attention"),
    _Setting("hip:gfx1250"),
    _Setting("hip:gfx1250-strict"),
)


class Case(NamedTuple):
    seed: int
    kind: str
    kernel: Kernel
    config: Config
    release: Release
    """That the output is for. The passes that are not native run in the installed one."""
    switch: str | None = None
    """One of Triton's environment variables, which is set for both builds."""
    choices: Mapping[Site, Recorded] = {}
    """Those that override the policy."""

    @property
    def flags(self) -> str:
        """For `ttxform opt`."""
        config = self.config
        sizes = f"--num-warps={config.num_warps} --num-stages={config.stages} --num-ctas={config.num_ctas}"
        return (
            f"--pipeline ttgir --target {config.target} {sizes} --triton-release {self.release}"
            + " -O" * config.optimize
            + " --any-warps" * config.any_warps
            + " --launch-cooperative-grid" * config.launch_cooperative_grid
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
        return _dense_or_rare(seed, config, release, gpu is not None)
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


def loop_case_for(seed: int, release: Release, gpu: Target | None = None) -> Case:
    """Makes a seed's case among the small loops for the pipeliners. A third have `-O`; on a `gpu`, all."""
    random = Random(f"loop {seed}")
    target = parse_target(*random.choices(list(_LOOP_TARGETS), list(_LOOP_TARGETS.values())))
    config = Config(
        gpu or target,
        random.choice([1, 2, 4, 4, 4, 4]),
        num_stages=random.choice([1, 2, 2, 3, 3, 3, 4, 4, 5]),
        optimize=random.random() < 1 / 3 or gpu is not None,
        release=installed_release() or release,
    )
    return Case(seed, "loop", loops.generate(seed, config), config, release)


def specialized_case(seed: int, release: Release, gpu: Target | None = None) -> Case:
    """A seed's case in the campaign for warp specialization."""
    target, warps = gpu or parse_target("cuda:90"), Random(f"specialized {seed}").choice([4, 8])
    config = Config(target, warps, optimize=True, any_warps=True, release=installed_release() or release)
    choices = specialized.forced_schedule(seed)
    return Case(seed, "specialized", specialized.generate(seed), config, release, choices=choices)


def _dense_or_rare(seed: int, config: Config, release: Release, on_gpu: bool) -> Case:
    """It has random numbers of its own, so a new rare kind leaves the other seeds' kernels as they are."""
    random, target = Random(f"rare {seed}"), config.target
    [kind] = random.choices([*_RARE_KINDS, "dense"], [*_RARE_KINDS.values(), 100 - sum(_RARE_KINDS.values())])
    if (on_gpu and kind not in _RARE_ON_GPU) or (kind == "saturation" and not target.is_nvidia):
        kind = "dense"
    if kind == "dense" and random.random() < _ATTENTION:
        return Case(seed, "attention", attention.generate(seed), replace(config, num_warps=4), release)
    if kind == "setting":
        setting = random.choice(_SETTINGS)
        config = replace(
            config, target=parse_target(setting.target), num_warps=4, schedule_hint=setting.schedule_hint
        )
        kernel = matmuls.generate(seed, config, False, setting.scalar)
        return Case(seed, kind, kernel, config, release, setting.switch)
    if kind == "saturation":
        # With fewer than four warps it is an `mma.sync`. Triton does not ask `wgmma` to saturate.
        config = replace(config, num_warps=min(config.num_warps, 2))
        kernel = matmuls.generate_saturating(seed, config)
    elif kind in ("dense", "cooperative"):
        kernel = dense.generate(seed, config.num_warps, target.warp_size)
    elif kind in idioms.SHARES:
        kernel = idioms.generate(kind, seed, config.num_warps, target.warp_size)
    else:
        kernel = rare.generate(kind, seed, config.num_warps, target.warp_size)
    return Case(seed, kind, kernel, replace(config, launch_cooperative_grid=kind == "cooperative"), release)
