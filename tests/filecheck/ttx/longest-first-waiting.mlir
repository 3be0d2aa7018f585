// RUN: ttxform opt %s --ttx-longest-first | filecheck %s

// Each program waits for those before it, which must have started.
// CHECK-LABEL: @waits
// CHECK-NOT: tt.get_num_programs
tt.func public @waits(%out: !tt.ptr<f32>, %table: !tt.ptr<i32>, %n: i32) {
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
  scf.while : () -> () {
    %flag = tt.load %table {isVolatile = true} : !tt.ptr<i32>
    %early = arith.cmpi slt, %flag, %id : i32
    scf.condition(%early)
  } do {
    scf.yield
  }
  %to = tt.addptr %out, %id : !tt.ptr<f32>, i32
  tt.store %to, %sum : !tt.ptr<f32>
  tt.return
}
