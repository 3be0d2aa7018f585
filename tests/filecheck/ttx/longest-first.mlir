// RUN: ttxform opt %s --ttx-longest-first --check-strict | filecheck %s

// Later programs run longer.
// CHECK-LABEL: @causal
// CHECK: tt.get_num_programs x
// CHECK: arith.maxsi
tt.func public @causal(%out: !tt.ptr<f32>, %table: !tt.ptr<i32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %one = arith.constant 1.0 : f32
  %id = tt.get_program_id x : i32
  %next = arith.addi %id, %c1 : i32
  %end = arith.minsi %next, %n : i32
  %sum = scf.for %i = %c0 to %end step %c1 iter_args(%old = %one) -> (f32) : i32 {
    %new = arith.addf %old, %one : f32
    scf.yield %new : f32
  }
  %to = tt.addptr %out, %id : !tt.ptr<f32>, i32
  tt.store %to, %sum : !tt.ptr<f32>
  tt.return
}

// Any axis will do.
// CHECK-LABEL: @along_y
// CHECK: tt.get_num_programs y
// CHECK: arith.maxsi
tt.func public @along_y(%out: !tt.ptr<f32>, %table: !tt.ptr<i32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %one = arith.constant 1.0 : f32
  %id = tt.get_program_id y : i32
  %next = arith.addi %id, %c1 : i32
  %end = arith.minsi %next, %n : i32
  %sum = scf.for %i = %c0 to %end step %c1 iter_args(%old = %one) -> (f32) : i32 {
    %new = arith.addf %old, %one : f32
    scf.yield %new : f32
  }
  %to = tt.addptr %out, %id : !tt.ptr<f32>, i32
  tt.store %to, %sum : !tt.ptr<f32>
  tt.return
}

// A softmax over a table of tiles is most often causal.
// CHECK-LABEL: @tabulated_softmax
// CHECK: tt.get_num_programs x
// CHECK: arith.maxsi
tt.func public @tabulated_softmax(%out: !tt.ptr<f32>, %table: !tt.ptr<i32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %one = arith.constant 1.0 : f32
  %id = tt.get_program_id x : i32
  %entry = tt.addptr %table, %id : !tt.ptr<i32>, i32
  %stored = tt.load %entry : !tt.ptr<i32>
  %c7 = arith.constant 7 : i32
  %end = arith.minsi %stored, %c7 : i32
  %sum = scf.for %i = %c0 to %end step %c1 iter_args(%old = %one) -> (f32) : i32 {
    %x = arith.sitofp %i : i32 to f32
    %top = arith.maxnumf %old, %x : f32
    %drop = arith.subf %old, %top : f32
    %new = math.exp2 %drop : f32
    scf.yield %new : f32
  }
  %to = tt.addptr %out, %id : !tt.ptr<f32>, i32
  tt.store %to, %sum : !tt.ptr<f32>
  tt.return
}

// Nothing tells how another table is ordered.
// CHECK-LABEL: @tabulated
// CHECK-NOT: tt.get_num_programs
tt.func public @tabulated(%out: !tt.ptr<f32>, %table: !tt.ptr<i32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %one = arith.constant 1.0 : f32
  %id = tt.get_program_id x : i32
  %entry = tt.addptr %table, %id : !tt.ptr<i32>, i32
  %stored = tt.load %entry : !tt.ptr<i32>
  %c7 = arith.constant 7 : i32
  %end = arith.minsi %stored, %c7 : i32
  %sum = scf.for %i = %c0 to %end step %c1 iter_args(%old = %one) -> (f32) : i32 {
    %new = arith.addf %old, %one : f32
    scf.yield %new : f32
  }
  %to = tt.addptr %out, %id : !tt.ptr<f32>, i32
  tt.store %to, %sum : !tt.ptr<f32>
  tt.return
}

// The longest are first already.
// CHECK-LABEL: @falling
// CHECK-NOT: tt.get_num_programs
tt.func public @falling(%out: !tt.ptr<f32>, %table: !tt.ptr<i32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %one = arith.constant 1.0 : f32
  %id = tt.get_program_id x : i32
  %sum = scf.for %i = %id to %n step %c1 iter_args(%old = %one) -> (f32) : i32 {
    %new = arith.addf %old, %one : f32
    scf.yield %new : f32
  }
  %to = tt.addptr %out, %id : !tt.ptr<f32>, i32
  tt.store %to, %sum : !tt.ptr<f32>
  tt.return
}

// Both bounds move alike.
// CHECK-LABEL: @diagonal
// CHECK-NOT: tt.get_num_programs
tt.func public @diagonal(%out: !tt.ptr<f32>, %table: !tt.ptr<i32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %one = arith.constant 1.0 : f32
  %id = tt.get_program_id x : i32
  %next = arith.addi %id, %c1 : i32
  %end = arith.minsi %next, %n : i32
  %sum = scf.for %i = %id to %end step %c1 iter_args(%old = %one) -> (f32) : i32 {
    %new = arith.addf %old, %one : f32
    scf.yield %new : f32
  }
  %to = tt.addptr %out, %id : !tt.ptr<f32>, i32
  tt.store %to, %sum : !tt.ptr<f32>
  tt.return
}

// The message names the program.
// CHECK-LABEL: @prints
// CHECK-NOT: tt.get_num_programs
tt.func public @prints(%out: !tt.ptr<f32>, %table: !tt.ptr<i32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %one = arith.constant 1.0 : f32
  %id = tt.get_program_id x : i32
  %next = arith.addi %id, %c1 : i32
  %end = arith.minsi %next, %n : i32
  %sum = scf.for %i = %c0 to %end step %c1 iter_args(%old = %one) -> (f32) : i32 {
    %new = arith.addf %old, %one : f32
    scf.yield %new : f32
  }
  tt.print " sum: " {hex = false, isSigned = array<i32: 0>} : %sum : f32
  %to = tt.addptr %out, %id : !tt.ptr<f32>, i32
  tt.store %to, %sum : !tt.ptr<f32>
  tt.return
}
