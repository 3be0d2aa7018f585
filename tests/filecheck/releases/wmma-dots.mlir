// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=hip:gfx1250 --tritonamdgpu-accelerate-matmul --triton-release 3.8 | filecheck %s --check-prefix=V38
// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=hip:gfx1250 --tritonamdgpu-accelerate-matmul --triton-release 3.7 | filecheck %s --check-prefix=V37
// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=hip:gfx1250 --tritonamdgpu-accelerate-matmul --triton-release 3.6 | filecheck %s --check-prefix=V36
// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=hip:gfx1200 --tritonamdgpu-accelerate-matmul --triton-release 3.6 | filecheck %s --check-prefix=RDNA

// V38-LABEL: @whole
// V38: tt.dot {{.*}} -> tensor<{{.*}}, #mma
// V37-LABEL: @whole
// V37: tt.dot {{.*}} -> tensor<{{.*}}, #mma
// V36-LABEL: @whole
// V36: tt.dot {{.*}} : tensor<32x32xf32, {{.*}} -> tensor<{{.*}}, #blocked
// RDNA-LABEL: @whole
// RDNA: tt.dot {{.*}} -> tensor<{{.*}}, #mma
tt.func public @whole(%a: tensor<32x32xf16>, %b: tensor<32x32xf16>, %c: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %d = tt.dot %a, %b, %c : tensor<32x32xf16> * tensor<32x32xf16> -> tensor<32x32xf32>
  tt.return %d : tensor<32x32xf32>
}

// V38-LABEL: @shallow
// V38: tt.dot {{.*}} -> tensor<{{.*}}, #mma
// V37-LABEL: @shallow
// V37: tt.dot {{.*}} -> tensor<{{.*}}, #mma
// V36-LABEL: @shallow
// V36: tt.dot {{.*}} -> tensor<{{.*}}, #blocked
// RDNA-LABEL: @shallow
// RDNA: tt.dot {{.*}} -> tensor<{{.*}}, #blocked
tt.func public @shallow(%a: tensor<32x8xf16>, %b: tensor<8x32xf16>, %c: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %d = tt.dot %a, %b, %c : tensor<32x8xf16> * tensor<8x32xf16> -> tensor<32x32xf32>
  tt.return %d : tensor<32x32xf32>
}

// V38-LABEL: @narrow
// V38: tt.dot {{.*}} -> tensor<{{.*}}, #mma
// V37-LABEL: @narrow
// V37: tt.dot {{.*}} -> tensor<{{.*}}, #blocked
// V36-LABEL: @narrow
// V36: tt.dot {{.*}} -> tensor<{{.*}}, #blocked
// RDNA-LABEL: @narrow
// RDNA: tt.dot {{.*}} -> tensor<{{.*}}, #blocked
tt.func public @narrow(%a: tensor<32x32xf16>, %b: tensor<32x8xf16>, %c: tensor<32x8xf32>) -> tensor<32x8xf32> {
  %d = tt.dot %a, %b, %c : tensor<32x32xf16> * tensor<32x8xf16> -> tensor<32x8xf32>
  tt.return %d : tensor<32x8xf32>
}

// V38-LABEL: @single
// V38: tt.dot {{.*}} -> tensor<{{.*}}, #mma
// V37-LABEL: @single
// V37: tt.dot {{.*}} -> tensor<{{.*}}, #blocked
// V36-LABEL: @single
// V36: tt.dot {{.*}} -> tensor<{{.*}}, #blocked
tt.func public @single(%a: tensor<32x32xf32>, %b: tensor<32x32xf32>, %c: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %d = tt.dot %a, %b, %c : tensor<32x32xf32> * tensor<32x32xf32> -> tensor<32x32xf32>
  tt.return %d : tensor<32x32xf32>
}
// RDNA-LABEL: @single
