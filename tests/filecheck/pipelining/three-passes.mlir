// RUN: ttxform opt %s --tritongpu-assign-latencies=num-stages=4 | filecheck %s --check-prefix=LATENCY
// RUN: ttxform opt %s --tritongpu-assign-latencies --tritongpu-schedule-loops | filecheck %s --check-prefix=STAGE
// RUN: ttxform opt %s --tritongpu-assign-latencies --tritongpu-schedule-loops --tritongpu-pipeline | filecheck %s
// RUN: ttxform opt %s --tritongpu-assign-latencies --tritongpu-schedule-loops --tritongpu-pipeline=dump-intermediate-steps -o %t 2>&1 | filecheck %s --check-prefix=DUMP

#rows = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.nvidia_mma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 64, 16]}>
#flipped = #ttg.linear<{register = [[1, 0], [0, 8], [8, 0], [16, 0], [32, 0]], lane = [[2, 0], [4, 0], [0, 1], [0, 2], [0, 4]], warp = [[0, 16], [0, 32]], block = []}>
#tiled = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>
!pointers = tensor<64x64x!tt.ptr<f16>, #rows>
!tile = tensor<64x64xf16, #rows>
!buffer = !ttg.memdesc<64x64xf16, #tiled, #ttg.shared_memory>
!sum = tensor<64x64xf32, #mma>
!flipped = tensor<64x64xf32, #flipped>

module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  // LATENCY-LABEL: @matmul
  // LATENCY: tt.load {{.*}}tt.latency = 3
  // STAGE-LABEL: @matmul
  // STAGE: tt.load {{.*}}loop.cluster = 3 : i32, loop.stage = 0
  // STAGE: warp_group_dot {{.*}}loop.cluster = 0 : i32, loop.stage = 2
  // STAGE: tt.addptr {{.*}}loop.cluster = 2 : i32, loop.stage = 1
  // STAGE: tt.scheduled_max_stage = 2
  // DUMP: stages 0 to 2
  // DUMP-NEXT: stage 2, cluster 0: #1 ttg.local_alloc after #0
  // DUMP-NEXT: stage 2, cluster 0: #2 ttng.warp_group_dot after #1 #2'
  // DUMP-NEXT: stage 1, cluster 2: #3 tt.addptr after #3'
  // DUMP-NEXT: stage 0, cluster 3: #0 tt.load after #3'
  // DUMP-NEXT: ring of 3 for #0: filled in stage 0, read from stage 2
  // CHECK-LABEL: @matmul
  // CHECK: local_alloc : () -> !ttg.memdesc<3x64x64xf16
  // CHECK-COUNT-2: async_commit_group
  // CHECK: scf.for
  // CHECK: async_wait {{.*}}num = 1
  // CHECK: warp_group_dot_wait {{.*}}pendings = 1
  // CHECK: async_copy_global_to_local {{.*}} mask
  // CHECK: scf.yield
  // CHECK: async_wait {num = 0
  // CHECK-NEXT: local_dealloc
  tt.func @matmul(%first: !pointers {tt.contiguity = dense<[1, 64]> : tensor<2xi32>, tt.divisibility = dense<[16, 16]> : tensor<2xi32>}, %b: !buffer, %start: !sum, %n: i32) -> !sum {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %step = arith.constant dense<4096> : tensor<64x64xi32, #rows>
    %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %start, %p = %first) -> (!sum, !pointers) : i32 {
      %v = tt.load %p : !pointers
      %a = ttg.local_alloc %v : (!tile) -> !buffer
      %d = ttng.warp_group_dot %a, %b, %acc : !buffer * !buffer -> !sum
      %q = tt.addptr %p, %step : !pointers, tensor<64x64xi32, #rows>
      scf.yield %d, %q : !sum, !pointers
    }
    tt.return %r#0 : !sum
  }

  // Nothing is known of these pointers, so a copy would move two bytes. The view waits for the dot.
  // LATENCY-LABEL: @narrow
  // LATENCY-NOT: tt.latency
  // CHECK-LABEL: @narrow
  // CHECK-NOT: async_copy
  // CHECK: %[[DONE:.*]]:2 = ttng.warp_group_dot_wait {{.*}}pendings = 0
  // CHECK-NEXT: tt.trans %[[DONE]]#0
  tt.func @narrow(%p: !pointers, %b: !buffer, %start: !flipped, %n: i32) -> (!flipped, !tile) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %zeros = arith.constant dense<0.0> : !tile
    %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %start, %s = %zeros) -> (!flipped, !tile) : i32 {
      %v = tt.load %p : !pointers
      %more = arith.addf %s, %v : !tile
      %c = tt.trans %acc {order = array<i32: 1, 0>} : !flipped -> !sum
      %d = ttng.warp_group_dot %b, %b, %c : !buffer * !buffer -> !sum
      %back = tt.trans %d {order = array<i32: 1, 0>} : !sum -> !flipped
      scf.yield %back, %more : !flipped, !tile
    } {tt.num_stages = 3 : i32}
    tt.return %r#0, %r#1 : !flipped, !tile
  }

  // A partition whose accesses share one stage has nothing to overlap.
  // STAGE-LABEL: @partition
  // STAGE: arith.addi {{.*}}loop.cluster = 0 : i32, loop.stage = 0
  // STAGE: local_store {{.*}}loop.cluster = 0 : i32, loop.stage = 0
  // STAGE: tt.scheduled_max_stage = 2
  // CHECK-LABEL: @partition
  // CHECK-NOT: loop.stage
  tt.func @partition(%v: !tile, %to: !ttg.memdesc<64x64xf16, #tiled, #ttg.shared_memory, mutable>, %n: i32) -> i32 {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %r = scf.for %i = %c0 to %n step %c1 iter_args(%k = %c0) -> i32 : i32 {
      %next = arith.addi %k, %i {loop.cluster = 1 : i32, loop.stage = 1 : i32} : i32
      ttg.local_store %v, %to {loop.cluster = 0 : i32, loop.stage = 2 : i32} : !tile -> !ttg.memdesc<64x64xf16, #tiled, #ttg.shared_memory, mutable>
      scf.yield %next : i32
    } {tt.scheduled_max_stage = 2 : i32, tt.warp_specialize}
    tt.return %r : i32
  }
}
