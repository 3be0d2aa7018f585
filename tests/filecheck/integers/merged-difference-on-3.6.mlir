// Merged, `128 - row` is 128, 127, 126, 125, and Triton 3.6 takes all four for multiples of 4.
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 -O --triton-release 3.6 | filecheck %s

// CHECK: arith.subi {{.*}}tt.divisibility = dense<1> {{.*}} : tensor<4xi32

module {
  tt.func public @triangle(%arg0: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f32> {tt.divisibility = 16 : i32}) attributes {noinline = false} {
    %cst = arith.constant dense<0.000000e+00> : tensor<128xf32>
    %c128_i32 = arith.constant 128 : i32
    %0 = tt.get_program_id x : i32
    %1 = tt.get_program_id y : i32
    %2 = arith.muli %1, %c128_i32 : i32
    %3 = arith.addi %2, %0 : i32
    %4 = arith.muli %3, %c128_i32 : i32
    %5 = tt.make_range {end = 128 : i32, start = 0 : i32} : tensor<128xi32>
    %6 = tt.splat %4 : i32 -> tensor<128xi32>
    %7 = arith.addi %6, %5 : tensor<128xi32>
    %8 = tt.splat %arg1 : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
    %9 = tt.addptr %8, %7 : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %10 = arith.subi %c128_i32, %0 : i32
    %11 = tt.splat %10 : i32 -> tensor<128xi32>
    %12 = arith.cmpi slt, %5, %11 : tensor<128xi32>
    %13 = tt.splat %arg0 : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
    %14 = tt.addptr %13, %7 : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %15 = tt.load %14, %12, %cst : tensor<128x!tt.ptr<f32>>
    tt.store %9, %15 : tensor<128x!tt.ptr<f32>>
    tt.return
  }
}
