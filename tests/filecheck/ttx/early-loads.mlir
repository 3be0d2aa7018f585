// RUN: ttxform opt %s --split-input-file --ttx-early-loads --check-each | filecheck %s

// CHECK-LABEL: @moves
// CHECK: tt.load
// CHECK: tt.load
// CHECK-NEXT: "tt.reduce"
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @moves(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %z: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %id = tt.get_program_id x : i32
  %size = arith.constant 512 : i32
  %start = arith.muli %id, %size : i32
  %starts = tt.splat %start : i32 -> tensor<512xi32, #row>
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %index = arith.addi %starts, %lane : tensor<512xi32, #row>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %from_x = tt.addptr %xs, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  %first = tt.load %from_x : tensor<512x!tt.ptr<f32>, #row>
  %sum = "tt.reduce"(%first) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<512xf32, #row>) -> f32
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %from_y = tt.addptr %ys, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  %second = tt.load %from_y : tensor<512x!tt.ptr<f32>, #row>
  %sums = tt.splat %sum : f32 -> tensor<512xf32, #row>
  %scaled = arith.mulf %second, %sums : tensor<512xf32, #row>
  tt.store %from_x, %scaled : tensor<512x!tt.ptr<f32>, #row>
  tt.return
}
}

// -----

// The store might change what is loaded.
// CHECK-LABEL: @after_a_store
// CHECK: tt.load
// CHECK-NOT: tt.load
// CHECK: prefetch.global.L2
// CHECK-NEXT: "tt.reduce"
// CHECK: tt.load
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @after_a_store(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %z: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %id = tt.get_program_id x : i32
  %size = arith.constant 512 : i32
  %start = arith.muli %id, %size : i32
  %starts = tt.splat %start : i32 -> tensor<512xi32, #row>
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %index = arith.addi %starts, %lane : tensor<512xi32, #row>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %from_x = tt.addptr %xs, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  %first = tt.load %from_x : tensor<512x!tt.ptr<f32>, #row>
  %sum = "tt.reduce"(%first) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<512xf32, #row>) -> f32
  tt.store %z, %sum : !tt.ptr<f32>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %from_y = tt.addptr %ys, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  %second = tt.load %from_y : tensor<512x!tt.ptr<f32>, #row>
  %sums = tt.splat %sum : f32 -> tensor<512xf32, #row>
  %scaled = arith.mulf %second, %sums : tensor<512xf32, #row>
  tt.store %from_x, %scaled : tensor<512x!tt.ptr<f32>, #row>
  tt.return
}
}

// -----

// 32 registers are too many.
// CHECK-LABEL: @large
// CHECK: tt.load
// CHECK-NOT: tt.load
// CHECK: prefetch.global.L2
// CHECK-NEXT: "tt.reduce"
// CHECK: tt.load
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @large(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %z: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %id = tt.get_program_id x : i32
  %size = arith.constant 4096 : i32
  %start = arith.muli %id, %size : i32
  %starts = tt.splat %start : i32 -> tensor<4096xi32, #row>
  %lane = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32, #row>
  %index = arith.addi %starts, %lane : tensor<4096xi32, #row>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<4096x!tt.ptr<f32>, #row>
  %from_x = tt.addptr %xs, %index : tensor<4096x!tt.ptr<f32>, #row>, tensor<4096xi32, #row>
  %first = tt.load %from_x : tensor<4096x!tt.ptr<f32>, #row>
  %sum = "tt.reduce"(%first) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<4096xf32, #row>) -> f32
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<4096x!tt.ptr<f32>, #row>
  %from_y = tt.addptr %ys, %index : tensor<4096x!tt.ptr<f32>, #row>, tensor<4096xi32, #row>
  %second = tt.load %from_y : tensor<4096x!tt.ptr<f32>, #row>
  %sums = tt.splat %sum : f32 -> tensor<4096xf32, #row>
  %scaled = arith.mulf %second, %sums : tensor<4096xf32, #row>
  tt.store %from_x, %scaled : tensor<4096x!tt.ptr<f32>, #row>
  tt.return
}
}

// -----

// Every program reads these weights, so they are in the cache.
// CHECK-LABEL: @shared
// CHECK: tt.load
// CHECK-NEXT: "tt.reduce"
// CHECK: tt.load
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @shared(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %z: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %id = tt.get_program_id x : i32
  %size = arith.constant 512 : i32
  %start = arith.muli %id, %size : i32
  %starts = tt.splat %start : i32 -> tensor<512xi32, #row>
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %index = arith.addi %starts, %lane : tensor<512xi32, #row>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %from_x = tt.addptr %xs, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  %first = tt.load %from_x : tensor<512x!tt.ptr<f32>, #row>
  %sum = "tt.reduce"(%first) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<512xf32, #row>) -> f32
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %from_y = tt.addptr %ys, %lane : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  %second = tt.load %from_y : tensor<512x!tt.ptr<f32>, #row>
  %sums = tt.splat %sum : f32 -> tensor<512xf32, #row>
  %scaled = arith.mulf %second, %sums : tensor<512xf32, #row>
  tt.store %from_x, %scaled : tensor<512x!tt.ptr<f32>, #row>
  tt.return
}
}

// -----

// The address needs the sum.
// CHECK-LABEL: @dependent
// CHECK: tt.load
// CHECK-NEXT: "tt.reduce"
// CHECK: tt.load
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @dependent(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %z: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %id = tt.get_program_id x : i32
  %size = arith.constant 512 : i32
  %start = arith.muli %id, %size : i32
  %starts = tt.splat %start : i32 -> tensor<512xi32, #row>
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %index = arith.addi %starts, %lane : tensor<512xi32, #row>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %from_x = tt.addptr %xs, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  %first = tt.load %from_x : tensor<512x!tt.ptr<f32>, #row>
  %sum = "tt.reduce"(%first) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<512xf32, #row>) -> f32
  %whole = arith.fptosi %sum : f32 to i32
  %wholes = tt.splat %whole : i32 -> tensor<512xi32, #row>
  %picked = arith.addi %index, %wholes : tensor<512xi32, #row>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %from_y = tt.addptr %ys, %picked : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  %second = tt.load %from_y : tensor<512x!tt.ptr<f32>, #row>
  %sums = tt.splat %sum : f32 -> tensor<512xf32, #row>
  %scaled = arith.mulf %second, %sums : tensor<512xf32, #row>
  tt.store %from_x, %scaled : tensor<512x!tt.ptr<f32>, #row>
  tt.return
}
}

// -----

// A volatile load happens where it stands.
// CHECK-LABEL: @volatile
// CHECK: tt.load
// CHECK-NEXT: "tt.reduce"
// CHECK: tt.load
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @volatile(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %z: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %id = tt.get_program_id x : i32
  %size = arith.constant 512 : i32
  %start = arith.muli %id, %size : i32
  %starts = tt.splat %start : i32 -> tensor<512xi32, #row>
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %index = arith.addi %starts, %lane : tensor<512xi32, #row>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %from_x = tt.addptr %xs, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  %first = tt.load %from_x : tensor<512x!tt.ptr<f32>, #row>
  %sum = "tt.reduce"(%first) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<512xf32, #row>) -> f32
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %from_y = tt.addptr %ys, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  %second = tt.load %from_y {isVolatile = true} : tensor<512x!tt.ptr<f32>, #row>
  %sums = tt.splat %sum : f32 -> tensor<512xf32, #row>
  %scaled = arith.mulf %second, %sums : tensor<512xf32, #row>
  tt.store %from_x, %scaled : tensor<512x!tt.ptr<f32>, #row>
  tt.return
}
}

// -----

// Its author says that it is reused.
// CHECK-LABEL: @kept
// CHECK: tt.load
// CHECK-NEXT: "tt.reduce"
// CHECK: tt.load
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @kept(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %z: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %id = tt.get_program_id x : i32
  %size = arith.constant 512 : i32
  %start = arith.muli %id, %size : i32
  %starts = tt.splat %start : i32 -> tensor<512xi32, #row>
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %index = arith.addi %starts, %lane : tensor<512xi32, #row>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %from_x = tt.addptr %xs, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  %first = tt.load %from_x : tensor<512x!tt.ptr<f32>, #row>
  %sum = "tt.reduce"(%first) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<512xf32, #row>) -> f32
  tt.store %z, %sum : !tt.ptr<f32>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %from_y = tt.addptr %ys, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  %second = tt.load %from_y evictionPolicy = evict_last : tensor<512x!tt.ptr<f32>, #row>
  %sums = tt.splat %sum : f32 -> tensor<512xf32, #row>
  %scaled = arith.mulf %second, %sums : tensor<512xf32, #row>
  tt.store %from_x, %scaled : tensor<512x!tt.ptr<f32>, #row>
  tt.return
}
}

// -----

// Atomics keep the cache busy.
// CHECK-LABEL: @atomic
// CHECK: tt.load
// CHECK-NEXT: "tt.reduce"
// CHECK: tt.load
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @atomic(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %z: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %id = tt.get_program_id x : i32
  %size = arith.constant 512 : i32
  %start = arith.muli %id, %size : i32
  %starts = tt.splat %start : i32 -> tensor<512xi32, #row>
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %index = arith.addi %starts, %lane : tensor<512xi32, #row>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %from_x = tt.addptr %xs, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  %first = tt.load %from_x : tensor<512x!tt.ptr<f32>, #row>
  %sum = "tt.reduce"(%first) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<512xf32, #row>) -> f32
  %old = tt.atomic_rmw fadd, relaxed, gpu, %z, %sum : (!tt.ptr<f32>, f32) -> f32
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %from_y = tt.addptr %ys, %index : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  %second = tt.load %from_y : tensor<512x!tt.ptr<f32>, #row>
  %sums = tt.splat %sum : f32 -> tensor<512xf32, #row>
  %scaled = arith.mulf %second, %sums : tensor<512xf32, #row>
  tt.store %from_x, %scaled : tensor<512x!tt.ptr<f32>, #row>
  tt.return
}
}

// -----

// 32 addresses would cost too many registers.
// CHECK-LABEL: @huge
// CHECK: tt.load
// CHECK-NEXT: "tt.reduce"
// CHECK: tt.load
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @huge(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %z: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %id = tt.get_program_id x : i32
  %size = arith.constant 16384 : i32
  %start = arith.muli %id, %size : i32
  %starts = tt.splat %start : i32 -> tensor<16384xi32, #row>
  %lane = tt.make_range {start = 0 : i32, end = 16384 : i32} : tensor<16384xi32, #row>
  %index = arith.addi %starts, %lane : tensor<16384xi32, #row>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<16384x!tt.ptr<f32>, #row>
  %from_x = tt.addptr %xs, %index : tensor<16384x!tt.ptr<f32>, #row>, tensor<16384xi32, #row>
  %first = tt.load %from_x : tensor<16384x!tt.ptr<f32>, #row>
  %sum = "tt.reduce"(%first) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<16384xf32, #row>) -> f32
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<16384x!tt.ptr<f32>, #row>
  %from_y = tt.addptr %ys, %index : tensor<16384x!tt.ptr<f32>, #row>, tensor<16384xi32, #row>
  %second = tt.load %from_y : tensor<16384x!tt.ptr<f32>, #row>
  %sums = tt.splat %sum : f32 -> tensor<16384xf32, #row>
  %scaled = arith.mulf %second, %sums : tensor<16384xf32, #row>
  tt.store %from_x, %scaled : tensor<16384x!tt.ptr<f32>, #row>
  tt.return
}
}
