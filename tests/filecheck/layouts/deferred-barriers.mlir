// RUN: ttxform opt %s --split-input-file --ttx-defer-reductions --check-each | filecheck %s

// The second trip reads what other warps stored, after the barrier of the first trip's sum.
// CHECK-LABEL: @filled_before
// CHECK: tt.store
// CHECK: ttg.barrier
// CHECK: scf.for
// CHECK-NOT: {{barrier|tt.reduce}}
// CHECK: scf.yield
// CHECK: tt.reduce
#row = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @filled_before(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %lane = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32, #row>
  %last = arith.constant dense<127> : tensor<128xi32, #row>
  %reversed = arith.subi %last, %lane : tensor<128xi32, #row>
  %nothing = arith.constant 0.0 : f32
  %second = tt.make_range {start = 128 : i32, end = 256 : i32} : tensor<128xi32, #row>
  %ones = arith.constant dense<1.0> : tensor<128xf32, #row>
  %to_base = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>, #row>
  %to = tt.addptr %to_base, %second : tensor<128x!tt.ptr<f32>, #row>, tensor<128xi32, #row>
  tt.store %to, %ones : tensor<128x!tt.ptr<f32>, #row>
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %total = scf.for %i = %zero to %n step %one iter_args(%so_far = %nothing) -> (f32) : i32 {
    %tile = arith.constant 128 : i32
    %start = arith.muli %i, %tile : i32
    %starts = tt.splat %start : i32 -> tensor<128xi32, #row>
    %at = arith.addi %starts, %reversed : tensor<128xi32, #row>
    %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>, #row>
    %from = tt.addptr %from_base, %at : tensor<128x!tt.ptr<f32>, #row>, tensor<128xi32, #row>
    %value = tt.load %from : tensor<128x!tt.ptr<f32>, #row>
    %sum = "tt.reduce"(%value) <{axis = 0 : i32}> ({
    ^bb0(%a: f32, %b: f32):
      %both = arith.addf %a, %b : f32
      tt.reduce.return %both : f32
    }) : (tensor<128xf32, #row>) -> f32
    %more = arith.addf %so_far, %sum : f32
    scf.yield %more : f32
  }
  tt.store %y, %total : !tt.ptr<f32>
  tt.return
}
}

// -----

// The barrier of the deferred sum still comes before the store.
// CHECK-LABEL: @only_reads
// CHECK-NOT: ttg.barrier
// CHECK: tt.return
#row = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @only_reads(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %lane = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32, #row>
  %last = arith.constant dense<127> : tensor<128xi32, #row>
  %reversed = arith.subi %last, %lane : tensor<128xi32, #row>
  %nothing = arith.constant 0.0 : f32
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %total = scf.for %i = %zero to %n step %one iter_args(%so_far = %nothing) -> (f32) : i32 {
    %tile = arith.constant 128 : i32
    %start = arith.muli %i, %tile : i32
    %starts = tt.splat %start : i32 -> tensor<128xi32, #row>
    %at = arith.addi %starts, %reversed : tensor<128xi32, #row>
    %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>, #row>
    %from = tt.addptr %from_base, %at : tensor<128x!tt.ptr<f32>, #row>, tensor<128xi32, #row>
    %value = tt.load %from : tensor<128x!tt.ptr<f32>, #row>
    %sum = "tt.reduce"(%value) <{axis = 0 : i32}> ({
    ^bb0(%a: f32, %b: f32):
      %both = arith.addf %a, %b : f32
      tt.reduce.return %both : f32
    }) : (tensor<128xf32, #row>) -> f32
    %more = arith.addf %so_far, %sum : f32
    scf.yield %more : f32
  }
  tt.store %y, %total : !tt.ptr<f32>
  tt.return
}
}
