// RUN: ttxform opt %s --split-input-file --sccp --check-strict | filecheck %s

// Only by assuming that %a stays 1 can one see that it does.
// CHECK-LABEL: @through_a_loop
// CHECK: %[[R:.*]]:2 = scf.for
// CHECK: tt.return %c1_i32, %[[R]]#1
tt.func @through_a_loop(%n: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c1, %b = %c1) -> (i32, i32) : i32 {
    %square = arith.muli %a, %a : i32
    %double = arith.addi %b, %b : i32
    scf.yield %square, %double : i32, i32
  }
  tt.return %r#0, %r#1 : i32, i32
}

// CHECK-LABEL: @untaken_arm
// CHECK: scf.if %false
// CHECK: tt.return %c2_i32
tt.func @untaken_arm(%x: i32, %p: !tt.ptr<i32>) -> i32 {
  %c2 = arith.constant 2 : i32
  %never = arith.cmpi slt, %c2, %c2 : i32
  %0 = scf.if %never -> i32 {
    tt.store %p, %x : !tt.ptr<i32>
    scf.yield %x : i32
  } else {
    scf.yield %c2 : i32
  }
  tt.return %0 : i32
}

// CHECK-LABEL: @untaken_edge
// CHECK: tt.return %c2_i32
tt.func @untaken_edge(%x: i32) -> i32 {
  %c2 = arith.constant 2 : i32
  %true = arith.constant true
  cf.cond_br %true, ^end(%c2 : i32), ^end(%x : i32)
^end(%r: i32):
  tt.return %r : i32
}

// (a - b) + b is a, which seems constant on the first trip only.
// CHECK-LABEL: @value_behind_an_identity
// CHECK: %[[BACK:.*]] = arith.addi
// CHECK-NEXT: tt.store %arg1, %[[BACK]]
tt.func @value_behind_an_identity(%n: i32, %p: !tt.ptr<i32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c1) -> i32 : i32 {
    %difference = arith.subi %a, %n : i32
    %back = arith.addi %difference, %n : i32
    tt.store %p, %back : !tt.ptr<i32>
    scf.yield %i : i32
  }
  tt.return
}

// CHECK-LABEL: @through_a_while
// CHECK: %[[R:.*]]:2 = scf.while
// CHECK: tt.return %[[R]]#0, %c1_i32
tt.func @through_a_while(%n: i32) -> (i32, i32) {
  %c1 = arith.constant 1 : i32
  %r:2 = scf.while (%i = %c1, %step = %c1) : (i32, i32) -> (i32, i32) {
    %go = arith.cmpi slt, %i, %n : i32
    scf.condition(%go) %i, %step : i32, i32
  } do {
  ^bb0(%i: i32, %step: i32):
    %next = arith.addi %i, %step : i32
    scf.yield %next, %step : i32, i32
  }
  tt.return %r#0, %r#1 : i32, i32
}

// -----

// CHECK-LABEL: public @through_calls
// CHECK: %[[SECOND:.*]]:2 = tt.call @squares(%c3_i32, %c3_i32)
// CHECK: %[[OPEN:.*]] = tt.call @exported
// CHECK-NEXT: tt.return %c9_i32, %[[SECOND]]#1, %[[OPEN]]
tt.func public @through_calls(%x: i32) -> (i32, i32, i32) {
  %c3 = arith.constant 3 : i32
  %0:2 = tt.call @squares(%c3, %x) : (i32, i32) -> (i32, i32)
  %1:2 = tt.call @squares(%c3, %c3) : (i32, i32) -> (i32, i32)
  %2 = tt.call @exported(%c3) : (i32) -> i32
  tt.return %0#0, %1#1, %2 : i32, i32, i32
}
// CHECK-LABEL: private @squares
// CHECK: %[[B:.*]] = arith.muli %arg1, %arg1
// CHECK-NEXT: tt.return %c9_i32, %[[B]]
tt.func private @squares(%a: i32, %b: i32) -> (i32, i32) {
  %0 = arith.muli %a, %a : i32
  %1 = arith.muli %b, %b : i32
  tt.return %0, %1 : i32, i32
}
// CHECK-LABEL: public @exported
// CHECK-NEXT: tt.return %arg0
tt.func public @exported(%a: i32) -> i32 {
  tt.return %a : i32
}
