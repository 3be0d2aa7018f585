// Where `pos < 8` holds, `pos % 8` is `pos`. In the other arm it is not.
// RUN: ttxform opt %s --pipeline ttir --target cuda:90 -O --check-strict

module {
  tt.func public @window(%arg0: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg2: i32) attributes {noinline = false} {
    %c64_i32 = arith.constant 64 : i32
    %c8_i32 = arith.constant 8 : i32
    %c0_i32 = arith.constant 0 : i32
    %0 = arith.cmpi sge, %arg2, %c0_i32 : i32
    llvm.intr.assume %0 : i1
    %1 = tt.make_range {end = 64 : i32, start = 0 : i32} : tensor<64xi32>
    %2 = tt.splat %arg0 : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
    %3 = tt.addptr %2, %1 : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
    %4 = tt.load %3 : tensor<64x!tt.ptr<f32>>
    %5 = arith.cmpi slt, %arg2, %c8_i32 : i32
    scf.if %5 {
      %6 = arith.remsi %arg2, %c8_i32 : i32
      %7 = arith.muli %6, %c64_i32 : i32
      %8 = tt.addptr %arg1, %7 : !tt.ptr<f32>, i32
      %9 = tt.splat %8 : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
      %10 = tt.addptr %9, %1 : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
      tt.store %10, %4 : tensor<64x!tt.ptr<f32>>
    } else {
      %6 = arith.remsi %arg2, %c8_i32 : i32
      %7 = arith.muli %6, %c64_i32 : i32
      %8 = tt.addptr %arg1, %7 : !tt.ptr<f32>, i32
      %9 = tt.splat %8 : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
      %10 = tt.addptr %9, %1 : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
      %11 = tt.load %10 : tensor<64x!tt.ptr<f32>>
      %12 = arith.addf %4, %11 : tensor<64xf32>
      tt.store %10, %12 : tensor<64x!tt.ptr<f32>>
    }
    tt.return
  }
}
