// RUN: ttxform opt %s --split-input-file --ttx-widen-products --check-each | filecheck %s

// CHECK-LABEL: @both_halves
// CHECK-NOT: tt.mulhiui
// CHECK: arith.muli {{.*}} : tensor<128xi64>
// CHECK-NOT: {{tt.mulhiui|arith.muli}}
tt.func public @both_halves(%x: tensor<128xi32>) -> (tensor<128xi32>, tensor<128xi32>) {
  %factor = arith.constant dense<-766435501> : tensor<128xi32>
  %low = arith.muli %x, %factor : tensor<128xi32>
  %twice = arith.addi %low, %low : tensor<128xi32>
  %high = tt.mulhiui %factor, %x : tensor<128xi32>
  tt.return %high, %twice : tensor<128xi32>, tensor<128xi32>
}

// -----

// CHECK-LABEL: @other_product
// CHECK: tt.mulhiui
tt.func public @other_product(%x: i32, %y: i32) -> (i32, i32) {
  %high = tt.mulhiui %x, %y : i32
  %square = arith.muli %x, %x : i32
  tt.return %high, %square : i32, i32
}

// -----

// CHECK-LABEL: @wide_already
// CHECK: tt.mulhiui
tt.func public @wide_already(%x: i64, %y: i64) -> (i64, i64) {
  %high = tt.mulhiui %x, %y : i64
  %low = arith.muli %x, %y : i64
  tt.return %high, %low : i64, i64
}

// -----

// CHECK-LABEL: @in_a_branch
// CHECK: tt.mulhiui
tt.func public @in_a_branch(%x: i32, %y: i32, %taken: i1) -> (i32, i32) {
  %either = scf.if %taken -> i32 {
    %low = arith.muli %x, %y : i32
    scf.yield %low : i32
  } else {
    scf.yield %x : i32
  }
  %high = tt.mulhiui %x, %y : i32
  tt.return %high, %either : i32, i32
}
