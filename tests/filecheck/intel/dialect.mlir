// RUN: ttxform opt %s --split-input-file | filecheck %s
// RUN: ttxform opt %s --split-input-file --mlir-print-op-generic | ttxform opt - --split-input-file | filecheck %s

// CHECK: #mma = #ttig.dpas<{repeatCount = 8, systolicDepth = 8, executionSize = 16, opsPerChan = 2, threadsPerWarp = 16, warpsPerCTA = [4, 1], repCluster = [1, 2], A = [8, 16], B = [16, 32], C = [8, 32]}>
// CHECK: #ttig.subgroup_2d_block<{warpsPerCTA = [4, 1], instrShape = [8, 16], numBlocks=2, order=[1, 0], kWidth=1, threadsPerWarp=16}>
// CHECK: #warp = #ttig.warp<{sizePerThread = [8, 2], threadsPerWarp = [1, 16], order = [1, 0]}>
#dpas = #ttig.dpas<{repeatCount = 8, systolicDepth = 8, executionSize = 16, opsPerChan = 2, threadsPerWarp = 16, warpsPerCTA = [4, 1], repCluster = [1, 2]}>
#block = #ttig.subgroup_2d_block<{warpsPerCTA = [4, 1], instrShape = [8, 16], numBlocks=2, order=[1, 0], kWidth=1, threadsPerWarp=16}>
#warp = #ttig.warp<{sizePerThread = [8, 2], threadsPerWarp = [1, 16], order = [1, 0]}>
!pointers = tensor<32x32x!tt.ptr<f16>, #dpas>
!data = tensor<32x32xf16, #dpas>
!a = tensor<32x32xf16, #ttg.dot_op<{opIdx = 0, parent = #dpas, kWidth = 1}>>
!b = tensor<32x32xf16, #ttg.dot_op<{opIdx = 1, parent = #dpas, kWidth = 2}>>
!rows = !tt.tensordesc<1x32xf16>
// CHECK: ttig.min_sg_size = 16 : i32, ttig.support_2d_block_io, ttig.target_arch = "spir64"
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "xpu", "ttg.threads-per-warp" = 16 : i32, ttig.min_sg_size = 16 : i32, ttig.support_2d_block_io, ttig.target_arch = "spir64"} {
  tt.func @ops(%p: !pointers, %m: tensor<32x32xi1, #dpas>, %d: !rows, %i: i32, %base: !tt.ptr<f16>, %r: tensor<32xi32, #ttg.slice<{dim = 1, parent = #dpas}>>, %w: tensor<16x16xf16, #warp>, %a: !a, %b: !b) {
    // CHECK: ttig.prefetch %arg0, %arg1 {cache = 1 : i32, evict = 1 : i32, isVolatile = false} : tensor<32x32x!tt.ptr<f16>, #mma>
    ttig.prefetch %p, %m {cache = 1 : i32, evict = 1 : i32, isVolatile = false} : !pointers
    // CHECK: ttig.descriptor_prefetch %arg2[%arg3, %arg3] cacheModifier = ca evictionPolicy = evict_last : !tt.tensordesc<1x32xf16>
    ttig.descriptor_prefetch %d[%i, %i] evictionPolicy = evict_last cacheModifier = ca : !rows
    // CHECK: %0 = ttig.descriptor_gather %arg2[%arg5, %arg3] : (
    %0 = ttig.descriptor_gather %d[%r, %i] : (!rows, tensor<32xi32, #ttg.slice<{dim = 1, parent = #dpas}>>, i32) -> !data
    // CHECK: ttig.descriptor_scatter %arg2[%arg5, %arg3], %0 :
    ttig.descriptor_scatter %d[%r, %i], %0 : !rows, tensor<32xi32, #ttg.slice<{dim = 1, parent = #dpas}>>, i32, !data
    // CHECK: ttig.2d_block_load %arg4, %arg3, %arg3, %arg3[%arg3, %arg3] {column_major, pad_nan} {my.tag} : !tt.ptr<f16> -> tensor<32x32xf16, #mma1>
    %1 = ttig.2d_block_load %base, %i, %i, %i[%i, %i] {column_major, pad_nan} {my.tag} : !tt.ptr<f16> -> tensor<32x32xf16, #block>
    // CHECK: ttig.2d_block_load_from_ptr %arg0, %arg3, %arg1, %0 {row_major} {base_height = 8 : i32, base_width = 64 : i32} : (
    %2 = ttig.2d_block_load_from_ptr %p, %i, %m, %0 {row_major} {base_height = 8 : i32, base_width = 64 : i32} : (!pointers, i32, tensor<32x32xi1, #dpas>, !data) -> !data
    // CHECK: ttig.extract_desc %arg2[2] : !tt.tensordesc<1x32xf16> -> i64
    %3 = ttig.extract_desc %d[2] : !rows -> i64
    // CHECK: ttig.broadcast %arg6 : tensor<16x16xf16, #warp> -> tensor<32x16xf16, #warp>
    %4 = ttig.broadcast %w : tensor<16x16xf16, #warp> -> tensor<32x16xf16, #warp>
    // CHECK: %5 = ttig.alloc : !tt.ptr<f16, 3>
    %5 = ttig.alloc : !tt.ptr<f16, 3>
    // CHECK: ttig.sub_group_transpose %5, %arg6 : tensor<16x16xf16, #warp>
    %6 = ttig.sub_group_transpose %5, %w : tensor<16x16xf16, #warp>
    // CHECK: tt.dot %arg7, %arg8, %0
    %7 = tt.dot %a, %b, %0 : !a * !b -> !data
    tt.return
  }
}

// -----

// CHECK: #triton_intel_gpu.dpas<{repeatCount = 8,
// CHECK: triton_intel_gpu.prefetch %arg0 {cache = 1 : i32, evict = 1 : i32, isVolatile = false} : !tt.ptr<tensor<32x32xf16, #mma>>
#dpas = #triton_intel_gpu.dpas<{repeatCount = 8, systolicDepth = 8, executionSize = 16, opsPerChan = 2, threadsPerWarp = 16, warpsPerCTA = [4, 1], repCluster = [1, 2]}>
module attributes {"ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 16 : i32, triton_intel_gpu.support_sg_2d_block} {
  tt.func @older(%p: !tt.ptr<tensor<32x32xf16, #dpas>>) {
    triton_intel_gpu.prefetch %p {cache = 1 : i32, evict = 1 : i32, isVolatile = false} : !tt.ptr<tensor<32x32xf16, #dpas>>
    tt.return
  }
}
