// RUN: ttxform opt %s --split-input-file --ttx-drop-barriers --check-each | filecheck %s

// The sum crosses warps.
// CHECK-LABEL: @before_a_reduction
// CHECK-NOT: ttg.barrier
// CHECK: tt.return
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @before_a_reduction(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #row>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>, #row>
  %from = tt.addptr %from_base, %lane : tensor<1024x!tt.ptr<f32>, #row>, tensor<1024xi32, #row>
  %value = tt.load %from : tensor<1024x!tt.ptr<f32>, #row>
  ttg.barrier global_read|global_write
  %sum = "tt.reduce"(%value) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<1024xf32, #row>) -> f32
  tt.store %y, %sum : !tt.ptr<f32>
  tt.return
}
}

// -----

// On either side.
// CHECK-LABEL: @after_a_reduction
// CHECK-NOT: ttg.barrier
// CHECK: tt.return
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @after_a_reduction(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #row>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>, #row>
  %from = tt.addptr %from_base, %lane : tensor<1024x!tt.ptr<f32>, #row>, tensor<1024xi32, #row>
  %value = tt.load %from : tensor<1024x!tt.ptr<f32>, #row>
  %sum = "tt.reduce"(%value) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<1024xf32, #row>) -> f32
  ttg.barrier global_read|global_write
  tt.store %y, %sum : !tt.ptr<f32>
  tt.return
}
}

// -----

// One warp holds all of this tensor.
// CHECK-LABEL: @within_a_warp
// CHECK: ttg.barrier
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @within_a_warp(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32, #row>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>, #row>
  %from = tt.addptr %from_base, %lane : tensor<128x!tt.ptr<f32>, #row>, tensor<128xi32, #row>
  %value = tt.load %from : tensor<128x!tt.ptr<f32>, #row>
  ttg.barrier global_read|global_write
  %sum = "tt.reduce"(%value) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<128xf32, #row>) -> f32
  tt.store %y, %sum : !tt.ptr<f32>
  tt.return
}
}

// -----

// The store needs the barrier before it.
// CHECK-LABEL: @access_between
// CHECK: ttg.barrier
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @access_between(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #row>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>, #row>
  %from = tt.addptr %from_base, %lane : tensor<1024x!tt.ptr<f32>, #row>, tensor<1024xi32, #row>
  %value = tt.load %from : tensor<1024x!tt.ptr<f32>, #row>
  ttg.barrier global_read|global_write
  tt.store %from, %value : tensor<1024x!tt.ptr<f32>, #row>
  %sum = "tt.reduce"(%value) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<1024xf32, #row>) -> f32
  tt.store %y, %sum : !tt.ptr<f32>
  tt.return
}
}

// -----

// The author's own barriers stay.
// CHECK-LABEL: @written_by_hand
// CHECK: ttg.barrier
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
tt.func public @written_by_hand(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #row>
  %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>, #row>
  %from = tt.addptr %from_base, %lane : tensor<1024x!tt.ptr<f32>, #row>, tensor<1024xi32, #row>
  %value = tt.load %from : tensor<1024x!tt.ptr<f32>, #row>
  ttg.barrier all
  %sum = "tt.reduce"(%value) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %both = arith.addf %a, %b : f32
    tt.reduce.return %both : f32
  }) : (tensor<1024xf32, #row>) -> f32
  tt.store %y, %sum : !tt.ptr<f32>
  tt.return
}
}
