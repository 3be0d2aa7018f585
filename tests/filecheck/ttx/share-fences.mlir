// RUN: ttxform opt %s --split-input-file --ttx-share-fences --check-strict | filecheck %s

// CHECK-LABEL: @counts
// CHECK: ttg.barrier all
// CHECK-NEXT: "fence.acq_rel.gpu;"
// CHECK-NEXT: tt.atomic_rmw add, relaxed, gpu
// CHECK-NEXT: "fence.acq_rel.gpu;"
// CHECK-NEXT: ttg.barrier all
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @counts(%x: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %amount: tensor<512xi32, #row>) {
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %xs = tt.splat %x : !tt.ptr<i32> -> tensor<512x!tt.ptr<i32>, #row>
  %to = tt.addptr %xs, %lane : tensor<512x!tt.ptr<i32>, #row>, tensor<512xi32, #row>
  %old = tt.atomic_rmw add, acq_rel, gpu, %to, %amount : (tensor<512x!tt.ptr<i32>, #row>, tensor<512xi32, #row>) -> tensor<512xi32, #row>
  tt.return
}
}

// -----

// Four floats go in one instruction, which needs only one fence.
// CHECK-LABEL: @vector
// CHECK-NOT: fence
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @vector(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %amount: tensor<512xf32, #row>) {
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %to = tt.addptr %xs, %lane : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  %old = tt.atomic_rmw fadd, acq_rel, gpu, %to, %amount : (tensor<512x!tt.ptr<f32>, #row>, tensor<512xf32, #row>) -> tensor<512xf32, #row>
  tt.return
}
}

// -----

// There is nothing to order.
// CHECK-LABEL: @relaxed
// CHECK-NOT: fence
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @relaxed(%x: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %amount: tensor<512xi32, #row>) {
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %xs = tt.splat %x : !tt.ptr<i32> -> tensor<512x!tt.ptr<i32>, #row>
  %to = tt.addptr %xs, %lane : tensor<512x!tt.ptr<i32>, #row>, tensor<512xi32, #row>
  %old = tt.atomic_rmw add, relaxed, gpu, %to, %amount : (tensor<512x!tt.ptr<i32>, #row>, tensor<512xi32, #row>) -> tensor<512xi32, #row>
  tt.return
}
}

// -----

// The barrier would not reach the other CTA.
// CHECK-LABEL: @cluster
// CHECK-NOT: fence
#row = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0], CGALayout = [[1]]}>
module attributes {"ttg.num-ctas" = 2 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
tt.func public @cluster(%x: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %amount: tensor<1024xi32, #row>) {
  %lane = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #row>
  %xs = tt.splat %x : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>, #row>
  %to = tt.addptr %xs, %lane : tensor<1024x!tt.ptr<i32>, #row>, tensor<1024xi32, #row>
  %old = tt.atomic_rmw add, acq_rel, gpu, %to, %amount : (tensor<1024x!tt.ptr<i32>, #row>, tensor<1024xi32, #row>) -> tensor<1024xi32, #row>
  tt.return
}
}
