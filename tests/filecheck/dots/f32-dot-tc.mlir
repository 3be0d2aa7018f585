// RUN: ttxform opt %s --tritongpu-F32DotTC=emu-tf32=true --check-strict | filecheck %s
// RUN: ttxform opt %s --tritongpu-F32DotTC | filecheck %s --check-prefix OFF

// CHECK-LABEL: @bf16x3_f32
// CHECK-COUNT-2: tt.dot {{.*}}xbf16>
// CHECK: arith.cmpf uno
// CHECK: %[[LAST:.*]] = tt.dot
// CHECK-NEXT: arith.addf %[[LAST]], %arg2
tt.func @bf16x3_f32(%a: tensor<16x16xf32>, %b: tensor<16x16xf32>, %c: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %d = tt.dot %a, %b, %c, inputPrecision = bf16x3 : tensor<16x16xf32> * tensor<16x16xf32> -> tensor<16x16xf32>
  tt.return %d : tensor<16x16xf32>
}

// CHECK-LABEL: @bf16x6_f32
// CHECK-COUNT-5: tt.dot {{.*}}xbf16>
// CHECK: arith.cmpf uno
// CHECK: %[[LAST:.*]] = tt.dot
// CHECK-NEXT: arith.addf %[[LAST]], %arg2
tt.func @bf16x6_f32(%a: tensor<16x16xf32>, %b: tensor<16x16xf32>, %c: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %d = tt.dot %a, %b, %c, inputPrecision = bf16x6 : tensor<16x16xf32> * tensor<16x16xf32> -> tensor<16x16xf32>
  tt.return %d : tensor<16x16xf32>
}

// OFF: inputPrecision = tf32x3
// CHECK-LABEL: @tf32x3_f32
// CHECK: cvt.rna.tf32.f32
// CHECK-COUNT-2: tt.dot {{.*}}inputPrecision = tf32 :
// CHECK: arith.cmpf uno
// CHECK: %[[LAST:.*]] = tt.dot
// CHECK-NEXT: arith.addf %[[LAST]], %arg2
tt.func @tf32x3_f32(%a: tensor<16x16xf32>, %b: tensor<16x16xf32>, %c: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %d = tt.dot %a, %b, %c, inputPrecision = tf32x3 : tensor<16x16xf32> * tensor<16x16xf32> -> tensor<16x16xf32>
  tt.return %d : tensor<16x16xf32>
}

// CHECK-LABEL: @bf16x3_f16
// CHECK-NEXT: tt.dot {{.*}}inputPrecision = bf16x3
tt.func @bf16x3_f16(%a: tensor<16x16xf16>, %b: tensor<16x16xf16>, %c: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %d = tt.dot %a, %b, %c, inputPrecision = bf16x3 : tensor<16x16xf16> * tensor<16x16xf16> -> tensor<16x16xf32>
  tt.return %d : tensor<16x16xf32>
}
