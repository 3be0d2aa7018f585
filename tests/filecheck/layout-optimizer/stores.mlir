// RUN: ttxform opt %s --split-input-file --tritongpu-remove-layout-conversions --check-each | filecheck %s

// From the reduction's layout, these 32 numbers would leave in 16 writes of two.
// CHECK-LABEL: @row_maxima
// CHECK: ttg.convert_layout {{.*}} : tensor<32xf32
#tile = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [2, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#rows = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  tt.func public @row_maxima(%x: tensor<32x128xf32, #tile>, %y: !tt.ptr<f32>) {
    %maxima = "tt.reduce"(%x) <{axis = 1 : i32}> ({
    ^bb0(%a: f32, %b: f32):
      %c = arith.maxnumf %a, %b : f32
      tt.reduce.return %c : f32
    }) : (tensor<32x128xf32, #tile>) -> tensor<32xf32, #rows>
    %moved = ttg.convert_layout %maxima : tensor<32xf32, #rows> -> tensor<32xf32, #flat>
    %lane = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32, #flat>
    %ys = tt.splat %y : !tt.ptr<f32> -> tensor<32x!tt.ptr<f32>, #flat>
    %to = tt.addptr %ys, %lane : tensor<32x!tt.ptr<f32>, #flat>, tensor<32xi32, #flat>
    tt.store %to, %moved : tensor<32x!tt.ptr<f32>, #flat>
    tt.return
  }
}

// -----

// AMD's epilogue pass removes a conversion only if it stands right before the store.
// CHECK-LABEL: @epilogue
// CHECK: %[[SCALED:.*]] = arith.mulf {{.*}} #mma>
// CHECK: %[[MOVED:.*]] = ttg.convert_layout %[[SCALED]]
// CHECK: tt.store %{{.*}}, %[[MOVED]]
#tile = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.amd_mfma<{version = 3, warpsPerCTA = [2, 2], instrShape = [32, 32, 8], isTransposed = true}>
module attributes {"ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 64 : i32, ttg.target = "hip:gfx942"} {
  tt.func public @epilogue(%product: tensor<64x64xf32, #mma>, %scale: f32, %to: tensor<64x64x!tt.ptr<f32>, #tile>) {
    %moved = ttg.convert_layout %product : tensor<64x64xf32, #mma> -> tensor<64x64xf32, #tile>
    %scales = tt.splat %scale : f32 -> tensor<64x64xf32, #tile>
    %scaled = arith.mulf %moved, %scales : tensor<64x64xf32, #tile>
    tt.store %to, %scaled : tensor<64x64x!tt.ptr<f32>, #tile>
    tt.return
  }
}

// -----

// On AMD the pointers will become 32-bit offsets, which are cheaper to convert than the i64 indices.
// CHECK-LABEL: @scatter
// CHECK: ttg.convert_layout {{.*}} : tensor<1024x!tt.ptr<f32>
#four = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [64], warpsPerCTA = [4], order = [0]}>
#one = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [64], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-warps" = 4 : i32, "ttg.threads-per-warp" = 64 : i32, ttg.target = "hip:gfx942"} {
  tt.func public @scatter(%index: tensor<1024xi64, #four>, %y: !tt.ptr<f32>) {
    %moved = ttg.convert_layout %index : tensor<1024xi64, #four> -> tensor<1024xi64, #one>
    %ones = arith.constant dense<1.0> : tensor<1024xf32, #one>
    %ys = tt.splat %y : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>, #one>
    %to = tt.addptr %ys, %moved : tensor<1024x!tt.ptr<f32>, #one>, tensor<1024xi64, #one>
    tt.store %to, %ones : tensor<1024x!tt.ptr<f32>, #one>
    tt.return
  }
}
