// RUN: ttxform opt %s --split-input-file --ttx-version-divisions --check-each | filecheck %s

// CHECK-LABEL: @split
// CHECK: scf.if
// CHECK: arith.divui {{.*}} : tensor<512xi32>
// CHECK: arith.remui {{.*}} : tensor<512xi32>
// CHECK: else
// CHECK: arith.divsi {{.*}} : tensor<512xi64>
tt.func public @split(%start: i64, %d: i64) -> (tensor<512xi64>, tensor<512xi64>) {
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %wide = arith.extsi %lane : tensor<512xi32> to tensor<512xi64>
  %starts = tt.splat %start : i64 -> tensor<512xi64>
  %index = arith.addi %starts, %wide : tensor<512xi64>
  %ds = tt.splat %d : i64 -> tensor<512xi64>
  %row = arith.divsi %index, %ds : tensor<512xi64>
  %column = arith.remsi %index, %ds : tensor<512xi64>
  tt.return %row, %column : tensor<512xi64>, tensor<512xi64>
}

// -----

// The sum may wrap, which the guard has to rule out.
// CHECK-LABEL: @wrapping
// CHECK: arith.divui
tt.func public @wrapping(%start: i32, %d: i32) -> tensor<512xi32> {
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %starts = tt.splat %start : i32 -> tensor<512xi32>
  %index = arith.subi %starts, %lane : tensor<512xi32>
  %ds = tt.splat %d : i32 -> tensor<512xi32>
  %row = arith.divsi %index, %ds : tensor<512xi32>
  tt.return %row : tensor<512xi32>
}

// -----

// No scalar test can bound data.
// CHECK-LABEL: @data
// CHECK-NOT: scf.if
tt.func public @data(%values: tensor<512xi64>, %d: i64) -> tensor<512xi64> {
  %ds = tt.splat %d : i64 -> tensor<512xi64>
  %row = arith.divsi %values, %ds : tensor<512xi64>
  tt.return %row : tensor<512xi64>
}
