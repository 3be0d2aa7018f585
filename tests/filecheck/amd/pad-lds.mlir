// RUN: ttxform opt %s --ttx-amd-pad-lds --check-strict | filecheck %s

#b = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
#flat = #ttg.blocked<{sizePerThread = [8], threadsPerWarp = [64], warpsPerCTA = [4], order = [0]}>
#mma = #ttg.amd_mfma<{version = 4, warpsPerCTA = [2, 2], instrShape = [32, 32, 16], isTransposed = true}>
#plain = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
!buffer = !ttg.memdesc<64x128xf16, #plain, #ttg.shared_memory, mutable>
!half = !ttg.memdesc<32x128xf16, #plain, #ttg.shared_memory, mutable, 64x128>
!ptrs = tensor<64x128x!tt.ptr<f16>, #b>
!tile = tensor<64x128xf16, #b>
!operand = tensor<64x128xf16, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 8}>>
// CHECK: #linear = {{.*}} lane = {{\[}}[0, 8], [0, 16], [0, 32], [0, 64], [16, 0], [32, 0]]
// CHECK: #shared = #ttg.padded_shared<[512:+8] {{.*}} [0, 64], [16, 0], [32, 0], [1, 0], [2, 0], [4, 0], [8, 0]]
// CHECK: #[[PLAIN:.*]] = #ttg.swizzled_shared
module attributes {"ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 64 : i32, ttg.target = "hip:gfx950"} {
  tt.func public @four_buffers(%p: !tt.ptr<f16> {tt.divisibility = 16 : i32}) -> (!operand, !tile, !operand, !operand) {
    %lanes = tt.make_range {start = 0 : i32, end = 8192 : i32} : tensor<8192xi32, #flat>
    %index = tt.reshape %lanes : tensor<8192xi32, #flat> -> tensor<64x128xi32, #b>
    %base = tt.splat %p : !tt.ptr<f16> -> !ptrs
    %at = tt.addptr %base, %index : !ptrs, tensor<64x128xi32, #b>
    // CHECK: ttg.local_alloc : () -> !ttg.memdesc<64x128xf16, #shared,
    // CHECK: ttg.async_copy_global_to_local {{.*}} #linear>
    %conflicting = ttg.local_alloc : () -> !buffer
    %t0 = ttg.async_copy_global_to_local %at, %conflicting : !ptrs -> !buffer
    // CHECK: ttg.local_alloc : () -> !ttg.memdesc<64x128xf16, #[[PLAIN]],
    %read_along_rows = ttg.local_alloc : () -> !buffer
    %t1 = ttg.async_copy_global_to_local %at, %read_along_rows : !ptrs -> !buffer
    // CHECK: ttg.local_alloc : () -> !ttg.memdesc<64x128xf16, #[[PLAIN]],
    %sliced = ttg.local_alloc : () -> !buffer
    %t2 = ttg.async_copy_global_to_local %at, %sliced : !ptrs -> !buffer
    %slice = ttg.memdesc_subslice %sliced[0, 0] : !buffer -> !half
    %group = ttg.async_commit_group tokens %t0, %t1, %t2
    %done = ttg.async_wait %group {num = 0 : i32}
    %a = ttg.local_load %conflicting token %done : !buffer -> !operand
    %b = ttg.local_load %read_along_rows token %done : !buffer -> !tile
    %c = ttg.local_load %sliced token %done : !buffer -> !operand
    // CHECK: ttg.local_alloc %{{.*}} -> !ttg.memdesc<64x128xf16, #[[PLAIN]],
    %from_registers = ttg.local_alloc %b : (!tile) -> !buffer
    %d = ttg.local_load %from_registers : !buffer -> !operand
    tt.return %a, %b, %c, %d : !operand, !tile, !operand, !operand
  }
}
