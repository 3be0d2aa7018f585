// RUN: ttxform opt %s --split-input-file --convert-triton-to-tritongpu="target=hip:gfx942 threads-per-warp=64" --tritonamdgpu-accelerate-matmul --check-strict | filecheck %s --check-prefixes ALL,CDNA3
// RUN: ttxform opt %s --split-input-file --convert-triton-to-tritongpu="target=hip:gfx950 threads-per-warp=64" --tritonamdgpu-accelerate-matmul --check-strict | filecheck %s --check-prefixes ALL,CDNA4
// RUN: ttxform opt %s --split-input-file --convert-triton-to-tritongpu=target=hip:gfx1100 --tritonamdgpu-accelerate-matmul --check-strict | filecheck %s --check-prefixes ALL,RDNA3
// RUN: ttxform opt %s --split-input-file --convert-triton-to-tritongpu=target=hip:gfx1250 --tritonamdgpu-accelerate-matmul --check-strict | filecheck %s --check-prefixes ALL,GFX1250
// RUN: ttxform opt %s --split-input-file --convert-triton-to-tritongpu="target=hip:gfx942 threads-per-warp=64" --tritonamdgpu-accelerate-matmul="matrix-instruction-size=16 kPack=2" | filecheck %s --check-prefix PACKED

// CDNA3: amd_mfma<{version = 3, warpsPerCTA = [2, 2], instrShape = [32, 32, 8], isTransposed = true}>
// CDNA4: amd_mfma<{version = 4, warpsPerCTA = [2, 2], instrShape = [32, 32, 16], isTransposed = true}>
// RDNA3: amd_wmma<{version = 1,
// GFX1250: amd_wmma<{version = 3, {{.*}} instrShape = [16, 16, 32]}>
// PACKED: instrShape = [16, 16, 16]
// ALL-LABEL: @single
// CDNA3: tt.dot {{.*}} kWidth = 4}
// CDNA4: tt.dot {{.*}} kWidth = 8}
// RDNA3: tt.dot {{.*}} kWidth = 16}
// PACKED: tt.dot {{.*}} kWidth = 8}
// ALL: tt.return
tt.func public @single(%a: tensor<64x64xf16>, %c: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %d = tt.dot %a, %a, %c : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
  tt.return %d : tensor<64x64xf32>
}

// -----

// CDNA4: warpsPerCTA = [4, 1], instrShape = [32, 32, 16]
// ALL-LABEL: @chain
// CDNA4: tt.dot {{.*}} kWidth = 8}
// CDNA4: tt.dot {{.*}} kWidth = 4}
// ALL: tt.return
tt.func public @chain(%a: tensor<128x64xf16>, %b: tensor<64x64xf16>, %c: tensor<128x64xf32>) -> tensor<128x64xf32> {
  %head = tt.dot %a, %b, %c : tensor<128x64xf16> * tensor<64x64xf16> -> tensor<128x64xf32>
  %half = arith.truncf %head : tensor<128x64xf32> to tensor<128x64xf16>
  %tail = tt.dot %half, %b, %c : tensor<128x64xf16> * tensor<64x64xf16> -> tensor<128x64xf32>
  tt.return %tail : tensor<128x64xf32>
}

// -----

// ALL-LABEL: @fp8
// CDNA3: tt.dot {{.*}} tensor<64x64xf16
// CDNA4: tt.dot_scaled {{.*}} lhs = e5m2 rhs = e5m2
// GFX1250: tt.dot {{.*}} tensor<64x64xf8E5M2
tt.func public @fp8(%a: tensor<64x64xf8E5M2>, %c: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %d = tt.dot %a, %a, %c : tensor<64x64xf8E5M2> * tensor<64x64xf8E5M2> -> tensor<64x64xf32>
  tt.return %d : tensor<64x64xf32>
}

// -----

// No mfma has two rows, and no multiply-add takes bf16 on CDNA3.
// ALL-LABEL: @too_small
// CDNA3: arith.extf
// CDNA3: tt.dot {{.*}} -> tensor<2x16xf32, #blocked
// CDNA4: tt.dot {{.*}} tensor<2x16xbf16{{.*}} -> tensor<2x16xf32, #blocked
tt.func public @too_small(%a: tensor<2x16xbf16>, %b: tensor<16x16xbf16>, %c: tensor<2x16xf32>) -> tensor<2x16xf32> {
  %d = tt.dot %a, %b, %c : tensor<2x16xbf16> * tensor<16x16xbf16> -> tensor<2x16xf32>
  tt.return %d : tensor<2x16xf32>
}

// -----

// ALL-LABEL: @scaled
// CDNA3: amdg.scaled_upcast_fp4
// CDNA3: tt.dot {{.*}}xbf16
// CDNA4: arith.constant dense<127>
// CDNA4: tt.dot_scaled {{.*}} -> tensor<64x64xf32, #mma>
// RDNA3: ttg.fp4_to_fp
// GFX1250: tt.dot_scaled {{.*}} -> tensor<64x64xf32, #mma>
tt.func public @scaled(%a: tensor<64x64xi8>, %b: tensor<128x64xf8E4M3FN>, %c: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %steps = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32>
  %three = arith.constant dense<3> : tensor<256xi32>
  %least = arith.constant dense<126> : tensor<256xi32>
  %small = arith.remsi %steps, %three : tensor<256xi32>
  %fields = arith.addi %small, %least : tensor<256xi32>
  %bytes = arith.trunci %fields : tensor<256xi32> to tensor<256xi8>
  %scale = tt.reshape %bytes : tensor<256xi8> -> tensor<64x4xi8>
  %d = tt.dot_scaled %a scale %scale, %b, %c lhs = e2m1 rhs = e4m3 {fastMath = false} : tensor<64x64xi8>, tensor<64x4xi8> * tensor<128x64xf8E4M3FN> -> tensor<64x64xf32>
  tt.return %d : tensor<64x64xf32>
}
