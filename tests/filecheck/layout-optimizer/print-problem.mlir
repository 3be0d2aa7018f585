// RUN: ttxform opt %s --tritongpu-remove-layout-conversions=print-problem=true 2>&1 | filecheck %s

// CHECK: @widen: cost {{[0-9]+}} -> {{[0-9]+}}
// CHECK-NEXT: v0 = tt.func(): pinned
// CHECK: convert v0 to L1
// CHECK-NEXT: v1 = arith.extf(v0): copyable
// CHECK-NEXT: * (L1) -> (L1)
// CHECK-NEXT: (L0) -> (L0)
// CHECK: L0 = #ttg.blocked<{sizePerThread = [4],

#a = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#b = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-warps" = 4 : i32} {
  tt.func @widen(%x: tensor<512xf16, #a>) -> tensor<512xf32, #b> {
    %w = arith.extf %x : tensor<512xf16, #a> to tensor<512xf32, #a>
    %y = ttg.convert_layout %w : tensor<512xf32, #a> -> tensor<512xf32, #b>
    tt.return %y : tensor<512xf32, #b>
  }
}
