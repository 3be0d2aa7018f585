"""The pipeline from front-end IR to TTIR, and the step from there to TTGIR."""

from ttxform.pipeline.config import Config
from ttxform.pipeline.steps import Step, optimizing, optional, step, when
from ttxform.releases import Pipeline
from ttxform.targets import Family


def ttir_steps(config: Config) -> list[Step]:
    target = config.target
    launch = {"target": target, "num_warps": config.num_warps, "num_ctas": config.num_ctas}
    as_written = launch | {"num_warps": config.written_for_warps or config.num_warps}
    note = step("ttx-note-layouts", **as_written)
    spread = {"from_one_warp": True} if config.written_for_warps == 1 < config.num_warps else {}
    has_tdm = target.family is Family.GFX1250 and config.release.has(Pipeline.TDM_COPIES)
    has_descriptors = target.capability >= 90 or has_tdm
    return [
        step("inline"),
        step("triton-rewrite-tensor-pointer"),
        *when(not has_descriptors, step("triton-rewrite-tensor-descriptor-to-pointer")),
        step("canonicalize"),
        step("triton-combine"),
        step("triton-reorder-broadcast"),
        step("cse"),
        *when(target.is_amd, step("triton-licm")),
        step("symbol-dce"),
        *when(
            target.capability >= 90,
            *optimizing(config.optimize, optional("ttx-legalize-tma")),
            step("ttx-verify-tma"),
        ),
        step("triton-loop-unroll"),
        # Other warps stay even if -O has to be given up, and so must the order of the accesses.
        *([note] if as_written != launch else optimizing(config.optimize, note)),
        *optimizing(config.optimize, *optimizing_steps(config)),
        step("ttx-correct-hints"),
        step("ttx-order-accesses", **launch, **spread),
    ]


def optimizing_steps(config: Config) -> list[Step]:
    """What `-O` runs on TTIR. Its passes on TTGIR stand in the vendors' tables."""
    sizes = {
        "num_warps": config.num_warps,
        "threads_per_warp": config.target.warp_size,
        "target": config.target,
    }
    merges = config.target.is_nvidia and config.num_ctas == 1 and not config.clc
    # Triton's `plan-cta` stops on an assertion at a second dot, so nothing may be copied before it.
    copies = config.num_ctas == 1 or config.release.has(Pipeline.CGA_ASSIGNMENT)
    values = "/".join(f"{index}:{value}" for index, value in config.argument_values)
    return [
        optional("ttx-limit-stages"),
        *when(config.stages > 1 and config.target.capability >= 80, optional("ttx-count-while-loops")),
        optional("ttx-fold-scales"),
        *when(values and copies, optional("ttx-specialize-arguments", values=values)),
        optional("ttx-shrink-tiles"),
        optional("ttx-defer-assertions"),
        optional("ttx-simplify-indices"),
        optional("ttx-align-rows", **sizes),
        optional("ttx-split-tiles", **sizes),
        *when(merges, optional("ttx-merge-programs", **sizes)),
        *when(copies, optional("ttx-version-divisions", **sizes), optional("ttx-version-arguments", **sizes)),
        step("canonicalize"),
        *when(copies, optional("ttx-version-full-tiles", **sizes)),
        optional("ttx-invariant-divisions", **sizes),
        step("canonicalize"),
        step("cse"),
        optional("ttx-share-periods", **sizes),
        optional("ttx-write-hints", **sizes),
        optional("ttx-spread-gathers", **sizes),
    ]


def conversion_step(config: Config) -> Step:
    return step(
        "convert-triton-to-tritongpu",
        target=config.target,
        num_warps=config.num_warps,
        threads_per_warp=config.target.warp_size,
        num_ctas=config.num_ctas,
    )
