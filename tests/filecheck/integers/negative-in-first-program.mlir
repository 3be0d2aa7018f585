// `pid * width + lane - 256` is negative in program 0, whatever the width.
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 | ttxform check %s - | filecheck %s

// CHECK: {{^}}same:

module {
  tt.func public @window(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %w: i32 {tt.divisibility = 16 : i32}) {
    %cst = arith.constant dense<32> : tensor<1024xi32>
    %cst_0 = arith.constant dense<256> : tensor<1024xi32>
    %c64_i32 = arith.constant 64 : i32
    %r = tt.get_program_id x : i32
    %r_1 = arith.muli %r, %w : i32
    %r_2 = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32>
    %r_3 = tt.splat %r_1 : i32 -> tensor<1024xi32>
    %r_4 = arith.addi %r_3, %r_2 : tensor<1024xi32>
    %0 = tt.splat %y : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %1 = tt.addptr %0, %r_4 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %2 = tt.addptr %x, %c64_i32 : !tt.ptr<f32>, i32
    %3 = arith.subi %r_4, %cst_0 : tensor<1024xi32>
    %4 = arith.remsi %3, %cst : tensor<1024xi32>
    %5 = tt.splat %2 : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %6 = tt.addptr %5, %4 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %7 = tt.load %6 : tensor<1024x!tt.ptr<f32>>
    tt.store %1, %7 : tensor<1024x!tt.ptr<f32>>
    tt.return
  }
}
