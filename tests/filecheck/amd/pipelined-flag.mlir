// A flag that tells the first trip from the others, in a loop with fewer trips than stages.
// RUN: ttxform opt %s --pipeline ttgir --target hip:gfx942 --check-strict | filecheck %s

// CHECK: {{(tt.|buffer_)load}}
// CHECK: scf.for
// CHECK: {{(tt.|buffer_)load}}
tt.func public @first_trip(%x: !tt.ptr<i32>, %y: !tt.ptr<i32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c256 = arith.constant 256 : i32
  %trips = arith.remui %n, %c3 : i32
  %lanes = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32>
  %xs = tt.splat %x : !tt.ptr<i32> -> tensor<256x!tt.ptr<i32>>
  %ys = tt.splat %y : !tt.ptr<i32> -> tensor<256x!tt.ptr<i32>>
  %flag = scf.for %i = %c0 to %trips step %c1 iter_args(%first = %c1) -> (i32) : i32 {
    %start = arith.muli %i, %c256 : i32
    %starts = tt.splat %start : i32 -> tensor<256xi32>
    %at = arith.addi %starts, %lanes : tensor<256xi32>
    %from = tt.addptr %xs, %at : tensor<256x!tt.ptr<i32>>, tensor<256xi32>
    %old = tt.load %from : tensor<256x!tt.ptr<i32>>
    %firsts = tt.splat %first : i32 -> tensor<256xi32>
    %new = arith.addi %old, %firsts : tensor<256xi32>
    %to = tt.addptr %ys, %at : tensor<256x!tt.ptr<i32>>, tensor<256xi32>
    tt.store %to, %new : tensor<256x!tt.ptr<i32>>
    scf.yield %c0 : i32
  } {tt.num_stages = 3 : i32}
  tt.return
}
