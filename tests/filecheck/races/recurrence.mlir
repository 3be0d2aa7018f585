// Each iteration reads what other warps stored in the one before. Deferring the sum must leave a barrier.
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 -O -o %t
// RUN: ttxform opt %t | filecheck %s
// RUN: ttxform check %s %t
// CHECK: scf.for
// CHECK-NOT: scf.yield
// CHECK: barrier

module {
  tt.func public @recurrence(%arg0: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg2: i32) attributes {noinline = false} {
    %cst = arith.constant dense<1.000000e+00> : tensor<128xf32>
    %cst_0 = arith.constant dense<127> : tensor<128xi32>
    %c0_i32 = arith.constant 0 : i32
    %cst_1 = arith.constant 0.000000e+00 : f32
    %c128_i32 = arith.constant 128 : i32
    %c1_i32 = arith.constant 1 : i32
    %0 = tt.make_range {end = 128 : i32, start = 0 : i32} : tensor<128xi32>
    %1 = tt.get_program_id x : i32
    %2 = arith.addi %arg2, %c1_i32 : i32
    %3 = arith.muli %1, %2 : i32
    %4 = arith.muli %3, %c128_i32 : i32
    %5 = scf.for %arg3 = %c0_i32 to %arg2 step %c1_i32 iter_args(%arg4 = %cst_1) -> (f32)  : i32 {
      %7 = tt.addptr %arg0, %4 : !tt.ptr<f32>, i32
      %8 = arith.muli %arg3, %c128_i32 : i32
      %9 = tt.addptr %7, %8 : !tt.ptr<f32>, i32
      %10 = arith.subi %cst_0, %0 : tensor<128xi32>
      %11 = tt.splat %9 : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
      %12 = tt.addptr %11, %10 : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
      %13 = tt.load %12 : tensor<128x!tt.ptr<f32>>
      %14 = arith.addi %arg3, %c1_i32 : i32
      %15 = arith.muli %14, %c128_i32 : i32
      %16 = tt.addptr %7, %15 : !tt.ptr<f32>, i32
      %17 = tt.splat %16 : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
      %18 = tt.addptr %17, %0 : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
      %19 = arith.addf %13, %cst : tensor<128xf32>
      tt.store %18, %19 : tensor<128x!tt.ptr<f32>>
      %20 = "tt.reduce"(%13) <{axis = 0 : i32}> ({
      ^bb0(%arg5: f32, %arg6: f32):
        %22 = arith.addf %arg5, %arg6 : f32
        tt.reduce.return %22 : f32
      }) : (tensor<128xf32>) -> f32
      %21 = arith.addf %arg4, %20 : f32
      scf.yield %21 : f32
    }
    %6 = tt.addptr %arg1, %1 : !tt.ptr<f32>, i32
    tt.store %6, %5 : !tt.ptr<f32>
    tt.return
  }
}
