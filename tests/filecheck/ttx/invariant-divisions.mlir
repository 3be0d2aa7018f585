// RUN: ttxform opt %s --split-input-file --ttx-invariant-divisions --check-each | filecheck %s

// CHECK-LABEL: @by_scalar
// CHECK: arith.divui %c-1_i32
// CHECK-NOT: arith.{{div|rem}}ui {{.*}} tensor
// CHECK: tt.mulhiui
// CHECK-NOT: arith.{{div|rem}}ui {{.*}} tensor
tt.func public @by_scalar(%values: tensor<512xi32>, %d: i32) -> (tensor<512xi32>, tensor<512xi32>) {
  %ds = tt.splat %d : i32 -> tensor<512xi32>
  %row = arith.divui %values, %ds : tensor<512xi32>
  %column = arith.remui %values, %ds : tensor<512xi32>
  tt.return %row, %column : tensor<512xi32>, tensor<512xi32>
}

// -----

// One division for each thread does not repay the reciprocal.
// CHECK-LABEL: @few
// CHECK-NOT: tt.mulhiui
tt.func public @few(%values: tensor<128xi32>, %d: i32) -> tensor<128xi32> {
  %ds = tt.splat %d : i32 -> tensor<128xi32>
  %row = arith.divui %values, %ds : tensor<128xi32>
  tt.return %row : tensor<128xi32>
}
