// A bias that is loaded between two chained dots must be in its buffer when it is added.
// RUN: ttxform opt %s --pipeline ttgir --target hip:gfx942 | ttxform check %s - | filecheck %s
// CHECK: {{^}}same:


module {
  tt.func public @attend(%q: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %kk: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %v: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %b: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %o: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
    %c1024_i32 = arith.constant 1024 : i32
    %cst = arith.constant dense<1.250000e-01> : tensor<32x32xf32>
    %c1_i32 = arith.constant 1 : i32
    %c0_i32 = arith.constant 0 : i32
    %mx = arith.constant dense<-1.000000e+09> : tensor<32xf32>
    %cst_0 = arith.constant dense<0.000000e+00> : tensor<32x32xf32>
    %t = arith.constant dense<32> : tensor<32x1xi32>
    %r = tt.make_range {end = 32 : i32, start = 0 : i32} : tensor<32xi32>
    %t_1 = tt.expand_dims %r {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
    %t_2 = arith.muli %t_1, %t : tensor<32x1xi32>
    %t_3 = tt.expand_dims %r {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
    %t_4 = tt.broadcast %t_2 : tensor<32x1xi32> -> tensor<32x32xi32>
    %t_5 = tt.broadcast %t_3 : tensor<1x32xi32> -> tensor<32x32xi32>
    %t_6 = arith.addi %t_4, %t_5 : tensor<32x32xi32>
    %x = tt.splat %q : !tt.ptr<f16> -> tensor<32x32x!tt.ptr<f16>>
    %x_7 = tt.addptr %x, %t_6 : tensor<32x32x!tt.ptr<f16>>, tensor<32x32xi32>
    %x_8 = tt.load %x_7 : tensor<32x32x!tt.ptr<f16>>
    %mx_9:2 = scf.for %i = %c0_i32 to %n step %c1_i32 iter_args(%acc_11 = %cst_0, %mx_12 = %mx) -> (tensor<32x32xf32>, tensor<32xf32>)  : i32 {
      %s = arith.muli %i, %c1024_i32 : i32
      %s_10 = tt.addptr %kk, %s : !tt.ptr<f16>, i32
      %s_11 = tt.splat %s_10 : !tt.ptr<f16> -> tensor<32x32x!tt.ptr<f16>>
      %s_12 = tt.addptr %s_11, %t_6 : tensor<32x32x!tt.ptr<f16>>, tensor<32x32xi32>
      %s_13 = tt.load %s_12 : tensor<32x32x!tt.ptr<f16>>
      %s_14 = tt.dot %x_8, %s_13, %cst_0, inputPrecision = tf32 : tensor<32x32xf16> * tensor<32x32xf16> -> tensor<32x32xf32>
      %w = tt.addptr %b, %s : !tt.ptr<f16>, i32
      %w_15 = tt.splat %w : !tt.ptr<f16> -> tensor<32x32x!tt.ptr<f16>>
      %w_16 = tt.addptr %w_15, %t_6 : tensor<32x32x!tt.ptr<f16>>, tensor<32x32xi32>
      %w_17 = tt.load %w_16 : tensor<32x32x!tt.ptr<f16>>
      %w_18 = arith.extf %w_17 : tensor<32x32xf16> to tensor<32x32xf32>
      %s_19 = arith.mulf %s_14, %cst : tensor<32x32xf32>
      %s_20 = arith.addf %s_19, %w_18 : tensor<32x32xf32>
      %m2 = "tt.reduce"(%s_20) <{axis = 1 : i32}> ({
      ^bb0(%m2_36: f32, %m2_37: f32):
        %m2_38 = arith.maxnumf %m2_36, %m2_37 : f32
        tt.reduce.return %m2_38 : f32
      }) : (tensor<32x32xf32>) -> tensor<32xf32>
      %m2_21 = arith.maxnumf %mx_12, %m2 : tensor<32xf32>
      %acc = tt.expand_dims %m2_21 {axis = 1 : i32} : tensor<32xf32> -> tensor<32x1xf32>
      %acc_22 = tt.broadcast %acc : tensor<32x1xf32> -> tensor<32x32xf32>
      %acc_23 = arith.subf %s_20, %acc_22 : tensor<32x32xf32>
      %acc_24 = math.exp %acc_23 : tensor<32x32xf32>
      %acc_25 = arith.truncf %acc_24 : tensor<32x32xf32> to tensor<32x32xf16>
      %acc_26 = tt.addptr %v, %s : !tt.ptr<f16>, i32
      %acc_27 = tt.splat %acc_26 : !tt.ptr<f16> -> tensor<32x32x!tt.ptr<f16>>
      %acc_28 = tt.addptr %acc_27, %t_6 : tensor<32x32x!tt.ptr<f16>>, tensor<32x32xi32>
      %acc_29 = tt.load %acc_28 : tensor<32x32x!tt.ptr<f16>>
      %acc_30 = arith.subf %mx_12, %m2_21 : tensor<32xf32>
      %acc_31 = math.exp %acc_30 : tensor<32xf32>
      %acc_32 = tt.expand_dims %acc_31 {axis = 1 : i32} : tensor<32xf32> -> tensor<32x1xf32>
      %acc_33 = tt.broadcast %acc_32 : tensor<32x1xf32> -> tensor<32x32xf32>
      %acc_34 = arith.mulf %acc_11, %acc_33 : tensor<32x32xf32>
      %acc_35 = tt.dot %acc_25, %acc_29, %acc_34, inputPrecision = tf32 : tensor<32x32xf16> * tensor<32x32xf16> -> tensor<32x32xf32>
      scf.yield %acc_35, %m2_21 : tensor<32x32xf32>, tensor<32xf32>
    } {tt.num_stages = 4 : i32}
    %0 = tt.splat %o : !tt.ptr<f32> -> tensor<32x32x!tt.ptr<f32>>
    %1 = tt.addptr %0, %t_6 : tensor<32x32x!tt.ptr<f32>>, tensor<32x32xi32>
    tt.store %1, %mx_9#0 : tensor<32x32x!tt.ptr<f32>>
    tt.return
  }
}
