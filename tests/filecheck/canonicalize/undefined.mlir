// RUN: ttxform opt %s --split-input-file --canonicalize | filecheck %s

// CHECK-LABEL: @undefined_results_stay
// CHECK: arith.divsi %c-128_i8, %c0_i8
// CHECK-NEXT: arith.divsi %c-128_i8, %c-1_i8
// CHECK-NEXT: arith.shli %c-1_i8, %c8_i8
// CHECK-NEXT: arith.fptosi
tt.func @undefined_results_stay() -> (i8, i8, i8, i8) {
  %least = arith.constant -128 : i8
  %c0 = arith.constant 0 : i8
  %c8 = arith.constant 8 : i8
  %minus = arith.constant -1 : i8
  %large = arith.constant 128.0 : f32
  %0 = arith.divsi %least, %c0 : i8
  %1 = arith.divsi %least, %minus : i8
  %2 = arith.shli %minus, %c8 : i8
  %3 = arith.fptosi %large : f32 to i8
  tt.return %0, %1, %2, %3 : i8, i8, i8, i8
}

// CHECK-LABEL: @poison
// CHECK-NEXT: %[[P:.*]] = ub.poison : i32
// CHECK-NEXT: %[[C:.*]] = arith.cmpi slt, %arg0, %[[P]]
// CHECK-NEXT: tt.return %[[P]], %arg0, %[[C]]
tt.func @poison(%x: i32, %p: i1) -> (i32, i32, i1) {
  %poison = ub.poison : i32
  %0 = arith.addi %x, %poison : i32
  %1 = arith.select %p, %poison, %x : i32
  %2 = arith.cmpi slt, %x, %poison : i32
  tt.return %0, %1, %2 : i32, i32, i1
}

// -100 + 100 + 100 does not overflow an i8, but -100 + -56 does.
// CHECK-LABEL: @overflow_flags
// CHECK: arith.addi %arg0, %c101_i8 overflow<nsw> : i8
// CHECK-NEXT: arith.addi %arg0, %c-56_i8 : i8
// CHECK-NEXT: arith.addi %arg0, %c101_i8 : i8
tt.func @overflow_flags(%x: i8) -> (i8, i8, i8) {
  %c1 = arith.constant 1 : i8
  %c100 = arith.constant 100 : i8
  %a = arith.addi %x, %c100 overflow<nsw> : i8
  %0 = arith.addi %a, %c1 overflow<nsw> : i8
  %1 = arith.addi %a, %c100 overflow<nsw> : i8
  %2 = arith.addi %a, %c1 : i8
  tt.return %0, %1, %2 : i8, i8, i8
}

// CHECK-LABEL: @divided_product
// CHECK: %[[Q:.*]] = arith.divui
// CHECK-NEXT: tt.return %arg0, %[[Q]]
tt.func @divided_product(%a: i32, %b: i32) -> (i32, i32) {
  %product = arith.muli %a, %b overflow<nsw> : i32
  %0 = arith.divsi %product, %b : i32
  %1 = arith.divui %product, %b : i32
  tt.return %0, %1 : i32, i32
}

// CHECK-LABEL: @sign_of_a_nan
// CHECK-NEXT: arith.constant 0x7FC00001 : f32
tt.func @sign_of_a_nan() -> f32 {
  %nan = arith.constant 0xFFC00001 : f32
  %0 = math.absf %nan : f32
  tt.return %0 : f32
}

// CHECK-LABEL: @index_casts
// CHECK: arith.index_cast %arg0 : i32 to index
// CHECK: %[[BACK:.*]] = arith.index_cast %{{.*}} : i32 to index
// CHECK-NEXT: tt.return %arg0, %{{.*}}, %[[BACK]]
tt.func @index_casts(%a: i32, %i: index) -> (i32, index, index) {
  %wide = arith.extsi %a : i32 to i64
  %1 = arith.index_cast %wide : i64 to index
  %0 = arith.index_cast %1 : index to i32
  %narrow = arith.index_cast %i : index to i32
  %2 = arith.index_cast %narrow : i32 to index
  tt.return %0, %1, %2 : i32, index, index
}

// CHECK-LABEL: @extended_product
// CHECK-NEXT: arith.muli
// CHECK-NEXT: arith.mului_extended
tt.func @extended_product(%a: i32, %b: i32) -> (i32, i32) {
  %low, %unused = arith.mulsi_extended %a, %b : i32
  %other, %high = arith.mului_extended %a, %b : i32
  tt.return %low, %high : i32, i32
}
