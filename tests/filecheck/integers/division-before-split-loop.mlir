// Once the loop is split into pieces only that branch is copied, and the division before it is not.
// RUN: ttxform opt %s --pipeline ttir --target cuda:90 -O | filecheck %s

// CHECK: tt.store
// CHECK: tt.return

module {
  tt.func public @repeat(%arg0: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg2: i32 {tt.divisibility = 16 : i32}, %arg3: i32) attributes {noinline = false} {
    %c32768_i32 = arith.constant 32768 : i32
    %c0_i32 = arith.constant 0 : i32
    %0 = tt.get_program_id x : i32
    %1 = arith.extsi %0 : i32 to i64
    %2 = arith.extsi %arg3 : i32 to i64
    %3 = arith.divsi %1, %2 : i64
    scf.for %arg4 = %c0_i32 to %arg2 step %c32768_i32  : i32 {
      %4 = tt.make_range {end = 32768 : i32, start = 0 : i32} : tensor<32768xi32>
      %5 = arith.extsi %4 : tensor<32768xi32> to tensor<32768xi64>
      %6 = arith.extsi %arg4 : i32 to i64
      %7 = tt.splat %6 : i64 -> tensor<32768xi64>
      %8 = arith.addi %7, %5 : tensor<32768xi64>
      %9 = arith.extsi %arg2 : i32 to i64
      %10 = tt.splat %9 : i64 -> tensor<32768xi64>
      %11 = arith.cmpi slt, %8, %10 : tensor<32768xi64>
      %12 = arith.muli %3, %9 : i64
      %13 = tt.addptr %arg1, %12 : !tt.ptr<f32>, i64
      %14 = tt.splat %13 : !tt.ptr<f32> -> tensor<32768x!tt.ptr<f32>>
      %15 = tt.addptr %14, %8 : tensor<32768x!tt.ptr<f32>>, tensor<32768xi64>
      %16 = tt.addptr %arg0, %12 : !tt.ptr<f32>, i64
      %17 = tt.splat %2 : i64 -> tensor<32768xi64>
      %18 = arith.divsi %8, %17 : tensor<32768xi64>
      %19 = tt.splat %16 : !tt.ptr<f32> -> tensor<32768x!tt.ptr<f32>>
      %20 = tt.addptr %19, %18 : tensor<32768x!tt.ptr<f32>>, tensor<32768xi64>
      %21 = tt.load %20, %11 : tensor<32768x!tt.ptr<f32>>
      tt.store %15, %21, %11 : tensor<32768x!tt.ptr<f32>>
    }
    tt.return
  }
}
