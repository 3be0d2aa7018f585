// RUN: ttxform opt %s --tritongpu-fuse-nested-loops --canonicalize --cse -o %t
// RUN: ttxform opt %t | filecheck %s
// RUN: ttxform check %s %t

// A branch takes the empty case, negative lengths included. The accumulator is reset at the last position.
// CHECK-LABEL: @products(
// CHECK: %[[EMPTY:.*]] = arith.cmpi sle, %{{.*}}, %c0_i32
// CHECK: scf.if %[[EMPTY]]
// CHECK: } {note, tt.flatten, tt.num_stages = 2 : i32}
// CHECK: } else {
// CHECK: scf.for {{.*}} : i32 {
// CHECK: arith.cmpi eq
// CHECK: scf.if
// CHECK: tt.dot
// CHECK: arith.select %[[LAST:.*]], %cst,
// CHECK: scf.if %[[LAST]]
// CHECK: tt.store
// CHECK: } {note, tt.num_stages = 4 : i32, tt.warp_specialize}
tt.func public @products(%q: !tt.ptr<i32>, %y: !tt.ptr<i32>, %rows: i32, %cols: i32, %z: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c7 = arith.constant 7 : i32
  %m = arith.remsi %rows, %c7 : i32
  %n = arith.subi %m, %c3 : i32
  %zero = arith.constant dense<0.0> : tensor<16x16xf32>
  scf.for %i = %c0 to %m step %c1 : i32 {
    %row = arith.sitofp %i : i32 to f32
    %a = tt.splat %row : f32 -> tensor<16x16xf32>
    %sum = scf.for %j = %c0 to %n step %c1 iter_args(%acc = %zero) -> (tensor<16x16xf32>) : i32 {
      %d = tt.dot %a, %a, %acc : tensor<16x16xf32> * tensor<16x16xf32> -> tensor<16x16xf32>
      scf.yield %d : tensor<16x16xf32>
    } {tt.num_stages = 4 : i32}
    %at = tt.addptr %z, %i : !tt.ptr<f32>, i32
    %all = tt.splat %at : !tt.ptr<f32> -> tensor<16x16x!tt.ptr<f32>>
    tt.store %all, %sum : tensor<16x16x!tt.ptr<f32>>
  } {note, tt.flatten, tt.num_stages = 2 : i32, tt.warp_specialize}
  tt.return
}

// The old outer value is kept until the last position. Cheap trips are counted in 64 bits.
// CHECK-LABEL: @old_value_after_inner_loop(
// CHECK: } else {
// CHECK: scf.for {{.*}} : i64 {
tt.func public @old_value_after_inner_loop(%q: !tt.ptr<i32>, %y: !tt.ptr<i32>, %rows: i32, %cols: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c7 = arith.constant 7 : i32
  %m = arith.remsi %rows, %c7 : i32
  %n = arith.andi %cols, %c7 : i32
  %r = scf.for %i = %c0 to %m step %c1 iter_args(%x = %c0) -> (i32) : i32 {
    %s = scf.for %j = %c0 to %n step %c1 iter_args(%a = %x) -> (i32) : i32 {
      %t = arith.addi %a, %j : i32
      %u = arith.addi %t, %i : i32
      scf.yield %u : i32
    }
    %gain = arith.subi %s, %x : i32
    %at = tt.addptr %q, %i : !tt.ptr<i32>, i32
    tt.store %at, %gain : !tt.ptr<i32>
    scf.yield %s : i32
  } {tt.flatten}
  tt.store %y, %r : !tt.ptr<i32>
  tt.return
}

// Lengths that vary are summed by a loop in front.
// CHECK-LABEL: @bound_is_outer_index(
// CHECK: %[[TOTAL:.*]] = scf.for
// CHECK: scf.for %{{.*}} to %[[TOTAL]]
// CHECK: llvm.intr.assume
// CHECK-NOT: tt.flatten
tt.func public @bound_is_outer_index(%q: !tt.ptr<i32>, %y: !tt.ptr<i32>, %rows: i32, %cols: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c7 = arith.constant 7 : i32
  %m = arith.remsi %rows, %c7 : i32
  %r = scf.for %i = %c1 to %m step %c1 iter_args(%x = %c0) -> (i32) : i32 {
    %runs = arith.cmpi slt, %c0, %i : i32
    llvm.intr.assume %runs : i1
    %s = scf.for %j = %c0 to %i step %c1 iter_args(%a = %x) -> (i32) : i32 {
      %t = arith.addi %a, %j : i32
      %u = arith.addi %t, %i : i32
      scf.yield %u : i32
    }
    scf.yield %s : i32
  } {tt.flatten}
  tt.store %y, %r : !tt.ptr<i32>
  tt.return
}

// The inner loop may be empty on some trips only.
// CHECK-LABEL: @varying_bound_not_assumed(
// CHECK: scf.for
// CHECK-NOT: scf.if
// CHECK: scf.for
// CHECK: } {tt.flatten}
tt.func public @varying_bound_not_assumed(%q: !tt.ptr<i32>, %y: !tt.ptr<i32>, %rows: i32, %cols: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c7 = arith.constant 7 : i32
  %m = arith.remsi %rows, %c7 : i32
  %r = scf.for %i = %c0 to %m step %c1 iter_args(%x = %c0) -> (i32) : i32 {
    %s = scf.for %j = %c0 to %i step %c1 iter_args(%a = %x) -> (i32) : i32 {
      %t = arith.addi %a, %j : i32
      %u = arith.addi %t, %i : i32
      scf.yield %u : i32
    }
    scf.yield %s : i32
  } {tt.flatten}
  tt.store %y, %r : !tt.ptr<i32>
  tt.return
}

// The trips cannot be counted beforehand.
// CHECK-LABEL: @carried_bound(
// CHECK: scf.for
// CHECK-NOT: scf.if
// CHECK: scf.for
// CHECK: } {tt.flatten}
tt.func public @carried_bound(%q: !tt.ptr<i32>, %y: !tt.ptr<i32>, %rows: i32, %cols: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c7 = arith.constant 7 : i32
  %m = arith.remsi %rows, %c7 : i32
  %r = scf.for %i = %c0 to %m step %c1 iter_args(%x = %c0) -> (i32) : i32 {
    %k = arith.andi %x, %c3 : i32
    %n = arith.addi %k, %c1 : i32
    %runs = arith.cmpi sgt, %n, %c0 : i32
    llvm.intr.assume %runs : i1
    %s = scf.for %j = %c0 to %n step %c1 iter_args(%a = %x) -> (i32) : i32 {
      %t = arith.addi %a, %j : i32
      %u = arith.addi %t, %i : i32
      scf.yield %u : i32
    }
    scf.yield %s : i32
  } {tt.flatten}
  tt.store %y, %r : !tt.ptr<i32>
  tt.return
}

// The bound is read only if the nest runs.
// CHECK-LABEL: @loaded_bound(
// CHECK: %[[RUNS:.*]] = arith.cmpi sgt
// CHECK: scf.if %[[RUNS]]
// CHECK-NEXT: tt.load
// CHECK: scf.for {{.*}} : i64 {
tt.func public @loaded_bound(%q: !tt.ptr<i32>, %y: !tt.ptr<i32>, %rows: i32, %cols: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c7 = arith.constant 7 : i32
  %m = arith.remsi %rows, %c7 : i32
  %r = scf.for %i = %c0 to %m step %c1 iter_args(%x = %c0) -> (i32) : i32 {
    %l = tt.load %q : !tt.ptr<i32>
    %n = arith.andi %l, %c7 : i32
    %s = scf.for %j = %c0 to %n step %c1 iter_args(%a = %x) -> (i32) : i32 {
      %t = arith.addi %a, %j : i32
      %u = arith.addi %t, %i : i32
      scf.yield %u : i32
    }
    scf.yield %s : i32
  } {tt.flatten}
  tt.store %y, %r : !tt.ptr<i32>
  tt.return
}

// The nest writes the cell that holds the bound.
// CHECK-LABEL: @bound_rewritten(
// CHECK: scf.for
// CHECK-NOT: scf.if
// CHECK: scf.for
// CHECK: } {tt.flatten}
tt.func public @bound_rewritten(%q: !tt.ptr<i32>, %y: !tt.ptr<i32>, %rows: i32, %cols: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c7 = arith.constant 7 : i32
  %m = arith.remsi %rows, %c7 : i32
  %r = scf.for %i = %c0 to %m step %c1 iter_args(%x = %c0) -> (i32) : i32 {
    %l = tt.load %q : !tt.ptr<i32>
    %n = arith.andi %l, %c7 : i32
    %s = scf.for %j = %c0 to %n step %c1 iter_args(%a = %x) -> (i32) : i32 {
      %t = arith.addi %a, %j : i32
      %u = arith.addi %t, %i : i32
      scf.yield %u : i32
    }
    %next = arith.addi %i, %c3 : i32
    tt.store %q, %next : !tt.ptr<i32>
    scf.yield %s : i32
  } {tt.flatten}
  tt.store %y, %r : !tt.ptr<i32>
  tt.return
}

// It writes the same type through another argument.
// CHECK-LABEL: @bound_may_be_rewritten(
// CHECK: scf.for
// CHECK-NOT: scf.if
// CHECK: scf.for
// CHECK: } {tt.flatten}
tt.func public @bound_may_be_rewritten(%q: !tt.ptr<i32>, %y: !tt.ptr<i32>, %rows: i32, %cols: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c7 = arith.constant 7 : i32
  %m = arith.remsi %rows, %c7 : i32
  %r = scf.for %i = %c0 to %m step %c1 iter_args(%x = %c0) -> (i32) : i32 {
    %l = tt.load %q : !tt.ptr<i32>
    %n = arith.andi %l, %c7 : i32
    %s = scf.for %j = %c0 to %n step %c1 iter_args(%a = %x) -> (i32) : i32 {
      %t = arith.addi %a, %j : i32
      %u = arith.addi %t, %i : i32
      scf.yield %u : i32
    }
    tt.store %y, %i : !tt.ptr<i32>
    scf.yield %s : i32
  } {tt.flatten}
  tt.store %y, %r : !tt.ptr<i32>
  tt.return
}

// Another program may change the bound.
// CHECK-LABEL: @volatile_bound(
// CHECK: scf.for
// CHECK-NOT: scf.if
// CHECK: scf.for
// CHECK: } {tt.flatten}
tt.func public @volatile_bound(%q: !tt.ptr<i32>, %y: !tt.ptr<i32>, %rows: i32, %cols: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c7 = arith.constant 7 : i32
  %m = arith.remsi %rows, %c7 : i32
  %r = scf.for %i = %c0 to %m step %c1 iter_args(%x = %c0) -> (i32) : i32 {
    %l = tt.load %q {isVolatile = true} : !tt.ptr<i32>
    %n = arith.andi %l, %c7 : i32
    %s = scf.for %j = %c0 to %n step %c1 iter_args(%a = %x) -> (i32) : i32 {
      %t = arith.addi %a, %j : i32
      %u = arith.addi %t, %i : i32
      scf.yield %u : i32
    }
    scf.yield %s : i32
  } {tt.flatten}
  tt.store %y, %r : !tt.ptr<i32>
  tt.return
}

// A region after the inner loop uses its result.
// CHECK-LABEL: @while_after_inner_loop(
// CHECK: } else {
// CHECK: scf.for {{.*}} : i64 {
// CHECK: scf.while
tt.func public @while_after_inner_loop(%q: !tt.ptr<i32>, %y: !tt.ptr<i32>, %rows: i32, %cols: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c7 = arith.constant 7 : i32
  %m = arith.remsi %rows, %c7 : i32
  %n = arith.subi %m, %c3 : i32
  %r = scf.for %i = %c0 to %m step %c1 iter_args(%x = %c0) -> (i32) : i32 {
    %s = scf.for %j = %c0 to %n step %c1 iter_args(%a = %x) -> (i32) : i32 {
      %t = arith.addi %a, %j : i32
      %u = arith.addi %t, %i : i32
      scf.yield %u : i32
    }
    %half = scf.while (%v = %s) : (i32) -> i32 {
      %more = arith.cmpi sgt, %v, %c7 : i32
      scf.condition(%more) %v : i32
    } do {
    ^bb0(%w: i32):
      %less = arith.divsi %w, %c3 : i32
      scf.yield %less : i32
    }
    tt.store %q, %half : !tt.ptr<i32>
    scf.yield %s : i32
  } {tt.flatten}
  tt.store %y, %r : !tt.ptr<i32>
  tt.return
}

// Only a nest of two is flattened unasked.
// CHECK-LABEL: @two_inner_loops(
// CHECK: scf.for
// CHECK-NOT: scf.if
// CHECK: scf.for
// CHECK: } {tt.flatten}
tt.func public @two_inner_loops(%q: !tt.ptr<i32>, %y: !tt.ptr<i32>, %rows: i32, %cols: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c7 = arith.constant 7 : i32
  %m = arith.remsi %rows, %c7 : i32
  %n = arith.subi %m, %c3 : i32
  %r = scf.for %i = %c0 to %m step %c1 iter_args(%x = %c0) -> (i32) : i32 {
    %s = scf.for %j = %c0 to %n step %c1 iter_args(%a = %x) -> (i32) : i32 {
      %t = arith.addi %a, %j : i32
      %u = arith.addi %t, %i : i32
      scf.yield %u : i32
    }
    %e = scf.for %j = %c1 to %i step %c1 iter_args(%a = %s) -> (i32) : i32 {
      %t = arith.muli %a, %c3 : i32
      scf.yield %t : i32
    }
    tt.store %q, %e : !tt.ptr<i32>
    scf.yield %s : i32
  } {tt.flatten}
  tt.store %y, %r : !tt.ptr<i32>
  tt.return
}

// `ttg.always-fuse` takes any nest. An inner loop that does not run gives its initial values.
// CHECK-LABEL: @forced(
// CHECK: %[[TOTAL:.*]] = scf.for
// CHECK: scf.for %{{.*}} to %[[TOTAL]]
// CHECK-NOT: scf.for
tt.func public @forced(%q: !tt.ptr<i32>, %y: !tt.ptr<i32>, %rows: i32, %cols: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c7 = arith.constant 7 : i32
  %m = arith.remsi %rows, %c7 : i32
  %n = arith.subi %m, %c3 : i32
  %r = scf.for %i = %c0 to %m step %c1 iter_args(%x = %c0) -> (i32) : i32 {
    %s = scf.for %j = %c0 to %n step %c1 iter_args(%a = %x) -> (i32) : i32 {
      %t = arith.addi %a, %j : i32
      %u = arith.addi %t, %i : i32
      scf.yield %u : i32
    }
    %e = scf.for %j = %c1 to %i step %c1 iter_args(%a = %s) -> (i32) : i32 {
      %t = arith.muli %a, %c3 : i32
      scf.yield %t : i32
    }
    tt.store %q, %e : !tt.ptr<i32>
    scf.yield %s : i32
  } {"ttg.always-fuse"}
  tt.store %y, %r : !tt.ptr<i32>
  tt.return
}

// The bounds straddle 2^31.
// CHECK-LABEL: @unsigned(
// CHECK: arith.cmpi u
// CHECK: } else {
// CHECK: scf.for {{.*}} : i64 {
tt.func public @unsigned(%q: !tt.ptr<i32>, %y: !tt.ptr<i32>, %rows: i32, %cols: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c7 = arith.constant 7 : i32
  %m = arith.remsi %rows, %c7 : i32
  %low = arith.constant 2147483646 : i32
  %n = arith.addi %low, %m : i32
  %r = scf.for %i = %c0 to %m step %c1 iter_args(%x = %c0) -> (i32) : i32 {
    %s = scf.for unsigned %j = %low to %n step %c1 iter_args(%a = %x) -> (i32) : i32 {
      %t = arith.addi %a, %j : i32
      %u = arith.addi %t, %i : i32
      scf.yield %u : i32
    }
    scf.yield %s : i32
  } {tt.flatten}
  tt.store %y, %r : !tt.ptr<i32>
  tt.return
}
