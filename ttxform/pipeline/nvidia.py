"""The pipeline from TTIR to final TTGIR for NVIDIA."""

from ttxform.pipeline.config import Config
from ttxform.pipeline.steps import Step, optimizing, optional, step, when
from ttxform.pipeline.ttir import conversion_step
from ttxform.releases import Lowering, Pipeline

_REMOVE_CONVERSIONS = step("tritongpu-remove-layout-conversions")


def nvidia_steps(config: Config) -> list[Step]:
    return [*_layout_steps(config), *_scheduling_steps(config), *_finishing_steps(config)]


def _layout_steps(config: Config) -> list[Step]:
    capability, assigns_cgas = config.target.capability, config.release.has(Pipeline.CGA_ASSIGNMENT)
    return [
        conversion_step(config),
        *when(config.maxnreg, step("ttx-limit-registers", count=config.maxnreg)),
        *when(config.clc, step("triton-nvidia-gpu-to-clc")),
        step("tritongpu-coalesce"),
        step("tritongpu-F32DotTC", emu_tf32=capability >= 80),
        step("triton-nvidia-gpu-assign-cga-layouts" if assigns_cgas else "triton-nvidia-gpu-plan-cta"),
        _REMOVE_CONVERSIONS,
        *when(
            assigns_cgas and config.num_ctas > 1,
            optional("triton-nvidia-gpu-optimize-cta-locality"),
            _REMOVE_CONVERSIONS,
        ),
        step("tritongpu-optimize-thread-locality"),
        step("tritongpu-accelerate-matmul"),
        *when(assigns_cgas, step("triton-nvidia-check-matmul-two-cta")),
        _REMOVE_CONVERSIONS,
        step("tritongpu-optimize-dot-operands", hoist_layout_conversion=capability >= 80),
        step("triton-nvidia-optimize-descriptor-encoding"),
        step("triton-loop-aware-cse"),
        *optimizing(config.optimize and not config.clc, optional("ttx-longest-first")),
    ]


def _scheduling_steps(config: Config) -> list[Step]:
    capability, stages = config.target.capability, config.stages
    if capability < 80:
        return [step("triton-licm")]
    fuse = [optional("tritongpu-fuse-nested-loops"), step("canonicalize"), step("triton-licm")]
    pipeline = optional("tritongpu-pipeline", num_stages=stages, exact_guards=True)
    schedule = [
        *optimizing(
            config.optimize,
            optional("ttx-unbranch-loads", num_stages=stages),
            optional("ttx-fetch-ahead", num_stages=stages),
        ),
        optional("tritongpu-assign-latencies", num_stages=stages),
        optional("tritongpu-schedule-loops"),
    ]
    if capability < 100:
        return [
            *optimizing(
                config.optimize and config.any_warps and capability == 90,
                optional("ttx-specialize-warps", num_stages=stages),
            ),
            *fuse,
            step("canonicalize"),
            step("tritongpu-combine-tensor-select-and-if"),
            optional("nvgpu-warp-specialization", num_stages=stages),
            *optimizing(config.optimize, optional("ttx-skip-masks")),
            *schedule,
            pipeline,
        ]
    return [
        *fuse,
        step("tritongpu-optimize-accumulator-init"),
        optional("tritongpu-hoist-tmem-alloc", post_pipeline=False),
        optional("tritongpu-promote-lhs-to-tmem"),
        *schedule,
        optional("tritongpu-automatic-warp-specialization", num_stages=stages),
        pipeline,
        optional("tritongpu-optimize-partition-warps"),
        step("tritongpu-combine-tensor-select-and-if"),
        optional("tritongpu-hoist-tmem-alloc", post_pipeline=True),
        step("triton-nvidia-gpu-remove-tmem-tokens"),
    ]


def _finishing_steps(config: Config) -> list[Step]:
    capability, release = config.target.capability, config.release
    return [
        step("canonicalize"),
        step("triton-loop-aware-cse"),
        *when(
            capability // 10 == 8 or release.has(Pipeline.PREFETCH_BEYOND_AMPERE),
            optional("tritongpu-prefetch"),
        ),
        step("tritongpu-optimize-dot-operands", hoist_layout_conversion=capability >= 80),
        step("tritongpu-coalesce-async-copy"),
        optional("triton-nvidia-optimize-tmem-layouts"),
        *when(release.has(Pipeline.TMEM_LOAD_REDUCE), optional("triton-nvidia-tmem-load-reduce")),
        *when(capability >= 90, step("triton-nvidia-tma-lowering")),
        *when(
            capability >= 100 and release.has(Pipeline.CLUSTER_LAUNCH_CONTROL),
            step("triton-nvidia-gpu-lower-clc"),
        ),
        _REMOVE_CONVERSIONS,
        *optimizing(
            config.optimize,
            optional("ttx-lay-out-tiles"),
            optional("ttx-assign-layouts", only_for_atomics=True),
            optional("ttx-regroup-softmax"),
            optional("ttx-defer-reductions"),
            optional("ttx-widen-products"),
        ),
        optional("triton-nvidia-interleave-tmem"),
        step("tritongpu-reduce-data-duplication"),
        step("tritongpu-reorder-instructions"),
        step("triton-loop-aware-cse"),
        step("symbol-dce"),
        step("triton-nvidia-gpu-fence-insertion", compute_capability=capability),
        step("triton-nvidia-mma-lowering"),
        *when(
            release.has(Pipeline.MBARRIER_HOISTING),
            optional("triton-nvidia-gpu-hoist-mbarrier-lifecycle", compute_capability=capability),
        ),
        step("sccp"),
        step("cse"),
        step("canonicalize"),
        *when(
            capability == 90 and not release.has(Lowering.INVARIANT_REGISTER_OPERANDS),
            step("ttx-reload-operands"),
        ),
        *when(
            capability == 90 and not release.has(Lowering.SHARED_DESCRIPTORS),
            step("ttx-separate-descriptors"),
        ),
        optional("ttx-drop-barriers"),
        optional("ttx-early-stores"),
        *optimizing(
            config.optimize,
            optional("ttx-batch-loads"),
            optional("ttx-early-loads"),
            optional("ttx-prefetch-loads"),
        ),
        optional("ttx-early-loads", only_scalars=True),
        *when(not config.launch_cooperative_grid, optional("ttx-reserve-registers")),
        *optimizing(config.optimize, optional("ttx-share-fences")),
    ]
