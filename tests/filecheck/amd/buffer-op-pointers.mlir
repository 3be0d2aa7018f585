// RUN: ttxform opt %s --tritonamdgpu-optimize-buffer-op-ptr --check-each | filecheck %s

#b = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
!ints = tensor<64xi32, #b>
!floats = tensor<64xf32, #b>
module attributes {"ttg.num-warps" = 1 : i32, "ttg.threads-per-warp" = 64 : i32, ttg.target = "hip:gfx942"} {
  // CHECK-LABEL: @steps
  // CHECK: %[[LANES:.*]] = tt.make_range
  // CHECK: scf.for {{.*}} %[[FROM:[^ ]*]] = %arg0, %[[TO:[^ ]*]] = %arg1)
  // CHECK: amdg.buffer_load %[[FROM]][%[[LANES]]]
  // CHECK: %[[NEXT:.*]] = tt.addptr %[[TO]],
  // CHECK: amdg.buffer_store {{.*}}, %[[NEXT]][%[[LANES]]]
  // A loop of unknown length may leave the window, and so may offsets that start below it.
  // CHECK: scf.for
  // CHECK-NOT: tt.addptr
  tt.func public @steps(%arg0: !tt.ptr<f32>, %arg1: !tt.ptr<f32>, %n: i32) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c4 = arith.constant 4 : i32
    %step = arith.constant dense<64> : !ints
    %lanes = tt.make_range {start = 0 : i32, end = 64 : i32} : !ints
    %below = arith.subi %lanes, %step : !ints
    %0 = scf.for %i = %c0 to %c4 step %c1 iter_args(%at = %lanes) -> !ints : i32 {
      %x = amdg.buffer_load %arg0[%at] : !tt.ptr<f32> -> !floats
      %next = arith.addi %at, %step : !ints
      amdg.buffer_store %x, %arg1[%next] : !tt.ptr<f32> -> !floats
      scf.yield %next : !ints
    }
    %1 = scf.for %i = %c0 to %n step %c1 iter_args(%at = %lanes) -> !ints : i32 {
      %x = amdg.buffer_load %arg0[%at] : !tt.ptr<f32> -> !floats
      %next = arith.addi %at, %step : !ints
      scf.yield %next : !ints
    }
    %2 = scf.for %i = %c0 to %c4 step %c1 iter_args(%at = %below) -> !ints : i32 {
      %next = arith.addi %at, %step : !ints
      %x = amdg.buffer_load %arg0[%next] : !tt.ptr<f32> -> !floats
      scf.yield %next : !ints
    }
    tt.return
  }
}
