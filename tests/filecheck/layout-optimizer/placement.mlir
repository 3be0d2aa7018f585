// RUN: ttxform opt %s --tritongpu-remove-layout-conversions --check-each | filecheck %s

#tile = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.nvidia_mma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 64, 16]}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  // The conversion is over before the 32 loaded words take their registers.
  // CHECK-LABEL: @large_load
  // CHECK: ttg.convert_layout
  // CHECK: tt.load
  tt.func public @large_load(%product: tensor<64x64xf32, #mma>, %from: tensor<64x64x!tt.ptr<f32>, #tile>) -> (tensor<64x64xf32, #tile>, tensor<64x64xf32, #tile>) {
    %bias = tt.load %from : tensor<64x64x!tt.ptr<f32>, #tile>
    %moved = ttg.convert_layout %product : tensor<64x64xf32, #mma> -> tensor<64x64xf32, #tile>
    tt.return %bias, %moved : tensor<64x64xf32, #tile>, tensor<64x64xf32, #tile>
  }

  // A small load may be in flight meanwhile.
  // CHECK-LABEL: @small_load
  // CHECK: tt.load
  // CHECK: ttg.convert_layout
  tt.func public @small_load(%product: tensor<64x64xf32, #mma>, %from: tensor<64x64x!tt.ptr<f16>, #tile>) -> (tensor<64x64xf16, #tile>, tensor<64x64xf32, #tile>) {
    %bias = tt.load %from : tensor<64x64x!tt.ptr<f16>, #tile>
    %moved = ttg.convert_layout %product : tensor<64x64xf32, #mma> -> tensor<64x64xf32, #tile>
    tt.return %bias, %moved : tensor<64x64xf16, #tile>, tensor<64x64xf32, #tile>
  }
}
