// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=hip:gfx1250-strict --tritonamdgpu-accelerate-matmul --triton-release 3.9 | filecheck %s

// The only matrix instruction of gfx1250-strict is that for f32.
// CHECK: #mma = #ttg.amd_wmma{{.*}}instrShape = [16, 16, 4]

// CHECK-LABEL: @halves
// CHECK: tt.dot {{.*}} : tensor<32x32xf32, {{.*}} -> tensor<32x32xf32, #mma>
tt.func public @halves(%a: tensor<32x32xf16>, %b: tensor<32x32xf16>, %c: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %d = tt.dot %a, %b, %c : tensor<32x32xf16> * tensor<32x32xf16> -> tensor<32x32xf32>
  tt.return %d : tensor<32x32xf32>
}

// CHECK-LABEL: @bytes
// CHECK: tt.dot {{.*}} : tensor<32x64xi8, {{.*}} -> tensor<32x32xi32, #blocked
tt.func public @bytes(%a: tensor<32x64xi8>, %b: tensor<64x32xi8>, %c: tensor<32x32xi32>) -> tensor<32x32xi32> {
  %d = tt.dot %a, %b, %c : tensor<32x64xi8> * tensor<64x32xi8> -> tensor<32x32xi32>
  tt.return %d : tensor<32x32xi32>
}

// CHECK-LABEL: @scaled
// CHECK: tt.dot {{.*}} : tensor<32x128xf32, {{.*}} -> tensor<32x32xf32, #mma>
tt.func public @scaled(%a: tensor<32x128xf8E4M3FN>, %b: tensor<128x32xf8E4M3FN>, %s: tensor<32x4xi8>, %c: tensor<32x32xf32>) -> tensor<32x32xf32> {
  %d = tt.dot_scaled %a scale %s, %b scale %s, %c lhs = e4m3 rhs = e4m3 {fastMath = false} : tensor<32x128xf8E4M3FN>, tensor<32x4xi8> * tensor<128x32xf8E4M3FN>, tensor<32x4xi8> -> tensor<32x32xf32>
  tt.return %d : tensor<32x32xf32>
}
