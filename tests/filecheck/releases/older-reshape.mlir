// RUN: ttxform opt %s | filecheck %s --check-prefix KEPT
// RUN: ttxform opt %s --triton-release 3.9 --check-strict | filecheck %s

// Triton 3.6 counts both register bits of #pairs, although one reaches past the tensor.
// KEPT-NOT: ttg.convert_layout
// CHECK: %[[X:.*]] = ttg.convert_layout %arg0
// CHECK: tt.reshape %[[X]]
#pairs = #ttg.blocked<{sizePerThread = [2, 2], threadsPerWarp = [1, 32], warpsPerCTA = [1, 1], order = [1, 0]}>
#counted = #ttg.linear<{register = [[0], [1]], lane = [[0], [0], [0], [0], [0]], warp = [], block = []}>
module attributes {"ttg.num-warps" = 1 : i32} {
  tt.func public @column(%x: tensor<2xi32, #counted>) -> tensor<2x1xi32, #pairs> {
    %y = tt.reshape %x : tensor<2xi32, #counted> -> tensor<2x1xi32, #pairs>
    tt.return %y : tensor<2x1xi32, #pairs>
  }
}
