"""The pipeline from TTIR to final TTGIR for AMD."""

from ttxform.pipeline.config import Config
from ttxform.pipeline.steps import Step, optimizing, optional, step, when
from ttxform.pipeline.ttir import conversion_step
from ttxform.releases import Lowering, Pipeline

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
        *when(config.release.has(Pipeline.CONVERSION_SINKING), step("tritonamdgpu-sink-layout-conversions")),
        optional("tritongpu-fuse-nested-loops"),
        step("canonicalize"),
        step("triton-licm"),
        step("canonicalize"),
    ]


def _scheduling_steps(config: Config) -> list[Step]:
    arch, release = config.target.arch, config.release
    copies = arch.startswith(("gfx950", "gfx1250")) and release.has(Pipeline.ASYNC_COPY_BY_DEFAULT)
    async_copy = _setting(config.use_async_copy, copies)
    pingpong = _setting(config.use_block_pingpong, arch == "gfx942" or (arch == "gfx950" and async_copy))
    is_rdna = arch.startswith(("gfx110", "gfx115", "gfx117", "gfx120"))
    transposes = is_rdna and release.has(Pipeline.RDNA_IN_THREAD_TRANSPOSE)
    return [
        *when(release.has(Pipeline.TDM_ENCODINGS), step("tritonamdgpu-optimize-descriptor-encoding")),
        optional("tritonamdgpu-schedule-loops", num_stages=config.stages),
        optional(
            "tritonamdgpu-pipeline", use_async_copy=async_copy, use_pingpong=pingpong, exact_guards=True
        ),
        *when(async_copy, step("tritonamdgpu-coalesce-async-copy", gfx_arch=arch)),
        *when(release.has(Pipeline.TDM_COPIES), step("tritonamdgpu-convert-tensor-ops")),
        step("canonicalize"),
        *when(
            release.has(Pipeline.SCHEDULE_HINTS) and "attention" in config.schedule_hint.split(","),
            optional("triton-amdgpu-insert-instruction-sched-hints", variant="attention"),
        ),
        _REMOVE_CONVERSIONS,
        step("tritongpu-reduce-data-duplication"),
        *optimizing(
            config.optimize and config.target.has_transposing_lds_reads, optional("ttx-amd-transpose-reads")
        ),
        *optimizing(config.optimize and async_copy, optional("ttx-amd-pad-lds"), _REMOVE_CONVERSIONS),
        *when(
            _setting(config.use_in_thread_transpose, arch == "gfx942" or transposes),
            optional("tritonamdgpu-in-thread-transpose"),
            _REMOVE_CONVERSIONS,
        ),
        optional(
            "tritonamdgpu-move-up-prologue-loads"
            if release.has(Pipeline.PROLOGUE_LOAD_HOISTING)
            else "tritonamdgpu-reorder-instructions"
        ),
        *when(
            pingpong and config.stages > 1, optional("tritonamdgpu-block-pingpong", num_stages=config.stages)
        ),
    ]


def _finishing_steps(config: Config) -> list[Step]:
    arch, release = config.target.arch, config.release
    lowers_atomics = release.has(Lowering.GFX11_BUFFER_ATOMICS) or not arch.startswith("gfx11")
    return [
        *optimizing(config.optimize, optional("ttx-defer-reductions")),
        *when(
            config.use_buffer_ops or config.force_buffer_ops,
            step("tritonamdgpu-canonicalize-pointers"),
            step("canonicalize"),
            step(
                "tritonamdgpu-convert-buffer-ops",
                gfx_arch=arch,
                allow_buffer_atomics=config.use_buffer_atomics and lowers_atomics,
                analyze_small_tensor_ofst=config.buffer_ops_analyze_small_tensor_range,
                signed_offsets=not config.force_buffer_ops,
            ),
            *when(
                release.has(Pipeline.BUFFER_POINTER_STEPS), optional("tritonamdgpu-optimize-buffer-op-ptr")
            ),
        ),
        step("tritonamdgpu-fold-true-cmpi"),
        *when(release.has(Pipeline.IF_COMBINING), optional("tritonamdgpu-prepare-if-combining")),
        step("canonicalize"),
        step("cse"),
        step("symbol-dce"),
        optional("ttx-drop-barriers"),
        *when(config.sched_strategy, step("ttx-amd-schedule-hint", strategy=config.sched_strategy)),
    ]
