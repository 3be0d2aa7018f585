// RUN: ttxform opt %s --split-input-file --ttx-early-stores --check-each | filecheck %s

// `y` may be a shifted view of `x`, so a barrier takes the place of the reduction's.
// CHECK-LABEL: @row_and_sum
// CHECK: ttg.barrier
// CHECK: tt.store {{.*}} : tensor
// CHECK: "tt.reduce"
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @row_and_sum(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %total: !tt.ptr<f32>) {
  %lane = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32, #row>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<4096x!tt.ptr<f32>, #row>
  %from = tt.addptr %from_base, %lane : tensor<4096x!tt.ptr<f32>, #row>, tensor<4096xi32, #row>
  %value = tt.load %from : tensor<4096x!tt.ptr<f32>, #row>
  %sum = "tt.reduce"(%value) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<4096xf32, #row>) -> f32
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<4096x!tt.ptr<f32>, #row>
  %to = tt.addptr %to_base, %lane : tensor<4096x!tt.ptr<f32>, #row>, tensor<4096xi32, #row>
  tt.store %to, %value : tensor<4096x!tt.ptr<f32>, #row>
  tt.store %total, %sum : !tt.ptr<f32>
  tt.return
}
}

// -----

// Four registers are no burden.
// CHECK-LABEL: @small
// CHECK: "tt.reduce"
// CHECK: tt.store {{.*}} : tensor
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @small(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %total: !tt.ptr<f32>) {
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %from = tt.addptr %from_base, %lane : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  %value = tt.load %from : tensor<512x!tt.ptr<f32>, #row>
  %sum = "tt.reduce"(%value) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<512xf32, #row>) -> f32
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %to = tt.addptr %to_base, %lane : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  tt.store %to, %value : tensor<512x!tt.ptr<f32>, #row>
  tt.store %total, %sum : !tt.ptr<f32>
  tt.return
}
}

// -----

// Each thread stores where it loaded, which takes no barrier.
// CHECK-LABEL: @in_place
// CHECK-NOT: ttg.barrier
// CHECK: tt.store {{.*}} : tensor
// CHECK: "tt.reduce"
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @in_place(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %total: !tt.ptr<f32>) {
  %lane = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32, #row>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<4096x!tt.ptr<f32>, #row>
  %from = tt.addptr %from_base, %lane : tensor<4096x!tt.ptr<f32>, #row>, tensor<4096xi32, #row>
  %value = tt.load %from : tensor<4096x!tt.ptr<f32>, #row>
  %sum = "tt.reduce"(%value) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<4096xf32, #row>) -> f32
  %to_base = tt.splat %x : !tt.ptr<f32> -> tensor<4096x!tt.ptr<f32>, #row>
  %to = tt.addptr %to_base, %lane : tensor<4096x!tt.ptr<f32>, #row>, tensor<4096xi32, #row>
  tt.store %to, %value : tensor<4096x!tt.ptr<f32>, #row>
  tt.store %total, %sum : !tt.ptr<f32>
  tt.return
}
}

// -----

// The load may see the store.
// CHECK-LABEL: @after_a_load
// CHECK: "tt.reduce"
// CHECK: tt.store {{.*}} : tensor
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @after_a_load(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %total: !tt.ptr<f32>) {
  %lane = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32, #row>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<4096x!tt.ptr<f32>, #row>
  %from = tt.addptr %from_base, %lane : tensor<4096x!tt.ptr<f32>, #row>, tensor<4096xi32, #row>
  %value = tt.load %from : tensor<4096x!tt.ptr<f32>, #row>
  %sum = "tt.reduce"(%value) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<4096xf32, #row>) -> f32
  %old = tt.load %total : !tt.ptr<f32>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<4096x!tt.ptr<f32>, #row>
  %to = tt.addptr %to_base, %lane : tensor<4096x!tt.ptr<f32>, #row>, tensor<4096xi32, #row>
  tt.store %to, %value : tensor<4096x!tt.ptr<f32>, #row>
  tt.store %total, %sum : !tt.ptr<f32>
  tt.return
}
}

// -----

// The mask does not exist before the reduction.
// CHECK-LABEL: @masked_by_the_sum
// CHECK: "tt.reduce"
// CHECK: tt.store {{.*}} : tensor
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @masked_by_the_sum(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %total: !tt.ptr<f32>) {
  %lane = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32, #row>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<4096x!tt.ptr<f32>, #row>
  %from = tt.addptr %from_base, %lane : tensor<4096x!tt.ptr<f32>, #row>, tensor<4096xi32, #row>
  %value = tt.load %from : tensor<4096x!tt.ptr<f32>, #row>
  %sum = "tt.reduce"(%value) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<4096xf32, #row>) -> f32
  %sums = tt.splat %sum : f32 -> tensor<4096xf32, #row>
  %small = arith.cmpf olt, %value, %sums : tensor<4096xf32, #row>
  %to_base = tt.splat %y : !tt.ptr<f32> -> tensor<4096x!tt.ptr<f32>, #row>
  %to = tt.addptr %to_base, %lane : tensor<4096x!tt.ptr<f32>, #row>, tensor<4096xi32, #row>
  tt.store %to, %value, %small : tensor<4096x!tt.ptr<f32>, #row>
  tt.store %total, %sum : !tt.ptr<f32>
  tt.return
}
}

// -----

// The first reduction stays in its warp. The one in the branch orders the load before a store in place.
// CHECK-LABEL: @barrier_in_a_branch
// CHECK: tt.load
// CHECK: ttg.barrier
// CHECK: tt.store {{.*}} : tensor<64x128
// CHECK: "tt.reduce"
#tile = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#rows = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @barrier_in_a_branch(%from: tensor<64x128x!tt.ptr<f32>, #tile>, %to: tensor<64x128x!tt.ptr<f32>, #tile>, %wanted: i1) -> f32 {
  %zero = arith.constant 0.0 : f32
  %value = tt.load %from : tensor<64x128x!tt.ptr<f32>, #tile>
  %sums = "tt.reduce"(%value) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<64x128xf32, #tile>) -> tensor<64xf32, #rows>
  %total = scf.if %wanted -> f32 {
    %sum = "tt.reduce"(%sums) <{axis = 0 : i32}> ({
    ^bb0(%a: f32, %b: f32):
      %both = arith.addf %a, %b : f32
      tt.reduce.return %both : f32
    }) : (tensor<64xf32, #rows>) -> f32
    scf.yield %sum : f32
  } else {
    scf.yield %zero : f32
  }
  tt.store %to, %value : tensor<64x128x!tt.ptr<f32>, #tile>
  tt.return %total : f32
}
}
