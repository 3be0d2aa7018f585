// RUN: ttxform opt %s --split-input-file --ttx-batch-loads --check-each | filecheck %s

// CHECK-LABEL: @copy
// CHECK: tt.ptr_to_int
// CHECK: scf.for
// CHECK-NOT: tt.store
// CHECK-COUNT-8: tt.load
// CHECK-COUNT-8: tt.store
// CHECK: scf.for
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

// CHECK-LABEL: @in_place
// CHECK-COUNT-8: tt.load
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @in_place(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %shift: i32 {tt.divisibility = 16 : i32}, %n: i32 {tt.divisibility = 16 : i32}) {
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
    tt.store %from, %twice, %inside : tensor<512x!tt.ptr<f32>, #row>
  }
  tt.return
}
}

// -----

// CHECK-LABEL: @volatile
// CHECK: tt.load
// CHECK-NOT: tt.load
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @volatile(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %shift: i32 {tt.divisibility = 16 : i32}, %n: i32 {tt.divisibility = 16 : i32}) {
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
    %value = tt.load %from, %inside {isVolatile = true} : tensor<512x!tt.ptr<f32>, #row>
    %twice = arith.addf %value, %value : tensor<512xf32, #row>
    %to_base = tt.splat %target : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
    %to = tt.addptr %to_base, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
    tt.store %to, %twice, %inside : tensor<512x!tt.ptr<f32>, #row>
  }
  tt.return
}
}

// -----

// Addresses that come from data cannot be bounded.
// CHECK-LABEL: @scatter
// CHECK: tt.load
// CHECK-NOT: tt.load
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @scatter(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %shift: i32 {tt.divisibility = 16 : i32}, %n: i32 {tt.divisibility = 16 : i32}) {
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
    %where = arith.fptosi %value : tensor<512xf32, #row> to tensor<512xi32, #row>
    %to_base = tt.splat %target : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
    %to = tt.addptr %to_base, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
    %moved = tt.addptr %to, %where : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
    tt.store %moved, %twice, %inside : tensor<512x!tt.ptr<f32>, #row>
  }
  tt.return
}
}

// -----

// Two trips but only one whole step: no batch is ever full, and no empty loop may be left for Triton 3.6.
// CHECK-LABEL: @no_full_batch
// CHECK: scf.for
// CHECK-NOT: scf.for
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @no_full_batch(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}) -> tensor<512xf32, #row> {
  %zero = arith.constant 0 : i32
  %size = arith.constant 512 : i32
  %n = arith.constant 600 : i32
  %zeros = arith.constant dense<0.0> : tensor<512xf32, #row>
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %total = scf.for %start = %zero to %n step %size iter_args(%sum = %zeros) -> tensor<512xf32, #row> : i32 {
    %row = tt.addptr %x, %start : !tt.ptr<f32>, i32
    %base = tt.splat %row : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
    %from = tt.addptr %base, %lane : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
    %value = tt.load %from : tensor<512x!tt.ptr<f32>, #row>
    %next = arith.addf %sum, %value : tensor<512xf32, #row>
    scf.yield %next : tensor<512xf32, #row>
  }
  tt.return %total : tensor<512xf32, #row>
}
}

// -----

// At most eight iterations, and perhaps fewer.
// CHECK-LABEL: @short
// CHECK: tt.load
// CHECK-NOT: tt.load
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @short(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %shift: i32 {tt.divisibility = 16 : i32}, %n: i32 {tt.divisibility = 16 : i32}) {
  %zero = arith.constant 0 : i32
  %size = arith.constant 512 : i32
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %target = tt.addptr %y, %shift : !tt.ptr<f32>, i32
  %most = arith.constant 4096 : i32
  %end = arith.minsi %n, %most : i32
  scf.for %start = %zero to %end step %size : i32 {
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

// The second trip reads what other warps stored, after the barrier of the first trip's sum.
// CHECK-LABEL: @filled_before
// CHECK: tt.store
// CHECK: ttg.barrier
// CHECK: scf.for
// CHECK-COUNT-2: tt.load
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

// More registers would cost a large program its occupancy.
// CHECK-LABEL: @crowded
// CHECK-COUNT-4: tt.load
// CHECK-NOT: tt.load
// CHECK: tt.store
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [8], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 8 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @crowded(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %shift: i32 {tt.divisibility = 16 : i32}) {
  %n = arith.constant 20480 : i32
  %zero = arith.constant 0 : i32
  %size = arith.constant 1024 : i32
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #row>
  %target = tt.addptr %y, %shift : !tt.ptr<f32>, i32
  scf.for %start = %zero to %n step %size : i32 {
    %starts = tt.splat %start : i32 -> tensor<1024xi32, #row>
    %index = arith.addi %starts, %lane : tensor<1024xi32, #row>
    %ns = tt.splat %n : i32 -> tensor<1024xi32, #row>
    %inside = arith.cmpi slt, %index, %ns : tensor<1024xi32, #row>
    %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>, #row>
    %from = tt.addptr %from_base, %index : tensor<1024x!tt.ptr<f32>, #row>, tensor<1024xi32, #row>
    %value = tt.load %from, %inside : tensor<1024x!tt.ptr<f32>, #row>
    %twice = arith.addf %value, %value : tensor<1024xf32, #row>
    tt.store %from, %twice, %inside : tensor<1024x!tt.ptr<f32>, #row>
  }
  tt.return
}
}

// -----

// CHECK-LABEL: @crowded_and_of_any_length
// CHECK: tt.load
// CHECK-NOT: tt.load
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [8], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 8 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @crowded_and_of_any_length(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %shift: i32 {tt.divisibility = 16 : i32}, %n: i32 {tt.divisibility = 16 : i32}) {
  %zero = arith.constant 0 : i32
  %size = arith.constant 1024 : i32
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #row>
  %target = tt.addptr %y, %shift : !tt.ptr<f32>, i32
  scf.for %start = %zero to %n step %size : i32 {
    %starts = tt.splat %start : i32 -> tensor<1024xi32, #row>
    %index = arith.addi %starts, %lane : tensor<1024xi32, #row>
    %ns = tt.splat %n : i32 -> tensor<1024xi32, #row>
    %inside = arith.cmpi slt, %index, %ns : tensor<1024xi32, #row>
    %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>, #row>
    %from = tt.addptr %from_base, %index : tensor<1024x!tt.ptr<f32>, #row>, tensor<1024xi32, #row>
    %value = tt.load %from, %inside : tensor<1024x!tt.ptr<f32>, #row>
    %twice = arith.addf %value, %value : tensor<1024xf32, #row>
    tt.store %from, %twice, %inside : tensor<1024x!tt.ptr<f32>, #row>
  }
  tt.return
}
}

// -----

// The mask shows that 24 programs have the GPU to themselves.
// CHECK-LABEL: @few_large_programs
// CHECK-COUNT-8: tt.load
// CHECK: tt.store
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [8], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 8 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @few_large_programs(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %shift: i32 {tt.divisibility = 16 : i32}) {
  %n = arith.constant 20480 : i32
  %zero = arith.constant 0 : i32
  %size = arith.constant 1024 : i32
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #row>
  %target = tt.addptr %y, %shift : !tt.ptr<f32>, i32
  scf.for %start = %zero to %n step %size : i32 {
    %starts = tt.splat %start : i32 -> tensor<1024xi32, #row>
    %index = arith.addi %starts, %lane : tensor<1024xi32, #row>
    %ns = tt.splat %n : i32 -> tensor<1024xi32, #row>
    %inside = arith.cmpi slt, %index, %ns : tensor<1024xi32, #row>
    %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>, #row>
    %from = tt.addptr %from_base, %index : tensor<1024x!tt.ptr<f32>, #row>, tensor<1024xi32, #row>
    %value = tt.load %from, %inside : tensor<1024x!tt.ptr<f32>, #row>
    %twice = arith.addf %value, %value : tensor<1024xf32, #row>
    %pid = tt.get_program_id x : i32
    %rows = arith.constant 24 : i32
    %exists = arith.cmpi slt, %pid, %rows : i32
    %wanted = tt.splat %exists : i1 -> tensor<1024xi1, #row>
    tt.store %from, %twice, %wanted : tensor<1024x!tt.ptr<f32>, #row>
  }
  tt.return
}
}

// -----

// CHECK-LABEL: @unrolled_anyway
// CHECK: tt.load
// CHECK-NOT: tt.load
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @unrolled_anyway(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %shift: i32 {tt.divisibility = 16 : i32}) -> tensor<2048xf32, #row> {
  %n = arith.constant 40960 : i32
  %none = arith.constant dense<0.0> : tensor<2048xf32, #row>
  %zero = arith.constant 0 : i32
  %size = arith.constant 2048 : i32
  %lane = tt.make_range {start = 0 : i32, end = 2048 : i32} : tensor<2048xi32, #row>
  %target = tt.addptr %y, %shift : !tt.ptr<f32>, i32
  %total = scf.for %start = %zero to %n step %size iter_args(%old = %none) -> (tensor<2048xf32, #row>) : i32 {
    %starts = tt.splat %start : i32 -> tensor<2048xi32, #row>
    %index = arith.addi %starts, %lane : tensor<2048xi32, #row>
    %ns = tt.splat %n : i32 -> tensor<2048xi32, #row>
    %inside = arith.cmpi slt, %index, %ns : tensor<2048xi32, #row>
    %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<2048x!tt.ptr<f32>, #row>
    %from = tt.addptr %from_base, %index : tensor<2048x!tt.ptr<f32>, #row>, tensor<2048xi32, #row>
    %value = tt.load %from, %inside : tensor<2048x!tt.ptr<f32>, #row>
    %twice = arith.addf %old, %value : tensor<2048xf32, #row>
    scf.yield %twice : tensor<2048xf32, #row>
  }
  tt.return %total : tensor<2048xf32, #row>
}
}
