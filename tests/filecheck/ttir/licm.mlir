// RUN: ttxform opt %s --triton-licm --check-strict | filecheck %s --check-prefixes=CHECK,LOADS
// RUN: ttxform opt %s --loop-invariant-code-motion --check-strict | filecheck %s --check-prefixes=CHECK,PLAIN

// CHECK-LABEL: @two_levels
// CHECK: arith.muli %arg0, %arg0
// CHECK: scf.for
// CHECK-NEXT: arith.xori
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.addi
tt.func @two_levels(%x: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %0 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %c0) -> i32 : i32 {
    %1 = scf.for %j = %c0 to %c3 step %c1 iter_args(%b = %a) -> i32 : i32 {
      %square = arith.muli %x, %x : i32
      %mixed = arith.xori %square, %i : i32
      %sum = arith.addi %b, %mixed : i32
      scf.yield %sum : i32
    }
    scf.yield %1 : i32
  }
  tt.return %0 : i32
}

// The loop does not run when the divisor is 0. An `scf.if` moves whole, if it uses nothing of the loop.
// CHECK-LABEL: @speculation
// CHECK: arith.divsi %arg0, %c2_i32
// CHECK: scf.if
// CHECK: scf.for
// CHECK-NEXT: arith.divsi %arg0, %arg1
// CHECK-NEXT: arith.floordivsi %arg0, %arg1
// CHECK-NEXT: scf.if
tt.func @speculation(%x: i32, %n: i32, %c: i1, %p: !tt.ptr<i32>) {
  %c0 = arith.constant 0 : i32
  %c2 = arith.constant 2 : i32
  scf.for %i = %c0 to %n step %c2 : i32 {
    %half = arith.divsi %x, %c2 : i32
    %outer = scf.if %c -> i32 { scf.yield %half : i32 } else { scf.yield %x : i32 }
    %q = arith.divsi %x, %n : i32
    %r = arith.floordivsi %x, %n : i32
    %inner = scf.if %c -> i32 { scf.yield %q : i32 } else { scf.yield %r : i32 }
    %sum = arith.addi %outer, %inner : i32
    tt.store %p, %sum : !tt.ptr<i32>
  }
  tt.return
}

// CHECK-LABEL: @load
// LOADS: %[[RUNS:.*]] = arith.cmpi slt, %c0_i32, %arg1
// LOADS-NEXT: %[[ALL:.*]] = tt.splat %[[RUNS]]
// LOADS-NEXT: %[[MASK:.*]] = arith.andi %[[ALL]], %arg2
// LOADS-NEXT: tt.load %{{.*}}, %[[MASK]], %cst
// CHECK: scf.for
// PLAIN-NEXT: tt.load
// CHECK-NEXT: arith.addf
tt.func @load(%p: !tt.ptr<f32>, %n: i32, %mask: tensor<8xi1>) -> tensor<8xf32> {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %zero = arith.constant dense<0.0> : tensor<8xf32>
  %ps = tt.splat %p : !tt.ptr<f32> -> tensor<8x!tt.ptr<f32>>
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %zero) -> tensor<8xf32> : i32 {
    %v = tt.load %ps, %mask, %zero : tensor<8x!tt.ptr<f32>>
    %sum = arith.addf %a, %v : tensor<8xf32>
    scf.yield %sum : tensor<8xf32>
  }
  tt.return %0 : tensor<8xf32>
}

// The loop runs four times, though its upper bound is negative when read as signed.
// CHECK-LABEL: @unsigned_loop
// LOADS: %[[RUNS:.*]] = arith.cmpi ult
// LOADS-NEXT: tt.load %arg0, %[[RUNS]]
tt.func @unsigned_loop(%p: !tt.ptr<i32>) -> i32 {
  %lower = arith.constant 2147483646 : i32
  %upper = arith.constant -2147483646 : i32
  %c1 = arith.constant 1 : i32
  %0 = scf.for unsigned %i = %lower to %upper step %c1 iter_args(%a = %c1) -> i32 : i32 {
    %v = tt.load %p : !tt.ptr<i32>
    %sum = arith.addi %a, %v : i32
    scf.yield %sum : i32
  }
  tt.return %0 : i32
}

// CHECK-LABEL: @loads_that_stay
// CHECK: scf.for
// CHECK-NEXT: tt.load
// CHECK: scf.for
// CHECK-NEXT: tt.load
// CHECK: arith.muli
// CHECK: scf.while
// CHECK: tt.load
tt.func @loads_that_stay(%p: !tt.ptr<i32>, %n: i32) -> (i32, i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  scf.for %i = %c0 to %n step %c1 : i32 {
    %v = tt.load %p : !tt.ptr<i32>
    %next = arith.addi %v, %c1 : i32
    tt.store %p, %next : !tt.ptr<i32>
  }
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c0) -> i32 : i32 {
    %v = tt.load %p {isVolatile = true} : !tt.ptr<i32>
    scf.yield %v : i32
  }
  %1:2 = scf.while (%i = %c0, %last = %c0) : (i32, i32) -> (i32, i32) {
    %limit = arith.muli %n, %c1 : i32
    %more = arith.cmpi slt, %i, %limit : i32
    scf.condition(%more) %i, %last : i32, i32
  } do {
  ^bb0(%i: i32, %last: i32):
    %v = tt.load %p : !tt.ptr<i32>
    %next = arith.addi %i, %c1 : i32
    scf.yield %next, %v : i32, i32
  }
  tt.return %0, %1#1 : i32, i32
}
