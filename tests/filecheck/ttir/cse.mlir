// RUN: ttxform opt %s --split-input-file --cse --check-strict | filecheck %s

// CHECK-LABEL: @pure
// CHECK-NEXT: %[[S:.*]] = arith.addi %arg0, %arg1 : i32
// CHECK-NEXT: %[[H:.*]] = arith.addi %arg0, %arg1 {tt.divisibility
// CHECK-NEXT: %[[A:.*]] = arith.subi %arg0, %arg1
// CHECK-NEXT: %[[B:.*]] = arith.subi %arg1, %arg0
// CHECK-NEXT: tt.return %[[S]], %[[S]], %[[H]], %[[A]], %[[B]]
tt.func @pure(%a: i32, %b: i32) -> (i32, i32, i32, i32, i32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %b, %a : i32
  %2 = arith.addi %a, %b {tt.divisibility = dense<1> : tensor<1xi32>} : i32
  %3 = arith.subi %a, %b : i32
  %4 = arith.subi %b, %a : i32
  %dead = arith.muli %a, %b : i32
  tt.return %0, %1, %2, %3, %4 : i32, i32, i32, i32, i32
}

// CHECK-LABEL: @signed_zeros
// CHECK-NEXT: arith.constant 0.0
// CHECK-NEXT: arith.constant -0.0
// CHECK-NEXT: tt.return %cst, %cst_0, %cst :
tt.func @signed_zeros() -> (f32, f32, f32) {
  %0 = arith.constant 0.0 : f32
  %1 = arith.constant -0.0 : f32
  %2 = arith.constant 0.0 : f32
  tt.return %0, %1, %2 : f32, f32, f32
}

// A region sees what lies around it, but nothing sees into a region.
// CHECK-LABEL: @scopes
// CHECK-NEXT: %[[S:.*]] = arith.addi
// CHECK-NEXT: scf.if
// CHECK-NEXT: arith.muli %[[S]], %arg0
// CHECK: else
// CHECK-NEXT: arith.muli %[[S]], %arg0
// CHECK: arith.muli %[[S]], %arg0
tt.func @scopes(%a: i32, %c: i1) -> (i32, i32) {
  %0 = arith.addi %a, %a : i32
  %1 = scf.if %c -> i32 {
    %s = arith.addi %a, %a : i32
    %m = arith.muli %s, %a : i32
    scf.yield %m : i32
  } else {
    %m = arith.muli %0, %a : i32
    scf.yield %m : i32
  }
  %2 = arith.muli %0, %a : i32
  tt.return %1, %2 : i32, i32
}

// CHECK-LABEL: @blocks
// CHECK-NEXT: %[[S:.*]] = arith.addi
// CHECK-NOT: arith.addi
// CHECK: arith.muli %[[S]], %arg0
// CHECK: arith.muli %[[S]], %arg0
tt.func @blocks(%a: i32, %c: i1) -> i32 {
  %0 = arith.addi %a, %a : i32
  cf.cond_br %c, ^left, ^right
^left:
  %1 = arith.muli %0, %a : i32
  tt.return %1 : i32
^right:
  %2 = arith.addi %a, %a : i32
  %3 = arith.muli %2, %a : i32
  tt.return %3 : i32
}

// CHECK-LABEL: @bodies
// CHECK-NEXT: %[[SUM:.*]] = "tt.reduce"
// CHECK: %[[MAX:.*]] = "tt.reduce"
// CHECK: tt.return %[[SUM]], %[[SUM]], %[[MAX]]
tt.func @bodies(%x: tensor<8xi32>) -> (i32, i32, i32) {
  %0 = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%l: i32, %r: i32):
    %v = arith.addi %l, %r : i32
    tt.reduce.return %v : i32
  }) : (tensor<8xi32>) -> i32
  %1 = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%l: i32, %r: i32):
    %v = arith.addi %r, %l : i32
    tt.reduce.return %v : i32
  }) : (tensor<8xi32>) -> i32
  %2 = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%l: i32, %r: i32):
    %v = arith.maxsi %l, %r : i32
    tt.reduce.return %v : i32
  }) : (tensor<8xi32>) -> i32
  tt.return %0, %1, %2 : i32, i32, i32
}

// CHECK-LABEL: @loads
// CHECK-NEXT: %[[FIRST:.*]] = tt.load
// CHECK-NEXT: scf.if
// CHECK-NEXT: %[[INNER:.*]] = tt.load
// CHECK: %[[LAST:.*]] = tt.load
// CHECK-NEXT: tt.return %[[FIRST]], %[[FIRST]], %[[LAST]]
tt.func @loads(%p: !tt.ptr<f32>, %c: i1) -> (f32, f32, f32) {
  %0 = tt.load %p : !tt.ptr<f32>
  %1 = tt.load %p : !tt.ptr<f32>
  scf.if %c {
    %v = tt.load %p : !tt.ptr<f32>
    %twice = arith.addf %v, %v : f32
    tt.store %p, %twice : !tt.ptr<f32>
  }
  %2 = tt.load %p : !tt.ptr<f32>
  tt.return %0, %1, %2 : f32, f32, f32
}

// The volatile load may be the one that sees another program's "data is ready".
// CHECK-LABEL: @across_a_volatile_load
// CHECK-COUNT-4: tt.load
tt.func @across_a_volatile_load(%p: !tt.ptr<f32>, %flag: !tt.ptr<i32>) -> (f32, f32, i32, i32) {
  %0 = tt.load %p : !tt.ptr<f32>
  %f = tt.load %flag {isVolatile = true} : !tt.ptr<i32>
  %g = tt.load %flag {isVolatile = true} : !tt.ptr<i32>
  %1 = tt.load %p : !tt.ptr<f32>
  tt.return %0, %1, %f, %g : f32, f32, i32, i32
}
