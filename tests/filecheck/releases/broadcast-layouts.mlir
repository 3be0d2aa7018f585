// RUN: ttxform opt %s --tritongpu-remove-layout-conversions --triton-release 3.6 | filecheck %s

// Before 3.9 a broadcast keeps its encoding, so the optimizer must not count on one that changes it.
// CHECK-NOT: convert_layout
#rows = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#alike = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [0, 1]}>
module attributes {"ttg.num-warps" = 4 : i32} {
tt.func public @columns() -> tensor<4x128xi32, #rows> {
  %range = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32, #ttg.slice<{dim = 0, parent = #alike}>>
  %row = tt.expand_dims %range {axis = 0 : i32} : tensor<128xi32, #ttg.slice<{dim = 0, parent = #alike}>> -> tensor<1x128xi32, #alike>
  %same = ttg.convert_layout %row : tensor<1x128xi32, #alike> -> tensor<1x128xi32, #rows>
  %all = tt.broadcast %same : tensor<1x128xi32, #rows> -> tensor<4x128xi32, #rows>
  tt.return %all : tensor<4x128xi32, #rows>
}
}
