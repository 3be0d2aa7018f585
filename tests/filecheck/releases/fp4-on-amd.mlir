// RUN: ttxform opt %s --pipeline ttgir --target hip:gfx942 --triton-release 3.6 | filecheck %s --check-prefix THROUGH-F16
// RUN: ttxform opt %s --pipeline ttgir --target hip:gfx90a --triton-release 3.6 | filecheck %s --check-prefix DIRECT
// RUN: ttxform opt %s --pipeline ttgir --target hip:gfx942 --triton-release 3.7 | filecheck %s --check-prefix DIRECT
// RUN: ttxform opt %s --pipeline ttgir --target hip:gfx942 --triton-release 3.8 | filecheck %s --check-prefix SCALED
// RUN: ttxform opt %s --pipeline ttgir --target hip:gfx950 --triton-release 3.6 | filecheck %s --check-prefix SCALED

// THROUGH-F16: %[[HALF:.*]] = ttg.fp4_to_fp {{.*}} -> tensor<32x64xf16
// THROUGH-F16: arith.extf %[[HALF]]
// DIRECT: ttg.fp4_to_fp {{.*}} -> tensor<32x64xbf16
// SCALED: amdg.scaled_upcast_fp4
tt.func public @scaled(%a: tensor<32x32xi8>, %s: tensor<32x2xi8>, %b: tensor<64x64xbf16>, %c: tensor<32x64xf32>) -> tensor<32x64xf32> {
  %d = tt.dot_scaled %a scale %s, %b, %c lhs = e2m1 rhs = bf16 {fastMath = false} : tensor<32x32xi8>, tensor<32x2xi8> * tensor<64x64xbf16> -> tensor<32x64xf32>
  tt.return %d : tensor<32x64xf32>
}
