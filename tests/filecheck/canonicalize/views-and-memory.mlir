// RUN: ttxform opt %s --split-input-file --canonicalize --check-strict | filecheck %s

// CHECK-LABEL: @views_of_constants
// CHECK-NEXT: arith.constant dense<5> : tensor<4x2xi32>
// CHECK-NEXT: tt.return
tt.func @views_of_constants() -> tensor<4x2xi32> {
  %0 = tt.make_range {start = 5 : i32, end = 6 : i32} : tensor<1xi32>
  %1 = tt.expand_dims %0 {axis = 0 : i32} : tensor<1xi32> -> tensor<1x1xi32>
  %2 = tt.broadcast %1 : tensor<1x1xi32> -> tensor<1x8xi32>
  %3 = tt.reshape %2 : tensor<1x8xi32> -> tensor<2x4xi32>
  %4 = tt.trans %3 {order = array<i32: 1, 0>} : tensor<2x4xi32> -> tensor<4x2xi32>
  tt.return %4 : tensor<4x2xi32>
}

// CHECK-LABEL: @views_of_a_splat
// CHECK-NEXT: %[[S:.*]] = tt.splat %arg0 : i32 -> tensor<8xi32>
// CHECK-NEXT: tt.reshape %[[S]] efficient_layout
tt.func @views_of_a_splat(%x: i32) -> tensor<2x4xi32> {
  %0 = tt.splat %x : i32 -> tensor<4xi32>
  %1 = tt.expand_dims %0 {axis = 0 : i32} : tensor<4xi32> -> tensor<1x4xi32>
  %2 = tt.broadcast %1 : tensor<1x4xi32> -> tensor<2x4xi32>
  %3 = tt.reshape %2 : tensor<2x4xi32> -> tensor<8xi32>
  %4 = tt.reshape %3 efficient_layout : tensor<8xi32> -> tensor<2x4xi32>
  tt.return %4 : tensor<2x4xi32>
}

// CHECK-LABEL: @one_broadcast_last
// CHECK-NEXT: %[[E:.*]] = tt.expand_dims %arg0
// CHECK-NEXT: tt.broadcast %[[E]] : tensor<1x1xf32> -> tensor<2x4xf32>
// CHECK-NEXT: tt.return
tt.func @one_broadcast_last(%x: tensor<1xf32>) -> tensor<2x4xf32> {
  %0 = tt.broadcast %x : tensor<1xf32> -> tensor<4xf32>
  %1 = tt.expand_dims %0 {axis = 0 : i32} : tensor<4xf32> -> tensor<1x4xf32>
  %2 = tt.broadcast %1 : tensor<1x4xf32> -> tensor<2x4xf32>
  tt.return %2 : tensor<2x4xf32>
}

// CHECK-LABEL: @round_trips
// CHECK-NEXT: tt.return %arg0, %arg0, %arg0, %arg1
tt.func @round_trips(%x: tensor<4x2xf32>, %y: tensor<4x2xf32>) -> (tensor<4x2xf32>, tensor<4x2xf32>, tensor<4x2xf32>, tensor<4x2xf32>) {
  %flat = tt.reshape %x : tensor<4x2xf32> -> tensor<8xf32>
  %0 = tt.reshape %flat : tensor<8xf32> -> tensor<4x2xf32>
  %deep = tt.expand_dims %x {axis = 0 : i32} : tensor<4x2xf32> -> tensor<1x4x2xf32>
  %1 = tt.reshape %deep : tensor<1x4x2xf32> -> tensor<4x2xf32>
  %a, %b = tt.split %x : tensor<4x2xf32> -> tensor<4xf32>
  %2 = tt.join %a, %b : tensor<4xf32> -> tensor<4x2xf32>
  %both = tt.join %x, %y : tensor<4x2xf32> -> tensor<4x2x2xf32>
  %first, %3 = tt.split %both : tensor<4x2x2xf32> -> tensor<4x2xf32>
  tt.return %0, %1, %2, %3 : tensor<4x2xf32>, tensor<4x2xf32>, tensor<4x2xf32>, tensor<4x2xf32>
}

// CHECK-LABEL: @swapped_halves
// CHECK: tt.join
tt.func @swapped_halves(%x: tensor<4x2xf32>) -> tensor<4x2xf32> {
  %a, %b = tt.split %x : tensor<4x2xf32> -> tensor<4xf32>
  %0 = tt.join %b, %a : tensor<4xf32> -> tensor<4x2xf32>
  tt.return %0 : tensor<4x2xf32>
}

// CHECK-LABEL: @two_transposes
// CHECK-NEXT: tt.trans %arg0 {order = array<i32: 1, 2, 0>}
// CHECK-NEXT: tt.return
tt.func @two_transposes(%x: tensor<2x4x8xf32>) -> tensor<4x8x2xf32> {
  %0 = tt.trans %x {order = array<i32: 1, 0, 2>} : tensor<2x4x8xf32> -> tensor<4x2x8xf32>
  %1 = tt.trans %0 {order = array<i32: 0, 2, 1>} : tensor<4x2x8xf32> -> tensor<4x8x2xf32>
  tt.return %1 : tensor<4x8x2xf32>
}

// CHECK-LABEL: @order_that_others_see
// CHECK-NEXT: %[[FLAT:.*]] = tt.reshape %arg0 allow_reorder
// CHECK-NEXT: tt.reshape %[[FLAT]] :
tt.func @order_that_others_see(%x: tensor<4x2xf32>) -> (tensor<8xf32>, tensor<2x4xf32>) {
  %0 = tt.reshape %x allow_reorder : tensor<4x2xf32> -> tensor<8xf32>
  %1 = tt.reshape %0 : tensor<8xf32> -> tensor<2x4xf32>
  tt.return %0, %1 : tensor<8xf32>, tensor<2x4xf32>
}

// CHECK-LABEL: @constant_masks
// CHECK: %[[LOADED:.*]] = tt.load %arg0 {isVolatile = true} :
// CHECK-NEXT: tt.store %arg0, %arg1 :
// CHECK-NEXT: tt.return %[[LOADED]], %arg1
tt.func @constant_masks(%p: !tt.ptr<f32>, %x: f32) -> (f32, f32) {
  %true = arith.constant true
  %false = arith.constant false
  %c0 = arith.constant 0 : i32
  %same = tt.addptr %p, %c0 : !tt.ptr<f32>, i32
  %0 = tt.load %same, %true, %x {amd.pipeliner_part = "prologue", isVolatile = true} : !tt.ptr<f32>
  %1 = tt.load %p, %false, %x : !tt.ptr<f32>
  tt.store %p, %x, %true : !tt.ptr<f32>
  tt.store %p, %0, %false : !tt.ptr<f32>
  tt.atomic_store relaxed, gpu, %p, %0, %false : !tt.ptr<f32>
  tt.return %0, %1 : f32, f32
}

// CHECK-LABEL: @pointer_arithmetic
// CHECK: %[[P:.*]] = tt.addptr %arg0, %c2_i64
// CHECK: %[[Q:.*]] = tt.int_to_ptr
// CHECK-NEXT: tt.store %[[P]]
// CHECK-NEXT: tt.ptr_to_int %[[Q]]
tt.func @pointer_arithmetic(%p: !tt.ptr<f32>, %x: f32) -> i64 {
  %c8 = arith.constant 8 : i64
  %c6 = arith.constant 6 : i64
  %address = tt.ptr_to_int %p : !tt.ptr<f32> -> i64
  %whole = arith.addi %address, %c8 : i64
  %0 = tt.int_to_ptr %whole : i64 -> !tt.ptr<f32>
  %partial = arith.addi %address, %c6 : i64
  %1 = tt.int_to_ptr %partial : i64 -> !tt.ptr<f32>
  tt.store %0, %x : !tt.ptr<f32>
  %2 = tt.ptr_to_int %1 : !tt.ptr<f32> -> i64
  tt.return %2 : i64
}

// CHECK-LABEL: @only_zero_converts
// CHECK: arith.constant -0.000000e+00 : f8E5M2
// CHECK: tt.fp_to_fp
tt.func @only_zero_converts() -> (f8E5M2, f8E5M2) {
  %zero = arith.constant -0.0 : f32
  %one = arith.constant 1.0 : f32
  %0 = tt.fp_to_fp %zero, rounding = rtne : f32 -> f8E5M2
  %1 = tt.fp_to_fp %one, rounding = rtne : f32 -> f8E5M2
  tt.return %0, %1 : f8E5M2, f8E5M2
}
