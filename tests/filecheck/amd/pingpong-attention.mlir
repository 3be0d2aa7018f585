// The ping-pong schedule for two chained dots puts `llvm.fence` ops around its barriers.
// RUN: ttxform opt %s --pipeline ttgir --target hip:gfx942 --num-stages 4 | ttxform check %s - | filecheck %s
// CHECK: {{^}}same:


module {
  tt.func public @attend(%q: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %kk: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %v: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %o: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
    %c4096_i32 = arith.constant 4096 : i32
    %c1_i32 = arith.constant 1 : i32
    %c0_i32 = arith.constant 0 : i32
    %mx = arith.constant dense<-1.000000e+09> : tensor<64xf32>
    %cst = arith.constant dense<0.000000e+00> : tensor<64x64xf32>
    %t = arith.constant dense<64> : tensor<64x1xi32>
    %r = tt.make_range {end = 64 : i32, start = 0 : i32} : tensor<64xi32>
    %t_0 = tt.expand_dims %r {axis = 1 : i32} : tensor<64xi32> -> tensor<64x1xi32>
    %t_1 = arith.muli %t_0, %t : tensor<64x1xi32>
    %t_2 = tt.expand_dims %r {axis = 0 : i32} : tensor<64xi32> -> tensor<1x64xi32>
    %t_3 = tt.broadcast %t_1 : tensor<64x1xi32> -> tensor<64x64xi32>
    %t_4 = tt.broadcast %t_2 : tensor<1x64xi32> -> tensor<64x64xi32>
    %t_5 = arith.addi %t_3, %t_4 : tensor<64x64xi32>
    %x = tt.splat %q : !tt.ptr<f16> -> tensor<64x64x!tt.ptr<f16>>
    %x_6 = tt.addptr %x, %t_5 : tensor<64x64x!tt.ptr<f16>>, tensor<64x64xi32>
    %x_7 = tt.load %x_6 : tensor<64x64x!tt.ptr<f16>>
    %mx_8:2 = scf.for %i = %c0_i32 to %n step %c1_i32 iter_args(%acc_11 = %cst, %mx_12 = %mx) -> (tensor<64x64xf32>, tensor<64xf32>)  : i32 {
      %s = arith.muli %i, %c4096_i32 : i32
      %s_9 = tt.addptr %kk, %s : !tt.ptr<f16>, i32
      %s_10 = tt.splat %s_9 : !tt.ptr<f16> -> tensor<64x64x!tt.ptr<f16>>
      %s_11 = tt.addptr %s_10, %t_5 : tensor<64x64x!tt.ptr<f16>>, tensor<64x64xi32>
      %s_12 = tt.load %s_11 : tensor<64x64x!tt.ptr<f16>>
      %s_13 = tt.dot %x_7, %s_12, %cst, inputPrecision = tf32 : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
      %m2 = "tt.reduce"(%s_13) <{axis = 1 : i32}> ({
      ^bb0(%m2_29: f32, %m2_30: f32):
        %m2_31 = arith.maxnumf %m2_29, %m2_30 : f32
        tt.reduce.return %m2_31 : f32
      }) : (tensor<64x64xf32>) -> tensor<64xf32>
      %m2_14 = arith.maxnumf %mx_12, %m2 : tensor<64xf32>
      %acc = tt.expand_dims %m2_14 {axis = 1 : i32} : tensor<64xf32> -> tensor<64x1xf32>
      %acc_15 = tt.broadcast %acc : tensor<64x1xf32> -> tensor<64x64xf32>
      %acc_16 = arith.subf %s_13, %acc_15 : tensor<64x64xf32>
      %acc_17 = math.exp %acc_16 : tensor<64x64xf32>
      %acc_18 = arith.truncf %acc_17 : tensor<64x64xf32> to tensor<64x64xf16>
      %acc_19 = tt.addptr %v, %s : !tt.ptr<f16>, i32
      %acc_20 = tt.splat %acc_19 : !tt.ptr<f16> -> tensor<64x64x!tt.ptr<f16>>
      %acc_21 = tt.addptr %acc_20, %t_5 : tensor<64x64x!tt.ptr<f16>>, tensor<64x64xi32>
      %acc_22 = tt.load %acc_21 : tensor<64x64x!tt.ptr<f16>>
      %acc_23 = arith.subf %mx_12, %m2_14 : tensor<64xf32>
      %acc_24 = math.exp %acc_23 : tensor<64xf32>
      %acc_25 = tt.expand_dims %acc_24 {axis = 1 : i32} : tensor<64xf32> -> tensor<64x1xf32>
      %acc_26 = tt.broadcast %acc_25 : tensor<64x1xf32> -> tensor<64x64xf32>
      %acc_27 = arith.mulf %acc_11, %acc_26 : tensor<64x64xf32>
      %acc_28 = tt.dot %acc_18, %acc_22, %acc_27, inputPrecision = tf32 : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
      scf.yield %acc_28, %m2_14 : tensor<64x64xf32>, tensor<64xf32>
    }
    %0 = tt.splat %o : !tt.ptr<f32> -> tensor<64x64x!tt.ptr<f32>>
    %1 = tt.addptr %0, %t_5 : tensor<64x64x!tt.ptr<f32>>, tensor<64x64xi32>
    tt.store %1, %mx_8#0 : tensor<64x64x!tt.ptr<f32>>
    tt.return
  }
}
