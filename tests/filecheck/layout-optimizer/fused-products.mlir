// A conversion between a product and its sum would keep lowering from fusing them.
// RUN: ttxform opt %s --tritongpu-remove-layout-conversions --verify-each --check-each | filecheck %s

#a = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#b = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
!a = tensor<512xf32, #a>
!b = tensor<512xf32, #b>
!half_b = tensor<512xf16, #b>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {

// CHECK-LABEL: @fused(
// CHECK: %[[PRODUCT:.*]] = arith.mulf
// CHECK: arith.addf %[[PRODUCT]]
tt.func @fused(%x: !a, %y: !half_b) -> !b {
  %square = arith.mulf %x, %x : !a
  %moved = ttg.convert_layout %square : !a -> !b
  %wide = arith.extf %y : !half_b to !b
  %sum = arith.addf %moved, %wide : !b
  tt.return %sum : !b
}

// With a second user the product is computed anyway.
// CHECK-LABEL: @shared(
// CHECK: %[[PRODUCT:.*]] = arith.mulf
// CHECK-NEXT: ttg.convert_layout %[[PRODUCT]]
tt.func @shared(%x: !a, %y: !half_b) -> (!b, !a) {
  %square = arith.mulf %x, %x : !a
  %moved = ttg.convert_layout %square : !a -> !b
  %wide = arith.extf %y : !half_b to !b
  %sum = arith.addf %moved, %wide : !b
  tt.return %sum, %square : !b, !a
}

// CHECK-LABEL: @no_sum(
// CHECK: %[[PRODUCT:.*]] = arith.mulf
// CHECK-NEXT: ttg.convert_layout %[[PRODUCT]]
tt.func @no_sum(%x: !a, %y: !half_b) -> !b {
  %square = arith.mulf %x, %x : !a
  %moved = ttg.convert_layout %square : !a -> !b
  %wide = arith.extf %y : !half_b to !b
  %most = arith.maxnumf %moved, %wide : !b
  tt.return %most : !b
}
}
