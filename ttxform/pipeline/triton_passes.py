"""The middle-end passes of Triton's wheels, by flag. Not every release has every one."""

from collections.abc import Mapping
from typing import NamedTuple


class Binding(NamedTuple):
    path: str
    """The function under `triton._C.libtriton` that adds the pass to a pass manager."""
    options: Mapping[str, str | int | bool] = {}
    """Its arguments in order, with triton-opt's names and defaults."""


# The pipelines name these whatever the release, so "all" cannot mean them.
NOT_IN_EVERY_RELEASE = ("triton-rewrite-tensor-pointer", "tritonamdgpu-sink-layout-conversions")

TRITON_PASSES = {
    "canonicalize": Binding("passes.common.add_canonicalizer"),
    "convert-triton-to-tritongpu": Binding(
        "passes.ttir.add_convert_to_ttgpuir",
        {"target": "", "num-warps": 4, "threads-per-warp": 32, "num-ctas": 1},
    ),
    "cse": Binding("passes.common.add_cse"),
    "gluon-canonicalize": Binding("passes.gluon.add_canonicalizer"),
    "gluon-infer-coalesced-encodings": Binding("passes.gluon.add_infer_coalesced_encodings"),
    "gluon-inline": Binding("passes.gluon.add_inliner"),
    "gluon-resolve-auto-encodings": Binding("passes.gluon.add_resolve_auto_encodings"),
    "inline": Binding("passes.common.add_inliner"),
    "loop-invariant-code-motion": Binding("passes.common.add_licm"),
    "nvgpu-warp-specialization": Binding(
        "nvidia.passes.hopper.add_hopper_warpspec", {"num-stages": 3, "dump-intermediate-steps": False}
    ),
    "sccp": Binding("passes.common.add_sccp"),
    "symbol-dce": Binding("passes.common.add_symbol_dce"),
    "triton-amdgpu-insert-instruction-sched-hints": Binding(
        "amd.passes.ttgpuir.insert_instruction_sched_hints", {"variant": "none"}
    ),
    "triton-combine": Binding("passes.ttir.add_combine"),
    "triton-licm": Binding("passes.ttir.add_triton_licm"),
    "triton-loop-aware-cse": Binding("passes.ttir.add_loop_aware_cse"),
    "triton-loop-unroll": Binding("passes.ttir.add_loop_unroll"),
    "triton-nvidia-check-matmul-two-cta": Binding("nvidia.passes.ttnvgpuir.add_check_matmul_two_cta"),
    "triton-nvidia-gpu-assign-cga-layouts": Binding("nvidia.passes.ttnvgpuir.add_assign_cga_layouts"),
    "triton-nvidia-gpu-fence-insertion": Binding(
        "nvidia.passes.ttnvgpuir.add_fence_insertion", {"compute-capability": 90}
    ),
    "triton-nvidia-gpu-hoist-mbarrier-lifecycle": Binding(
        "nvidia.passes.ttnvgpuir.add_hoist_mbarrier_lifecycle", {"compute-capability": 90}
    ),
    "triton-nvidia-gpu-lower-clc": Binding("nvidia.passes.ttnvgpuir.add_lower_clc"),
    "triton-nvidia-gpu-optimize-cta-locality": Binding("nvidia.passes.ttnvgpuir.add_optimize_cta_locality"),
    "triton-nvidia-gpu-plan-cta": Binding("nvidia.passes.ttnvgpuir.add_plan_cta"),
    "triton-nvidia-gpu-remove-tmem-tokens": Binding("nvidia.passes.ttnvgpuir.add_remove_tmem_tokens"),
    "triton-nvidia-gpu-to-clc": Binding("nvidia.passes.ttnvgpuir.add_to_clc"),
    "triton-nvidia-interleave-tmem": Binding("nvidia.passes.ttnvgpuir.add_interleave_tmem"),
    "triton-nvidia-mma-lowering": Binding("nvidia.passes.ttnvgpuir.add_lower_mma"),
    "triton-nvidia-optimize-descriptor-encoding": Binding(
        "nvidia.passes.ttnvgpuir.add_optimize_descriptor_encoding"
    ),
    "triton-nvidia-optimize-tmem-layouts": Binding("nvidia.passes.ttnvgpuir.add_optimize_tmem_layouts"),
    "triton-nvidia-tma-lowering": Binding("nvidia.passes.ttnvgpuir.add_tma_lowering"),
    "triton-nvidia-tmem-load-reduce": Binding("nvidia.passes.ttnvgpuir.add_tmem_load_reduce"),
    "triton-reorder-broadcast": Binding("passes.ttir.add_reorder_broadcast"),
    "triton-rewrite-tensor-descriptor-to-pointer": Binding(
        "passes.ttir.add_rewrite_tensor_descriptor_to_pointer"
    ),
    "triton-rewrite-tensor-pointer": Binding("passes.ttir.add_rewrite_tensor_pointer"),
    "tritonamdgpu-accelerate-matmul": Binding(
        "amd.passes.ttgpuir.add_accelerate_matmul", {"gfx-arch": "", "matrix-instruction-size": 0, "kPack": 1}
    ),
    "tritonamdgpu-block-pingpong": Binding("amd.passes.ttgpuir.add_block_pingpong", {"num-stages": 3}),
    "tritonamdgpu-canonicalize-pointers": Binding("amd.passes.ttgpuir.add_canonicalize_pointers"),
    "tritonamdgpu-coalesce-async-copy": Binding(
        "amd.passes.ttgpuir.add_coalesce_async_copy", {"gfx-arch": ""}
    ),
    "tritonamdgpu-convert-buffer-ops": Binding(
        "amd.passes.ttgpuir.add_convert_to_buffer_ops",
        {"gfx-arch": "", "allow-buffer-atomics": True, "analyze-small-tensor-ofst": False},
    ),
    "tritonamdgpu-convert-tensor-ops": Binding("amd.passes.ttgpuir.add_convert_to_tensor_ops"),
    "tritonamdgpu-fold-true-cmpi": Binding("amd.passes.ttgpuir.add_fold_true_cmpi"),
    "tritonamdgpu-hoist-layout-conversions": Binding("amd.passes.ttgpuir.add_hoist_layout_conversions"),
    "tritonamdgpu-in-thread-transpose": Binding("amd.passes.ttgpuir.add_in_thread_transpose"),
    "tritonamdgpu-move-up-prologue-loads": Binding("amd.passes.ttgpuir.add_move_up_prologue_loads"),
    "tritonamdgpu-optimize-buffer-op-ptr": Binding("amd.passes.ttgpuir.add_optimize_buffer_op_ptr"),
    "tritonamdgpu-optimize-descriptor-encoding": Binding(
        "amd.passes.ttgpuir.add_optimize_descriptor_encoding"
    ),
    "tritonamdgpu-optimize-dot-operands": Binding(
        "amd.passes.ttgpuir.add_optimize_dot_operands", {"gfx-arch": ""}
    ),
    "tritonamdgpu-optimize-epilogue": Binding("amd.passes.ttgpuir.add_optimize_epilogue"),
    "tritonamdgpu-pipeline": Binding(
        "amd.passes.ttgpuir.add_pipeline", {"use_async_copy": False, "use_pingpong": False}
    ),
    "tritonamdgpu-prepare-if-combining": Binding("amd.passes.ttgpuir.add_prepare_if_combining"),
    "tritonamdgpu-reorder-instructions": Binding("amd.passes.ttgpuir.add_reorder_instructions"),
    "tritonamdgpu-schedule-loops": Binding("amd.passes.ttgpuir.add_schedule_loops", {"num_stages": 2}),
    "tritonamdgpu-sink-layout-conversions": Binding("amd.passes.ttgpuir.add_sink_layout_conversions"),
    "tritonamdgpu-warp-pipeline": Binding("amd.passes.ttgpuir.add_warp_pipeline"),
    "tritongpu-F32DotTC": Binding("passes.ttgpuir.add_f32_dot_tc", {"emu-tf32": False}),
    "tritongpu-accelerate-matmul": Binding("passes.ttgpuir.add_accelerate_matmul"),
    "tritongpu-assign-latencies": Binding("passes.ttgpuir.add_assign_latencies", {"num-stages": 3}),
    "tritongpu-automatic-warp-specialization": Binding(
        "passes.ttgpuir.add_warp_specialize", {"num-stages": 3}
    ),
    "tritongpu-coalesce": Binding("passes.ttgpuir.add_coalesce"),
    "tritongpu-coalesce-async-copy": Binding("passes.ttgpuir.add_coalesce_async_copy"),
    "tritongpu-combine-tensor-select-and-if": Binding("passes.ttgpuir.add_combine_tensor_select_and_if"),
    "tritongpu-fuse-nested-loops": Binding("passes.ttgpuir.add_fuse_nested_loops"),
    "tritongpu-hoist-tmem-alloc": Binding("passes.ttgpuir.add_hoist_tmem_alloc", {"post-pipeline": False}),
    "tritongpu-optimize-accumulator-init": Binding("passes.ttgpuir.add_optimize_accumulator_init"),
    "tritongpu-optimize-dot-operands": Binding(
        "passes.ttgpuir.add_optimize_dot_operands", {"hoist-layout-conversion": True}
    ),
    "tritongpu-optimize-partition-warps": Binding("passes.ttgpuir.add_optimize_partition_warps"),
    "tritongpu-optimize-thread-locality": Binding("passes.ttgpuir.add_optimize_thread_locality"),
    "tritongpu-pipeline": Binding(
        "passes.ttgpuir.add_pipeline", {"num-stages": 3, "dump-intermediate-steps": False}
    ),
    "tritongpu-prefetch": Binding("passes.ttgpuir.add_prefetch"),
    "tritongpu-promote-lhs-to-tmem": Binding("nvidia.passes.ttnvgpuir.add_promote_lhs_to_tmem"),
    "tritongpu-reduce-data-duplication": Binding("passes.ttgpuir.add_reduce_data_duplication"),
    "tritongpu-remove-layout-conversions": Binding("passes.ttgpuir.add_remove_layout_conversions"),
    "tritongpu-reorder-instructions": Binding("passes.ttgpuir.add_reorder_instructions"),
    "tritongpu-schedule-loops": Binding("passes.ttgpuir.add_schedule_loops"),
}
