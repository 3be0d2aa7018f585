// RUN: ttxform opt %s --split-input-file --canonicalize | filecheck %s

// The run at the top stays, and each later constant goes to the very front.
// CHECK-LABEL: @constant_order
// CHECK-NEXT: arith.constant 4
// CHECK-NEXT: arith.constant 3
// CHECK-NEXT: arith.constant 1
// CHECK-NEXT: arith.constant 2
// CHECK-NOT: arith.constant
tt.func @constant_order(%c: i1, %p: !tt.ptr<i32>) -> (i32, i32, i32, i32) {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  tt.store %p, %c1 : !tt.ptr<i32>
  %c3 = arith.constant 3 : i32
  %again = arith.constant 1 : i32
  scf.if %c {
    %c4 = arith.constant 4 : i32
    tt.store %p, %c4 : !tt.ptr<i32>
  }
  tt.return %c1, %c2, %c3, %again : i32, i32, i32, i32
}

// CHECK-LABEL: @dead_code
// CHECK-NEXT: tt.load %arg0 {isVolatile = true}
// CHECK-NEXT: tt.return
tt.func @dead_code(%p: !tt.ptr<i32>, %n: i32) {
  %0 = tt.load %p : !tt.ptr<i32>
  %1 = arith.addi %0, %0 : i32
  %2 = tt.load %p {isVolatile = true} : !tt.ptr<i32>
  scf.for %i = %0 to %n step %1 : i32 {
    %3 = tt.load %p : !tt.ptr<i32>
  }
  tt.return
}

// CHECK-LABEL: @polling_loop_stays
// CHECK: scf.if
// CHECK-NEXT: scf.while
// CHECK-NEXT: tt.load
tt.func @polling_loop_stays(%c: i1, %flag: !tt.ptr<i32>) {
  %c0 = arith.constant 0 : i32
  scf.if %c {
    scf.while : () -> () {
      %seen = tt.load %flag : !tt.ptr<i32>
      %waiting = arith.cmpi eq, %seen, %c0 : i32
      scf.condition(%waiting)
    } do {
      scf.yield
    }
  }
  tt.return
}

// CHECK-LABEL: @assertion_in_unused_reduction
// CHECK: tt.assert
tt.func @assertion_in_unused_reduction(%x: tensor<4xi32>) {
  %0 = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: i32, %b: i32):
    %ordered = arith.cmpi sle, %a, %b : i32
    tt.assert %ordered, "not sorted" : i1
    tt.reduce.return %b : i32
  }) : (tensor<4xi32>) -> i32
  tt.return
}

// CHECK-LABEL: @hints_survive
// CHECK: arith.muli %arg0, %c16_i32 {tt.divisibility = dense<64> : tensor<1xi32>}
tt.func @hints_survive(%x: i32) -> i32 {
  %c4 = arith.constant 4 : i32
  %0 = arith.muli %x, %c4 : i32
  %1 = arith.muli %0, %c4 {tt.divisibility = dense<64> : tensor<1xi32>} : i32
  tt.return %1 : i32
}

// CHECK-LABEL: @endless_jumps
// CHECK: cf.br
tt.func @endless_jumps(%c: i1) {
  cf.cond_br %c, ^ping, ^pong
^ping:
  cf.br ^pong
^pong:
  cf.br ^ping
}

// CHECK-LABEL: @region_with_blocks
// CHECK-NEXT: cf.cond_br
// CHECK-NOT: scf.execute_region {
// CHECK: scf.execute_region no_inline
tt.func @region_with_blocks(%c: i1, %x: i32, %p: !tt.ptr<i32>) {
  scf.execute_region {
    cf.cond_br %c, ^store, ^skip
  ^store:
    tt.store %p, %x : !tt.ptr<i32>
    scf.yield
  ^skip:
    scf.yield
  }
  scf.execute_region no_inline {
    tt.store %p, %x : !tt.ptr<i32>
    scf.yield
  }
  tt.return
}
