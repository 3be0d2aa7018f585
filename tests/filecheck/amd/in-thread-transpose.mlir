// RUN: ttxform opt %s --tritonamdgpu-in-thread-transpose --verify-each | filecheck %s

// CHECK-DAG: #[[DEEP:.*]] = #ttg.blocked<{sizePerThread = [4, 8], threadsPerWarp = [4, 16], warpsPerCTA = [4, 1]
// CHECK-DAG: #[[ROTATING:.*]] = #ttg.amd_rotating_shared<{vec = 4, perPhase = 1, maxPhase = 16, order = [0, 1]}>
#rows = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.amd_mfma<{version = 3, warpsPerCTA = [2, 2], instrShape = [32, 32, 8], isTransposed = true}>
#plain = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
!pointers = tensor<64x128x!tt.ptr<f16>, #rows>
!tile = tensor<64x128xf16, #rows>
!a = tensor<64x128xf16, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 4}>>
!b = tensor<64x128xf16, #ttg.dot_op<{opIdx = 1, parent = #mma, kWidth = 4}>>
!slot = !ttg.memdesc<64x128xf16, #plain, #ttg.shared_memory, mutable>
!ring = !ttg.memdesc<1x64x128xf16, #plain, #ttg.shared_memory, mutable>
module attributes {"ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 64 : i32, ttg.target = "hip:gfx942"} {
  // CHECK-LABEL: @through_a_ring
  // CHECK: ttg.local_alloc : () -> !ttg.memdesc<1x64x128xf16, #[[ROTATING]],
  // CHECK: tt.load {{.*}} #[[DEEP]]>
  // CHECK: %[[TURNED:.*]] = amdg.in_thread_transpose
  // CHECK: ttg.local_store %[[TURNED]]
  // CHECK: ttg.local_load {{.*}} #[[ROTATING]],
  tt.func @through_a_ring(%p: !pointers, %i: i32, %c: i1) -> !b {
    %ring = ttg.local_alloc : () -> !ring
    %slot = ttg.memdesc_index %ring[%i] : !ring -> !slot
    %x = tt.load %p : !pointers
    %filled = scf.if %c -> !slot {
      ttg.local_store %x, %slot : !tile -> !slot
      scf.yield %slot : !slot
    } else {
      scf.yield %slot : !slot
    }
    %y = ttg.local_load %filled : !slot -> !b
    tt.return %y : !b
  }
  // CHECK-LABEL: @left_alone
  // CHECK-NOT: amdg.in_thread_transpose
  tt.func @left_alone(%p: !pointers, %given: !slot) -> (!a, !b, !b, !b) {
    %x = tt.load %p : !pointers
    %k_is_contiguous = ttg.local_alloc %x : (!tile) -> !slot
    %0 = ttg.local_load %k_is_contiguous : !slot -> !a
    %twice = arith.addf %x, %x : !tile
    %computed = ttg.local_alloc %twice : (!tile) -> !slot
    %1 = ttg.local_load %computed : !slot -> !b
    %copied = ttg.local_alloc %x : (!tile) -> !slot
    %t = ttg.async_copy_global_to_local %p, %copied : !pointers -> !slot
    %2 = ttg.local_load %copied : !slot -> !b
    ttg.local_store %x, %given : !tile -> !slot
    %3 = ttg.local_load %given : !slot -> !b
    tt.return %0, %1, %2, %3 : !a, !b, !b, !b
  }
}
