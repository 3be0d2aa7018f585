// RUN: ttxform opt %s --split-input-file --inline --check-strict | filecheck %s

// CHECK-NOT: private
// CHECK-LABEL: public @nested_calls
// CHECK-NEXT: %[[A:.*]] = arith.muli %arg0, %arg0
// CHECK-NEXT: %[[B:.*]] = arith.muli %[[A]], %[[A]]
// CHECK-NEXT: tt.return %[[B]]
// CHECK-NOT: private
tt.func private @square(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  tt.return %0 : i32
^unreachable:
  %1 = ub.poison : i32
  tt.return %1 : i32
}
tt.func public @nested_calls(%x: i32) -> i32 {
  %0 = tt.call @fourth_power(%x) : (i32) -> i32
  tt.return %0 : i32
}
tt.func private @fourth_power(%x: i32) -> i32 {
  %0 = tt.call @square(%x) : (i32) -> i32
  %1 = tt.call @square(%0) : (i32) -> i32
  tt.return %1 : i32
}
tt.func private @never_called(%x: i32) -> i32 attributes {noinline = true} {
  %0 = tt.call @square(%x) : (i32) -> i32
  tt.return %0 : i32
}

// -----

// CHECK-LABEL: public @calls_that_stay
// CHECK-NEXT: tt.call @opaque
// CHECK-NEXT: tt.call @countdown
// CHECK-NEXT: arith.muli
// CHECK: private @opaque
// CHECK: private @countdown
// CHECK: public @exported
// CHECK-NEXT: arith.muli
tt.func public @calls_that_stay(%n: i32) -> i32 {
  %0 = tt.call @opaque(%n) : (i32) -> i32
  %1 = tt.call @countdown(%0) : (i32) -> i32
  %2 = tt.call @exported(%1) : (i32) -> i32
  tt.return %2 : i32
}
tt.func private @opaque(%n: i32) -> i32 attributes {noinline = true} {
  %c7 = arith.constant 7 : i32
  %0 = arith.andi %n, %c7 : i32
  tt.return %0 : i32
}
tt.func private @countdown(%n: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %more = arith.cmpi sgt, %n, %c1 : i32
  %0 = scf.if %more -> i32 {
    %less = arith.subi %n, %c1 : i32
    %1 = tt.call @countdown(%less) : (i32) -> i32
    scf.yield %1 : i32
  } else {
    scf.yield %n : i32
  }
  tt.return %0 : i32
}
tt.func public @exported(%n: i32) -> i32 {
  %0 = arith.muli %n, %n : i32
  tt.return %0 : i32
}

// -----

// The third call is free to go once its branch is known to be taken.
// CHECK-LABEL: public @early_returns
// CHECK-NEXT: cf.cond_br
// CHECK: scf.if %arg0
// CHECK-NEXT: tt.call @store_or_skip
// CHECK-NOT: tt.call
// CHECK: cf.cond_br
// CHECK: private @store_or_skip
tt.func public @early_returns(%c: i1, %d: i1, %x: i32, %p: !tt.ptr<i32>) -> i32 {
  %0 = tt.call @store_or_skip(%d, %x, %p) : (i1, i32, !tt.ptr<i32>) -> i32
  scf.if %c {
    %1 = tt.call @store_or_skip(%d, %0, %p) : (i1, i32, !tt.ptr<i32>) -> i32
  }
  %true = arith.constant true
  scf.if %true {
    %2 = tt.call @store_or_skip(%c, %0, %p) : (i1, i32, !tt.ptr<i32>) -> i32
  }
  tt.return %0 : i32
}
tt.func private @store_or_skip(%skip: i1, %x: i32, %p: !tt.ptr<i32>) -> i32 {
  cf.cond_br %skip, ^early, ^late
^early:
  tt.return %x : i32
^late:
  %old = tt.load %p : !tt.ptr<i32>
  tt.store %p, %x : !tt.ptr<i32>
  tt.return %old : i32
}

// -----

// CHECK-LABEL: public @condition_known_at_the_call
// CHECK-NOT: arith.select
// CHECK: tt.return %arg2
tt.func public @condition_known_at_the_call(%c: i1, %x: i32, %y: i32, %p: !tt.ptr<i32>) -> i32 {
  cf.cond_br %c, ^early, ^late
^early:
  tt.return %x : i32
^late:
  tt.call @store_in_loop(%c, %x, %y, %p) : (i1, i32, i32, !tt.ptr<i32>) -> ()
  tt.return %y : i32
}
tt.func private @store_in_loop(%c: i1, %x: i32, %y: i32, %p: !tt.ptr<i32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  scf.for %i = %c0 to %x step %c1 : i32 {
    %0 = arith.select %c, %x, %i : i32
    tt.store %p, %0 : !tt.ptr<i32>
  }
  tt.return
}
