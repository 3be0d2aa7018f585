// An accumulator with a narrow bias and result: one wide conversion, unless it would hold too many registers.
// RUN: ttxform opt %s --tritongpu-remove-layout-conversions --verify-each --check-each | filecheck %s

#rows = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [16, 8]}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:80"} {

// CHECK-LABEL: @small(
// CHECK: ttg.convert_layout {{.*}}xf32
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func @small(%acc: tensor<128x32xf32, #mma>, %bias: tensor<128x32xbf16, #rows>) -> tensor<128x32xbf16, #rows> {
  %x = ttg.convert_layout %acc : tensor<128x32xf32, #mma> -> tensor<128x32xf32, #rows>
  %b = arith.extf %bias : tensor<128x32xbf16, #rows> to tensor<128x32xf32, #rows>
  %s = arith.addf %x, %b : tensor<128x32xf32, #rows>
  %h = arith.truncf %s : tensor<128x32xf32, #rows> to tensor<128x32xbf16, #rows>
  tt.return %h : tensor<128x32xbf16, #rows>
}

// CHECK-LABEL: @large(
// CHECK-COUNT-2: ttg.convert_layout {{.*}}xbf16
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func @large(%acc: tensor<128x64xf32, #mma>, %bias: tensor<128x64xbf16, #rows>) -> tensor<128x64xbf16, #rows> {
  %x = ttg.convert_layout %acc : tensor<128x64xf32, #mma> -> tensor<128x64xf32, #rows>
  %b = arith.extf %bias : tensor<128x64xbf16, #rows> to tensor<128x64xf32, #rows>
  %s = arith.addf %x, %b : tensor<128x64xf32, #rows>
  %h = arith.truncf %s : tensor<128x64xf32, #rows> to tensor<128x64xbf16, #rows>
  tt.return %h : tensor<128x64xbf16, #rows>
}

}
