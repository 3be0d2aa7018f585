// Each thread reads back what it stored. On the added path it stores four neighbours and loads eight.
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 -O -o %t
// RUN: ttxform opt %t | filecheck %s
// RUN: ttxform check %s %t
// CHECK: tt.store {{.*}}ptr<f32>
// CHECK: barrier
// CHECK: tt.load {{.*}}ptr<f32>
// CHECK: } else {

module {
  tt.func public @read_back(%arg0: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg2: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %arg3: i32) attributes {noinline = false} {
    %cst = arith.constant dense<1.000000e+00> : tensor<1024xf32>
    %cst_0 = arith.constant dense<3.000000e+00> : tensor<1024xf32>
    %0 = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32>
    %1 = tt.get_program_id x : i32
    %2 = arith.muli %1, %arg3 : i32
    %3 = tt.splat %2 : i32 -> tensor<1024xi32>
    %4 = arith.addi %3, %0 : tensor<1024xi32>
    %5 = tt.splat %arg3 : i32 -> tensor<1024xi32>
    %6 = arith.cmpi slt, %0, %5 : tensor<1024xi32>
    %7 = tt.splat %arg1 : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %8 = tt.addptr %7, %4 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %9 = tt.splat %arg0 : !tt.ptr<f16> -> tensor<1024x!tt.ptr<f16>>
    %10 = tt.addptr %9, %4 : tensor<1024x!tt.ptr<f16>>, tensor<1024xi32>
    %11 = tt.load %10, %6 : tensor<1024x!tt.ptr<f16>>
    %12 = arith.extf %11 : tensor<1024xf16> to tensor<1024xf32>
    %13 = arith.mulf %12, %cst_0 : tensor<1024xf32>
    tt.store %8, %13, %6 : tensor<1024x!tt.ptr<f32>>
    %14 = tt.splat %arg2 : !tt.ptr<f16> -> tensor<1024x!tt.ptr<f16>>
    %15 = tt.addptr %14, %4 : tensor<1024x!tt.ptr<f16>>, tensor<1024xi32>
    %16 = tt.load %8, %6 : tensor<1024x!tt.ptr<f32>>
    %17 = arith.addf %16, %cst : tensor<1024xf32>
    %18 = arith.truncf %17 : tensor<1024xf32> to tensor<1024xf16>
    tt.store %15, %18, %6 : tensor<1024x!tt.ptr<f16>>
    tt.return
  }
}
