// RUN: ttxform opt %s --ttx-early-loads=only-scalars=true --check-each | filecheck %s

#lanes = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#pairs = #ttg.blocked<{sizePerThread = [2], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
// The scalar passes the conversion and a barrier of ours. The second tensor stays.
// CHECK-LABEL: @recurrence
// CHECK: scf.for
// CHECK-NEXT: tt.load {{.*}} : tensor
// CHECK-NEXT: tt.load %{{.*}} : !tt.ptr<f32>
// CHECK-NEXT: ttg.convert_layout
// CHECK-NEXT: ttg.barrier
// CHECK-NEXT: tt.load {{.*}} : tensor
tt.func public @recurrence(%x: !tt.ptr<f32>, %gain: !tt.ptr<f32>) -> tensor<256xf32, #pairs> {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %one = arith.constant dense<1.0> : tensor<256xf32, #pairs>
  %from = tt.splat %x : !tt.ptr<f32> -> tensor<256x!tt.ptr<f32>, #lanes>
  %again = tt.splat %x : !tt.ptr<f32> -> tensor<256x!tt.ptr<f32>, #pairs>
  %last = scf.for %k = %c0 to %c3 step %c1 iter_args(%state = %one) -> (tensor<256xf32, #pairs>) : i32 {
    %a = tt.load %from : tensor<256x!tt.ptr<f32>, #lanes>
    %moved = ttg.convert_layout %a : tensor<256xf32, #lanes> -> tensor<256xf32, #pairs>
    ttg.barrier global_read|global_write
    %b = tt.load %again : tensor<256x!tt.ptr<f32>, #pairs>
    %g = tt.load %gain : !tt.ptr<f32>
    %gains = tt.splat %g : f32 -> tensor<256xf32, #pairs>
    %sum = arith.addf %moved, %b : tensor<256xf32, #pairs>
    %next = math.fma %state, %gains, %sum : tensor<256xf32, #pairs>
    scf.yield %next : tensor<256xf32, #pairs>
  }
  tt.return %last : tensor<256xf32, #pairs>
}
}
