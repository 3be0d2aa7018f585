// RUN: ttxform opt %s --split-input-file --canonicalize --check-strict | filecheck %s

// CHECK-LABEL: @short_loops
// CHECK-NOT: scf.for
// CHECK: %[[ONCE:.*]] = arith.muli %arg0, %arg0
// CHECK-NEXT: tt.return %arg0, %[[ONCE]]
tt.func @short_loops(%x: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %c8 = arith.constant 8 : i32
  %0 = scf.for %i = %c4 to %c0 step %c8 iter_args(%a = %x) -> i32 : i32 {
    %next = arith.muli %a, %a : i32
    scf.yield %next : i32
  }
  %1 = scf.for %i = %c0 to %c4 step %c8 iter_args(%a = %x) -> i32 : i32 {
    %next = arith.muli %a, %a : i32
    scf.yield %next : i32
  }
  tt.return %0, %1 : i32, i32
}

// CHECK-LABEL: @unsigned_bounds
// CHECK: scf.for unsigned
tt.func @unsigned_bounds(%x: i8) -> i8 {
  %c100 = arith.constant 100 : i8
  %c130 = arith.constant -126 : i8
  %c10 = arith.constant 10 : i8
  %0 = scf.for unsigned %i = %c100 to %c130 step %c10 iter_args(%a = %x) -> i8 : i8 {
    %next = arith.addi %a, %i : i8
    scf.yield %next : i8
  }
  tt.return %0 : i8
}

// CHECK-LABEL: @one_trip_needs_nsw
// CHECK: tt.store %arg1, %arg0
// CHECK: scf.for
tt.func @one_trip_needs_nsw(%n: i32, %p: !tt.ptr<i32>) {
  %c1 = arith.constant 1 : i32
  %safe = arith.addi %n, %c1 overflow<nsw> : i32
  scf.for %i = %n to %safe step %c1 : i32 {
    tt.store %p, %i : !tt.ptr<i32>
  }
  %wrapping = arith.addi %n, %c1 : i32
  scf.for %i = %n to %wrapping step %c1 : i32 {
    tt.store %p, %i : !tt.ptr<i32>
  }
  tt.return
}

// CHECK-LABEL: @needless_values
// CHECK: %[[R:.*]] = scf.for {{.*}} iter_args(%[[A:[a-z0-9]*]] = %arg1) -> (i32)
// CHECK-NEXT: arith.addi %[[A]], %arg1
// CHECK: } {tt.num_stages = 2 : i32}
// CHECK-NEXT: tt.return %arg1, %[[R]], %[[R]]
tt.func @needless_values(%n: i32, %x: i32) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %r:4 = scf.for %i = %c0 to %n step %c1 iter_args(%same = %x, %a = %x, %twin = %x, %unused = %n) -> (i32, i32, i32, i32) : i32 {
    %next = arith.addi %twin, %same : i32
    scf.yield %same, %next, %next, %i : i32, i32, i32, i32
  } {tt.num_stages = 2 : i32}
  tt.return %r#0, %r#1, %r#2 : i32, i32, i32
}

// CHECK-LABEL: @outside_value
// CHECK: %[[MAYBE:.*]] = scf.for
// CHECK: tt.return %arg1, %[[MAYBE]]
tt.func @outside_value(%n: i32, %x: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %0 = scf.for %i = %c0 to %c4 step %c1 iter_args(%a = %c4) -> i32 : i32 {
    scf.yield %x : i32
  }
  %1 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c4) -> i32 : i32 {
    scf.yield %x : i32
  }
  tt.return %0, %1 : i32, i32
}

// CHECK-LABEL: @while_values
// CHECK: %[[R:.*]] = scf.while (%{{.*}} = %c0_i32) : (i32) -> i32
// CHECK: ^bb0(%[[I:.*]]: i32):
// CHECK-NEXT: arith.addi %[[I]], %c1_i32
// CHECK: tt.return %[[R]], %arg0
tt.func @while_values(%n: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : i32
  %r:3 = scf.while (%i = %c0, %limit = %n) : (i32, i32) -> (i32, i32, i1) {
    %go = arith.cmpi slt, %i, %limit : i32
    scf.condition(%go) %i, %limit, %go : i32, i32, i1
  } do {
  ^bb0(%i: i32, %limit: i32, %go: i1):
    %again = arith.cmpi slt, %i, %n : i32
    %both = arith.andi %go, %again : i1
    %step = arith.extui %both : i1 to i32
    %next = arith.addi %i, %step : i32
    scf.yield %next, %limit : i32, i32
  }
  tt.return %r#0, %r#1 : i32, i32
}

// CHECK-LABEL: @while_order
// CHECK: %[[R:.*]]:2 = scf.while (%[[I:.*]] = %c0_i32, %[[SUM:.*]] = %arg0)
// CHECK: scf.condition(%{{.*}}) %[[I]], %[[SUM]]
// CHECK: tt.return %[[R]]#1
tt.func @while_order(%n: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %r:2 = scf.while (%i = %c0, %sum = %n) : (i32, i32) -> (i32, i32) {
    %go = arith.cmpi slt, %i, %n : i32
    scf.condition(%go) %sum, %i : i32, i32
  } do {
  ^bb0(%sum: i32, %i: i32):
    %next = arith.addi %i, %c1 : i32
    %more = arith.addi %sum, %i : i32
    scf.yield %next, %more : i32, i32
  }
  tt.return %r#0 : i32
}

// CHECK-LABEL: @while_branch
// CHECK-NOT: scf.if
// CHECK: } do {
// CHECK: tt.store
// CHECK: tt.return %arg0
tt.func @while_branch(%n: i32, %p: !tt.ptr<i32>) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %r = scf.while (%i = %c0) : (i32) -> i32 {
    %go = arith.cmpi slt, %i, %n : i32
    %next = scf.if %go -> i32 {
      tt.store %p, %i : !tt.ptr<i32>
      %more = arith.addi %i, %c1 : i32
      scf.yield %more : i32
    } else {
      scf.yield %n : i32
    }
    scf.condition(%go) %next : i32
  } do {
  ^bb0(%i: i32):
    scf.yield %i : i32
  }
  tt.return %r : i32
}

// CHECK-LABEL: @while_false
// CHECK-NEXT: tt.store %arg1, %arg0
// CHECK-NEXT: tt.return
tt.func @while_false(%n: i32, %p: !tt.ptr<i32>) {
  %false = arith.constant false
  scf.while (%i = %n) : (i32) -> () {
    tt.store %p, %i : !tt.ptr<i32>
    scf.condition(%false)
  } do {
    %loaded = tt.load %p : !tt.ptr<i32>
    scf.yield %loaded : i32
  }
  tt.return
}
