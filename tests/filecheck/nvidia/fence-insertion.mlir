// RUN: ttxform opt %s --triton-nvidia-gpu-fence-insertion | filecheck %s
// RUN: ttxform opt %s --triton-nvidia-gpu-fence-insertion=compute-capability=80 | filecheck %s --check-prefix AMPERE

// AMPERE-NOT: fence_async_shared
#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#wgmma = #ttg.nvidia_mma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 64, 16]}>
#tiled = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>
#flipped = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = true, elementBitWidth = 16}>
#smem = #ttg.shared_memory
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  // CHECK-LABEL: @once_before_the_loop
  // CHECK: ttg.local_alloc
  // CHECK-NEXT: ttng.fence_async_shared
  // CHECK-NEXT: scf.for
  tt.func @once_before_the_loop(%x: tensor<64x64xf16, #rows>, %c: tensor<64x64xf32, #wgmma>) -> tensor<64x64xf32, #wgmma> {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %m = ttg.local_alloc %x : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %c) -> (tensor<64x64xf32, #wgmma>) : i32 {
      %d = ttng.warp_group_dot %m, %m, %acc : !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> * !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> -> tensor<64x64xf32, #wgmma>
      %e = ttng.warp_group_dot %m, %m, %d : !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> * !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> -> tensor<64x64xf32, #wgmma>
      scf.yield %e : tensor<64x64xf32, #wgmma>
    }
    tt.return %r : tensor<64x64xf32, #wgmma>
  }

  // CHECK-LABEL: @written_in_the_loop
  // CHECK: ttg.local_store
  // CHECK-NEXT: ttng.fence_async_shared
  tt.func @written_in_the_loop(%x: tensor<64x64xf16, #rows>, %c: tensor<64x64xf32, #wgmma>) -> tensor<64x64xf32, #wgmma> {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %m = ttg.local_alloc : () -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %c) -> (tensor<64x64xf32, #wgmma>) : i32 {
      ttg.local_store %x, %m : tensor<64x64xf16, #rows> -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
      %d = ttng.warp_group_dot %m, %m, %acc : !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> * !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> -> tensor<64x64xf32, #wgmma>
      %e = ttng.warp_group_dot %m, %m, %d : !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> * !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> -> tensor<64x64xf32, #wgmma>
      scf.yield %e : tensor<64x64xf32, #wgmma>
    }
    tt.return %r : tensor<64x64xf32, #wgmma>
  }

  // CHECK-LABEL: @written_through_a_view_used_twice
  // CHECK: ttg.local_store
  // CHECK-NEXT: ttng.fence_async_shared
  tt.func @written_through_a_view_used_twice(%x: tensor<64x64xf16, #rows>, %c: tensor<64x64xf32, #wgmma>) -> tensor<64x64xf32, #wgmma> {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %m = ttg.local_alloc : () -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %c) -> (tensor<64x64xf32, #wgmma>) : i32 {
      %view = ttg.memdesc_trans %m {order = array<i32: 1, 0>} : !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> -> !ttg.memdesc<64x64xf16, #flipped, #smem, mutable>
      %old = ttg.local_load %view : !ttg.memdesc<64x64xf16, #flipped, #smem, mutable> -> tensor<64x64xf16, #rows>
      ttg.local_store %x, %view : tensor<64x64xf16, #rows> -> !ttg.memdesc<64x64xf16, #flipped, #smem, mutable>
      %d = ttng.warp_group_dot %m, %m, %acc : !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> * !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> -> tensor<64x64xf32, #wgmma>
      %e = ttng.warp_group_dot %m, %m, %d : !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> * !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> -> tensor<64x64xf32, #wgmma>
      scf.yield %e : tensor<64x64xf32, #wgmma>
    }
    tt.return %r : tensor<64x64xf32, #wgmma>
  }

  // CHECK-LABEL: @never_written_by_threads
  // CHECK-NOT: fence_async_shared
  tt.func @never_written_by_threads(%x: tensor<64x64xf16, #rows>, %c: tensor<64x64xf32, #wgmma>) -> tensor<64x64xf32, #wgmma> {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %m = ttg.local_alloc : () -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %c) -> (tensor<64x64xf32, #wgmma>) : i32 {
      %d = ttng.warp_group_dot %m, %m, %acc : !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> * !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> -> tensor<64x64xf32, #wgmma>
      %e = ttng.warp_group_dot %m, %m, %d : !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> * !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> -> tensor<64x64xf32, #wgmma>
      scf.yield %e : tensor<64x64xf32, #wgmma>
    }
    tt.return %r : tensor<64x64xf32, #wgmma>
  }
}
