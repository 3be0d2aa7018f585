// RUN: ttxform opt %s --split-input-file --triton-nvidia-tma-lowering --check-strict | filecheck %s

#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#wgmma = #ttg.nvidia_mma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 64, 16]}>
#tiled = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>
#smem = #ttg.shared_memory
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  // CHECK-LABEL: @copy
  // CHECK: ttng.tensormap_create {{.*}}[%c64_i32, %c64_i32], [%c128_i32, %c100_i32], [%c256_i64], {{.*}}elem_type = 6 {{.*}}swizzle_mode = 3
  // CHECK: ttng.barrier_expect {{.*}}, 8192
  // CHECK-NEXT: ttng.async_tma_copy_global_to_local
  // CHECK-NEXT: ttng.wait_barrier
  // CHECK: ttng.fence_async_shared
  // CHECK-NEXT: ttng.async_tma_copy_local_to_global
  // CHECK-NEXT: ttng.async_tma_store_wait
  tt.func @copy(%base: !tt.ptr<f16>) {
    %c0 = arith.constant 0 : i32
    %rows = arith.constant 100 : i32
    %columns = arith.constant 128 : i32
    %stride = arith.constant 128 : i64
    %one = arith.constant 1 : i64
    %desc = tt.make_tensor_descriptor %base, [%rows, %columns], [%stride, %one] : !tt.ptr<f16>, !tt.tensordesc<64x64xf16, #tiled>
    %v = tt.descriptor_load %desc[%c0, %c0] : !tt.tensordesc<64x64xf16, #tiled> -> tensor<64x64xf16, #rows>
    %c64 = arith.constant 64 : i32
    tt.descriptor_store %desc[%c0, %c64], %v : !tt.tensordesc<64x64xf16, #tiled>, tensor<64x64xf16, #rows>
    tt.return
  }

  // CHECK-LABEL: @dot_reads_the_tma_buffer
  // CHECK-NOT: ttg.local_load
  // CHECK: ttng.warp_group_dot {{.*}}mutable>
  tt.func @dot_reads_the_tma_buffer(%base: !tt.ptr<f16>, %c: tensor<64x64xf32, #wgmma>) -> tensor<64x64xf32, #wgmma> {
    %c0 = arith.constant 0 : i32
    %rows = arith.constant 100 : i32
    %columns = arith.constant 128 : i32
    %stride = arith.constant 128 : i64
    %one = arith.constant 1 : i64
    %desc = tt.make_tensor_descriptor %base, [%rows, %columns], [%stride, %one] : !tt.ptr<f16>, !tt.tensordesc<64x64xf16, #tiled>
    %v = tt.descriptor_load %desc[%c0, %c0] : !tt.tensordesc<64x64xf16, #tiled> -> tensor<64x64xf16, #rows>
    %m = ttg.local_alloc %v : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem>
    %d = ttng.warp_group_dot %m, %m, %c : !ttg.memdesc<64x64xf16, #tiled, #smem> * !ttg.memdesc<64x64xf16, #tiled, #smem> -> tensor<64x64xf32, #wgmma>
    tt.return %d : tensor<64x64xf32, #wgmma>
  }

  // CHECK-LABEL: @written_buffer_is_not_shared
  // CHECK: %[[V:.*]] = ttg.local_load
  // CHECK-NEXT: ttg.local_alloc %[[V]]
  tt.func @written_buffer_is_not_shared(%base: !tt.ptr<f16>, %x: tensor<64x64xf16, #rows>) -> (tensor<64x64xf16, #rows>, tensor<64x64xf16, #rows>) {
    %c0 = arith.constant 0 : i32
    %rows = arith.constant 100 : i32
    %columns = arith.constant 128 : i32
    %stride = arith.constant 128 : i64
    %one = arith.constant 1 : i64
    %desc = tt.make_tensor_descriptor %base, [%rows, %columns], [%stride, %one] : !tt.ptr<f16>, !tt.tensordesc<64x64xf16, #tiled>
    %v = tt.descriptor_load %desc[%c0, %c0] : !tt.tensordesc<64x64xf16, #tiled> -> tensor<64x64xf16, #rows>
    %m = ttg.local_alloc %v : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    ttg.local_store %x, %m : tensor<64x64xf16, #rows> -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    %w = ttg.local_load %m : !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> -> tensor<64x64xf16, #rows>
    tt.return %v, %w : tensor<64x64xf16, #rows>, tensor<64x64xf16, #rows>
  }
}
