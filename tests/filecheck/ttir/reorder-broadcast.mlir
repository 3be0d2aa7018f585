// RUN: ttxform opt %s --split-input-file --triton-reorder-broadcast --check-each | filecheck %s

!t = tensor<4x8xi32>

// The hints must fit what they land on.
// CHECK-LABEL: @splats
// CHECK-NEXT: %[[C:.*]] = arith.constant 4 : i32
// CHECK-NEXT: %[[P:.*]] = arith.muli %arg0, %[[C]] {tt.constancy = dense<1> : tensor<1xi32>, tt.divisibility = dense<4> : tensor<1xi32>} : i32
// CHECK-NEXT: tt.splat %[[P]]
tt.func @splats(%x: i32) -> !t {
  %four = arith.constant dense<4> : !t
  %xs = tt.splat %x : i32 -> !t
  %0 = arith.muli %xs, %four {tt.constancy = dense<[4, 8]> : tensor<2xi32>, tt.divisibility = dense<[2, 4]> : tensor<2xi32>} : !t
  tt.return %0 : !t
}

// CHECK-LABEL: @broadcasts
// CHECK-NEXT: %[[S:.*]] = tt.splat %arg2 : i32 -> tensor<4x1xi32>
// CHECK-NEXT: %[[A:.*]] = arith.addi %arg0, %[[S]] {tt.constancy = dense<1> : tensor<2xi32>}
// CHECK-NEXT: %[[C:.*]] = arith.cmpi slt, %[[A]], %arg1 : tensor<4x1xi32>
// CHECK-NEXT: tt.broadcast %[[C]]
tt.func @broadcasts(%a: tensor<4x1xi32>, %b: tensor<4x1xi32>, %x: i32) -> tensor<4x8xi1> {
  %wa = tt.broadcast %a : tensor<4x1xi32> -> !t
  %wb = tt.broadcast %b : tensor<4x1xi32> -> !t
  %xs = tt.splat %x : i32 -> !t
  %0 = arith.addi %wa, %xs {tt.constancy = dense<[1, 8]> : tensor<2xi32>} : !t
  %1 = arith.cmpi slt, %0, %wb : !t
  tt.return %1 : tensor<4x8xi1>
}

// CHECK-LABEL: @other_operands
// CHECK: arith.addi {{.*}} : tensor<4x8xi32>
// CHECK: arith.subi {{.*}} : tensor<4x8xi32>
// CHECK: arith.select {{.*}} : tensor<4x8xi32>
tt.func @other_operands(%column: tensor<4x1xi32>, %row: tensor<1x8xi32>, %full: !t, %c: i1) -> (!t, !t, !t) {
  %zero = arith.constant dense<0> : !t
  %a = tt.broadcast %column : tensor<4x1xi32> -> !t
  %b = tt.broadcast %row : tensor<1x8xi32> -> !t
  %0 = arith.addi %a, %b : !t
  %1 = arith.subi %a, %full : !t
  %2 = arith.select %c, %a, %zero : !t
  tt.return %0, %1, %2 : !t, !t, !t
}

// -----

// CHECK-LABEL: @assembly
// CHECK: "pairs" {{.*}} -> tensor<2x1xf16>
// CHECK: "fours" {{.*}} -> tensor<2x8xf16>
// CHECK: "impure" {{.*}} -> tensor<2x8xf16>
tt.func @assembly(%x: tensor<2x1xf16>) -> (tensor<2x8xf16>, tensor<2x8xf16>, tensor<2x8xf16>) {
  %w = tt.broadcast %x : tensor<2x1xf16> -> tensor<2x8xf16>
  %0 = tt.elementwise_inline_asm "pairs" {constraints = "=r,r", packed_element = 2 : i32, pure = true} %w : tensor<2x8xf16> -> tensor<2x8xf16>
  %1 = tt.elementwise_inline_asm "fours" {constraints = "=r,=r,r,r", packed_element = 4 : i32, pure = true} %w : tensor<2x8xf16> -> tensor<2x8xf16>
  %2 = tt.elementwise_inline_asm "impure" {constraints = "=h,h", packed_element = 1 : i32, pure = false} %w : tensor<2x8xf16> -> tensor<2x8xf16>
  tt.return %0, %1, %2 : tensor<2x8xf16>, tensor<2x8xf16>, tensor<2x8xf16>
}
