// One warp stores a row and then overwrites one element. Merged, other warps store the rows.
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 -O -o %t
// RUN: ttxform opt %t | filecheck %s
// RUN: ttxform check %s %t
// CHECK: tt.store {{.*}}tensor<4x32x
// CHECK: barrier
// CHECK: tt.store {{.*}}tensor<4x!tt.ptr

module {
  tt.func public @mark(%arg0: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg2: !tt.ptr<f32> {tt.divisibility = 16 : i32}) attributes {noinline = false} {
    %cst = arith.constant 1.000000e+00 : f32
    %c32_i32 = arith.constant 32 : i32
    %0 = tt.get_program_id x : i32
    %1 = tt.make_range {end = 32 : i32, start = 0 : i32} : tensor<32xi32>
    %2 = tt.addptr %arg0, %0 : !tt.ptr<i32>, i32
    %3 = tt.load %2 : !tt.ptr<i32>
    %4 = arith.muli %0, %c32_i32 : i32
    %5 = tt.addptr %arg2, %4 : !tt.ptr<f32>, i32
    %6 = tt.splat %5 : !tt.ptr<f32> -> tensor<32x!tt.ptr<f32>>
    %7 = tt.addptr %6, %1 : tensor<32x!tt.ptr<f32>>, tensor<32xi32>
    %8 = tt.addptr %arg1, %4 : !tt.ptr<f32>, i32
    %9 = tt.splat %8 : !tt.ptr<f32> -> tensor<32x!tt.ptr<f32>>
    %10 = tt.addptr %9, %1 : tensor<32x!tt.ptr<f32>>, tensor<32xi32>
    %11 = tt.load %10 : tensor<32x!tt.ptr<f32>>
    tt.store %7, %11 : tensor<32x!tt.ptr<f32>>
    %12 = tt.addptr %5, %3 : !tt.ptr<f32>, i32
    tt.store %12, %cst : !tt.ptr<f32>
    tt.return
  }
}
