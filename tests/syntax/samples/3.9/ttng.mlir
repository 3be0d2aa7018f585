#blocked = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1], order = [1, 0]}>
#blocked1 = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [1, 0]}>
#blocked2 = #ttg.blocked<{sizePerThread = [1, 32], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.nvidia_mma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 128, 16]}>
#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
#shared1 = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 32}>
#shared2 = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>
#shared3 = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 8}>
#smem = #ttg.shared_memory
#tmem = #ttng.tensor_memory_encoding<blockM = 128, blockN = 128, colStride = 1>
#tmem_scales = #ttng.tensor_memory_scales_encoding<>
module attributes {"ttg.num-warps" = 4 : i32} {
  tt.func @f(%arg0: i1, %arg1: i32, %arg2: i64, %arg3: !tt.ptr<f32>, %arg4: tensor<32x32xf32, #blocked>, %arg5: tensor<32xi32, #ttg.slice<{dim = 0, parent = #blocked1}>>, %arg6: tensor<128x128xf32, #blocked2>, %arg7: tensor<128x128xf32, #mma>, %arg8: !ttg.memdesc<1xi64, #shared, #smem, mutable>, %arg9: !ttg.memdesc<32x32xf32, #shared1, #smem, mutable>, %arg10: !ttg.memdesc<128x128xf16, #shared2, #smem, mutable>, %arg11: !ttg.memdesc<128x128xf8E4M3FN, #shared3, #smem>, %arg12: !ttg.memdesc<128x4xi8, #tmem_scales, #ttng.tensor_memory>, %arg13: !tt.tensordesc<32x32xf32, #shared1>, %arg14: !tt.tensordesc<1x32xf32, #shared1>) {
    ttng.fence_async_shared {bCluster = false}
    ttng.init_barrier %arg8, 1 : !ttg.memdesc<1xi64, #shared, #smem, mutable>
    ttng.barrier_expect %arg8, 4096, %arg0 : !ttg.memdesc<1xi64, #shared, #smem, mutable>
    ttng.wait_barrier %arg8, %arg1, %arg0 deps %arg9 : !ttg.memdesc<1xi64, #shared, #smem, mutable>, !ttg.memdesc<32x32xf32, #shared1, #smem, mutable>
    ttng.arrive_barrier %arg8, 2, %arg0 : !ttg.memdesc<1xi64, #shared, #smem, mutable>
    ttng.async_copy_mbarrier_arrive %arg8 {noIncrement} : !ttg.memdesc<1xi64, #shared, #smem, mutable>
    ttng.inval_barrier %arg8 : !ttg.memdesc<1xi64, #shared, #smem, mutable>
    ttng.async_tma_copy_global_to_local %arg13[%arg1, %arg1] %arg9, %arg8, %arg0 : !tt.tensordesc<32x32xf32, #shared1>, !ttg.memdesc<1xi64, #shared, #smem, mutable> -> !ttg.memdesc<32x32xf32, #shared1, #smem, mutable>
    ttng.async_tma_copy_local_to_global %arg13[%arg1, %arg1] %arg9 : !tt.tensordesc<32x32xf32, #shared1>, !ttg.memdesc<32x32xf32, #shared1, #smem, mutable>
    ttng.async_tma_reduce add, %arg13[%arg1, %arg1] %arg9 : !tt.tensordesc<32x32xf32, #shared1>, !ttg.memdesc<32x32xf32, #shared1, #smem, mutable>
    ttng.async_tma_store_wait {pendings = 0 : i32, read_only}
    %0 = ub.poison : !ttng.tensordesc_im2col<32x32xf32, #shared1>
    %1 = arith.trunci %arg1 : i32 to i16
    ttng.async_tma_copy_global_to_local %0[%arg1, %arg1, %arg1] offsets = [%1] %arg9, %arg8, %arg0 : !ttng.tensordesc_im2col<32x32xf32, #shared1>, !ttg.memdesc<1xi64, #shared, #smem, mutable> -> !ttg.memdesc<32x32xf32, #shared1, #smem, mutable>
    ttng.async_tma_gather %arg14[%arg5, %arg1] %arg9, %arg8, %arg0 : !tt.tensordesc<1x32xf32, #shared1>, tensor<32xi32, #ttg.slice<{dim = 0, parent = #blocked1}>>, i32, !ttg.memdesc<1xi64, #shared, #smem, mutable>, !ttg.memdesc<32x32xf32, #shared1, #smem, mutable>, i1
    ttng.async_tma_scatter %arg14[%arg5, %arg1] %arg9 : !tt.tensordesc<1x32xf32, #shared1>, tensor<32xi32, #ttg.slice<{dim = 0, parent = #blocked1}>>, i32, !ttg.memdesc<32x32xf32, #shared1, #smem, mutable>
    ttng.tensormap_create %arg3, %arg3, [%arg1, %arg1], [%arg1, %arg1], [%arg2], [%arg1, %arg1] {elem_type = 7 : i32, fill_mode = 0 : i32, interleave_layout = 0 : i32, swizzle_mode = 3 : i32} : (!tt.ptr<f32>, !tt.ptr<f32>, i32, i32, i32, i32, i64, i32, i32) -> ()
    ttng.tensormap_fenceproxy_acquire %arg3 : !tt.ptr<f32>
    %2 = ttng.reinterpret_tensor_descriptor %arg3 : !tt.ptr<f32> to !tt.tensordesc<32x32xf32, #shared1>
    %3 = ttng.warp_group_dot %arg10, %arg10, %arg7, %arg0 {isAsync = true} : !ttg.memdesc<128x128xf16, #shared2, #smem, mutable> * !ttg.memdesc<128x128xf16, #shared2, #smem, mutable> -> tensor<128x128xf32, #mma>
    %4:2 = ttng.warp_group_dot_wait %3, %arg10 {pendings = 0 : i32} : tensor<128x128xf32, #mma>, !ttg.memdesc<128x128xf16, #shared2, #smem, mutable>
    %result, %token = ttng.tmem_alloc %arg6 : (tensor<128x128xf32, #blocked2>) -> (!ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable>, !ttg.async.token)
    %5 = ttng.tmem_store %arg6, %result[%token], %arg0 : tensor<128x128xf32, #blocked2> -> !ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable>
    %6 = ttng.tc_gen5_mma %arg10, %arg10, %result[%5], %arg0, %arg0, %arg8[%arg0] {is_async} : !ttg.memdesc<128x128xf16, #shared2, #smem, mutable>, !ttg.memdesc<128x128xf16, #shared2, #smem, mutable>, !ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable>, !ttg.memdesc<1xi64, #shared, #smem, mutable>
    %result_0, %token_1 = ttng.tmem_load %result[%6] : !ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable> -> tensor<128x128xf32, #blocked2>
    %7 = ttng.tc_gen5_mma_scaled %arg11, %arg11, %result[], %arg12, %arg12, %arg0, %arg0 lhs = e4m3 rhs = e4m3 : !ttg.memdesc<128x128xf8E4M3FN, #shared3, #smem>, !ttg.memdesc<128x128xf8E4M3FN, #shared3, #smem>, !ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable>, !ttg.memdesc<128x4xi8, #tmem_scales, #ttng.tensor_memory>, !ttg.memdesc<128x4xi8, #tmem_scales, #ttng.tensor_memory>
    ttng.tc_gen5_commit %arg8, %arg0 descs %arg10 : !ttg.memdesc<1xi64, #shared, #smem, mutable>, !ttg.memdesc<128x128xf16, #shared2, #smem, mutable>
    ttng.tmem_wait store
    %result_2, %red = ttng.tmem_load %result {abs = true, redOp = #ttng.redOp<max>} : !ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable> -> tensor<128x128xf32, #blocked2>, tensor<128xf32, #ttg.slice<{dim = 1, parent = #blocked2}>>
    %8 = ttng.tmem_subslice %result {offset = 64 : i32} : !ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable> -> !ttg.memdesc<128x64xf32, #tmem, #ttng.tensor_memory, mutable, 128x128>
    %9 = ub.poison : !ttg.memdesc<128x128xf32, #shared1, #smem>
    ttng.tmem_copy %9, %result : !ttg.memdesc<128x128xf32, #shared1, #smem>, !ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable>
    %10 = ttng.packed_arith fma %arg4, %arg4, %arg4 : (tensor<32x32xf32, #blocked>, tensor<32x32xf32, #blocked>, tensor<32x32xf32, #blocked>) -> tensor<32x32xf32, #blocked>
    %11 = ttng.clc_try_cancel_sync : tensor<2xi64>
    %12 = ub.poison : !ttg.memdesc<2xi64, #shared, #smem, mutable>
    ttng.clc_try_cancel %12, %arg8 : !ttg.memdesc<2xi64, #shared, #smem, mutable>, !ttg.memdesc<1xi64, #shared, #smem, mutable>
    %13 = ttng.clc_load_result %12 : !ttg.memdesc<2xi64, #shared, #smem, mutable> -> i128
    %14 = ttng.clc_is_canceled %13 : i128 -> i1
    %15 = ttng.clc_get_program_id %13, y : i128 -> i32
    tt.return
  }
}
