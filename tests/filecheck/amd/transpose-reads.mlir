// RUN: ttxform opt %s --ttx-amd-transpose-reads --check-strict | filecheck %s

#b = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.amd_mfma<{version = 4, warpsPerCTA = [2, 2], instrShape = [32, 32, 16], isTransposed = true}>
#left = #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 8}>
#flipped = #ttg.blocked<{sizePerThread = [8, 1], threadsPerWarp = [8, 8], warpsPerCTA = [1, 4], order = [0, 1]}>
#narrow = #ttg.swizzled_shared<{vec = 1, perPhase = 2, maxPhase = 8, order = [1, 0]}>
!buffer = !ttg.memdesc<64x64xf16, #narrow, #ttg.shared_memory, mutable>
!tile = tensor<64x64xf16, #b>
!flipped = tensor<64x64xf16, #flipped>
!operand = tensor<64x64xf16, #left>
module attributes {"ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 64 : i32, ttg.target = "hip:gfx950"} {
  // CHECK: #shared = #ttg.swizzled_shared<{vec = {{4|8|16|32}},
  // CHECK-LABEL: @to_an_operand
  // CHECK: %[[VIEW:.*]] = ttg.memdesc_trans {{.*}} : !ttg.memdesc<64x64xf16, #shared,
  // CHECK-NEXT: %[[READ:.*]] = ttg.local_load %[[VIEW]] {{.*}} #ttg.dot_op
  // CHECK-NEXT: ttg.local_store
  // CHECK-NEXT: tt.return %[[READ]]
  tt.func public @to_an_operand(%x: !tile, %y: !tile) -> !operand {
    %buffer = ttg.local_alloc %x : (!tile) -> !buffer
    %read = ttg.local_load %buffer : !buffer -> !tile
    ttg.local_store %y, %buffer : !tile -> !buffer
    %turned = tt.trans %read {order = array<i32: 1, 0>} : !tile -> !flipped
    %operand = ttg.convert_layout %turned : !flipped -> !operand
    tt.return %operand : !operand
  }

  // The old load stays for its other user, and the buffer for a read that could not transpose anyway.
  // CHECK-LABEL: @to_blocked
  // CHECK: %[[VIEW:.*]] = ttg.memdesc_trans {{.*}} : !ttg.memdesc<64x64xf16, #shared{{[1-9]}},
  // CHECK-NEXT: ttg.local_load %[[VIEW]]
  // CHECK-NEXT: ttg.local_load
  // CHECK-NEXT: tt.return
  tt.func public @to_blocked(%x: !tile) -> (!tile, !flipped) {
    %buffer = ttg.local_alloc %x : (!tile) -> !buffer
    %read = ttg.local_load %buffer : !buffer -> !tile
    %turned = tt.trans %read {order = array<i32: 1, 0>} : !tile -> !flipped
    tt.return %read, %turned : !tile, !flipped
  }
}
