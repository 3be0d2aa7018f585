// RUN: ttxform opt %s --triton-nvidia-tma-lowering --triton-release 3.7 | filecheck %s --check-prefix=BYTES
// RUN: ttxform opt %s --triton-nvidia-tma-lowering --triton-release 3.6 | filecheck %s --check-prefix=VALUES

// BYTES: ttng.async_tma_copy_global_to_local %arg0[%arg1, %arg2]
// VALUES: %[[TWICE:.*]] = arith.muli %arg2, %c2_i32
// VALUES: ttng.async_tma_copy_global_to_local %arg0[%arg1, %[[TWICE]]]
#rows = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#box = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 8, fp4Padded = true}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:100"} {
  tt.func @padded(%desc: !tt.tensordesc<128x64xi8, #box>, %i: i32, %j: i32) -> tensor<128x64xi8, #rows> {
    %v = tt.descriptor_load %desc[%i, %j] : !tt.tensordesc<128x64xi8, #box> -> tensor<128x64xi8, #rows>
    tt.return %v : tensor<128x64xi8, #rows>
  }
}
