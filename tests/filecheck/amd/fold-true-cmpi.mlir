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
