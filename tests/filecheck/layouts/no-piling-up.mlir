// RUN: ttxform opt %s --convert-triton-to-tritongpu="target=cuda:90 num-warps=16" --tritongpu-coalesce \
// RUN:   --tritongpu-remove-layout-conversions | filecheck %s

// No access pins the row. In the layout of the single result, every thread would hold all of it.
// CHECK: #[[ROW:.*]] = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 16]
// CHECK: scf.for {{.*}} -> (tensor<1x2048xf32, #[[ROW]]>)
tt.func public @row(%p: !tt.ptr<f32>, %n: i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %zeros = arith.constant dense<0.0> : tensor<1x2048xf32>
  %at = tt.splat %p : !tt.ptr<f32> -> tensor<1x1x!tt.ptr<f32>>
  %x = tt.load %at : tensor<1x1x!tt.ptr<f32>>
  %xs = tt.broadcast %x : tensor<1x1xf32> -> tensor<1x2048xf32>
  %row = scf.for %i = %zero to %n step %one iter_args(%sum = %zeros) -> (tensor<1x2048xf32>) : i32 {
    %next = arith.addf %sum, %xs : tensor<1x2048xf32>
    scf.yield %next : tensor<1x2048xf32>
  }
  %total = "tt.reduce"(%row) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<1x2048xf32>) -> tensor<1xf32>
  %result = tt.expand_dims %total {axis = 1 : i32} : tensor<1xf32> -> tensor<1x1xf32>
  tt.store %at, %result : tensor<1x1x!tt.ptr<f32>>
  tt.return
}
