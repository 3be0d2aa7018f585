// RUN: ttxform opt %s --split-input-file --canonicalize --check-strict | filecheck %s

// CHECK-LABEL: @known_condition
// CHECK-NEXT: tt.store %arg1, %arg0
// CHECK-NEXT: tt.return
tt.func @known_condition(%x: i32, %p: !tt.ptr<i32>) {
  %true = arith.constant true
  %false = arith.constant false
  scf.if %true {
    scf.execute_region {
      tt.store %p, %x : !tt.ptr<i32>
      scf.yield
    }
  }
  scf.if %false {
    tt.store %p, %x : !tt.ptr<i32>
  }
  tt.return
}

// CHECK-LABEL: @outside_values
// CHECK-NEXT: %[[S:.*]] = arith.select %arg0, %arg1, %arg2
// CHECK-NEXT: scf.if %arg0 {
// CHECK-NEXT: tt.store
// CHECK-NEXT: }
// CHECK-NEXT: tt.return %[[S]], %arg1, %arg0
tt.func @outside_values(%c: i1, %x: i32, %y: i32, %p: !tt.ptr<i32>) -> (i32, i32, i1) {
  %r:4 = scf.if %c -> (i32, i32, i1, i32) {
    tt.store %p, %x : !tt.ptr<i32>
    %unused = tt.load %p : !tt.ptr<i32>
    scf.yield %x, %x, %c, %unused : i32, i32, i1, i32
  } else {
    scf.yield %y, %x, %c, %y : i32, i32, i1, i32
  }
  tt.return %r#0, %r#1, %r#2 : i32, i32, i1
}

// CHECK-LABEL: @neighbours
// CHECK-NEXT: scf.if %arg0 -> (i32) {
// CHECK-NEXT: tt.load
// CHECK-NEXT: scf.yield
// CHECK-NEXT: } else {
// CHECK-NEXT: tt.store %arg2, %arg1
// CHECK-NOT: scf.if
tt.func @neighbours(%c: i1, %x: i32, %p: !tt.ptr<i32>) -> i32 {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %0 = scf.if %c -> i32 {
    %loaded = tt.load %p : !tt.ptr<i32>
    scf.yield %loaded : i32
  } else {
    scf.yield %x : i32
  }
  scf.if %not {
    tt.store %p, %0 : !tt.ptr<i32>
  }
  tt.return %0 : i32
}

// CHECK-LABEL: @other_conditions
// CHECK: scf.if %arg0
// CHECK: scf.if %arg1
tt.func @other_conditions(%c: i1, %d: i1, %x: i32, %p: !tt.ptr<i32>) -> i32 {
  scf.if %c {
    tt.store %p, %x : !tt.ptr<i32>
  }
  scf.if %d {
    tt.store %p, %x : !tt.ptr<i32>
  }
  tt.return %x : i32
}

// CHECK-LABEL: @negated_condition
// CHECK-NEXT: scf.if %arg0 {
// CHECK-NEXT: tt.store %arg3, %arg2
tt.func @negated_condition(%c: i1, %x: i32, %y: i32, %p: !tt.ptr<i32>) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %not {
    tt.store %p, %x : !tt.ptr<i32>
  } else {
    tt.store %p, %y : !tt.ptr<i32>
  }
  tt.return
}

// CHECK-LABEL: @nested
// CHECK-NEXT: %[[BOTH:.*]] = arith.andi %arg0, %arg1
// CHECK-NEXT: scf.if %[[BOTH]]
// CHECK-NEXT: tt.load
tt.func @nested(%c: i1, %d: i1, %x: i32, %p: !tt.ptr<i32>) -> i32 {
  %0 = scf.if %c -> i32 {
    %1 = scf.if %d -> i32 {
      %loaded = tt.load %p : !tt.ptr<i32>
      scf.yield %loaded : i32
    } else {
      scf.yield %x : i32
    }
    scf.yield %1 : i32
  } else {
    scf.yield %x : i32
  }
  tt.return %0 : i32
}

// CHECK-LABEL: @nested_with_other_fallback
// CHECK-NEXT: scf.if %arg0
// CHECK-NEXT: scf.if %arg1
tt.func @nested_with_other_fallback(%c: i1, %d: i1, %x: i32, %y: i32, %p: !tt.ptr<i32>) -> i32 {
  %0 = scf.if %c -> i32 {
    %1 = scf.if %d -> i32 {
      %loaded = tt.load %p : !tt.ptr<i32>
      scf.yield %loaded : i32
    } else {
      scf.yield %y : i32
    }
    scf.yield %1 : i32
  } else {
    scf.yield %x : i32
  }
  tt.return %0 : i32
}

// CHECK-LABEL: @chain_of_blocks
// CHECK-NEXT: %[[S:.*]] = arith.select %arg0, %arg1, %arg2
// CHECK-NEXT: tt.return %[[S]]
// CHECK-NEXT: }
tt.func @chain_of_blocks(%c: i1, %x: i32, %y: i32) -> i32 {
  %true = arith.constant true
  cf.cond_br %true, ^choose, ^never
^choose:
  cf.cond_br %c, ^empty(%x : i32), ^end(%y : i32)
^empty(%a: i32):
  cf.br ^end(%a : i32)
^never:
  tt.return %x : i32
^end(%r: i32):
  tt.return %r : i32
}

// CHECK-LABEL: @block_arguments
// CHECK: cf.cond_br %arg0, ^bb1, ^bb2
// CHECK: tt.store %arg2, %c1_i32
// CHECK: ^bb2:
// CHECK-NEXT: arith.extui %arg0
// CHECK: tt.return %arg1
tt.func @block_arguments(%c: i1, %x: i32, %p: !tt.ptr<i32>) -> (i32, i32) {
  cf.cond_br %c, ^taken, ^end(%x, %x : i32, i32)
^taken:
  %known = arith.extui %c : i1 to i32
  tt.store %p, %known : !tt.ptr<i32>
  cf.br ^end(%x, %known : i32, i32)
^end(%same: i32, %unused: i32):
  %unknown = arith.extui %c : i1 to i32
  tt.return %same, %unknown : i32, i32
}
