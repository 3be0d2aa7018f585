// RUN: ttxform opt %s --split-input-file --tritongpu-coalesce --check-each | filecheck %s

// 128 bits a thread.
// CHECK: #[[WIDE:.*]] = #ttg.blocked<{sizePerThread = [8], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
// CHECK: tt.load {{.*}} #[[WIDE]]>
// CHECK-NEXT: ttg.convert_layout
// CHECK: tt.store {{.*}} #[[WIDE]]>
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @aligned(%src: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %dst: !tt.ptr<f16> {tt.divisibility = 16 : i32}) {
    %at = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #flat>
    %src_base = tt.splat %src : !tt.ptr<f16> -> tensor<1024x!tt.ptr<f16>, #flat>
    %src_at = tt.addptr %src_base, %at : tensor<1024x!tt.ptr<f16>, #flat>, tensor<1024xi32, #flat>
    %dst_base = tt.splat %dst : !tt.ptr<f16> -> tensor<1024x!tt.ptr<f16>, #flat>
    %dst_at = tt.addptr %dst_base, %at : tensor<1024x!tt.ptr<f16>, #flat>, tensor<1024xi32, #flat>
    %x = tt.load %src_at : tensor<1024x!tt.ptr<f16>, #flat>
    tt.store %dst_at, %x : tensor<1024x!tt.ptr<f16>, #flat>
    tt.return
  }
}

// -----

// A load takes the width of the store that it feeds.
// CHECK: #[[WIDE:.*]] = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
// CHECK: tt.load {{.*}} #[[WIDE]]>
// CHECK: tt.store {{.*}} #[[WIDE]]>
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @unaligned_load(%src: !tt.ptr<f32>, %dst: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
    %at = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #flat>
    %src_base = tt.splat %src : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>, #flat>
    %src_at = tt.addptr %src_base, %at : tensor<1024x!tt.ptr<f32>, #flat>, tensor<1024xi32, #flat>
    %dst_base = tt.splat %dst : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>, #flat>
    %dst_at = tt.addptr %dst_base, %at : tensor<1024x!tt.ptr<f32>, #flat>, tensor<1024xi32, #flat>
    %x = tt.load %src_at : tensor<1024x!tt.ptr<f32>, #flat>
    tt.store %dst_at, %x : tensor<1024x!tt.ptr<f32>, #flat>
    tt.return
  }
}

// -----

// A store keeps its own.
// CHECK: #[[NARROW:.*]] = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
// CHECK: #[[WIDE:.*]] = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
// CHECK: tt.load {{.*}} #[[WIDE]]>
// CHECK: tt.store {{.*}} #[[NARROW]]>
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @unaligned_store(%src: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %dst: !tt.ptr<f32>) {
    %at = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #flat>
    %src_base = tt.splat %src : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>, #flat>
    %src_at = tt.addptr %src_base, %at : tensor<1024x!tt.ptr<f32>, #flat>, tensor<1024xi32, #flat>
    %dst_base = tt.splat %dst : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>, #flat>
    %dst_at = tt.addptr %dst_base, %at : tensor<1024x!tt.ptr<f32>, #flat>, tensor<1024xi32, #flat>
    %x = tt.load %src_at : tensor<1024x!tt.ptr<f32>, #flat>
    tt.store %dst_at, %x : tensor<1024x!tt.ptr<f32>, #flat>
    tt.return
  }
}

// -----

// The contiguous dimension comes first, and no thread gets more than its share.
// CHECK: #[[COLUMNS:.*]] = #ttg.blocked<{sizePerThread = [2, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
// CHECK: tt.store {{.*}} #[[COLUMNS]]>
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#rows = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [2, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
#columns = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [16, 2], warpsPerCTA = [1, 4], order = [0, 1]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @column_major(%dst: !tt.ptr<i32> {tt.divisibility = 16 : i32}) {
    %flat = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32, #flat>
    %grid = tt.reshape %flat : tensor<256xi32, #flat> -> tensor<16x16xi32, #rows>
    %at = tt.trans %grid {order = array<i32: 1, 0>} : tensor<16x16xi32, #rows> -> tensor<16x16xi32, #columns>
    %base = tt.splat %dst : !tt.ptr<i32> -> tensor<16x16x!tt.ptr<i32>, #columns>
    %to = tt.addptr %base, %at : tensor<16x16x!tt.ptr<i32>, #columns>, tensor<16x16xi32, #columns>
    tt.store %to, %at : tensor<16x16x!tt.ptr<i32>, #columns>
    tt.return
  }
}

// -----

// Integer atomics have no vector form.
// CHECK: #[[WANTED:.*]] = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
// CHECK: tt.atomic_rmw {{.*}} -> tensor<1024xi32, #[[WANTED]]>
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @atomic(%dst: !tt.ptr<i32> {tt.divisibility = 16 : i32}) {
    %at = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #flat>
    %dst_base = tt.splat %dst : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>, #flat>
    %dst_at = tt.addptr %dst_base, %at : tensor<1024x!tt.ptr<i32>, #flat>, tensor<1024xi32, #flat>
    %one = arith.constant dense<1> : tensor<1024xi32, #flat>
    %old = tt.atomic_rmw add, relaxed, gpu, %dst_at, %one : (tensor<1024x!tt.ptr<i32>, #flat>, tensor<1024xi32, #flat>) -> tensor<1024xi32, #flat>
    tt.return
  }
}

// -----

// Hopper adds four floats at once.
// CHECK: #[[WANTED:.*]] = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
// CHECK: tt.atomic_rmw {{.*}} -> tensor<1024xf32, #[[WANTED]]>
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @atomic(%dst: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
    %at = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #flat>
    %dst_base = tt.splat %dst : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>, #flat>
    %dst_at = tt.addptr %dst_base, %at : tensor<1024x!tt.ptr<f32>, #flat>, tensor<1024xi32, #flat>
    %one = arith.constant dense<1.0> : tensor<1024xf32, #flat>
    %old = tt.atomic_rmw fadd, relaxed, gpu, %dst_at, %one : (tensor<1024x!tt.ptr<f32>, #flat>, tensor<1024xf32, #flat>) -> tensor<1024xf32, #flat>
    tt.return
  }
}

// -----

// Ampere adds two halves.
// CHECK: #[[WANTED:.*]] = #ttg.blocked<{sizePerThread = [2], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
// CHECK: tt.atomic_rmw {{.*}} -> tensor<1024xf16, #[[WANTED]]>
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:80", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @atomic(%dst: !tt.ptr<f16> {tt.divisibility = 16 : i32}) {
    %at = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #flat>
    %dst_base = tt.splat %dst : !tt.ptr<f16> -> tensor<1024x!tt.ptr<f16>, #flat>
    %dst_at = tt.addptr %dst_base, %at : tensor<1024x!tt.ptr<f16>, #flat>, tensor<1024xi32, #flat>
    %one = arith.constant dense<1.0> : tensor<1024xf16, #flat>
    %old = tt.atomic_rmw fadd, relaxed, gpu, %dst_at, %one : (tensor<1024x!tt.ptr<f16>, #flat>, tensor<1024xf16, #flat>) -> tensor<1024xf16, #flat>
    tt.return
  }
}

// -----

// AMD adds 32 bits.
// CHECK: #[[WANTED:.*]] = #ttg.blocked<{sizePerThread = [2], threadsPerWarp = [64], warpsPerCTA = [4], order = [0]}>
// CHECK: tt.atomic_rmw {{.*}} -> tensor<1024xf16, #[[WANTED]]>
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [64], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "hip:gfx942", "ttg.threads-per-warp" = 64 : i32} {
  tt.func public @atomic(%dst: !tt.ptr<f16> {tt.divisibility = 16 : i32}) {
    %at = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #flat>
    %dst_base = tt.splat %dst : !tt.ptr<f16> -> tensor<1024x!tt.ptr<f16>, #flat>
    %dst_at = tt.addptr %dst_base, %at : tensor<1024x!tt.ptr<f16>, #flat>, tensor<1024xi32, #flat>
    %one = arith.constant dense<1.0> : tensor<1024xf16, #flat>
    %old = tt.atomic_rmw fadd, relaxed, gpu, %dst_at, %one : (tensor<1024x!tt.ptr<f16>, #flat>, tensor<1024xf16, #flat>) -> tensor<1024xf16, #flat>
    tt.return
  }
}
