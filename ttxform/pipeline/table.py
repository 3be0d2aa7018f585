"""Every built-in pass by its flag, with all that is known of it in one row."""

from collections.abc import Mapping
from typing import NamedTuple


class Row(NamedTuple):
    native: str = ""
    """Our class under `ttxform.transforms`, imported on first use."""
    triton: str = ""
    """The function under `triton._C.libtriton` that adds Triton's pass to a pass manager."""
    options: Mapping[str, str | int | bool] = {}
    """That function's arguments in order, with triton-opt's names and defaults."""
    own_options: tuple[str, ...] = ()
    """Options that only our pass has, and that Triton's runs without."""
    needs_mark: str = ""
    """An attribute without which Triton's pass has nothing to do, so that the hand-over is spared."""
    part_of: str = ""
    """The job that it does together with other passes. If one of them crashes, all are left out."""
    builds_on: str = ""
    """The job without which it is left out too."""
    in_every_release: bool = True
    """False if a pipeline names it even for a release that lacks it. Only our pass can then run there."""
    sets_option: bool = False
    """It carries out a compile option, and changes nothing else."""
    prefers_triton: bool = False
    """Triton's pass does more than ours, which runs only without Triton or with `--in-triton none`."""
    is_costly_repair: bool = False
    """It takes shared memory. Only Triton's own build goes without it, as that is no worse than before."""


# fmt: off
PASSES: dict[str, Row] = {
    # General
    "canonicalize": Row("common.canonicalize:Canonicalize", "passes.common.add_canonicalizer"),
    "inline": Row("common.inline:Inline", "passes.common.add_inliner"),
    "sccp": Row("common.sccp:SCCP", "passes.common.add_sccp"),
    "cse": Row("common.cse:CSE", "passes.common.add_cse"),
    "symbol-dce": Row("common.symbol_dce:SymbolDCE", "passes.common.add_symbol_dce"),
    "loop-invariant-code-motion": Row("common.licm:LoopInvariantCodeMotion", "passes.common.add_licm"),
    # TTIR
    "triton-licm": Row("ttir.licm:TritonLICM", "passes.ttir.add_triton_licm"),
    "triton-loop-unroll": Row("ttir.loop_unroll:LoopUnroll", "passes.ttir.add_loop_unroll"),
    "triton-combine": Row("ttir.combine:Combine", "passes.ttir.add_combine"),
    "triton-rewrite-tensor-descriptor-to-pointer": Row("ttir.descriptor_to_pointer:DescriptorToPointer",
        "passes.ttir.add_rewrite_tensor_descriptor_to_pointer"),
    "triton-reorder-broadcast": Row("ttir.reorder_broadcast:ReorderBroadcast",
        "passes.ttir.add_reorder_broadcast"),
    "triton-loop-aware-cse": Row("ttir.loop_aware_cse:LoopAwareCSE", "passes.ttir.add_loop_aware_cse"),
    "triton-rewrite-tensor-pointer": Row("ttir.rewrite_tensor_pointer:RewriteTensorPointer",
        "passes.ttir.add_rewrite_tensor_pointer", in_every_release=False),
    # Layouts
    "convert-triton-to-tritongpu": Row("ttgir.convert_to_tritongpu:ConvertTritonToTritonGPU",
        "passes.ttir.add_convert_to_ttgpuir",
        {"target": "", "num-warps": 4, "threads-per-warp": 32, "num-ctas": 1}),
    "tritongpu-coalesce": Row("ttgir.coalesce:Coalesce", "passes.ttgpuir.add_coalesce"),
    "tritongpu-remove-layout-conversions": Row("ttgir.remove_layout_conversions:RemoveLayoutConversions",
        "passes.ttgpuir.add_remove_layout_conversions"),
    "tritongpu-optimize-thread-locality": Row("ttgir.optimize_thread_locality:OptimizeThreadLocality",
        "passes.ttgpuir.add_optimize_thread_locality"),
    # Software pipelining
    "tritongpu-fuse-nested-loops": Row("pipelining.fuse_nested_loops:FuseNestedLoops",
        "passes.ttgpuir.add_fuse_nested_loops"),
    "tritongpu-assign-latencies": Row("nvidia.assign_latencies:AssignLatencies",
        "passes.ttgpuir.add_assign_latencies", {"num-stages": 3}, part_of="pipelining"),
    "tritongpu-schedule-loops": Row("nvidia.schedule_loops:ScheduleLoops",
        "passes.ttgpuir.add_schedule_loops", part_of="pipelining"),
    "tritongpu-pipeline": Row("nvidia.pipeline:Pipeline", "passes.ttgpuir.add_pipeline",
        {"num-stages": 3, "dump-intermediate-steps": False}, part_of="pipelining",
        own_options=("exact-guards",)),
    "nvgpu-warp-specialization": Row("specialization.specialize_warps:HopperWarpSpecialization",
        "nvidia.passes.hopper.add_hopper_warpspec", {"num-stages": 3, "dump-intermediate-steps": False},
        needs_mark="tt.warp_specialize", builds_on="pipelining"),
    "tritongpu-prefetch": Row("pipelining.prefetch:Prefetch", "passes.ttgpuir.add_prefetch"),
    # Dots and shared memory
    "tritongpu-F32DotTC": Row("ttgir.f32_dot_tc:F32DotTC", "passes.ttgpuir.add_f32_dot_tc",
        {"emu-tf32": False}),
    "tritongpu-optimize-dot-operands": Row("ttgir.optimize_dot_operands:OptimizeDotOperands",
        "passes.ttgpuir.add_optimize_dot_operands", {"hoist-layout-conversion": True}),
    "tritongpu-reduce-data-duplication": Row("ttgir.reduce_data_duplication:ReduceDataDuplication",
        "passes.ttgpuir.add_reduce_data_duplication"),
    "tritongpu-reorder-instructions": Row("ttgir.reorder_instructions:ReorderInstructions",
        "passes.ttgpuir.add_reorder_instructions"),
    "tritongpu-combine-tensor-select-and-if": Row("ttgir.combine_select_and_if:CombineTensorSelectAndIf",
        "passes.ttgpuir.add_combine_tensor_select_and_if"),
    "tritongpu-optimize-accumulator-init": Row("ttgir.optimize_accumulator_init:OptimizeAccumulatorInit",
        "passes.ttgpuir.add_optimize_accumulator_init"),
    "tritongpu-coalesce-async-copy": Row("ttgir.coalesce_async_copy:CoalesceAsyncCopy",
        "passes.ttgpuir.add_coalesce_async_copy"),
    # NVIDIA
    "tritongpu-accelerate-matmul": Row("nvidia.accelerate_matmul:AccelerateMatmul",
        "passes.ttgpuir.add_accelerate_matmul"),
    "triton-nvidia-check-matmul-two-cta": Row("nvidia.check_matmul_two_cta:CheckMatmulTwoCTA",
        "nvidia.passes.ttnvgpuir.add_check_matmul_two_cta"),
    "triton-nvidia-optimize-descriptor-encoding": Row("nvidia.descriptor_encoding:OptimizeDescriptorEncoding",
        "nvidia.passes.ttnvgpuir.add_optimize_descriptor_encoding"),
    "triton-nvidia-tma-lowering": Row("nvidia.tma_lowering:TMALowering",
        "nvidia.passes.ttnvgpuir.add_tma_lowering"),
    "triton-nvidia-gpu-fence-insertion": Row("nvidia.fence_insertion:FenceInsertion",
        "nvidia.passes.ttnvgpuir.add_fence_insertion", {"compute-capability": 90}),
    "triton-nvidia-gpu-assign-cga-layouts": Row("nvidia.assign_cga_layouts:AssignCGALayouts",
        "nvidia.passes.ttnvgpuir.add_assign_cga_layouts"),
    "triton-nvidia-gpu-optimize-cta-locality": Row("nvidia.optimize_cta_locality:OptimizeCTALocality",
        "nvidia.passes.ttnvgpuir.add_optimize_cta_locality"),
    "triton-nvidia-gpu-plan-cta": Row("nvidia.plan_cta:PlanCTA",
        "nvidia.passes.ttnvgpuir.add_plan_cta"),
    "ttx-limit-registers": Row("ttx.limit_registers:LimitRegisters", sets_option=True),
    # Blackwell
    "tritongpu-hoist-tmem-alloc": Row("nvidia.hoist_tmem_alloc:HoistTMEMAlloc",
        "passes.ttgpuir.add_hoist_tmem_alloc", {"post-pipeline": False}),
    "tritongpu-promote-lhs-to-tmem": Row("nvidia.promote_lhs_to_tmem:PromoteLHSToTMem",
        "nvidia.passes.ttnvgpuir.add_promote_lhs_to_tmem"),
    "triton-nvidia-gpu-remove-tmem-tokens": Row("nvidia.remove_tmem_tokens:RemoveTMEMTokens",
        "nvidia.passes.ttnvgpuir.add_remove_tmem_tokens"),
    "triton-nvidia-optimize-tmem-layouts": Row("nvidia.optimize_tmem_layouts:OptimizeTMemLayouts",
        "nvidia.passes.ttnvgpuir.add_optimize_tmem_layouts"),
    "triton-nvidia-tmem-load-reduce": Row("nvidia.tmem_load_reduce:TMemLoadReduce",
        "nvidia.passes.ttnvgpuir.add_tmem_load_reduce"),
    "triton-nvidia-interleave-tmem": Row("nvidia.interleave_tmem:InterleaveTMem",
        "nvidia.passes.ttnvgpuir.add_interleave_tmem"),
    "triton-nvidia-mma-lowering": Row("nvidia.mma_lowering:MMALowering",
        "nvidia.passes.ttnvgpuir.add_lower_mma"),
    "triton-nvidia-gpu-hoist-mbarrier-lifecycle": Row(
        "nvidia.hoist_mbarrier_lifecycle:HoistMBarrierLifecycle",
        "nvidia.passes.ttnvgpuir.add_hoist_mbarrier_lifecycle", {"compute-capability": 90}),
    "triton-nvidia-gpu-to-clc": Row("nvidia.to_clc:ToCLC",
        "nvidia.passes.ttnvgpuir.add_to_clc"),
    "triton-nvidia-gpu-lower-clc": Row("nvidia.lower_clc:LowerCLC",
        "nvidia.passes.ttnvgpuir.add_lower_clc"),
    "tritongpu-optimize-partition-warps": Row("nvidia.optimize_partition_warps:OptimizePartitionWarps",
        "passes.ttgpuir.add_optimize_partition_warps", part_of="specialization", builds_on="pipelining"),
    # AMD
    "tritonamdgpu-accelerate-matmul": Row("amd.accelerate_matmul:AccelerateMatmul",
        "amd.passes.ttgpuir.add_accelerate_matmul",
        {"gfx-arch": "", "matrix-instruction-size": 0, "kPack": 1}),
    "tritonamdgpu-optimize-epilogue": Row("amd.optimize_epilogue:OptimizeEpilogue",
        "amd.passes.ttgpuir.add_optimize_epilogue"),
    "tritonamdgpu-optimize-dot-operands": Row("amd.optimize_dot_operands:OptimizeDotOperands",
        "amd.passes.ttgpuir.add_optimize_dot_operands", {"gfx-arch": ""}),
    "tritonamdgpu-hoist-layout-conversions": Row("amd.hoist_layout_conversions:HoistLayoutConversions",
        "amd.passes.ttgpuir.add_hoist_layout_conversions"),
    "tritonamdgpu-sink-layout-conversions": Row("amd.sink_layout_conversions:SinkLayoutConversions",
        "amd.passes.ttgpuir.add_sink_layout_conversions", in_every_release=False),
    "tritonamdgpu-canonicalize-pointers": Row("amd.canonicalize_pointers:CanonicalizePointers",
        "amd.passes.ttgpuir.add_canonicalize_pointers"),
    "tritonamdgpu-convert-buffer-ops": Row("amd.convert_buffer_ops:ConvertBufferOps",
        "amd.passes.ttgpuir.add_convert_to_buffer_ops",
        {"gfx-arch": "", "allow-buffer-atomics": True, "analyze-small-tensor-ofst": False},
        own_options=("signed-offsets",)),
    "tritonamdgpu-fold-true-cmpi": Row("amd.fold_true_cmpi:FoldTrueCmpI",
        "amd.passes.ttgpuir.add_fold_true_cmpi"),
    "tritonamdgpu-coalesce-async-copy": Row("amd.coalesce_async_copy:CoalesceAsyncCopy",
        "amd.passes.ttgpuir.add_coalesce_async_copy", {"gfx-arch": ""}),
    "tritonamdgpu-in-thread-transpose": Row("amd.in_thread_transpose:InThreadTranspose",
        "amd.passes.ttgpuir.add_in_thread_transpose"),
    "tritonamdgpu-move-up-prologue-loads": Row("amd.move_up_prologue_loads:MoveUpPrologueLoads",
        "amd.passes.ttgpuir.add_move_up_prologue_loads"),
    "tritonamdgpu-prepare-if-combining": Row("amd.prepare_if_combining:PrepareIfCombining",
        "amd.passes.ttgpuir.add_prepare_if_combining"),
    "tritonamdgpu-reorder-instructions": Row("amd.reorder_instructions:ReorderInstructions",
        "amd.passes.ttgpuir.add_reorder_instructions"),
    "tritonamdgpu-block-pingpong": Row("amd.block_pingpong:BlockPingpong",
        "amd.passes.ttgpuir.add_block_pingpong", {"num-stages": 3},
        builds_on="pipelining"),
    "tritonamdgpu-schedule-loops": Row("amd.schedule_loops:ScheduleLoops",
        "amd.passes.ttgpuir.add_schedule_loops", {"num_stages": 2},
        part_of="pipelining"),
    "tritonamdgpu-pipeline": Row("amd.pipeline:Pipeline",
        "amd.passes.ttgpuir.add_pipeline", {"use_async_copy": False, "use_pingpong": False},
        part_of="pipelining", own_options=("exact-guards",)),
    "tritonamdgpu-convert-tensor-ops": Row("amd.convert_tensor_ops:ConvertTensorOps",
        "amd.passes.ttgpuir.add_convert_to_tensor_ops"),
    "tritonamdgpu-optimize-descriptor-encoding": Row(
        "amd.optimize_descriptor_encoding:OptimizeDescriptorEncoding",
        "amd.passes.ttgpuir.add_optimize_descriptor_encoding"),
    "tritonamdgpu-optimize-buffer-op-ptr": Row("amd.optimize_buffer_op_ptr:OptimizeBufferOpPtr",
        "amd.passes.ttgpuir.add_optimize_buffer_op_ptr"),
    "tritonamdgpu-warp-pipeline": Row("amd.warp_pipeline:WarpPipeline",
        "amd.passes.ttgpuir.add_warp_pipeline"),
    "triton-amdgpu-insert-instruction-sched-hints": Row(
        "amd.instruction_sched_hints:InsertInstructionSchedHints",
        "amd.passes.ttgpuir.insert_instruction_sched_hints", {"variant": "none"}),
    "ttx-amd-force-buffer-ops": Row("amd.force_buffer_ops:ForceBufferOps", sets_option=True),
    "ttx-amd-advance-chained-loads": Row("amd.advance_chained_loads:AdvanceChainedLoads"),
    "ttx-amd-number-warps": Row("amd.number_warps:NumberWarps"),
    "ttx-amd-pad-lds": Row("amd.pad_lds:PadLDS"),
    "ttx-amd-transpose-reads": Row("amd.transpose_reads:TransposeReads"),
    "ttx-amd-schedule-hint": Row("amd.schedule_hint:ScheduleHint", sets_option=True),
    # Block memory hardware
    "ttx-verify-tma": Row("ttx.verify_tma:VerifyTMA"),
    "ttx-legalize-tma": Row("ttx.legalize_tma:LegalizeTMA"),
    "tritonintelgpu-materialize-block-pointer": Row(
        "intel.materialize_block_pointer:MaterializeBlockPointer"),
    # Beyond Triton
    "ttx-fit-release": Row("ttx.fit_release:FitRelease"),
    "ttx-regroup-fp4": Row("ttx.regroup_fp4:RegroupFp4"),
    "ttx-correct-hints": Row("ttx.correct_hints:CorrectHints"),
    "ttx-note-layouts": Row("ttx.note_layouts:NoteLayouts"),
    "ttx-order-accesses": Row("ttx.order_accesses:OrderAccesses"),
    "ttx-drop-barriers": Row("ttx.drop_barriers:DropBarriers"),
    "ttx-simplify-indices": Row("ttx.simplify_indices:SimplifyIndices"),
    "ttx-split-tiles": Row("ttx.split_tiles:SplitTiles"),
    "ttx-shrink-tiles": Row("ttx.shrink_tiles:ShrinkTiles"),
    "ttx-merge-programs": Row("ttx.merge_programs:MergePrograms"),
    "ttx-version-divisions": Row("ttx.version_divisions:VersionDivisions"),
    "ttx-specialize-arguments": Row("ttx.specialize_arguments:SpecializeArguments"),
    "ttx-version-arguments": Row("ttx.version_arguments:VersionArguments"),
    "ttx-version-full-tiles": Row("ttx.version_full_tiles:VersionFullTiles"),
    "ttx-invariant-divisions": Row("ttx.invariant_divisions:InvariantDivisions"),
    "ttx-scalar-bases": Row("ttx.scalar_bases:ScalarBases"),
    "ttx-write-hints": Row("ttx.write_hints:WriteHints"),
    "ttx-spread-gathers": Row("ttx.spread_gathers:SpreadGathers"),
    "ttx-regroup-softmax": Row("ttx.regroup_softmax:RegroupSoftmax"),
    "ttx-widen-products": Row("ttx.widen_products:WidenProducts"),
    "ttx-lay-out-tiles": Row("ttx.lay_out_tiles:LayOutTiles"),
    "ttx-defer-assertions": Row("ttx.defer_assertions:DeferAssertions"),
    "ttx-share-periods": Row("ttx.share_periods:SharePeriods"),
    "ttx-align-rows": Row("ttx.align_rows:AlignRows"),
    "ttx-batch-loads": Row("ttx.batch_loads:BatchLoads"),
    "ttx-early-loads": Row("ttx.early_loads:EarlyLoads"),
    "ttx-count-while-loops": Row("ttx.count_while_loops:CountWhileLoops"),
    "ttx-unbranch-loads": Row("ttx.unbranch_loads:UnbranchLoads"),
    "ttx-limit-stages": Row("ttx.limit_stages:LimitStages"),
    "ttx-fetch-ahead": Row("ttx.fetch_ahead:FetchAhead", builds_on="pipelining"),
    "ttx-select-invariants": Row("ttx.select_invariants:SelectInvariants"),
    "ttx-early-stores": Row("ttx.early_stores:EarlyStores"),
    "ttx-reserve-registers": Row("ttx.reserve_registers:ReserveRegisters"),
    "ttx-share-fences": Row("ttx.share_fences:ShareFences"),
    "ttx-prefetch-loads": Row("ttx.prefetch:PrefetchLoads"),
    "ttx-assign-layouts": Row("ttx.assign_layouts:AssignLayouts"),
    "ttx-fold-scales": Row("ttx.fold_scales:FoldScales"),
    "ttx-skip-masks": Row("ttx.skip_masks:SkipMasks"),
    "ttx-longest-first": Row("ttx.longest_first:LongestFirst"),
    "ttx-specialize-warps": Row("specialization.specialize_warps:SpecializeWarps"),
    "ttx-separate-descriptors": Row("ttx.separate_descriptors:SeparateDescriptors"),
    "ttx-reload-operands": Row("ttx.reload_operands:ReloadOperands", is_costly_repair=True),
    "ttx-defer-reductions": Row("ttx.defer_reductions:DeferReductions"),
    # Gluon
    "gluon-canonicalize": Row("gluon.canonicalize:GluonCanonicalize", "passes.gluon.add_canonicalizer"),
    "gluon-infer-coalesced-encodings": Row("gluon.infer_coalesced_encodings:InferCoalescedEncodings",
        "passes.gluon.add_infer_coalesced_encodings"),
    "gluon-inline": Row("gluon.inline:GluonInline", "passes.gluon.add_inliner"),
    "gluon-resolve-auto-encodings": Row("gluon.resolve_auto_encodings:ResolveAutoEncodings",
        "passes.gluon.add_resolve_auto_encodings"),
    # Triton's where it is installed
    "tritongpu-automatic-warp-specialization": Row(
        "specialization.blackwell.automatic:AutomaticWarpSpecialization",
        "passes.ttgpuir.add_warp_specialize", {"num-stages": 3}, needs_mark="tt.warp_specialize",
        part_of="specialization", builds_on="pipelining", prefers_triton=True),
}
# fmt: on

NATIVE_PASSES = {name: row for name, row in PASSES.items() if row.native}
TRITON_PASSES = {name: row for name, row in PASSES.items() if row.triton}
COSTLY_REPAIRS = {name for name, row in PASSES.items() if row.is_costly_repair}
