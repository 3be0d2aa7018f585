// A polynomial hash of five bytes wraps in i64, so the `+ 1000` for negative remainders is needed.
// RUN: ttxform opt %s --pipeline ttir --target cuda:90 -O --check-strict

module {
  tt.func public @ngram(%arg0: !tt.ptr<i8> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg2: !tt.ptr<f32> {tt.divisibility = 16 : i32}) attributes {noinline = false} {
    %cst = arith.constant dense<1000> : tensor<128xi64>
    %cst_0 = arith.constant dense<4> : tensor<128xi32>
    %cst_1 = arith.constant dense<3> : tensor<128xi32>
    %cst_2 = arith.constant dense<2> : tensor<128xi32>
    %cst_3 = arith.constant dense<1> : tensor<128xi32>
    %cst_4 = arith.constant dense<1000003> : tensor<128xi64>
    %cst_5 = arith.constant dense<0> : tensor<128xi64>
    %c128_i32 = arith.constant 128 : i32
    %0 = tt.get_program_id x : i32
    %1 = arith.muli %0, %c128_i32 : i32
    %2 = tt.make_range {end = 128 : i32, start = 0 : i32} : tensor<128xi32>
    %3 = tt.splat %1 : i32 -> tensor<128xi32>
    %4 = arith.addi %3, %2 : tensor<128xi32>
    %5 = tt.splat %arg0 : !tt.ptr<i8> -> tensor<128x!tt.ptr<i8>>
    %6 = tt.addptr %5, %4 : tensor<128x!tt.ptr<i8>>, tensor<128xi32>
    %7 = tt.load %6 : tensor<128x!tt.ptr<i8>>
    %8 = arith.extui %7 : tensor<128xi8> to tensor<128xi64>
    %9 = arith.muli %8, %cst_4 : tensor<128xi64>
    %10 = tt.addptr %6, %cst_3 : tensor<128x!tt.ptr<i8>>, tensor<128xi32>
    %11 = tt.load %10 : tensor<128x!tt.ptr<i8>>
    %12 = arith.extui %11 : tensor<128xi8> to tensor<128xi64>
    %13 = arith.addi %9, %12 : tensor<128xi64>
    %14 = arith.muli %13, %cst_4 : tensor<128xi64>
    %15 = tt.addptr %6, %cst_2 : tensor<128x!tt.ptr<i8>>, tensor<128xi32>
    %16 = tt.load %15 : tensor<128x!tt.ptr<i8>>
    %17 = arith.extui %16 : tensor<128xi8> to tensor<128xi64>
    %18 = arith.addi %14, %17 : tensor<128xi64>
    %19 = arith.muli %18, %cst_4 : tensor<128xi64>
    %20 = tt.addptr %6, %cst_1 : tensor<128x!tt.ptr<i8>>, tensor<128xi32>
    %21 = tt.load %20 : tensor<128x!tt.ptr<i8>>
    %22 = arith.extui %21 : tensor<128xi8> to tensor<128xi64>
    %23 = arith.addi %19, %22 : tensor<128xi64>
    %24 = arith.muli %23, %cst_4 : tensor<128xi64>
    %25 = tt.addptr %6, %cst_0 : tensor<128x!tt.ptr<i8>>, tensor<128xi32>
    %26 = tt.load %25 : tensor<128x!tt.ptr<i8>>
    %27 = arith.extui %26 : tensor<128xi8> to tensor<128xi64>
    %28 = arith.addi %24, %27 : tensor<128xi64>
    %29 = arith.remsi %28, %cst : tensor<128xi64>
    %30 = tt.splat %arg2 : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
    %31 = tt.addptr %30, %4 : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
    %32 = arith.cmpi slt, %29, %cst_5 : tensor<128xi64>
    %33 = arith.addi %29, %cst : tensor<128xi64>
    %34 = arith.select %32, %33, %29 : tensor<128xi1>, tensor<128xi64>
    %35 = tt.splat %arg1 : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
    %36 = tt.addptr %35, %34 : tensor<128x!tt.ptr<f32>>, tensor<128xi64>
    %37 = tt.load %36 : tensor<128x!tt.ptr<f32>>
    tt.store %31, %37 : tensor<128x!tt.ptr<f32>>
    tt.return
  }
}
