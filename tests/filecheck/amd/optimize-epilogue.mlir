// RUN: ttxform opt %s --tritonamdgpu-optimize-epilogue --check-strict | filecheck %s

#b = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.amd_mfma<{version = 4, warpsPerCTA = [2, 2], instrShape = [32, 32, 16], isTransposed = true}>
#left = #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 8}>
module attributes {"ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 64 : i32, ttg.target = "hip:gfx950"} {
  tt.func private @tile(%p: !tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>, #b> {
    %lanes = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32, #ttg.blocked<{sizePerThread = [8], threadsPerWarp = [64], warpsPerCTA = [4], order = [0]}>>
    %index = tt.reshape %lanes : tensor<4096xi32, #ttg.blocked<{sizePerThread = [8], threadsPerWarp = [64], warpsPerCTA = [4], order = [0]}>> -> tensor<64x64xi32, #b>
    %base = tt.splat %p : !tt.ptr<f16> -> tensor<64x64x!tt.ptr<f16>, #b>
    %at = tt.addptr %base, %index : tensor<64x64x!tt.ptr<f16>, #b>, tensor<64x64xi32, #b>
    tt.return %at : tensor<64x64x!tt.ptr<f16>, #b>
  }

  // CHECK-LABEL: @unary_chain
  // CHECK: arith.truncf {{.*}} tensor<64x64xf16, #mma>
  // CHECK: tt.store {{.*}} #linear>
  tt.func public @unary_chain(%x: tensor<64x64xf32, #mma>, %p: !tt.ptr<f16>) {
    %at = tt.call @tile(%p) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>, #b>
    %y = ttg.convert_layout %x : tensor<64x64xf32, #mma> -> tensor<64x64xf32, #b>
    %z = arith.truncf %y : tensor<64x64xf32, #b> to tensor<64x64xf16, #b>
    tt.store %at, %z : tensor<64x64x!tt.ptr<f16>, #b>
    tt.return
  }

  // CHECK-LABEL: @binary_op
  // CHECK: tt.store {{.*}} #blocked{{[0-9]*}}>
  tt.func public @binary_op(%x: tensor<64x64xf16, #mma>, %bias: tensor<64x64xf16, #b>, %p: !tt.ptr<f16>) {
    %at = tt.call @tile(%p) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>, #b>
    %y = ttg.convert_layout %x : tensor<64x64xf16, #mma> -> tensor<64x64xf16, #b>
    %z = arith.addf %y, %bias : tensor<64x64xf16, #b>
    tt.store %at, %z : tensor<64x64x!tt.ptr<f16>, #b>
    tt.return
  }

  // CHECK-LABEL: @second_user
  // CHECK: tt.store {{.*}} #blocked{{[0-9]*}}>
  tt.func public @second_user(%x: tensor<64x64xf16, #mma>, %p: !tt.ptr<f16>) -> tensor<64x64xf16, #b> {
    %at = tt.call @tile(%p) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>, #b>
    %y = ttg.convert_layout %x : tensor<64x64xf16, #mma> -> tensor<64x64xf16, #b>
    tt.store %at, %y : tensor<64x64x!tt.ptr<f16>, #b>
    tt.return %y : tensor<64x64xf16, #b>
  }

  // In its own layout, each thread reads back what it has stored.
  // CHECK-LABEL: @read_back
  // CHECK: tt.store {{.*}} #blocked{{[0-9]*}}>
  tt.func public @read_back(%x: tensor<64x64xf16, #mma>, %p: !tt.ptr<f16>) -> tensor<64x64xf16, #b> {
    %at = tt.call @tile(%p) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>, #b>
    %y = ttg.convert_layout %x : tensor<64x64xf16, #mma> -> tensor<64x64xf16, #b>
    tt.store %at, %y : tensor<64x64x!tt.ptr<f16>, #b>
    %z = tt.load %at : tensor<64x64x!tt.ptr<f16>, #b>
    tt.return %z : tensor<64x64xf16, #b>
  }

  // The second conversion holds a barrier now, but a later pass may move it above the store.
  // CHECK-LABEL: @read_back_past_a_conversion
  // CHECK: tt.store {{.*}} #blocked{{[0-9]*}}>
  tt.func public @read_back_past_a_conversion(%x: tensor<64x64xf16, #mma>, %w: tensor<64x64xf16, #mma>, %p: !tt.ptr<f16>) -> tensor<64x64xf16, #b> {
    %at = tt.call @tile(%p) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>, #b>
    %y = ttg.convert_layout %x : tensor<64x64xf16, #mma> -> tensor<64x64xf16, #b>
    tt.store %at, %y : tensor<64x64x!tt.ptr<f16>, #b>
    %v = ttg.convert_layout %w : tensor<64x64xf16, #mma> -> tensor<64x64xf16, #b>
    %z = tt.load %at : tensor<64x64x!tt.ptr<f16>, #b>
    %sum = arith.addf %z, %v : tensor<64x64xf16, #b>
    tt.return %sum : tensor<64x64xf16, #b>
  }

  // CHECK-LABEL: @read_back_past_a_barrier
  // CHECK: tt.store {{.*}} #linear>
  tt.func public @read_back_past_a_barrier(%x: tensor<64x64xf16, #mma>, %p: !tt.ptr<f16>) -> tensor<64x64xf16, #b> {
    %at = tt.call @tile(%p) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>, #b>
    %y = ttg.convert_layout %x : tensor<64x64xf16, #mma> -> tensor<64x64xf16, #b>
    tt.store %at, %y : tensor<64x64x!tt.ptr<f16>, #b>
    ttg.barrier all
    %z = tt.load %at : tensor<64x64x!tt.ptr<f16>, #b>
    tt.return %z : tensor<64x64xf16, #b>
  }
}
