// `lane * 2^24` wraps from lane 128 on, so the mask `>= 0` is needed.
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 -O | ttxform check %s - | filecheck %s

// CHECK: {{^}}same:

module {
  tt.func public @stripes(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
    %cst = arith.constant dense<0> : tensor<1024xi32>
    %cst_0 = arith.constant dense<16777216> : tensor<1024xi32>
    %r = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32>
    %0 = arith.muli %r, %cst_0 : tensor<1024xi32>
    %1 = arith.cmpi sge, %0, %cst : tensor<1024xi32>
    %2 = tt.splat %y : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %3 = tt.addptr %2, %r : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %4 = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %5 = tt.addptr %4, %r : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    %6 = tt.load %5 : tensor<1024x!tt.ptr<f32>>
    tt.store %3, %6, %1 : tensor<1024x!tt.ptr<f32>>
    tt.return
  }
}
