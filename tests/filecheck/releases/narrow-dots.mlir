// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=cuda:90 --tritongpu-accelerate-matmul --triton-release 3.8 | filecheck %s --check-prefix=GROUP
// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=cuda:90 --tritongpu-accelerate-matmul --triton-release 3.7 | filecheck %s --check-prefix=SYNC
// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=cuda:100 --tritongpu-accelerate-matmul --triton-release 3.7 | filecheck %s --check-prefix=SYNC

// GROUP-LABEL: @eight_columns
// GROUP: ttng.warp_group_dot
// SYNC-LABEL: @eight_columns
// SYNC: tt.dot {{.*}} -> tensor<{{.*}}, #mma
tt.func public @eight_columns(%a: tensor<64x32xf16>, %b: tensor<32x8xf16>, %c: tensor<64x8xf32>) -> tensor<64x8xf32> {
  %d = tt.dot %a, %b, %c : tensor<64x32xf16> * tensor<32x8xf16> -> tensor<64x8xf32>
  tt.return %d : tensor<64x8xf32>
}
