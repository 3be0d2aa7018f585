#blocked = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1], order = [1, 0]}>
#blocked1 = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [1, 0]}>
#blocked2 = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1], order = [1, 0]}>
#blocked3 = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1], order = [1, 0]}>
#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
#shared1 = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
#smem = #ttg.shared_memory
module attributes {"ttg.num-warps" = 4 : i32} {
  tt.func @f(%arg0: i1, %arg1: i32, %arg2: f32, %arg3: !tt.ptr<f32>, %arg4: !ttg.async.token, %arg5: tensor<32x32xf32, #blocked>, %arg6: tensor<32x32xbf16, #blocked>, %arg7: tensor<32x32xi32, #blocked>, %arg8: tensor<32x32xi1, #blocked>, %arg9: tensor<32x32x!tt.ptr<f32>, #blocked>, %arg10: tensor<32xi32, #ttg.slice<{dim = 0, parent = #blocked1}>>, %arg11: !ttg.memdesc<32x32xf32, #shared, #smem, mutable>, %arg12: !ttg.memdesc<1xi64, #shared1, #smem, mutable>, %arg13: !tt.tensordesc<32x32xf32, #shared>) {
    %0 = amdg.buffer_load %arg3[%arg7], %arg8, %arg5 stride = %arg1 {contiguity = 2 : i32} : !tt.ptr<f32> -> tensor<32x32xf32, #blocked>
    amdg.cond_barrier %arg0
    %1 = amdg.extract_slice %arg5 [0, 0] : tensor<32x32xf32, #blocked> to tensor<32x32xf32, #blocked>
    %2 = amdg.concat %arg5, %arg5 : tensor<32x32xf32, #blocked>, tensor<32x32xf32, #blocked> -> tensor<64x32xf32, #blocked>
    %3 = amdg.in_thread_transpose %arg5 : tensor<32x32xf32, #blocked> -> tensor<32x32xf32, #blocked>
    %4 = ub.poison : tensor<32x32xf8E5M2, #blocked>
    %5 = amdg.scaled_upcast_fp8 %4 scale %arg6 : tensor<32x32xf8E5M2, #blocked>, tensor<32x32xbf16, #blocked> -> tensor<32x32xbf16, #blocked>
    %6 = ub.poison : tensor<32x1xi8, #blocked2>
    %7 = amdg.scaled_downcast_fp8 %arg5 scale %6 {axis = 1 : i32} : tensor<32x32xf32, #blocked>, tensor<32x1xi8, #blocked2> -> tensor<32x32xf8E4M3FN, #blocked>
    %8 = amdg.scaled_downcast_fp4 %arg5 scale %6 {axis = 1 : i32} : tensor<32x32xf32, #blocked>, tensor<32x1xi8, #blocked2> -> tensor<32x16xi8, #blocked3>
    %9 = amdg.scaled_upcast_fp4 %8 scale %arg6 {axis = 1 : i32} : tensor<32x16xi8, #blocked3>, tensor<32x32xbf16, #blocked> -> tensor<32x32xbf16, #blocked>
    %10 = ub.poison : !llvm.ptr<1>
    %11 = amdg.masked_load %10, %arg0, %arg2, %arg1 cacheModifier = cg volatile true forceNoAlias true : (!llvm.ptr<1>, i1, f32, i32) -> f32
    amdg.masked_store %10, %arg2, %arg0 : !llvm.ptr<1>, f32, i1
    %12 = amdg.update_tensor_descriptor %arg13 add_offsets = [%arg1, %arg1] set_bounds = [%arg1, %arg1] pred = %arg1 : !tt.tensordesc<32x32xf32, #shared>
    amdg.tdm_prefetch %12[%arg1, %arg1], %arg0, speculative = true : !tt.tensordesc<32x32xf32, #shared>
    %13 = amdg.async_tdm_copy_global_to_local %12 into %arg11, barrier = %arg12 {warp_used_hint = 3 : i32} : !tt.tensordesc<32x32xf32, #shared>, !ttg.memdesc<1xi64, #shared1, #smem, mutable> -> !ttg.memdesc<32x32xf32, #shared, #smem, mutable>
    %14 = amdg.async_tdm_copy_local_to_global %12 from %arg11 : !ttg.memdesc<32x32xf32, #shared, #smem, mutable> -> !tt.tensordesc<32x32xf32, #shared>
    %15 = amdg.async_tdm_fused_copy_global_to_local %arg13, %12 into %arg11, %arg11 {warp_used_hints = array<i32: 3, 12>} : !tt.tensordesc<32x32xf32, #shared>, !tt.tensordesc<32x32xf32, #shared> -> !ttg.memdesc<32x32xf32, #shared, #smem, mutable>, !ttg.memdesc<32x32xf32, #shared, #smem, mutable>
    %16 = amdg.async_tdm_gather %arg13[%arg10] to %arg11, barrier = %arg12 : tensor<32xi32, #ttg.slice<{dim = 0, parent = #blocked1}>>, !ttg.memdesc<32x32xf32, #shared, #smem, mutable>, !ttg.memdesc<1xi64, #shared1, #smem, mutable> -> !tt.tensordesc<32x32xf32, #shared>
    %17 = amdg.async_tdm_scatter %arg13[%arg10] from %arg11 : tensor<32xi32, #ttg.slice<{dim = 0, parent = #blocked1}>>, !ttg.memdesc<32x32xf32, #shared, #smem, mutable> -> !tt.tensordesc<32x32xf32, #shared>
    %18 = amdg.async_tdm_wait %arg4 {num = 0 : i32}
    %19 = amdg.async_tdm_intrinsic_wait {count = 2 : i32}
    %20 = amdg.async_wait %arg4 {num_inst = 0 : i32}
    %21 = amdg.async_copy_local_to_global %arg11, %arg9 mask %arg8 : !ttg.memdesc<32x32xf32, #shared, #smem, mutable> -> tensor<32x32x!tt.ptr<f32>, #blocked>
    amdg.init_barrier %arg12, 1 : !ttg.memdesc<1xi64, #shared1, #smem, mutable>
    %22 = amdg.arrive_barrier %arg12, 1 : !ttg.memdesc<1xi64, #shared1, #smem, mutable> -> i32
    amdg.wait_barrier %arg12, %arg1 : !ttg.memdesc<1xi64, #shared1, #smem, mutable>
    amdg.async_copy_mbarrier_arrive %arg12 : !ttg.memdesc<1xi64, #shared1, #smem, mutable>
    rocdl.s.setprio 1
    rocdl.s.barrier
    %23 = rocdl.workitem.id.x : i32
    rocdl.iglp.opt 1
    tt.return
  }
}
