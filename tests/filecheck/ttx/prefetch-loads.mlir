// RUN: ttxform opt %s --split-input-file --ttx-prefetch-loads --check-each | filecheck %s

// CHECK-LABEL: @copy
// CHECK: tt.get_num_programs x
// CHECK: scf.for
// CHECK: scf.if
// CHECK: prefetch.global.L2
// CHECK: tt.load
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @copy(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %shift: i32 {tt.divisibility = 16 : i32}, %n: i32 {tt.divisibility = 16 : i32}) {
  %zero = arith.constant 0 : i32
  %size = arith.constant 512 : i32
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %target = tt.addptr %y, %shift : !tt.ptr<f32>, i32
  scf.for %start = %zero to %n step %size : i32 {
    %starts = tt.splat %start : i32 -> tensor<512xi32, #row>
    %index = arith.addi %starts, %lane : tensor<512xi32, #row>
    %ns = tt.splat %n : i32 -> tensor<512xi32, #row>
    %inside = arith.cmpi slt, %index, %ns : tensor<512xi32, #row>
    %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
    %from = tt.addptr %from_base, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
    %value = tt.load %from, %inside : tensor<512x!tt.ptr<f32>, #row>
    %twice = arith.addf %value, %value : tensor<512xf32, #row>
    %to_base = tt.splat %target : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
    %to = tt.addptr %to_base, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
    tt.store %to, %twice, %inside : tensor<512x!tt.ptr<f32>, #row>
  }
  tt.return
}
}

// -----

// Atomics, not loads, set the pace here.
// CHECK-LABEL: @accumulate
// CHECK-NOT: prefetch
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @accumulate(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %shift: i32 {tt.divisibility = 16 : i32}, %n: i32 {tt.divisibility = 16 : i32}) {
  %zero = arith.constant 0 : i32
  %size = arith.constant 512 : i32
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %target = tt.addptr %y, %shift : !tt.ptr<f32>, i32
  scf.for %start = %zero to %n step %size : i32 {
    %starts = tt.splat %start : i32 -> tensor<512xi32, #row>
    %index = arith.addi %starts, %lane : tensor<512xi32, #row>
    %ns = tt.splat %n : i32 -> tensor<512xi32, #row>
    %inside = arith.cmpi slt, %index, %ns : tensor<512xi32, #row>
    %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
    %from = tt.addptr %from_base, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
    %value = tt.load %from, %inside : tensor<512x!tt.ptr<f32>, #row>
    %twice = arith.addf %value, %value : tensor<512xf32, #row>
    %to_base = tt.splat %target : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
    %to = tt.addptr %to_base, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
    %old = tt.atomic_rmw fadd, relaxed, gpu, %to, %twice, %inside : (tensor<512x!tt.ptr<f32>, #row>, tensor<512xf32, #row>, tensor<512xi1, #row>) -> tensor<512xf32, #row>
  }
  tt.return
}
}

// -----

// ptxas unrolls this loop, unless it holds a branch.
// CHECK-LABEL: @sum
// CHECK-NOT: prefetch
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @sum(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant 0 : i32
  %size = arith.constant 512 : i32
  %none = arith.constant dense<0.0> : tensor<512xf32, #row>
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %total = scf.for %start = %zero to %n step %size iter_args(%sum = %none) -> (tensor<512xf32, #row>) : i32 {
    %starts = tt.splat %start : i32 -> tensor<512xi32, #row>
    %index = arith.addi %starts, %lane : tensor<512xi32, #row>
    %from = tt.addptr %from_base, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
    %value = tt.load %from : tensor<512x!tt.ptr<f32>, #row>
    %next = arith.addf %sum, %value : tensor<512xf32, #row>
    scf.yield %next : tensor<512xf32, #row>
  }
  %to = tt.addptr %to_base, %lane : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  tt.store %to, %total : tensor<512x!tt.ptr<f32>, #row>
  tt.return
}
}

// -----

// The first loop has brought the row into the cache.
// CHECK-LABEL: @normalize
// CHECK-NOT: prefetch
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @normalize(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant 0 : i32
  %size = arith.constant 512 : i32
  %none = arith.constant dense<0.0> : tensor<512xf32, #row>
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %total = scf.for %start = %zero to %n step %size iter_args(%sum = %none) -> (tensor<512xf32, #row>) : i32 {
    %starts = tt.splat %start : i32 -> tensor<512xi32, #row>
    %index = arith.addi %starts, %lane : tensor<512xi32, #row>
    %from = tt.addptr %from_base, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
    %value = tt.load %from : tensor<512x!tt.ptr<f32>, #row>
    %next = arith.addf %sum, %value : tensor<512xf32, #row>
    scf.yield %next : tensor<512xf32, #row>
  }
  scf.for %start = %zero to %n step %size : i32 {
    %starts = tt.splat %start : i32 -> tensor<512xi32, #row>
    %index = arith.addi %starts, %lane : tensor<512xi32, #row>
    %from = tt.addptr %from_base, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
    %value = tt.load %from : tensor<512x!tt.ptr<f32>, #row>
    %share = arith.subf %value, %total : tensor<512xf32, #row>
    %to = tt.addptr %to_base, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
    tt.store %to, %share : tensor<512x!tt.ptr<f32>, #row>
  }
  tt.return
}
}

// -----

// The dot waits for a tile whose address is loaded.
// CHECK-LABEL: @sparse
// CHECK-NOT: prefetch
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [2, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
#a = #ttg.dot_op<{opIdx = 0, parent = #tile}>
#b = #ttg.dot_op<{opIdx = 1, parent = #tile}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @sparse(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %shift: i32 {tt.divisibility = 16 : i32}, %n: i32 {tt.divisibility = 16 : i32}) {
  %zero = arith.constant 0 : i32
  %size = arith.constant 512 : i32
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %target = tt.addptr %y, %shift : !tt.ptr<f32>, i32
  scf.for %start = %zero to %n step %size : i32 {
    %starts = tt.splat %start : i32 -> tensor<512xi32, #row>
    %index = arith.addi %starts, %lane : tensor<512xi32, #row>
    %ns = tt.splat %n : i32 -> tensor<512xi32, #row>
    %inside = arith.cmpi slt, %index, %ns : tensor<512xi32, #row>
    %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
    %from = tt.addptr %from_base, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
    %value = tt.load %from, %inside : tensor<512x!tt.ptr<f32>, #row>
    %twice = arith.addf %value, %value : tensor<512xf32, #row>
    %to_base = tt.splat %target : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
    %to = tt.addptr %to_base, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
    %entry = tt.bitcast %target : !tt.ptr<f32> -> !tt.ptr<i32>
    %place = tt.load %entry : !tt.ptr<i32>
    %small = arith.andi %place, %size : i32
    %corner = tt.addptr %x, %small : !tt.ptr<f32>, i32
    %corners = tt.splat %corner : !tt.ptr<f32> -> tensor<16x16x!tt.ptr<f32>, #tile>
    %tile = tt.load %corners : tensor<16x16x!tt.ptr<f32>, #tile>
    %a = ttg.convert_layout %tile : tensor<16x16xf32, #tile> -> tensor<16x16xf32, #a>
    %b = ttg.convert_layout %tile : tensor<16x16xf32, #tile> -> tensor<16x16xf32, #b>
    %product = tt.dot %a, %b, %tile : tensor<16x16xf32, #a> * tensor<16x16xf32, #b> -> tensor<16x16xf32, #tile>
    tt.store %corners, %product : tensor<16x16x!tt.ptr<f32>, #tile>
    tt.store %to, %twice, %inside : tensor<512x!tt.ptr<f32>, #row>
  }
  tt.return
}
}
