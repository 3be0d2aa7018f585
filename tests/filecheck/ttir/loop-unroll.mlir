// RUN: ttxform opt %s --split-input-file --triton-loop-unroll 2>&1 | filecheck %s

// The values are checked in tests/ttir/test_unroll.py.
// CHECK: warning: the loop is not unrolled 1000000 times: it would add over 200000 ops
// CHECK: warning: the loop is not unrolled 4 times: its step would not fit its type

// CHECK-LABEL: @constant_bounds
// CHECK: scf.for %[[I:.*]] = %c0_i32 to %c6_i32 step %c3_i32
// CHECK-NEXT: tt.store %arg0, %[[I]]
// CHECK-COUNT-2: tt.store
// CHECK-NEXT: } {my.tag}
// CHECK-NEXT: scf.for %{{.*}} = %c6_i32 to %c8_i32 step %c1_i32
// CHECK-NEXT: tt.store
// CHECK-NEXT: } {my.tag, tt.num_stages = 1 : i32}
tt.func @constant_bounds(%p: !tt.ptr<i32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c8 = arith.constant 8 : i32
  scf.for %i = %c0 to %c8 step %c1 : i32 {
    tt.store %p, %i : !tt.ptr<i32>
  } {tt.loop_unroll_factor = 3 : i32, my.tag}
  tt.return
}

// CHECK-LABEL: @completely
// CHECK-NOT: scf.for
// CHECK-COUNT-2: tt.store
// CHECK-NEXT: scf.for
// CHECK-NEXT: tt.store
// CHECK-NEXT: } {tt.loop_unroll_factor = 1 : i32}
tt.func @completely(%p: !tt.ptr<i32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  scf.for %i = %c0 to %c2 step %c1 : i32 {
    tt.store %p, %i : !tt.ptr<i32>
  } {tt.loop_unroll_factor = 2 : i32}
  scf.for %i = %c0 to %c2 step %c1 : i32 {
    tt.store %p, %i : !tt.ptr<i32>
  } {tt.loop_unroll_factor = 1 : i32}
  tt.return
}

// CHECK-LABEL: @refused
// CHECK-COUNT-2: tt.store
// CHECK-NOT: tt.store
tt.func @refused(%p: !tt.ptr<i32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %far = arith.constant 1073741824 : i32
  scf.for %i = %c0 to %n step %c1 : i32 {
    tt.store %p, %i : !tt.ptr<i32>
  } {tt.loop_unroll_factor = 1000000 : i32}
  scf.for %i = %c0 to %n step %far : i32 {
    tt.store %p, %i : !tt.ptr<i32>
  } {tt.loop_unroll_factor = 4 : i32}
  tt.return
}
