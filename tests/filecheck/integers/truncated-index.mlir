// No sum overflows, but the cast to i32 makes every element negative, so nothing is accessed.
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 -O | ttxform run - --launch %S/truncated-index.json

module {
  tt.func public @low_word(%arg0: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg2: i64) attributes {noinline = false} {
    %cst = arith.constant dense<3> : tensor<1024xi32>
    %c1024_i32 = arith.constant 1024 : i32
    %0 = tt.get_program_id x : i32
    %1 = arith.muli %0, %c1024_i32 : i32
    %2 = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32>
    %3 = tt.splat %1 : i32 -> tensor<1024xi32>
    %4 = arith.addi %3, %2 : tensor<1024xi32>
    %5 = arith.extsi %4 : tensor<1024xi32> to tensor<1024xi64>
    %6 = tt.splat %arg2 : i64 -> tensor<1024xi64>
    %7 = arith.addi %6, %5 : tensor<1024xi64>
    %8 = arith.trunci %7 : tensor<1024xi64> to tensor<1024xi32>
    %9 = arith.cmpi sge, %8, %cst : tensor<1024xi32>
    %10 = tt.splat %arg1 : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %11 = tt.addptr %10, %4 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %12 = tt.splat %arg0 : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %13 = tt.addptr %12, %4 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %14 = tt.load %13, %9 : tensor<1024x!tt.ptr<f32>>
    tt.store %11, %14, %9 : tensor<1024x!tt.ptr<f32>>
    tt.return
  }
}
