// A function that is not inlined is called with a negative shift.
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 | ttxform check %s - | filecheck %s

// CHECK: {{^}}same:

module {
  tt.func public @window(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
    %c256_i32 = arith.constant 256 : i32
    %c16_i32 = arith.constant 16 : i32
    %0 = tt.get_program_id x : i32
    %1 = arith.muli %0, %c16_i32 : i32
    %2 = arith.subi %1, %c256_i32 : i32
    tt.call @fetch(%x, %y, %2) : (!tt.ptr<f32>, !tt.ptr<f32>, i32) -> ()
    tt.return
  }
  tt.func private @fetch(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %s: i32) attributes {noinline = true} {
    %cst = arith.constant dense<32> : tensor<1024xi32>
    %c64_i32 = arith.constant 64 : i32
    %r = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32>
    %0 = tt.splat %y : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %1 = tt.addptr %0, %r : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %2 = tt.addptr %x, %c64_i32 : !tt.ptr<f32>, i32
    %3 = tt.splat %s : i32 -> tensor<1024xi32>
    %4 = arith.addi %r, %3 : tensor<1024xi32>
    %5 = arith.remsi %4, %cst : tensor<1024xi32>
    %6 = tt.splat %2 : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %7 = tt.addptr %6, %5 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %8 = tt.load %7 : tensor<1024x!tt.ptr<f32>>
    tt.store %1, %8 : tensor<1024x!tt.ptr<f32>>
    tt.return
  }
}
