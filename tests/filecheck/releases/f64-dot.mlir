// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=cuda:90 --tritongpu-accelerate-matmul --triton-release 3.8 | filecheck %s --check-prefix=SMALL
// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=cuda:90 --tritongpu-accelerate-matmul --triton-release 3.7 | filecheck %s --check-prefix=LARGE

// SMALL: instrShape = [8, 8]
// LARGE: instrShape = [16, 8]
tt.func public @square(%a: tensor<32x32xf64>) -> tensor<32x32xf64> {
  // SMALL: tt.dot {{.*}} -> tensor<32x32xf64, #mma
  // LARGE: tt.dot {{.*}} -> tensor<32x32xf64, #mma
  %d = tt.dot %a, %a, %a : tensor<32x32xf64> * tensor<32x32xf64> -> tensor<32x32xf64>
  tt.return %d : tensor<32x32xf64>
}

tt.func public @shallow(%a: tensor<16x4xf64>, %b: tensor<4x16xf64>, %c: tensor<16x16xf64>) -> tensor<16x16xf64> {
  // SMALL: tt.dot {{.*}} -> tensor<16x16xf64, #mma
  // LARGE: tt.dot {{.*}} -> tensor<16x16xf64, #blocked
  %d = tt.dot %a, %b, %c : tensor<16x4xf64> * tensor<4x16xf64> -> tensor<16x16xf64>
  tt.return %d : tensor<16x16xf64>
}
