// RUN: ttxform opt %s --split-input-file --triton-rewrite-tensor-pointer --check-strict | filecheck %s

!p = !tt.ptr<tensor<4x8xf32>>

// Only the offsets change, so only they are carried.
// CHECK-LABEL: @advancing
// CHECK: scf.for {{.*}} -> (i64, i64)
// CHECK: %[[NAN:.*]] = arith.constant 0x7FC00000 : f32
// CHECK: %[[OTHER:.*]] = tt.splat %[[NAN]]
// CHECK: tt.load %{{.*}}, %{{.*}}, %[[OTHER]] evictionPolicy = evict_last
// CHECK: tt.store %{{[0-9]+}}, %{{[0-9]+}} :
// CHECK: } {my.tag}
tt.func @advancing(%a: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %c12 = arith.constant 12 : i32
  %nine = arith.constant 9 : i64
  %six = arith.constant 6 : i64
  %one = arith.constant 1 : i64
  %from = tt.make_tensor_ptr %a, [%nine, %six], [%six, %one], [%c0, %c0] {order = array<i32: 1, 0>} : !p
  %last = scf.for %i = %c0 to %c12 step %c4 iter_args(%p = %from) -> !p : i32 {
    %v = tt.load %p evictionPolicy = evict_last {boundaryCheck = array<i32: 0, 1>, padding = 2 : i32} : !p
    %to = tt.make_tensor_ptr %out, [%nine, %nine], [%nine, %one], [%i, %c0] {order = array<i32: 1, 0>} : !p
    tt.store %to, %v : !p
    %next = tt.advance %p, [%c4, %c0] : !p
    scf.yield %next : !p
  } {my.tag}
  tt.return
}

// -----

!p = !tt.ptr<tensor<8xf32>>

// CHECK-LABEL: @two_bases
// CHECK: scf.if {{.*}} -> (!tt.ptr<f32>, i64)
// CHECK: scf.yield %arg0
// CHECK: scf.yield %arg1
// CHECK: scf.while {{.*}} : (!tt.ptr<f32>, i64, i32)
tt.func @two_bases(%a: !tt.ptr<f32>, %b: !tt.ptr<f32>, %c: i1) -> tensor<8xf32> {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %n = arith.constant 64 : i64
  %one = arith.constant 1 : i64
  %pa = tt.make_tensor_ptr %a, [%n], [%one], [%c0] {order = array<i32: 0>} : !p
  %pb = tt.make_tensor_ptr %b, [%n], [%one], [%c3] {order = array<i32: 0>} : !p
  %start = scf.if %c -> !p { scf.yield %pa : !p } else { scf.yield %pb : !p }
  %end:2 = scf.while (%p = %start, %i = %c0) : (!p, i32) -> (!p, i32) {
    %more = arith.cmpi slt, %i, %c3 : i32
    scf.condition(%more) %p, %i : !p, i32
  } do {
  ^bb0(%p: !p, %i: i32):
    %moved = tt.advance %p, [%i] : !p
    %next = arith.addi %i, %c1 : i32
    scf.yield %moved, %next : !p, i32
  }
  %0 = tt.load %end#0 : !p
  tt.return %0 : tensor<8xf32>
}

// -----

!p = !tt.ptr<tensor<8xf32>>

// CHECK-LABEL: @read(%arg0: !tt.ptr<f32>, %arg1: i64, %arg2: i64, %arg3: i64)
tt.func private @read(%p: !p) -> tensor<8xf32> {
  %0 = tt.load %p {boundaryCheck = array<i32: 0>, padding = 1 : i32} : !p
  tt.return %0 : tensor<8xf32>
}
tt.func @through_a_call(%a: !tt.ptr<f32>) -> tensor<8xf32> {
  %c3 = arith.constant 3 : i32
  %n = arith.constant 6 : i64
  %p = tt.make_tensor_ptr %a, [%n], [%n], [%c3] {order = array<i32: 0>} : !p
  %0 = tt.call @read(%p) : (!p) -> tensor<8xf32>
  tt.return %0 : tensor<8xf32>
}
