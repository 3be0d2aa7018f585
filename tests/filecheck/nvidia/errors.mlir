// RUN: not ttxform opt %s --split-input-file --triton-nvidia-tma-lowering --tritongpu-accelerate-matmul --triton-nvidia-check-matmul-two-cta 2>&1 | filecheck %s

#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  // CHECK: error: the descriptor of 'tt.descriptor_load' has no shared encoding
  tt.func @no_encoding(%desc: !tt.tensordesc<64x64xf16>, %i: i32) -> tensor<64x64xf16, #rows> {
    %v = tt.descriptor_load %desc[%i, %i] : !tt.tensordesc<64x64xf16> -> tensor<64x64xf16, #rows>
    tt.return %v : tensor<64x64xf16, #rows>
  }
}

// -----

#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#lhs = #ttg.dot_op<{opIdx = 0, parent = #rows}>
#rhs = #ttg.dot_op<{opIdx = 1, parent = #rows}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "xpu"} {
  // CHECK: error: tritongpu-accelerate-matmul needs a 'ttg.target' such as "cuda:90"
  tt.func @wrong_vendor(%a: tensor<64x64xf16, #lhs>, %b: tensor<64x64xf16, #rhs>, %c: tensor<64x64xf32, #rows>) -> tensor<64x64xf32, #rows> {
    %d = tt.dot %a, %b, %c : tensor<64x64xf16, #lhs> * tensor<64x64xf16, #rhs> -> tensor<64x64xf32, #rows>
    tt.return %d : tensor<64x64xf32, #rows>
  }
}

// -----

// CHECK: "ttng.two-ctas" = false
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  tt.func @no_dots() {
    tt.return
  }
}
