// RUN: ttxform opt %s --split-input-file --ttx-select-invariants --check-strict | filecheck %s
// RUN: ttxform opt %s --split-input-file --ttx-select-invariants=only-for-loads --check-strict | filecheck %s --check-prefix=LOADS

// CHECK-LABEL: @flag
// CHECK: %[[TWICE:.*]] = arith.addi %arg2, %arg2
// CHECK: %[[RAN:.*]] = arith.cmpi slt, %c1_i32, %arg2
// CHECK: %[[LAST:.*]] = arith.select %[[RAN]], %[[TWICE]], %c0_i32
// CHECK: scf.for %[[I:.*]] = %c1_i32 to %arg2 step %c1_i32 : i32
// CHECK: %[[LATER:.*]] = arith.cmpi slt, %c1_i32, %[[I]]
// CHECK: arith.select %[[LATER]], %[[TWICE]], %c0_i32
// CHECK: tt.store %arg1, %[[LAST]]
// LOADS-LABEL: @flag
// LOADS: iter_args
tt.func public @flag(%p: !tt.ptr<i32>, %q: !tt.ptr<i32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %twice = arith.addi %n, %n : i32
  %last = scf.for %i = %c1 to %n step %c1 iter_args(%flag = %c0) -> (i32) : i32 {
    %from = tt.addptr %p, %i : !tt.ptr<i32>, i32
    %x = tt.load %from : !tt.ptr<i32>
    %y = arith.addi %x, %flag : i32
    %to = tt.addptr %q, %i : !tt.ptr<i32>, i32
    tt.store %to, %y : !tt.ptr<i32>
    scf.yield %twice : i32
  } {tt.num_stages = 3 : i32}
  tt.store %q, %last : !tt.ptr<i32>
  tt.return
}

// -----

// CHECK-LABEL: @in_an_address
// CHECK-COUNT-2: arith.cmpi ult
// LOADS-LABEL: @in_an_address
// LOADS-NOT: iter_args
// LOADS: tt.return
tt.func public @in_an_address(%p: !tt.ptr<i32>, %q: !tt.ptr<i32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %twice = arith.addi %n, %n : i32
  %last = scf.for unsigned %i = %c1 to %n step %c1 iter_args(%flag = %c0) -> (i32) : i32 {
    %from = tt.addptr %p, %flag : !tt.ptr<i32>, i32
    %x = tt.load %from : !tt.ptr<i32>
    %y = arith.addi %x, %flag : i32
    %to = tt.addptr %q, %i : !tt.ptr<i32>, i32
    tt.store %to, %y : !tt.ptr<i32>
    scf.yield %twice : i32
  } {tt.num_stages = 3 : i32}
  tt.store %q, %last : !tt.ptr<i32>
  tt.return
}

// -----

// The loop computes what it yields.
// CHECK-LABEL: @varying
// CHECK-NOT: arith.select
// CHECK: iter_args
tt.func public @varying(%p: !tt.ptr<i32>, %q: !tt.ptr<i32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %twice = arith.addi %n, %n : i32
  %last = scf.for %i = %c1 to %n step %c1 iter_args(%flag = %c0) -> (i32) : i32 {
    %from = tt.addptr %p, %i : !tt.ptr<i32>, i32
    %x = tt.load %from : !tt.ptr<i32>
    %y = arith.addi %x, %flag : i32
    %to = tt.addptr %q, %i : !tt.ptr<i32>, i32
    tt.store %to, %y : !tt.ptr<i32>
    scf.yield %y : i32
  } {tt.num_stages = 3 : i32}
  tt.store %q, %last : !tt.ptr<i32>
  tt.return
}

// -----

// Triton does not pipeline a loop that yields an argument.
// CHECK-LABEL: @argument
// CHECK-NOT: arith.select
// CHECK: iter_args
tt.func public @argument(%p: !tt.ptr<i32>, %q: !tt.ptr<i32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %twice = arith.addi %n, %n : i32
  %last = scf.for %i = %c1 to %n step %c1 iter_args(%flag = %c0) -> (i32) : i32 {
    %from = tt.addptr %p, %i : !tt.ptr<i32>, i32
    %x = tt.load %from : !tt.ptr<i32>
    %y = arith.addi %x, %flag : i32
    %to = tt.addptr %q, %i : !tt.ptr<i32>, i32
    tt.store %to, %y : !tt.ptr<i32>
    scf.yield %n : i32
  } {tt.num_stages = 3 : i32}
  tt.store %q, %last : !tt.ptr<i32>
  tt.return
}

// -----

// Both values are the same.
// CHECK-LABEL: @unchanged
// CHECK-NOT: arith.select
// CHECK: iter_args
tt.func public @unchanged(%p: !tt.ptr<i32>, %q: !tt.ptr<i32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %twice = arith.addi %n, %n : i32
  %last = scf.for %i = %c1 to %n step %c1 iter_args(%flag = %c0) -> (i32) : i32 {
    %from = tt.addptr %p, %i : !tt.ptr<i32>, i32
    %x = tt.load %from : !tt.ptr<i32>
    %y = arith.addi %x, %flag : i32
    %to = tt.addptr %q, %i : !tt.ptr<i32>, i32
    tt.store %to, %y : !tt.ptr<i32>
    scf.yield %c0 : i32
  } {tt.num_stages = 3 : i32}
  tt.store %q, %last : !tt.ptr<i32>
  tt.return
}

// -----

// A loop without a dot is pipelined only on request.
// CHECK-LABEL: @unmarked
// CHECK-NOT: arith.select
// CHECK: iter_args
tt.func public @unmarked(%p: !tt.ptr<i32>, %q: !tt.ptr<i32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %twice = arith.addi %n, %n : i32
  %last = scf.for %i = %c1 to %n step %c1 iter_args(%flag = %c0) -> (i32) : i32 {
    %from = tt.addptr %p, %i : !tt.ptr<i32>, i32
    %x = tt.load %from : !tt.ptr<i32>
    %y = arith.addi %x, %flag : i32
    %to = tt.addptr %q, %i : !tt.ptr<i32>, i32
    tt.store %to, %y : !tt.ptr<i32>
    scf.yield %twice : i32
  }
  tt.store %q, %last : !tt.ptr<i32>
  tt.return
}

// -----

// There is nothing to pipeline.
// CHECK-LABEL: @no_load
// CHECK-NOT: arith.select
// CHECK: iter_args
tt.func public @no_load(%p: !tt.ptr<i32>, %q: !tt.ptr<i32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %twice = arith.addi %n, %n : i32
  %last = scf.for %i = %c1 to %n step %c1 iter_args(%flag = %c0) -> (i32) : i32 {
    %from = tt.addptr %p, %i : !tt.ptr<i32>, i32
    %x = arith.muli %i, %i : i32
    %y = arith.addi %x, %flag : i32
    %to = tt.addptr %q, %i : !tt.ptr<i32>, i32
    tt.store %to, %y : !tt.ptr<i32>
    scf.yield %twice : i32
  } {tt.num_stages = 3 : i32}
  tt.store %q, %last : !tt.ptr<i32>
  tt.return
}

// -----

// Only inner loops are pipelined.
// CHECK-LABEL: @outer
// CHECK-NOT: arith.select
// CHECK: iter_args
tt.func public @outer(%p: !tt.ptr<i32>, %q: !tt.ptr<i32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %twice = arith.addi %n, %n : i32
  %last = scf.for %i = %c1 to %n step %c1 iter_args(%flag = %c0) -> (i32) : i32 {
    %from = tt.addptr %p, %i : !tt.ptr<i32>, i32
    %x = tt.load %from : !tt.ptr<i32>
    %y = arith.addi %x, %flag : i32
    %to = tt.addptr %q, %i : !tt.ptr<i32>, i32
    scf.for %j = %c0 to %c1 step %c1 : i32 {
      tt.store %to, %y : !tt.ptr<i32>
    }
    scf.yield %twice : i32
  } {tt.num_stages = 3 : i32}
  tt.store %q, %last : !tt.ptr<i32>
  tt.return
}
