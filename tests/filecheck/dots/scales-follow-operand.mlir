// The packed weights get a swizzled ring, and the scales are converted once, while they are bytes.
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 | filecheck %s

// CHECK: #[[$SWIZZLED:.*]] = #ttg.swizzled_shared<{vec = 4
// CHECK: ttg.local_alloc : () -> !ttg.memdesc<2x64x64xi8, #[[$SWIZZLED]],
// CHECK: scf.for
// CHECK: ttg.convert_layout %{{.*}} : tensor<64x4xi8
// CHECK-NOT: ttg.convert_layout %{{.*}} : tensor<64x4x
// CHECK: scf.yield
tt.func public @weights(%w: tensor<64x64x!tt.ptr<i8>> {tt.contiguity = dense<[1, 64]> : tensor<2xi32>, tt.divisibility = dense<16> : tensor<2xi32>}, %s: tensor<64x4x!tt.ptr<i8>>, %x: tensor<128x16xbf16>, %n: i32) -> tensor<64x16xf32> {
  %c0 = arith.constant 0 : i32
  %c64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : tensor<64x16xf32>
  %sum = scf.for %k = %c0 to %n step %c64 iter_args(%acc = %zero) -> (tensor<64x16xf32>) : i32 {
    %step = tt.splat %k : i32 -> tensor<64x64xi32>
    %from = tt.addptr %w, %step : tensor<64x64x!tt.ptr<i8>>, tensor<64x64xi32>
    %packed = tt.load %from : tensor<64x64x!tt.ptr<i8>>
    %skip = tt.splat %k : i32 -> tensor<64x4xi32>
    %at = tt.addptr %s, %skip : tensor<64x4x!tt.ptr<i8>>, tensor<64x4xi32>
    %scales = tt.load %at : tensor<64x4x!tt.ptr<i8>>
    %d = tt.dot_scaled %packed scale %scales, %x, %acc lhs = e2m1 rhs = bf16 {fastMath = true} : tensor<64x64xi8>, tensor<64x4xi8> * tensor<128x16xbf16> -> tensor<64x16xf32>
    scf.yield %d : tensor<64x16xf32>
  }
  tt.return %sum : tensor<64x16xf32>
}
