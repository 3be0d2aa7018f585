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
