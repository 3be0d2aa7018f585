// `i - 256` is negative in the loop for the ragged end too, which starts at a computed bound.
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 -O | ttxform run - --launch %S/ragged-end-negative-remainder.json

module {
  tt.func public @periodic(%arg0: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg2: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg3: i32) attributes {noinline = false} {
    %cst = arith.constant dense<32> : tensor<1024xi32>
    %cst_0 = arith.constant dense<256> : tensor<1024xi32>
    %c32_i32 = arith.constant 32 : i32
    %c0_i32 = arith.constant 0 : i32
    %c1024_i32 = arith.constant 1024 : i32
    scf.for %arg4 = %c0_i32 to %arg3 step %c1024_i32  : i32 {
      %0 = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32>
      %1 = tt.splat %arg4 : i32 -> tensor<1024xi32>
      %2 = arith.addi %1, %0 : tensor<1024xi32>
      %3 = tt.splat %arg3 : i32 -> tensor<1024xi32>
      %4 = arith.cmpi slt, %2, %3 : tensor<1024xi32>
      %5 = tt.splat %arg2 : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
      %6 = tt.addptr %5, %2 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
      %7 = tt.splat %arg1 : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
      %8 = tt.addptr %7, %2 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
      %9 = tt.load %8, %4 : tensor<1024x!tt.ptr<f32>>
      %10 = tt.addptr %arg0, %c32_i32 : !tt.ptr<f32>, i32
      %11 = arith.subi %2, %cst_0 : tensor<1024xi32>
      %12 = arith.remsi %11, %cst : tensor<1024xi32>
      %13 = tt.splat %10 : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
      %14 = tt.addptr %13, %12 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
      %15 = tt.load %14 : tensor<1024x!tt.ptr<f32>>
      %16 = arith.addf %9, %15 : tensor<1024xf32>
      tt.store %6, %16, %4 : tensor<1024x!tt.ptr<f32>>
    }
    tt.return
  }
}
