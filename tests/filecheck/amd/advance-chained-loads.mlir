// RUN: ttxform opt %s --ttx-amd-advance-chained-loads | filecheck %s
// RUN: ttxform opt %s --ttx-amd-advance-chained-loads --triton-release 3.6 | filecheck %s --check-prefix OLDEST

// Triton 3.6 would crash on the load that is carried in registers, so the first loop loses its schedule.
// OLDEST-NOT: loop.stage
// OLDEST: tt.func @plain
// OLDEST: loop.stage

#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [8, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.amd_mfma<{version = 3, warpsPerCTA = [4, 1], instrShape = [32, 32, 8], isTransposed = true}>
!pointers = tensor<32x32x!tt.ptr<f32>, #rows>
!loaded = tensor<32x32xf32, #rows>
!a = tensor<32x32xf32, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 1}>>
!b = tensor<32x32xf32, #ttg.dot_op<{opIdx = 1, parent = #mma, kWidth = 1}>>
!c = tensor<32x32xf32, #mma>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "hip:gfx942", "ttg.threads-per-warp" = 64 : i32} {
  tt.func @chain(%p: !pointers, %q: !a, %k: !b, %zero: !c, %n: i32) -> !c {
    %out = scf.for %i = %n to %n step %n iter_args(%sum = %zero) -> !c : i32 {
      %s = tt.dot %q, %k, %zero {loop.cluster = 0 : i32, loop.stage = 2 : i32} : !a * !b -> !c
      // Needed between the dots, and read from a buffer.
      // CHECK: tt.load %{{.*}} {loop.cluster = 5 : i32, loop.stage = 0 : i32}
      %bias = tt.load %p {loop.cluster = 11 : i32, loop.stage = 1 : i32} : !pointers
      %bias_a = ttg.convert_layout %bias : !loaded -> !a
      %bias_c = ttg.convert_layout %bias_a : !a -> !c
      %biased = arith.addf %s, %bias_c {loop.cluster = 7 : i32, loop.stage = 2 : i32} : !c
      // Needed between the dots, but carried in registers.
      // CHECK: tt.load %{{.*}} {loop.cluster = 11 : i32, loop.stage = 1 : i32}
      %scale = tt.load %p {loop.cluster = 11 : i32, loop.stage = 1 : i32} : !pointers
      %scale_c = ttg.convert_layout %scale : !loaded -> !c
      %scaled = arith.mulf %biased, %scale_c {loop.cluster = 7 : i32, loop.stage = 2 : i32} : !c
      %weights = ttg.convert_layout %scaled {loop.cluster = 1 : i32, loop.stage = 3 : i32} : !c -> !a
      // An operand of the second dot.
      // CHECK: tt.load %{{.*}} {loop.cluster = 11 : i32, loop.stage = 1 : i32}
      %v = tt.load %p {loop.cluster = 11 : i32, loop.stage = 1 : i32} : !pointers
      %v_b = ttg.convert_layout %v : !loaded -> !b
      %next = tt.dot %weights, %v_b, %sum {loop.cluster = 6 : i32, loop.stage = 3 : i32} : !a * !b -> !c
      scf.yield %next : !c
    }
    tt.return %out : !c
  }

  // In the plain schedule, stage 1 holds the loads that depend on another.
  // CHECK: tt.func @plain
  // CHECK: tt.load %{{.*}} {loop.cluster = 0 : i32, loop.stage = 1 : i32}
  tt.func @plain(%p: !pointers, %k: !b, %zero: !c, %n: i32) -> !c {
    %out = scf.for %i = %n to %n step %n iter_args(%sum = %zero) -> !c : i32 {
      %x = tt.load %p {loop.cluster = 0 : i32, loop.stage = 1 : i32} : !pointers
      %x_a = ttg.convert_layout %x : !loaded -> !a
      %s = tt.dot %x_a, %k, %sum {loop.cluster = 1 : i32, loop.stage = 3 : i32} : !a * !b -> !c
      %next = tt.dot %x_a, %k, %s {loop.cluster = 2 : i32, loop.stage = 3 : i32} : !a * !b -> !c
      scf.yield %next : !c
    }
    tt.return %out : !c
  }
}
