// The remainders of -256, -255, ... by 32 are 0, -31, -30, ...: no hint may call their pointers contiguous.
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 -O --check-strict

module {
  tt.func public @gather(%arg0: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %arg2: !tt.ptr<f16> {tt.divisibility = 16 : i32}) attributes {noinline = false} {
    %cst = arith.constant dense<2> : tensor<1024xi32>
    %cst_0 = arith.constant dense<1> : tensor<1024xi32>
    %cst_1 = arith.constant dense<3> : tensor<1024xi32>
    %cst_2 = arith.constant dense<32> : tensor<1024xi32>
    %cst_3 = arith.constant dense<256> : tensor<1024xi32>
    %c32_i32 = arith.constant 32 : i32
    %c1024_i32 = arith.constant 1024 : i32
    %0 = tt.get_program_id x : i32
    %1 = arith.muli %0, %c1024_i32 : i32
    %2 = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32>
    %3 = tt.splat %1 : i32 -> tensor<1024xi32>
    %4 = arith.addi %3, %2 : tensor<1024xi32>
    %5 = tt.addptr %arg0, %c32_i32 : !tt.ptr<f16>, i32
    %6 = arith.subi %4, %cst_3 : tensor<1024xi32>
    %7 = arith.remsi %6, %cst_2 : tensor<1024xi32>
    %8 = tt.splat %5 : !tt.ptr<f16> -> tensor<1024x!tt.ptr<f16>>
    %9 = tt.addptr %8, %7 : tensor<1024x!tt.ptr<f16>>, tensor<1024xi32>
    %10 = tt.load %9 : tensor<1024x!tt.ptr<f16>>
    %11 = tt.splat %arg2 : !tt.ptr<f16> -> tensor<1024x!tt.ptr<f16>>
    %12 = tt.addptr %11, %4 : tensor<1024x!tt.ptr<f16>>, tensor<1024xi32>
    %13 = arith.muli %4, %cst_1 : tensor<1024xi32>
    %14 = tt.splat %arg1 : !tt.ptr<f16> -> tensor<1024x!tt.ptr<f16>>
    %15 = tt.addptr %14, %13 : tensor<1024x!tt.ptr<f16>>, tensor<1024xi32>
    %16 = tt.load %15 : tensor<1024x!tt.ptr<f16>>
    %17 = arith.addf %10, %16 : tensor<1024xf16>
    %18 = tt.addptr %15, %cst_0 : tensor<1024x!tt.ptr<f16>>, tensor<1024xi32>
    %19 = tt.load %18 : tensor<1024x!tt.ptr<f16>>
    %20 = arith.addf %17, %19 : tensor<1024xf16>
    %21 = tt.addptr %15, %cst : tensor<1024x!tt.ptr<f16>>, tensor<1024xi32>
    %22 = tt.load %21 : tensor<1024x!tt.ptr<f16>>
    %23 = arith.addf %20, %22 : tensor<1024xf16>
    tt.store %12, %23 : tensor<1024x!tt.ptr<f16>>
    tt.return
  }
}
