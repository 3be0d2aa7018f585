// RUN: ttxform opt %s --split-input-file --tritongpu-reduce-data-duplication --check-strict | filecheck %s

// CHECK: #shared = #ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>
#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#cols = #ttg.blocked<{sizePerThread = [4, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
#sync = #ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 8]}>
#sync_a = #ttg.dot_op<{opIdx = 0, parent = #sync, kWidth = 2}>
#sync_b = #ttg.dot_op<{opIdx = 1, parent = #sync, kWidth = 2}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:80"} {
  // CHECK-LABEL: @through_shared_memory
  // CHECK-NEXT: ttg.local_alloc
  // CHECK-NEXT: ttg.local_load
  tt.func @through_shared_memory(%x: tensor<64x64xf16, #rows>) -> tensor<64x64xf16, #sync_b> {
    %b = ttg.convert_layout %x : tensor<64x64xf16, #rows> -> tensor<64x64xf16, #sync_b>
    tt.return %b : tensor<64x64xf16, #sync_b>
  }

  // CHECK-LABEL: @others_stay
  // CHECK-NOT: ttg.local_alloc
  tt.func @others_stay(%acc: tensor<64x64xf16, #sync>, %x: tensor<64x64xf16, #rows>) -> (tensor<64x64xf16, #sync_a>, tensor<64x64xf16, #cols>) {
    %in_registers = ttg.convert_layout %acc : tensor<64x64xf16, #sync> -> tensor<64x64xf16, #sync_a>
    %no_operand = ttg.convert_layout %x : tensor<64x64xf16, #rows> -> tensor<64x64xf16, #cols>
    tt.return %in_registers, %no_operand : tensor<64x64xf16, #sync_a>, tensor<64x64xf16, #cols>
  }
}
