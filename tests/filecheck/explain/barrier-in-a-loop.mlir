// A barrier in a matrix product's loop stops the pipeliner, so every iteration waits for its own loads.
// RUN: ttxform explain %s --target cuda:90 --estimate --no-compare | filecheck %s
// RUN: ttxform explain %s --target hip:gfx942 --estimate --no-compare | filecheck %s --check-prefix=AMD
// CHECK: the loop is not pipelined, so each iteration waits
// CHECK: why nothing may pass the barrier
// CHECK: cure move it out of the loop
// CHECK: tried compiled with that: the loop is pipelined in 3 stages
// AMD: loop line {{[0-9]+}}: not pipelined

module {
  tt.func public @product(%a: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %b: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %c: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %K: i32 {tt.divisibility = 16 : i32}) {
    %cst = arith.constant dense<4096> : tensor<64x64xi32>
    %cst_0 = arith.constant dense<64> : tensor<64x64xi32>
    %c64_i32 = arith.constant 64 : i32
    %c0_i32 = arith.constant 0 : i32
    %acc = arith.constant dense<0.000000e+00> : tensor<64x64xf32>
    %cst_1 = arith.constant dense<64> : tensor<64x1xi32>
    %m = tt.make_range {end = 64 : i32, start = 0 : i32} : tensor<64xi32>
    %pa = tt.expand_dims %m {axis = 1 : i32} : tensor<64xi32> -> tensor<64x1xi32>
    %pa_2 = tt.splat %K : i32 -> tensor<64x1xi32>
    %pa_3 = arith.muli %pa, %pa_2 : tensor<64x1xi32>
    %pa_4 = tt.splat %a : !tt.ptr<f16> -> tensor<64x1x!tt.ptr<f16>>
    %pa_5 = tt.addptr %pa_4, %pa_3 : tensor<64x1x!tt.ptr<f16>>, tensor<64x1xi32>
    %pa_6 = tt.expand_dims %m {axis = 0 : i32} : tensor<64xi32> -> tensor<1x64xi32>
    %pa_7 = tt.broadcast %pa_5 : tensor<64x1x!tt.ptr<f16>> -> tensor<64x64x!tt.ptr<f16>>
    %pa_8 = tt.broadcast %pa_6 : tensor<1x64xi32> -> tensor<64x64xi32>
    %pa_9 = tt.addptr %pa_7, %pa_8 : tensor<64x64x!tt.ptr<f16>>, tensor<64x64xi32>
    %pb = arith.muli %pa, %cst_1 : tensor<64x1xi32>
    %pb_10 = tt.splat %b : !tt.ptr<f16> -> tensor<64x1x!tt.ptr<f16>>
    %pb_11 = tt.addptr %pb_10, %pb : tensor<64x1x!tt.ptr<f16>>, tensor<64x1xi32>
    %pb_12 = tt.broadcast %pb_11 : tensor<64x1x!tt.ptr<f16>> -> tensor<64x64x!tt.ptr<f16>>
    %pb_13 = tt.addptr %pb_12, %pa_8 : tensor<64x64x!tt.ptr<f16>>, tensor<64x64xi32>
    %acc_14:3 = scf.for %i = %c0_i32 to %K step %c64_i32 iter_args(%pa_19 = %pa_9, %pb_20 = %pb_13, %acc_21 = %acc) -> (tensor<64x64x!tt.ptr<f16>>, tensor<64x64x!tt.ptr<f16>>, tensor<64x64xf32>)  : i32 {
      %acc_15 = tt.load %pa_19 : tensor<64x64x!tt.ptr<f16>>
      %acc_16 = tt.load %pb_20 : tensor<64x64x!tt.ptr<f16>>
      %acc_17 = tt.dot %acc_15, %acc_16, %acc_21, inputPrecision = tf32 : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
      ttg.barrier all
      %pa_18 = tt.addptr %pa_19, %cst_0 : tensor<64x64x!tt.ptr<f16>>, tensor<64x64xi32>
      %pb_19 = tt.addptr %pb_20, %cst : tensor<64x64x!tt.ptr<f16>>, tensor<64x64xi32>
      scf.yield %pa_18, %pb_19, %acc_17 : tensor<64x64x!tt.ptr<f16>>, tensor<64x64x!tt.ptr<f16>>, tensor<64x64xf32>
    }
    %0 = tt.splat %c : !tt.ptr<f16> -> tensor<64x1x!tt.ptr<f16>>
    %1 = tt.addptr %0, %pb : tensor<64x1x!tt.ptr<f16>>, tensor<64x1xi32>
    %2 = tt.broadcast %1 : tensor<64x1x!tt.ptr<f16>> -> tensor<64x64x!tt.ptr<f16>>
    %3 = tt.addptr %2, %pa_8 : tensor<64x64x!tt.ptr<f16>>, tensor<64x64xi32>
    %4 = arith.truncf %acc_14#2 : tensor<64x64xf32> to tensor<64x64xf16>
    tt.store %3, %4 : tensor<64x64x!tt.ptr<f16>>
    tt.return
  }
}
