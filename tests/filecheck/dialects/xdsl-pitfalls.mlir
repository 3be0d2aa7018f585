// RUN: ttxform opt %s --cse | filecheck %s --check-prefix CSE
// RUN: ttxform opt %s --canonicalize | filecheck %s --check-prefix FOLD
// RUN: ttxform opt %s --triton-licm | filecheck %s --check-prefix LICM

// What xDSL's own dialects and passes get wrong on Triton's IR.

// Ops that differ only in a result type, even one inside a region, are different ops.
// CSE-LABEL: @result_types
// CSE: to i8
// CSE: to i16
// CSE: tt.return %0, %1
tt.func @result_types(%c: i1, %x: i32) -> (i32, i32) {
  %0 = scf.if %c -> i32 {
    %narrow = arith.trunci %x : i32 to i8
    %wide = arith.extsi %narrow : i8 to i32
    scf.yield %wide : i32
  } else {
    scf.yield %x : i32
  }
  %1 = scf.if %c -> i32 {
    %narrow = arith.trunci %x : i32 to i16
    %wide = arith.extsi %narrow : i16 to i32
    scf.yield %wide : i32
  } else {
    scf.yield %x : i32
  }
  tt.return %0, %1 : i32, i32
}

// FOLD-LABEL: @tensor_comparison
// FOLD-NEXT: arith.constant dense<true> : tensor<4xi1>
tt.func @tensor_comparison(%x: tensor<4xi32>) -> tensor<4xi1> {
  %0 = arith.cmpi eq, %x, %x : tensor<4xi32>
  tt.return %0 : tensor<4xi1>
}

// FOLD-LABEL: @commuted
// FOLD: arith.addi %arg0, %c3_i32 overflow<nsw> {tt.divisibility = 4 : i32}
tt.func @commuted(%x: i32) -> i32 {
  %three = arith.constant 3 : i32
  %0 = arith.addi %three, %x overflow<nsw> {tt.divisibility = 4 : i32} : i32
  tt.return %0 : i32
}

// The divisor may be 0 when the loop does not run.
// LICM-LABEL: @unknown_divisor
// LICM: scf.for
// LICM-NEXT: arith.remsi
// LICM-NEXT: arith.ceildivsi
tt.func @unknown_divisor(%p: !tt.ptr<i32>, %x: i32, %n: i32) {
  scf.for %i = %x to %n step %x : i32 {
    %0 = arith.remsi %x, %n : i32
    %1 = arith.ceildivsi %x, %n : i32
    tt.store %p, %0 : !tt.ptr<i32>
    tt.store %p, %1 : !tt.ptr<i32>
  }
  tt.return
}
