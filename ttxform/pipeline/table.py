"""The native passes: each flag, and its class under `ttxform.transforms`, imported on first use.

A pass of Triton's that has no row here runs in the installed Triton.
"""

NATIVE_PASSES: dict[str, str] = {
    # General. A row reads "cse": "common.cse:CSE".
    "canonicalize": "common.canonicalize:Canonicalize",
    "inline": "common.inline:Inline",
    "sccp": "common.sccp:SCCP",
    "cse": "common.cse:CSE",
    "symbol-dce": "common.symbol_dce:SymbolDCE",
    "loop-invariant-code-motion": "common.licm:LoopInvariantCodeMotion",
    #
    # TTIR
    "triton-licm": "ttir.licm:TritonLICM",
    "triton-loop-unroll": "ttir.loop_unroll:LoopUnroll",
    "triton-combine": "ttir.combine:Combine",
    "triton-rewrite-tensor-descriptor-to-pointer": "ttir.descriptor_to_pointer:DescriptorToPointer",
    "triton-reorder-broadcast": "ttir.reorder_broadcast:ReorderBroadcast",
    "triton-loop-aware-cse": "ttir.loop_aware_cse:LoopAwareCSE",
    "triton-rewrite-tensor-pointer": "ttir.rewrite_tensor_pointer:RewriteTensorPointer",
    #
    # Layouts
    "convert-triton-to-tritongpu": "ttgir.convert_to_tritongpu:ConvertTritonToTritonGPU",
    "tritongpu-coalesce": "ttgir.coalesce:Coalesce",
    "tritongpu-remove-layout-conversions": "ttgir.remove_layout_conversions:RemoveLayoutConversions",
    "tritongpu-optimize-thread-locality": "ttgir.optimize_thread_locality:OptimizeThreadLocality",
    #
    # Dots and shared memory
    "tritongpu-F32DotTC": "ttgir.f32_dot_tc:F32DotTC",
    "tritongpu-optimize-dot-operands": "ttgir.optimize_dot_operands:OptimizeDotOperands",
    "tritongpu-reduce-data-duplication": "ttgir.reduce_data_duplication:ReduceDataDuplication",
    "tritongpu-reorder-instructions": "ttgir.reorder_instructions:ReorderInstructions",
    "tritongpu-combine-tensor-select-and-if": "ttgir.combine_select_and_if:CombineTensorSelectAndIf",
    "tritongpu-optimize-accumulator-init": "ttgir.optimize_accumulator_init:OptimizeAccumulatorInit",
    "tritongpu-coalesce-async-copy": "ttgir.coalesce_async_copy:CoalesceAsyncCopy",
    #
    # NVIDIA
    "tritongpu-accelerate-matmul": "nvidia.accelerate_matmul:AccelerateMatmul",
    "triton-nvidia-check-matmul-two-cta": "nvidia.check_matmul_two_cta:CheckMatmulTwoCTA",
    "triton-nvidia-optimize-descriptor-encoding": "nvidia.descriptor_encoding:OptimizeDescriptorEncoding",
    "triton-nvidia-tma-lowering": "nvidia.tma_lowering:TMALowering",
    "triton-nvidia-gpu-fence-insertion": "nvidia.fence_insertion:FenceInsertion",
    "ttx-limit-registers": "ttx.limit_registers:LimitRegisters",
    #
    # AMD
    "tritonamdgpu-accelerate-matmul": "amd.accelerate_matmul:AccelerateMatmul",
    "tritonamdgpu-optimize-epilogue": "amd.optimize_epilogue:OptimizeEpilogue",
    "tritonamdgpu-optimize-dot-operands": "amd.optimize_dot_operands:OptimizeDotOperands",
    "tritonamdgpu-hoist-layout-conversions": "amd.hoist_layout_conversions:HoistLayoutConversions",
    "tritonamdgpu-sink-layout-conversions": "amd.sink_layout_conversions:SinkLayoutConversions",
    "tritonamdgpu-canonicalize-pointers": "amd.canonicalize_pointers:CanonicalizePointers",
    "tritonamdgpu-convert-buffer-ops": "amd.convert_buffer_ops:ConvertBufferOps",
    "tritonamdgpu-fold-true-cmpi": "amd.fold_true_cmpi:FoldTrueCmpI",
    "ttx-amd-force-buffer-ops": "amd.force_buffer_ops:ForceBufferOps",
    "ttx-amd-pad-lds": "amd.pad_lds:PadLDS",
    "ttx-amd-transpose-reads": "amd.transpose_reads:TransposeReads",
    "ttx-amd-schedule-hint": "amd.schedule_hint:ScheduleHint",
    #
    # Block memory hardware
    "ttx-verify-tma": "ttx.verify_tma:VerifyTMA",
    "ttx-legalize-tma": "ttx.legalize_tma:LegalizeTMA",
    "tritonintelgpu-materialize-block-pointer": "intel.materialize_block_pointer:MaterializeBlockPointer",
    #
    # Beyond Triton
    "ttx-fit-release": "ttx.fit_release:FitRelease",
    "ttx-correct-hints": "ttx.correct_hints:CorrectHints",
    "ttx-simplify-indices": "ttx.simplify_indices:SimplifyIndices",
    "ttx-split-tiles": "ttx.split_tiles:SplitTiles",
    "ttx-shrink-tiles": "ttx.shrink_tiles:ShrinkTiles",
    "ttx-merge-programs": "ttx.merge_programs:MergePrograms",
    "ttx-version-divisions": "ttx.version_divisions:VersionDivisions",
    "ttx-version-arguments": "ttx.version_arguments:VersionArguments",
    "ttx-version-full-tiles": "ttx.version_full_tiles:VersionFullTiles",
    "ttx-invariant-divisions": "ttx.invariant_divisions:InvariantDivisions",
    "ttx-scalar-bases": "ttx.scalar_bases:ScalarBases",
    "ttx-write-hints": "ttx.write_hints:WriteHints",
    "ttx-spread-gathers": "ttx.spread_gathers:SpreadGathers",
    "ttx-batch-loads": "ttx.batch_loads:BatchLoads",
    "ttx-early-loads": "ttx.early_loads:EarlyLoads",
    "ttx-share-fences": "ttx.share_fences:ShareFences",
    "ttx-prefetch-loads": "ttx.prefetch:PrefetchLoads",
    "ttx-assign-layouts": "ttx.assign_layouts:AssignLayouts",
    "ttx-defer-reductions": "ttx.defer_reductions:DeferReductions",
    #
}
