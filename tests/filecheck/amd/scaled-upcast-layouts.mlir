// RUN: ttxform opt %s --split-input-file --tritongpu-remove-layout-conversions --verify-each --check-each | filecheck %s

// The upcast moves to the layout that is wanted.
// CHECK-LABEL: @follows_its_user
// CHECK: %[[WIDE:.*]] = amdg.scaled_upcast_fp4
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.store %{{.*}}, %[[WIDE]]
#bytes = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
#eight = #ttg.blocked<{sizePerThread = [8], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
#wanted = #ttg.blocked<{sizePerThread = [16], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.target = "hip:gfx942", "ttg.threads-per-warp" = 64 : i32} {
  tt.func public @follows_its_user(%out: !tt.ptr<bf16>) {
    %i = tt.make_range {end = 512 : i32, start = 0 : i32} : tensor<512xi32, #bytes>
    %x = arith.trunci %i : tensor<512xi32, #bytes> to tensor<512xi8, #bytes>
    %s = arith.constant dense<2.0> : tensor<1024xbf16, #eight>
    %y = amdg.scaled_upcast_fp4 %x scale %s {axis = 0 : i32} : tensor<512xi8, #bytes>, tensor<1024xbf16, #eight> -> tensor<1024xbf16, #eight>
    %z = ttg.convert_layout %y : tensor<1024xbf16, #eight> -> tensor<1024xbf16, #wanted>
    %j = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32, #wanted>
    %base = tt.splat %out : !tt.ptr<bf16> -> tensor<1024x!tt.ptr<bf16>, #wanted>
    %p = tt.addptr %base, %j : tensor<1024x!tt.ptr<bf16>, #wanted>, tensor<1024xi32, #wanted>
    tt.store %p, %z : tensor<1024x!tt.ptr<bf16>, #wanted>
    tt.return
  }
}

// -----

// With 4 neighbours a thread, 8 registers would span two blocks of 32, which have a scale each.
// CHECK-LABEL: @registers_span_blocks
// CHECK: %[[WIDE:.*]] = amdg.scaled_upcast_fp4
// CHECK: ttg.convert_layout %[[WIDE]]
#bytes = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
#eight = #ttg.blocked<{sizePerThread = [8], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
#wanted = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.target = "hip:gfx942", "ttg.threads-per-warp" = 64 : i32} {
  tt.func public @registers_span_blocks(%out: !tt.ptr<bf16>) {
    %i = tt.make_range {end = 512 : i32, start = 0 : i32} : tensor<512xi32, #bytes>
    %x = arith.trunci %i : tensor<512xi32, #bytes> to tensor<512xi8, #bytes>
    %s = arith.constant dense<2.0> : tensor<1024xbf16, #eight>
    %y = amdg.scaled_upcast_fp4 %x scale %s {axis = 0 : i32} : tensor<512xi8, #bytes>, tensor<1024xbf16, #eight> -> tensor<1024xbf16, #eight>
    %z = ttg.convert_layout %y : tensor<1024xbf16, #eight> -> tensor<1024xbf16, #wanted>
    %j = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32, #wanted>
    %base = tt.splat %out : !tt.ptr<bf16> -> tensor<1024x!tt.ptr<bf16>, #wanted>
    %p = tt.addptr %base, %j : tensor<1024x!tt.ptr<bf16>, #wanted>, tensor<1024xi32, #wanted>
    tt.store %p, %z : tensor<1024x!tt.ptr<bf16>, #wanted>
    tt.return
  }
}

// -----

// Scales that are not repeated for each element have a layout of their own.
// CHECK-LABEL: @compact_scales
// CHECK: %[[WIDE:.*]] = amdg.scaled_upcast_fp4
// CHECK: ttg.convert_layout %[[WIDE]]
#bytes = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
#eight = #ttg.blocked<{sizePerThread = [8], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
#one = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
#wanted = #ttg.blocked<{sizePerThread = [16], threadsPerWarp = [64], warpsPerCTA = [1], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.target = "hip:gfx942", "ttg.threads-per-warp" = 64 : i32} {
  tt.func public @compact_scales(%out: !tt.ptr<bf16>) {
    %i = tt.make_range {end = 512 : i32, start = 0 : i32} : tensor<512xi32, #bytes>
    %x = arith.trunci %i : tensor<512xi32, #bytes> to tensor<512xi8, #bytes>
    %s = arith.constant dense<2.0> : tensor<128xbf16, #one>
    %y = amdg.scaled_upcast_fp4 %x scale %s {axis = 0 : i32} : tensor<512xi8, #bytes>, tensor<128xbf16, #one> -> tensor<1024xbf16, #eight>
    %z = ttg.convert_layout %y : tensor<1024xbf16, #eight> -> tensor<1024xbf16, #wanted>
    %j = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32, #wanted>
    %base = tt.splat %out : !tt.ptr<bf16> -> tensor<1024x!tt.ptr<bf16>, #wanted>
    %p = tt.addptr %base, %j : tensor<1024x!tt.ptr<bf16>, #wanted>, tensor<1024xi32, #wanted>
    tt.store %p, %z : tensor<1024x!tt.ptr<bf16>, #wanted>
    tt.return
  }
}

// -----

// Along the rows, 4 registers of fp8 would have 4 scales.
// CHECK-LABEL: @fp8_across_blocks
// CHECK: %[[WIDE:.*]] = amdg.scaled_upcast_fp8
// CHECK: ttg.convert_layout %[[WIDE]]
#along = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [8, 8], warpsPerCTA = [1, 1], order = [1, 0]}>
#across = #ttg.blocked<{sizePerThread = [4, 1], threadsPerWarp = [8, 8], warpsPerCTA = [1, 1], order = [0, 1]}>
#rows = #ttg.slice<{dim = 1, parent = #along}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.target = "hip:gfx950", "ttg.threads-per-warp" = 64 : i32} {
  tt.func public @fp8_across_blocks() -> tensor<32x32xbf16, #across> {
    %x = arith.constant dense<1.5> : tensor<32x32xf8E4M3FN, #along>
    %i = tt.make_range {end = 152 : i32, start = 120 : i32} : tensor<32xi32, #rows>
    %e = arith.trunci %i : tensor<32xi32, #rows> to tensor<32xi8, #rows>
    %c = tt.expand_dims %e {axis = 1 : i32} : tensor<32xi8, #rows> -> tensor<32x1xi8, #along>
    %s = tt.broadcast %c : tensor<32x1xi8, #along> -> tensor<32x32xi8, #along>
    %y = amdg.scaled_upcast_fp8 %x scale %s : tensor<32x32xf8E4M3FN, #along>, tensor<32x32xi8, #along> -> tensor<32x32xbf16, #along>
    %z = ttg.convert_layout %y : tensor<32x32xbf16, #along> -> tensor<32x32xbf16, #across>
    tt.return %z : tensor<32x32xbf16, #across>
  }
}
