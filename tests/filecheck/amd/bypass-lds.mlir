// RUN: ttxform opt %s --tritonamdgpu-schedule-loops | filecheck %s
// RUN: ttxform opt %s --triton-release 3.6 --triton-amdgpu-insert-instruction-sched-hints=variant=attention | filecheck %s --check-prefix HINTS

#flat = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
#wide = #ttg.blocked<{sizePerThread = [8], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
#rows = #ttg.linear<{register = [[0, 1], [0, 2]], lane = [[0, 4], [0, 8], [1, 0], [2, 0], [4, 0], [8, 0]], warp = [], block = []}>
#long = #ttg.linear<{register = [[0, 1], [0, 2], [0, 4]], lane = [[0, 8], [1, 0], [2, 0], [4, 0], [8, 0], [0, 0]], warp = [], block = []}>
#mma = #ttg.amd_mfma<{version = 4, warpsPerCTA = [1, 1], instrShape = [16, 16, 16], isTransposed = true}>
!a = tensor<16x16xf16, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 4}>>
!b = tensor<16x16xf16, #ttg.dot_op<{opIdx = 1, parent = #mma, kWidth = 4}>>
!sum = tensor<16x16xf32, #mma>
module attributes {"ttg.num-warps" = 1 : i32, "ttg.threads-per-warp" = 64 : i32, ttg.target = "hip:gfx950"} {
  // Only the first load is as wide in its operand's layout, and reaches one operand.
  // CHECK: tt.load {{.*}} {amdg.bypass_lds_load = true
  // CHECK-NOT: amdg.bypass_lds_load
  // HINTS: scf.for
  // HINTS-NOT: amdg.instruction_sched_hint
  // HINTS-LABEL: @chained
  tt.func @shuffled(%p: tensor<256x!tt.ptr<f16>, #flat>, %q: tensor<256x!tt.ptr<f16>, #wide>, %b: !b, %zeros: !sum, %n: i32) -> !sum {
    %sum = scf.for %i = %n to %n step %n iter_args(%acc = %zeros) -> !sum : i32 {
      %0 = tt.load %p : tensor<256x!tt.ptr<f16>, #flat>
      %1 = tt.reshape %0 : tensor<256xf16, #flat> -> tensor<16x16xf16, #rows>
      %2 = ttg.convert_layout %1 : tensor<16x16xf16, #rows> -> !a
      %3 = tt.dot %2, %b, %acc : !a * !b -> !sum
      %4 = tt.load %q : tensor<256x!tt.ptr<f16>, #wide>
      %5 = tt.reshape %4 : tensor<256xf16, #wide> -> tensor<16x16xf16, #long>
      %6 = ttg.convert_layout %5 : tensor<16x16xf16, #long> -> !a
      %7 = tt.dot %6, %b, %3 : !a * !b -> !sum
      %8 = tt.load %p : tensor<256x!tt.ptr<f16>, #flat>
      %9 = tt.reshape %8 : tensor<256xf16, #flat> -> tensor<16x16xf16, #rows>
      %10 = ttg.convert_layout %9 : tensor<16x16xf16, #rows> -> !a
      %11 = ttg.convert_layout %9 : tensor<16x16xf16, #rows> -> !b
      %12 = tt.dot %10, %11, %7 : !a * !b -> !sum
      scf.yield %12 : !sum
    }
    tt.return %sum : !sum
  }
  // HINTS: scf.for
  // HINTS-NEXT: amdg.instruction_sched_hint {variant = #amdg.SchedHintVariant<attention>}
  tt.func @chained(%a: !a, %b: !b, %zeros: !sum, %n: i32) -> !sum {
    %sum = scf.for %i = %n to %n step %n iter_args(%acc = %zeros) -> !sum : i32 {
      %0 = tt.dot %a, %b, %zeros : !a * !b -> !sum
      %1 = arith.truncf %0 : !sum to tensor<16x16xf16, #mma>
      %2 = ttg.convert_layout %1 : tensor<16x16xf16, #mma> -> !a
      %3 = tt.dot %2, %b, %acc : !a * !b -> !sum
      scf.yield %3 : !sum
    }
    tt.return %sum : !sum
  }
}
