"""The pipeline from TTIR to final TTGIR for AMD."""

from ttxform.pipeline.config import Config
from ttxform.pipeline.steps import Step, optional, step, when
from ttxform.pipeline.ttir import conversion_step
from ttxform.releases import Release

_REMOVE_CONVERSIONS = step("tritongpu-remove-layout-conversions")


def _setting(given: bool | None, default: bool) -> bool:
    return default if given is None else given


def amd_steps(config: Config) -> list[Step]:
    return [*_layout_steps(config), *_scheduling_steps(config), *_finishing_steps(config)]


def _layout_steps(config: Config) -> list[Step]:
    arch = config.target.arch
    return [
        *when(config.force_buffer_ops, step("ttx-amd-force-buffer-ops")),
        conversion_step(config),
        step("tritongpu-coalesce"),
        step("tritongpu-F32DotTC", emu_tf32=False),
        _REMOVE_CONVERSIONS,
        step("tritongpu-optimize-thread-locality"),
        step(
            "tritonamdgpu-accelerate-matmul",
            gfx_arch=arch,
            matrix_instruction_size=config.matrix_instr_nonkdim,
            kPack=config.kpack,
        ),
        _REMOVE_CONVERSIONS,
        step("tritonamdgpu-optimize-epilogue"),
        step("tritonamdgpu-optimize-dot-operands", gfx_arch=arch),
        step("tritonamdgpu-hoist-layout-conversions"),
        step("tritonamdgpu-sink-layout-conversions"),
        optional("tritongpu-fuse-nested-loops"),
        step("canonicalize"),
        step("triton-licm"),
        step("canonicalize"),
    ]


def _scheduling_steps(config: Config) -> list[Step]:
    arch, release = config.target.arch, config.release
    async_copy = _setting(config.use_async_copy, arch in ("gfx950", "gfx1250") and release >= Release.V3_8)
    pingpong = _setting(config.use_block_pingpong, arch == "gfx942" or (arch == "gfx950" and async_copy))
    transposes = arch.startswith(("gfx110", "gfx115", "gfx117", "gfx120")) and release >= Release.V3_8
    return [
        step("ttx-select-invariants"),
        *when(release >= Release.V3_8, step("tritonamdgpu-optimize-descriptor-encoding")),
        optional("tritonamdgpu-schedule-loops", num_stages=config.stages),
        optional("tritonamdgpu-pipeline", use_async_copy=async_copy, use_pingpong=pingpong),
        *when(async_copy, step("tritonamdgpu-coalesce-async-copy", gfx_arch=arch)),
        *when(release >= Release.V3_7, step("tritonamdgpu-convert-tensor-ops")),
        step("canonicalize"),
        _REMOVE_CONVERSIONS,
        step("tritongpu-reduce-data-duplication"),
        *when(config.optimize and config.target.has_transposing_lds_reads, step("ttx-amd-transpose-reads")),
        *when(config.optimize and async_copy, step("ttx-amd-pad-lds"), _REMOVE_CONVERSIONS),
        *when(
            _setting(config.use_in_thread_transpose, arch == "gfx942" or transposes),
            optional("tritonamdgpu-in-thread-transpose"),
            _REMOVE_CONVERSIONS,
        ),
        optional(
            "tritonamdgpu-move-up-prologue-loads"
            if release >= Release.V3_7
            else "tritonamdgpu-reorder-instructions"
        ),
        *when(
            pingpong and config.stages > 1, optional("tritonamdgpu-block-pingpong", num_stages=config.stages)
        ),
    ]


def _finishing_steps(config: Config) -> list[Step]:
    lowers_atomics = config.release >= Release.V3_9 or not config.target.arch.startswith("gfx11")
    return [
        *when(config.optimize, step("ttx-defer-reductions")),
        *when(
            config.use_buffer_ops or config.force_buffer_ops,
            step("tritonamdgpu-canonicalize-pointers"),
            step("canonicalize"),
            step(
                "tritonamdgpu-convert-buffer-ops",
                gfx_arch=config.target.arch,
                allow_buffer_atomics=config.use_buffer_atomics and lowers_atomics,
                analyze_small_tensor_ofst=config.buffer_ops_analyze_small_tensor_range,
            ),
            *when(config.release >= Release.V3_8, optional("tritonamdgpu-optimize-buffer-op-ptr")),
        ),
        step("tritonamdgpu-fold-true-cmpi"),
        *when(config.release >= Release.V3_7, optional("tritonamdgpu-prepare-if-combining")),
        step("canonicalize"),
        step("cse"),
        step("symbol-dce"),
        *when(config.sched_strategy, step("ttx-amd-schedule-hint", strategy=config.sched_strategy)),
    ]
