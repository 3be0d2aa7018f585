// RUN: ttxform opt %s --triton-nvidia-tma-lowering --triton-release 3.7 | filecheck %s --check-prefix=EACH
// RUN: ttxform opt %s --triton-nvidia-tma-lowering --triton-release 3.6 | ttxform opt - | filecheck %s --check-prefix=ONE

// EACH: maxPhase = 1, order = [0], CGALayout = {{\[\[1]]}}}>
// EACH: ttng.init_barrier {{.*}} !ttg.memdesc<2xi64
// ONE: maxPhase = 1, order = [0]}>
// ONE: ttng.init_barrier {{.*}} !ttg.memdesc<1xi64
#rows = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0], CGALayout = [[1, 0]]}>
#box = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16, CGALayout = [[1, 0]]}>
module attributes {"ttg.num-ctas" = 2 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  tt.func @two_ctas(%desc: !tt.tensordesc<128x64xf16, #box>, %i: i32) -> tensor<128x64xf16, #rows> {
    %v = tt.descriptor_load %desc[%i, %i] : !tt.tensordesc<128x64xf16, #box> -> tensor<128x64xf16, #rows>
    tt.return %v : tensor<128x64xf16, #rows>
  }
}
