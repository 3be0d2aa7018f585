// A store to tensor memory takes its columns split between warp groups or between halves of a warp.
// RUN: ttxform opt %s --tritongpu-remove-layout-conversions --verify-each | filecheck %s

#by_warp = #ttg.linear<{register = [[0, 1], [0, 2]], lane = [[1, 0], [2, 0], [4, 0], [8, 0], [16, 0]], warp = [[32, 0], [64, 0], [0, 4]], block = []}>
#by_lane = #ttg.linear<{register = [[0, 1], [0, 2]], lane = [[1, 0], [2, 0], [4, 0], [8, 0], [0, 4]], warp = [[32, 0], [64, 0], [16, 0]], block = []}>
#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [16, 2], warpsPerCTA = [8, 1], order = [1, 0]}>
!buffer = !ttg.memdesc<128x8xf32, #ttng.tensor_memory_encoding<blockM = 128, blockN = 8, colStride = 1>, #ttng.tensor_memory, mutable>
module attributes {"ttg.num-warps" = 8 : i32, ttg.target = "cuda:100"} {

// CHECK-LABEL: @halves_of_a_warp(
// CHECK-NOT: ttg.convert_layout
// CHECK: ttng.tmem_store
tt.func @halves_of_a_warp(%x: tensor<128x8xf32, #by_lane>, %buffer: !buffer, %on: i1) {
  %y = ttg.convert_layout %x : tensor<128x8xf32, #by_lane> -> tensor<128x8xf32, #by_warp>
  ttng.tmem_store %y, %buffer, %on : tensor<128x8xf32, #by_warp> -> !buffer
  tt.return
}

// CHECK-LABEL: @other_rows(
// CHECK: ttg.convert_layout
// CHECK: ttng.tmem_store
tt.func @other_rows(%x: tensor<128x8xf32, #rows>, %buffer: !buffer, %on: i1) {
  %y = ttg.convert_layout %x : tensor<128x8xf32, #rows> -> tensor<128x8xf32, #by_warp>
  ttng.tmem_store %y, %buffer, %on : tensor<128x8xf32, #by_warp> -> !buffer
  tt.return
}

}
