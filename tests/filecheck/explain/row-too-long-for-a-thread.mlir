// A row of 32,768 f32 stays live across a reduction, which is 256 registers a thread with 4 warps.
// RUN: ttxform explain %s --target cuda:90 --estimate --no-compare | filecheck %s
// CHECK: each thread spills about
// CHECK: (32768 f32) alone takes 256
// CHECK: cure use num_warps=8

module {
  tt.func public @centre(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32 {tt.divisibility = 16 : i32}) {
    %r = tt.make_range {end = 32768 : i32, start = 0 : i32} : tensor<32768xi32>
    %o = tt.get_program_id x : i32
    %o_0 = arith.muli %o, %n : i32
    %v = tt.addptr %x, %o_0 : !tt.ptr<f32>, i32
    %v_1 = tt.splat %v : !tt.ptr<f32> -> tensor<32768x!tt.ptr<f32>>
    %v_2 = tt.addptr %v_1, %r : tensor<32768x!tt.ptr<f32>>, tensor<32768xi32>
    %v_3 = tt.load %v_2 : tensor<32768x!tt.ptr<f32>>
    %0 = tt.addptr %y, %o_0 : !tt.ptr<f32>, i32
    %1 = tt.splat %0 : !tt.ptr<f32> -> tensor<32768x!tt.ptr<f32>>
    %2 = tt.addptr %1, %r : tensor<32768x!tt.ptr<f32>>, tensor<32768xi32>
    %3 = tt.reshape %v_3 allow_reorder : tensor<32768xf32> -> tensor<32768xf32>
    %4 = "tt.reduce"(%3) <{axis = 0 : i32}> ({
    ^bb0(%arg3: f32, %arg4: f32):
      %7 = arith.maxnumf %arg3, %arg4 : f32
      tt.reduce.return %7 : f32
    }) : (tensor<32768xf32>) -> f32
    %5 = tt.splat %4 : f32 -> tensor<32768xf32>
    %6 = arith.subf %v_3, %5 : tensor<32768xf32>
    tt.store %2, %6 : tensor<32768x!tt.ptr<f32>>
    tt.return
  }
}
