// Only gfx90a and later have the bf16 instruction that the 4x64 tile is made of.
// RUN: ttxform opt %s --convert-triton-to-tritongpu='target=hip:gfx90a threads-per-warp=64' --tritonamdgpu-accelerate-matmul --triton-release 3.9 | filecheck %s --check-prefix=CDNA2
// RUN: ttxform opt %s --convert-triton-to-tritongpu='target=hip:gfx908 threads-per-warp=64' --tritonamdgpu-accelerate-matmul --triton-release 3.9 | filecheck %s --check-prefix=CDNA1

// CDNA2-LABEL: @narrow
// CDNA2: tt.dot {{.*}} -> tensor<{{.*}}, #mma
// CDNA1-LABEL: @narrow
// CDNA1: tt.dot {{.*}} -> tensor<{{.*}}, #blocked
tt.func public @narrow(%a: tensor<4x64xbf16>, %b: tensor<64x64xbf16>, %c: tensor<4x64xf32>) -> tensor<4x64xf32> {
  %d = tt.dot %a, %b, %c : tensor<4x64xbf16> * tensor<64x64xbf16> -> tensor<4x64xf32>
  tt.return %d : tensor<4x64xf32>
}
