// Two pipelined buffers of 64 KiB each: either would fit sm_86, but not both.
// REQUIRES: triton
// RUN: ttxform explain %s --target cuda:86 --estimate --json | filecheck %s
// RUN: ttxform explain %s --target cuda:80 --estimate --json | filecheck %s --check-prefix=FITS

// CHECK: "shared_bytes": 131072
// CHECK: "programs_per_multiprocessor": 0
// CHECK: "severity": "unsafe"
// CHECK: needs 131,072 bytes of shared memory, but may have 101,376 on cuda:86

// FITS: "programs_per_multiprocessor": 1
// FITS-NOT: "severity": "unsafe"

module {
  tt.func public @product(%a: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %b: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %c: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %K: i32 {tt.divisibility = 16 : i32}) {
    %cst = arith.constant dense<16384> : tensor<128x128xi32>
    %cst_0 = arith.constant dense<128> : tensor<128x128xi32>
    %c128_i32 = arith.constant 128 : i32
    %c0_i32 = arith.constant 0 : i32
    %acc = arith.constant dense<0.000000e+00> : tensor<128x128xf32>
    %cst_1 = arith.constant dense<128> : tensor<128x1xi32>
    %m = tt.make_range {end = 128 : i32, start = 0 : i32} : tensor<128xi32>
    %pa = tt.expand_dims %m {axis = 1 : i32} : tensor<128xi32> -> tensor<128x1xi32>
    %pa_2 = tt.splat %K : i32 -> tensor<128x1xi32>
    %pa_3 = arith.muli %pa, %pa_2 : tensor<128x1xi32>
    %pa_4 = tt.splat %a : !tt.ptr<f16> -> tensor<128x1x!tt.ptr<f16>>
    %pa_5 = tt.addptr %pa_4, %pa_3 : tensor<128x1x!tt.ptr<f16>>, tensor<128x1xi32>
    %pa_6 = tt.expand_dims %m {axis = 0 : i32} : tensor<128xi32> -> tensor<1x128xi32>
    %pa_7 = tt.broadcast %pa_5 : tensor<128x1x!tt.ptr<f16>> -> tensor<128x128x!tt.ptr<f16>>
    %pa_8 = tt.broadcast %pa_6 : tensor<1x128xi32> -> tensor<128x128xi32>
    %pa_9 = tt.addptr %pa_7, %pa_8 : tensor<128x128x!tt.ptr<f16>>, tensor<128x128xi32>
    %pb = arith.muli %pa, %cst_1 : tensor<128x1xi32>
    %pb_10 = tt.splat %b : !tt.ptr<f16> -> tensor<128x1x!tt.ptr<f16>>
    %pb_11 = tt.addptr %pb_10, %pb : tensor<128x1x!tt.ptr<f16>>, tensor<128x1xi32>
    %pb_12 = tt.broadcast %pb_11 : tensor<128x1x!tt.ptr<f16>> -> tensor<128x128x!tt.ptr<f16>>
    %pb_13 = tt.addptr %pb_12, %pa_8 : tensor<128x128x!tt.ptr<f16>>, tensor<128x128xi32>
    %acc_14:3 = scf.for %i = %c0_i32 to %K step %c128_i32 iter_args(%pa_19 = %pa_9, %pb_20 = %pb_13, %acc_21 = %acc) -> (tensor<128x128x!tt.ptr<f16>>, tensor<128x128x!tt.ptr<f16>>, tensor<128x128xf32>)  : i32 {
      %acc_15 = tt.load %pa_19 : tensor<128x128x!tt.ptr<f16>>
      %acc_16 = tt.load %pb_20 : tensor<128x128x!tt.ptr<f16>>
      %acc_17 = tt.dot %acc_15, %acc_16, %acc_21, inputPrecision = tf32 : tensor<128x128xf16> * tensor<128x128xf16> -> tensor<128x128xf32>
      %pa_18 = tt.addptr %pa_19, %cst_0 : tensor<128x128x!tt.ptr<f16>>, tensor<128x128xi32>
      %pb_19 = tt.addptr %pb_20, %cst : tensor<128x128x!tt.ptr<f16>>, tensor<128x128xi32>
      scf.yield %pa_18, %pb_19, %acc_17 : tensor<128x128x!tt.ptr<f16>>, tensor<128x128x!tt.ptr<f16>>, tensor<128x128xf32>
    }
    %0 = tt.splat %c : !tt.ptr<f16> -> tensor<128x1x!tt.ptr<f16>>
    %1 = tt.addptr %0, %pb : tensor<128x1x!tt.ptr<f16>>, tensor<128x1xi32>
    %2 = tt.broadcast %1 : tensor<128x1x!tt.ptr<f16>> -> tensor<128x128x!tt.ptr<f16>>
    %3 = tt.addptr %2, %pa_8 : tensor<128x128x!tt.ptr<f16>>, tensor<128x128xi32>
    %4 = arith.truncf %acc_14#2 : tensor<128x128xf32> to tensor<128x128xf16>
    tt.store %3, %4 : tensor<128x128x!tt.ptr<f16>>
    tt.return
  }
}
