// RUN: ttxform opt %s --tritonamdgpu-fold-true-cmpi --check-strict | filecheck %s

// CHECK-LABEL: @decided
// CHECK: %[[OPEN:.*]] = arith.cmpi
// CHECK-NEXT: tt.return %true, %false, %[[OPEN]]
tt.func public @decided(%x: i32) -> (i1, i1, i1) {
  %zero = arith.constant 0 : i32
  %ten = arith.constant 10 : i32
  %id = tt.get_program_id x : i32
  %low = arith.andi %x, %ten : i32
  %always = arith.cmpi sge, %id, %zero : i32
  %never = arith.cmpi sgt, %low, %ten : i32
  %open = arith.cmpi sgt, %low, %zero : i32
  tt.return %always, %never, %open : i1, i1, i1
}

// The comparison dominates the question, but the assumption does not. Triton answers true.
// CHECK-LABEL: @assumed_on_one_path
// CHECK: %[[OPEN:.*]] = arith.cmpi sgt, %arg0, %c0_i32
// CHECK: tt.return %[[OPEN]]
tt.func public @assumed_on_one_path(%x: i32, %which: i1) -> i1 {
  %zero = arith.constant 0 : i32
  %four = arith.constant 4 : i32
  %large = arith.cmpi sgt, %x, %four : i32
  scf.if %which {
    llvm.intr.assume %large : i1
  }
  %positive = arith.cmpi sgt, %x, %zero : i32
  tt.return %positive : i1
}

// As in Triton, the counter may be any number below the bound, and a long loop's carried values are unknown.
// CHECK-LABEL: @loops
// CHECK: scf.for
// CHECK: arith.cmpi slt
// CHECK: arith.cmpi sge
tt.func public @loops(%n: i32) -> (i1, i1) {
  %zero = arith.constant 0 : i32
  %four = arith.constant 4 : i32
  %five = arith.constant 5 : i32
  %eight = arith.constant 8 : i32
  %no = arith.constant false
  %early = scf.for %i = %zero to %eight step %four iter_args(%last = %no) -> (i1) : i32 {
    %below = arith.cmpi slt, %i, %five : i32
    scf.yield %below : i1
  }
  %bits, %natural = scf.for %i = %zero to %n step %four iter_args(%kept = %five, %last = %no) -> (i32, i1) : i32 {
    %fewer = arith.andi %kept, %four : i32
    %positive = arith.cmpi sge, %kept, %zero : i32
    scf.yield %fewer, %positive : i32, i1
  }
  tt.return %early, %natural : i1, i1
}
