// Each row of 500, -500, ... sums to 0, but a column of 201 rows overflows f16.
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 -O | ttxform run - --launch %S/half-sum.json | filecheck %s

// CHECK: 1 float16
// CHECK-NOT: {{nan|inf}}

module {
  tt.func public @balance(%arg0: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %arg2: i32) attributes {noinline = false} {
    %cst = arith.constant dense<0> : tensor<128xi32>
    %cst_0 = arith.constant dense<2> : tensor<128xi32>
    %c128_i32 = arith.constant 128 : i32
    %cst_1 = arith.constant 0.000000e+00 : f16
    %c0_i32 = arith.constant 0 : i32
    %c1_i32 = arith.constant 1 : i32
    %0 = scf.for %arg3 = %c0_i32 to %arg2 step %c1_i32 iter_args(%arg4 = %cst_1) -> (f16)  : i32 {
      %1 = arith.muli %arg3, %c128_i32 : i32
      %2 = tt.addptr %arg0, %1 : !tt.ptr<f16>, i32
      %3 = tt.make_range {end = 128 : i32, start = 0 : i32} : tensor<128xi32>
      %4 = tt.splat %2 : !tt.ptr<f16> -> tensor<128x!tt.ptr<f16>>
      %5 = tt.addptr %4, %3 : tensor<128x!tt.ptr<f16>>, tensor<128xi32>
      %6 = tt.load %5 : tensor<128x!tt.ptr<f16>>
      %7 = arith.remsi %3, %cst_0 : tensor<128xi32>
      %8 = arith.cmpi eq, %7, %cst : tensor<128xi32>
      %9 = arith.negf %6 : tensor<128xf16>
      %10 = arith.select %8, %6, %9 : tensor<128xi1>, tensor<128xf16>
      %11 = "tt.reduce"(%10) <{axis = 0 : i32}> ({
      ^bb0(%arg5: f16, %arg6: f16):
        %13 = arith.addf %arg5, %arg6 : f16
        tt.reduce.return %13 : f16
      }) : (tensor<128xf16>) -> f16
      %12 = arith.addf %arg4, %11 : f16
      scf.yield %12 : f16
    }
    tt.store %arg1, %0 : !tt.ptr<f16>
    tt.return
  }
}
