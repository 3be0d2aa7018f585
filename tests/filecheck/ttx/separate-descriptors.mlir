// RUN: ttxform opt %s --ttx-separate-descriptors -o %t
// RUN: filecheck %s --input-file %t
// RUN: ttxform check %s %t | filecheck %s --check-prefix=SAME

// SAME: {{^}}same:

#mma = #ttg.nvidia_mma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 16, 16]}>
#shared = #ttg.nvmma_shared<{swizzlingByteWidth = 32, transposed = false, elementBitWidth = 16}>
#smem = #ttg.shared_memory
module attributes {"ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 32 : i32, "ttg.num-ctas" = 1 : i32, ttg.target = "cuda:90"} {
  // Both loops read the slot of A. The first slot of B is constant, and only one block reads the other.
  // CHECK: %[[SLOT:.*]] = arith.andi
  // CHECK: %[[FIXED:.*]] = ttg.memdesc_index %{{.*}}[%c0
  // CHECK: %[[LONE:.*]] = ttg.memdesc_index
  // CHECK: scf.for
  // CHECK-NEXT: %[[ONE:.*]] = tt.elementwise_inline_asm "mov.b32 $0, $1; /* 0 */" {{.*}} %[[SLOT]]
  // CHECK-NEXT: %[[A:.*]] = ttg.memdesc_index %{{.*}}[%[[ONE]]]
  // CHECK-NEXT: ttng.warp_group_dot %[[A]], %[[FIXED]],
  // CHECK-NEXT: ttng.warp_group_dot %[[A]], %[[LONE]],
  // CHECK: scf.for
  // CHECK-NEXT: %[[TWO:.*]] = tt.elementwise_inline_asm "mov.b32 $0, $1; /* 1 */" {{.*}} %[[SLOT]]
  // CHECK-NEXT: %[[AGAIN:.*]] = ttg.memdesc_index %{{.*}}[%[[TWO]]]
  // CHECK-NEXT: ttng.warp_group_dot %[[AGAIN]], %[[FIXED]],
  tt.func public @kernel(%p: !tt.ptr<f16>, %out: !tt.ptr<f32>, %n: i32) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c2 = arith.constant 2 : i32
    %zero = arith.constant dense<0.0> : tensor<64x16xf32, #mma>
    %eighths = arith.constant dense<0.125> : tensor<16x16xf16, #mma>
    %flat = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>>
    %at = tt.reshape %flat allow_reorder : tensor<1024xi32, #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>> -> tensor<64x16xi32, #mma>
    %ps = tt.splat %p : !tt.ptr<f16> -> tensor<64x16x!tt.ptr<f16>, #mma>
    %from = tt.addptr %ps, %at : tensor<64x16x!tt.ptr<f16>, #mma>, tensor<64x16xi32, #mma>
    %x = tt.load %from : tensor<64x16x!tt.ptr<f16>, #mma>
    %slot = arith.andi %n, %c1 : i32
    %as = ttg.local_alloc : () -> !ttg.memdesc<2x64x16xf16, #shared, #smem, mutable>
    %bs = ttg.local_alloc : () -> !ttg.memdesc<2x16x16xf16, #shared, #smem, mutable>
    %a = ttg.memdesc_index %as[%slot] : !ttg.memdesc<2x64x16xf16, #shared, #smem, mutable> -> !ttg.memdesc<64x16xf16, #shared, #smem, mutable>
    %fixed = ttg.memdesc_index %bs[%c0] : !ttg.memdesc<2x16x16xf16, #shared, #smem, mutable> -> !ttg.memdesc<16x16xf16, #shared, #smem, mutable>
    %lone = ttg.memdesc_index %bs[%slot] : !ttg.memdesc<2x16x16xf16, #shared, #smem, mutable> -> !ttg.memdesc<16x16xf16, #shared, #smem, mutable>
    ttg.local_store %x, %a : tensor<64x16xf16, #mma> -> !ttg.memdesc<64x16xf16, #shared, #smem, mutable>
    ttg.local_store %eighths, %fixed : tensor<16x16xf16, #mma> -> !ttg.memdesc<16x16xf16, #shared, #smem, mutable>
    ttg.local_store %eighths, %lone : tensor<16x16xf16, #mma> -> !ttg.memdesc<16x16xf16, #shared, #smem, mutable>
    ttng.fence_async_shared {bCluster = false}
    %first = scf.for %i = %c0 to %slot step %c1 iter_args(%acc = %zero) -> (tensor<64x16xf32, #mma>) : i32 {
      %s = ttng.warp_group_dot %a, %fixed, %acc : !ttg.memdesc<64x16xf16, #shared, #smem, mutable> * !ttg.memdesc<16x16xf16, #shared, #smem, mutable> -> tensor<64x16xf32, #mma>
      %t = ttng.warp_group_dot %a, %lone, %s : !ttg.memdesc<64x16xf16, #shared, #smem, mutable> * !ttg.memdesc<16x16xf16, #shared, #smem, mutable> -> tensor<64x16xf32, #mma>
      scf.yield %t : tensor<64x16xf32, #mma>
    }
    %sum = scf.for %i = %c0 to %c2 step %c1 iter_args(%acc = %first) -> (tensor<64x16xf32, #mma>) : i32 {
      %s = ttng.warp_group_dot %a, %fixed, %acc : !ttg.memdesc<64x16xf16, #shared, #smem, mutable> * !ttg.memdesc<16x16xf16, #shared, #smem, mutable> -> tensor<64x16xf32, #mma>
      scf.yield %s : tensor<64x16xf32, #mma>
    }
    %outs = tt.splat %out : !tt.ptr<f32> -> tensor<64x16x!tt.ptr<f32>, #mma>
    %to = tt.addptr %outs, %at : tensor<64x16x!tt.ptr<f32>, #mma>, tensor<64x16xi32, #mma>
    tt.store %to, %sum : tensor<64x16x!tt.ptr<f32>, #mma>
    tt.return
  }
}
