// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=cuda:110 --tritongpu-accelerate-matmul --triton-release 3.8 | filecheck %s --check-prefix=V38
// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=cuda:110 --tritongpu-accelerate-matmul --triton-release 3.7 | filecheck %s --check-prefix=V37
// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=cuda:110 --tritongpu-accelerate-matmul --triton-release 3.6 | filecheck %s --check-prefix=V36

// V38-LABEL: @half
// V38: ttng.tc_gen5_mma
// V37-LABEL: @half
// V37: ttng.tc_gen5_mma
// V36-LABEL: @half
// V36: tt.dot {{.*}} -> tensor<{{.*}}, #mma
tt.func public @half(%a: tensor<128x64xf16>, %b: tensor<64x128xf16>, %c: tensor<128x128xf32>) -> tensor<128x128xf32> {
  %d = tt.dot %a, %b, %c : tensor<128x64xf16> * tensor<64x128xf16> -> tensor<128x128xf32>
  tt.return %d : tensor<128x128xf32>
}

// V38-LABEL: @double
// V38: tt.dot {{.*}} -> tensor<{{.*}}, #mma
// V37-LABEL: @double
// V37: tt.dot {{.*}} -> tensor<{{.*}}, #blocked
// V36-LABEL: @double
// V36: tt.dot {{.*}} -> tensor<{{.*}}, #blocked
tt.func public @double(%a: tensor<32x32xf64>, %b: tensor<32x32xf64>, %c: tensor<32x32xf64>) -> tensor<32x32xf64> {
  %d = tt.dot %a, %b, %c : tensor<32x32xf64> * tensor<32x32xf64> -> tensor<32x32xf64>
  tt.return %d : tensor<32x32xf64>
}
