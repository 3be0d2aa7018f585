// RUN: ttxform opt %s --triton-loop-aware-cse --check-strict | filecheck %s

// Each pair is equal only if the other is.
// CHECK-LABEL: @pairs
// CHECK: %[[R:.*]]:2 = scf.for
// CHECK-NEXT: arith.addi
// CHECK-NEXT: arith.xori
// CHECK-NEXT: scf.yield
// CHECK: tt.return %[[R]]#0, %[[R]]#1, %[[R]]#0, %[[R]]#1
tt.func @pairs(%n: i32) -> (i32, i32, i32, i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %r:4 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c0, %b = %c1, %c = %c0, %d = %c1) -> (i32, i32, i32, i32) : i32 {
    %a2 = arith.addi %a, %b : i32
    %b2 = arith.xori %a, %i : i32
    %c2 = arith.addi %c, %d : i32
    %d2 = arith.xori %c, %i : i32
    scf.yield %a2, %b2, %c2, %d2 : i32, i32, i32, i32
  }
  tt.return %r#0, %r#1, %r#2, %r#3 : i32, i32, i32, i32
}

// %b and %d part on the first trip, so %a and %c do on the second. %e starts elsewhere.
// CHECK-LABEL: @parting
// CHECK: :5 = scf.for
tt.func @parting(%n: i32) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %r:5 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c0, %b = %c1, %c = %c0, %d = %c1, %e = %n) -> (i32, i32, i32, i32, i32) : i32 {
    %a2 = arith.addi %a, %b : i32
    %b2 = arith.addi %b, %c1 : i32
    %c2 = arith.addi %c, %d : i32
    %d2 = arith.subi %d, %c1 : i32
    %e2 = arith.addi %e, %b : i32
    scf.yield %a2, %b2, %c2, %d2, %e2 : i32, i32, i32, i32, i32
  }
  tt.return %r#0, %r#2, %r#4 : i32, i32, i32
}

// CHECK-LABEL: @memory
// CHECK: :2 = scf.for
tt.func @memory(%n: i32, %p: !tt.ptr<i32>) -> (i32, i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c0, %b = %c0) -> (i32, i32) : i32 {
    %before = tt.load %p : !tt.ptr<i32>
    tt.store %p, %i : !tt.ptr<i32>
    %after = tt.load %p : !tt.ptr<i32>
    scf.yield %before, %after : i32, i32
  }
  tt.return %r#0, %r#1 : i32, i32
}
