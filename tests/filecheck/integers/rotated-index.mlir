// In `(lane - shift) % 64` a positive argument makes the dividend negative.
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 | ttxform check %s - | filecheck %s

// CHECK: {{^}}same:

module {
  tt.func public @rotate(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %s: i32 {tt.divisibility = 16 : i32}) {
    %cst = arith.constant dense<64> : tensor<1024xi32>
    %c64_i32 = arith.constant 64 : i32
    %r = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32>
    %0 = tt.splat %y : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %1 = tt.addptr %0, %r : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %2 = tt.addptr %x, %c64_i32 : !tt.ptr<f32>, i32
    %3 = tt.splat %s : i32 -> tensor<1024xi32>
    %4 = arith.subi %r, %3 : tensor<1024xi32>
    %5 = arith.remsi %4, %cst : tensor<1024xi32>
    %6 = tt.splat %2 : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %7 = tt.addptr %6, %5 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %8 = tt.load %7 : tensor<1024x!tt.ptr<f32>>
    tt.store %1, %8 : tensor<1024x!tt.ptr<f32>>
    tt.return
  }
}
