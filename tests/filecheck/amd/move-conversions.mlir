// RUN: ttxform opt %s --tritonamdgpu-hoist-layout-conversions --tritonamdgpu-sink-layout-conversions --check-strict | filecheck %s

#b = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.amd_mfma<{version = 4, warpsPerCTA = [2, 2], instrShape = [32, 32, 16], isTransposed = true}>
#left = #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 8}>
#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
!buffer = !ttg.memdesc<64x64xf16, #shared, #ttg.shared_memory, mutable>
!tile = tensor<64x64xf16, #b>
!operand = tensor<64x64xf16, #left>
module attributes {"ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 64 : i32, ttg.target = "hip:gfx950"} {
  // CHECK-LABEL: @hoist
  // CHECK: %[[OUTER:.*]] = arith.negf
  // CHECK-NEXT: ttg.convert_layout %[[OUTER]]
  // CHECK: scf.for
  // CHECK-NEXT: %[[INNER:.*]] = math.absf
  // CHECK-NEXT: ttg.convert_layout %[[INNER]]
  tt.func public @hoist(%x: !tile, %start: !operand) -> !operand {
    %zero = arith.constant 0 : i32
    %two = arith.constant 2 : i32
    %outer = arith.negf %x : !tile
    %total = scf.for %i = %zero to %two step %two iter_args(%sum = %start) -> !operand : i32 {
      %a = ttg.convert_layout %outer : !tile -> !operand
      %inner = math.absf %x : !tile
      %b = ttg.convert_layout %inner : !tile -> !operand
      %next = arith.addf %a, %b : !operand
      scf.yield %next : !operand
    }
    tt.return %total : !operand
  }

  // CHECK-LABEL: @sink
  // CHECK: %[[USED:.*]] = ttg.convert_layout %arg1
  // CHECK-NEXT: ttg.local_store %[[USED]]
  // CHECK-NEXT: ttg.local_dealloc
  // CHECK-NEXT: ttg.convert_layout %arg0
  tt.func public @sink(%x: !tile, %y: !tile) -> !operand {
    %buffer = ttg.local_alloc : () -> !buffer
    %late = ttg.convert_layout %x : !tile -> !operand
    %early = ttg.convert_layout %y : !tile -> !operand
    ttg.local_store %early, %buffer : !operand -> !buffer
    ttg.local_dealloc %buffer : !buffer
    tt.return %late : !operand
  }
}
