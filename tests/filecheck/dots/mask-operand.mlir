// RUN: ttxform opt %s --tritongpu-reduce-data-duplication | filecheck %s

// CHECK-NOT: ttg.local_alloc
// CHECK: ttg.convert_layout
#tile = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [16, 8]}>
#operand = #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 2}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:80"} {
  tt.func public @mask(%mask: tensor<64x64xi1, #tile>) -> tensor<64x64xi1, #operand> {
    %moved = ttg.convert_layout %mask : tensor<64x64xi1, #tile> -> tensor<64x64xi1, #operand>
    tt.return %moved : tensor<64x64xi1, #operand>
  }
}
