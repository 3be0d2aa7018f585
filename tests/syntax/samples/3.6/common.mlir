#blocked = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1], order = [1, 0]}>
#blocked1 = #ttg.blocked<{sizePerThread = [1, 32], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.amd_mfma<{version = 4, warpsPerCTA = [2, 2], instrShape = [32, 32, 16], isTransposed = true}>
#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
#shared1 = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
#shared2 = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 32}>
#shared3 = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0, 1]}>
#smem = #ttg.shared_memory
#tmem = #ttng.tensor_memory_encoding<blockM = 128, blockN = 128, colStride = 1>
module attributes {"ttg.num-warps" = 4 : i32} {
  tt.func @f(%arg0: i1, %arg1: i32, %arg2: i64, %arg3: !tt.ptr<f32>, %arg4: !ttg.async.token, %arg5: tensor<32x32xf32, #blocked>, %arg6: tensor<32x32xi32, #blocked>, %arg7: tensor<32x32xi1, #blocked>, %arg8: tensor<32x32x!tt.ptr<f32>, #blocked>, %arg9: !ttg.memdesc<32x32xf32, #shared, #smem, mutable>, %arg10: !ttg.memdesc<1xi64, #shared1, #smem, mutable>, %arg11: !ttg.memdesc<32x32xf32, #shared2, #smem, mutable>, %arg12: !ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable>, %arg13: !tt.tensordesc<tensor<32x32xf32, #shared>>, %arg14: !tt.tensordesc<tensor<32x32xf32, #shared2>>) {
    %0 = tt.load %arg8, %arg7 cacheModifier = cg evictionPolicy = evict_last : tensor<32x32x!tt.ptr<f32>, #blocked>
    tt.store %arg8, %0 evictionPolicy = evict_first : tensor<32x32x!tt.ptr<f32>, #blocked>
    %1 = tt.descriptor_load %arg13[%arg1, %arg1] cacheModifier = ca : !tt.tensordesc<tensor<32x32xf32, #shared>> -> tensor<32x32xf32, #blocked>
    %2 = ttg.async_copy_global_to_local %arg8, %arg9 cacheModifier = ca : tensor<32x32x!tt.ptr<f32>, #blocked> -> <32x32xf32, #shared, #smem, mutable>
    %3 = amdg.buffer_load %arg3[%arg6], %arg7 cacheModifier = ca stride = %arg1 : tensor<32x32xf32, #blocked>
    amdg.buffer_store %arg5, %arg3[%arg6] : tensor<32x32xf32, #blocked>
    %4 = amdg.buffer_atomic_rmw fadd, acq_rel, gpu, %arg5, %arg3[%arg6], %arg7 : tensor<32x32xf32, #blocked>
    %5 = amdg.buffer_atomic_cas relaxed, cta, %arg5, %arg5, %arg3[%arg6] : tensor<32x32xf32, #blocked>
    %6 = amdg.buffer_load_to_local %arg3[%arg6] mask = %arg7 cacheModifier = ca into %arg9 : <f32>[tensor<32x32xi32, #blocked>]  -> <32x32xf32, #shared, #smem, mutable>
    %7 = tt.int_to_ptr %arg2 : i64 -> !tt.ptr<i8, 4>
    %8 = ttng.tmem_subslice %arg12 {N = 64 : i32} : !ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable> -> !ttg.memdesc<128x64xf32, #tmem, #ttng.tensor_memory, mutable, 128x128>
    rocdl.sched.barrier 6
    rocdl.sched.group.barrier 8, 1, 0
    %9 = ub.poison : !ttg.memdesc<16x64xi8, #shared3, #smem>
    %10 = amdg.local_load_packed_tranposed %9 : !ttg.memdesc<16x64xi8, #shared3, #smem> -> tensor<32x32xi8, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 16}>>
    ttg.local_barrier
    gpu.barrier
    ttng.async_tma_copy_global_to_local %arg14[%arg1, %arg1] %arg11, %arg10, %arg0 : !tt.tensordesc<tensor<32x32xf32, #shared2>>, !ttg.memdesc<1xi64, #shared1, #smem, mutable> -> !ttg.memdesc<32x32xf32, #shared2, #smem, mutable>
    ttng.tc_gen5_commit %arg10, %arg0 : !ttg.memdesc<1xi64, #shared1, #smem, mutable>
    %result, %token = ttng.tmem_load %arg12[%arg4] : !ttg.memdesc<128x128xf32, #tmem, #ttng.tensor_memory, mutable> -> tensor<128x128xf32, #blocked1>
    %11 = ttg.global_scratch_alloc {alignment = 8 : i32, nbytes = 8 : i32} : !tt.ptr<f32>
    ttg.warp_specialize(%arg1)
    default {
      ttg.warp_yield
    }
    partition0(%arg15: i32) num_warps(4) {
      ttg.warp_return
    } : (i32) -> ()
    tt.return
  }
}
