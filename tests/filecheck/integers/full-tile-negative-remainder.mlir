// Without its mask the load must still not be widened over `(i - c) % 64`.
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 -O | ttxform run - --launch %S/full-tile-negative-remainder.json

module {
  tt.func public @centred(%arg0: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg2: i32 {tt.divisibility = 16 : i32}, %arg3: i32) attributes {noinline = false} {
    %cst = arith.constant dense<64> : tensor<1024xi32>
    %c64_i32 = arith.constant 64 : i32
    %c1024_i32 = arith.constant 1024 : i32
    %0 = tt.get_program_id x : i32
    %1 = arith.muli %0, %c1024_i32 : i32
    %2 = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32>
    %3 = tt.splat %1 : i32 -> tensor<1024xi32>
    %4 = arith.addi %3, %2 : tensor<1024xi32>
    %5 = tt.splat %arg3 : i32 -> tensor<1024xi32>
    %6 = arith.cmpi slt, %4, %5 : tensor<1024xi32>
    %7 = tt.splat %arg1 : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %8 = tt.addptr %7, %4 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %9 = tt.addptr %arg0, %c64_i32 : !tt.ptr<f32>, i32
    %10 = tt.splat %arg2 : i32 -> tensor<1024xi32>
    %11 = arith.subi %4, %10 : tensor<1024xi32>
    %12 = arith.remsi %11, %cst : tensor<1024xi32>
    %13 = tt.splat %9 : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %14 = tt.addptr %13, %12 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %15 = tt.load %14, %6 : tensor<1024x!tt.ptr<f32>>
    tt.store %8, %15, %6 : tensor<1024x!tt.ptr<f32>>
    tt.return
  }
}
