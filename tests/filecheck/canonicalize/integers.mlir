// RUN: ttxform opt %s --split-input-file --canonicalize --check-strict | filecheck %s

// CHECK-LABEL: @identities
// CHECK-NEXT: %cst = arith.constant dense<0>
// CHECK-NEXT: tt.return %arg0, %arg0, %arg0, %arg0, %cst, %cst, %cst
tt.func @identities(%x: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) {
  %zero = arith.constant dense<0> : tensor<4xi32>
  %one = arith.constant dense<1> : tensor<4xi32>
  %0 = arith.addi %zero, %x : tensor<4xi32>
  %1 = arith.muli %one, %x : tensor<4xi32>
  %2 = arith.divsi %x, %one : tensor<4xi32>
  %3 = arith.shli %x, %zero : tensor<4xi32>
  %4 = arith.muli %x, %zero : tensor<4xi32>
  %5 = arith.remui %x, %one : tensor<4xi32>
  %6 = arith.subi %x, %x : tensor<4xi32>
  tt.return %0, %1, %2, %3, %4, %5, %6 : tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>
}

// CHECK-LABEL: @cancellations
// CHECK: %[[NEG:.*]] = arith.subi %c0_i32, %arg1
// CHECK-NEXT: tt.return %arg0, %arg1, %arg1, %arg0, %[[NEG]]
tt.func @cancellations(%a: i32, %b: i32) -> (i32, i32, i32, i32, i32) {
  %difference = arith.subi %a, %b : i32
  %sum = arith.addi %a, %b : i32
  %xor = arith.xori %a, %b : i32
  %0 = arith.addi %b, %difference : i32
  %1 = arith.subi %sum, %a : i32
  %2 = arith.subi %a, %difference : i32
  %3 = arith.xori %b, %xor : i32
  %4 = arith.subi %difference, %a : i32
  tt.return %0, %1, %2, %3, %4 : i32, i32, i32, i32, i32
}

// CHECK-LABEL: @bits_and_extremes
// CHECK: %[[AND:.*]] = arith.andi %arg0, %arg1
// CHECK-NEXT: tt.return %c0_i8, %c-1_i8, %[[AND]], %c127_i8, %arg0, %arg0
tt.func @bits_and_extremes(%a: i8, %b: i8) -> (i8, i8, i8, i8, i8, i8) {
  %ones = arith.constant -1 : i8
  %top = arith.constant 127 : i8
  %not = arith.xori %a, %ones : i8
  %and = arith.andi %a, %b : i8
  %0 = arith.andi %not, %a : i8
  %1 = arith.ori %a, %not : i8
  %2 = arith.andi %b, %and : i8
  %3 = arith.maxsi %a, %top : i8
  %4 = arith.minsi %a, %top : i8
  %5 = arith.minui %a, %ones : i8
  tt.return %0, %1, %2, %3, %4, %5 : i8, i8, i8, i8, i8, i8
}

// CHECK-LABEL: @constant_chains
// CHECK: arith.addi %arg0, %c8_i32
// CHECK-NEXT: arith.subi %arg0, %c8_i32
// CHECK-NEXT: arith.subi %c2_i32, %arg0
// CHECK-NEXT: arith.muli %arg0, %c15_i32
// CHECK-NEXT: arith.xori %arg0, %c6_i32
// CHECK-NEXT: tt.return
tt.func @constant_chains(%x: i32) -> (i32, i32, i32, i32, i32) {
  %c3 = arith.constant 3 : i32
  %c5 = arith.constant 5 : i32
  %plus = arith.addi %x, %c3 : i32
  %minus = arith.subi %x, %c3 : i32
  %times = arith.muli %x, %c3 : i32
  %xor = arith.xori %x, %c3 : i32
  %0 = arith.addi %plus, %c5 : i32
  %1 = arith.subi %minus, %c5 : i32
  %2 = arith.subi %c5, %plus : i32
  %3 = arith.muli %times, %c5 : i32
  %4 = arith.xori %xor, %c5 : i32
  tt.return %0, %1, %2, %3, %4 : i32, i32, i32, i32, i32
}

// CHECK-LABEL: @tensor_chain_stays
// CHECK-COUNT-2: arith.addi
tt.func @tensor_chain_stays(%x: tensor<4xi32>) -> tensor<4xi32> {
  %c = arith.constant dense<3> : tensor<4xi32>
  %0 = arith.addi %x, %c : tensor<4xi32>
  %1 = arith.addi %0, %c : tensor<4xi32>
  tt.return %1 : tensor<4xi32>
}

// CHECK-LABEL: @minus_one
// CHECK-NEXT: arith.subi %arg0, %arg1
// CHECK-NEXT: tt.return
tt.func @minus_one(%x: tensor<4xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  %c = arith.constant dense<-1> : tensor<4xi32>
  %0 = arith.muli %y, %c : tensor<4xi32>
  %1 = arith.addi %0, %x : tensor<4xi32>
  tt.return %1 : tensor<4xi32>
}

// CHECK-LABEL: @comparisons
// CHECK: %[[A:.*]] = arith.cmpi sgt, %arg0, %c3_i32
// CHECK-NEXT: %[[B:.*]] = arith.cmpi sle, %arg0, %c3_i32
// CHECK-NEXT: tt.return %[[A]], %[[B]], %true, %arg1
tt.func @comparisons(%x: i32, %p: i1) -> (i1, i1, i1, i1) {
  %c0 = arith.constant 0 : i32
  %c3 = arith.constant 3 : i32
  %true = arith.constant true
  %0 = arith.cmpi slt, %c3, %x : i32
  %1 = arith.xori %0, %true : i1
  %2 = arith.cmpi uge, %x, %x : i32
  %wide = arith.extui %p : i1 to i32
  %3 = arith.cmpi ne, %wide, %c0 : i32
  tt.return %0, %1, %2, %3 : i1, i1, i1, i1
}

// CHECK-LABEL: @like_extensions
// CHECK-NEXT: %[[NARROW:.*]] = arith.ori %arg0, %arg1 : i8
// CHECK-NEXT: arith.extsi %[[NARROW]]
// CHECK-NEXT: arith.cmpi eq, %arg0, %arg1 : i8
tt.func @like_extensions(%a: i8, %b: i8) -> (i32, i1) {
  %x = arith.extsi %a : i8 to i32
  %y = arith.extsi %b : i8 to i32
  %0 = arith.ori %x, %y : i32
  %1 = arith.cmpi eq, %x, %y : i32
  tt.return %0, %1 : i32, i1
}

// CHECK-LABEL: @unlike_extensions
// CHECK: arith.ori {{.*}} : i32
// CHECK: arith.cmpi eq, {{.*}} : i32
// CHECK: arith.cmpi slt, {{.*}} : i32
tt.func @unlike_extensions(%a: i8, %b: i8) -> (i32, i1, i1) {
  %x = arith.extsi %a : i8 to i32
  %y = arith.extui %b : i8 to i32
  %z = arith.extui %a : i8 to i32
  %0 = arith.ori %x, %y : i32
  %1 = arith.cmpi eq, %x, %y : i32
  %2 = arith.cmpi slt, %z, %y : i32
  tt.return %0, %1, %2 : i32, i1, i1
}

// CHECK-LABEL: @casts
// CHECK-NEXT: %[[A:.*]] = arith.extui %arg0 : i8 to i64
// CHECK-NEXT: %[[B:.*]] = arith.extui %arg0 : i8 to i16
// CHECK-NEXT: %[[C:.*]] = arith.trunci %arg1 : i64 to i8
// CHECK-NEXT: tt.return %[[A]], %[[B]], %arg0, %[[C]], %arg1
tt.func @casts(%a: i8, %w: i64) -> (i64, i16, i8, i8, i64) {
  %x = arith.extui %a : i8 to i32
  %0 = arith.extsi %x : i32 to i64
  %1 = arith.trunci %x : i32 to i16
  %2 = arith.trunci %x : i32 to i8
  %half = arith.trunci %w : i64 to i32
  %3 = arith.trunci %half : i32 to i8
  %float = arith.bitcast %w : i64 to f64
  %4 = arith.bitcast %float : f64 to i64
  tt.return %0, %1, %2, %3, %4 : i64, i16, i8, i8, i64
}

// CHECK-LABEL: @upper_half
// CHECK: arith.shrui %arg0, %c32_i64
// CHECK: arith.shrsi %arg0, %c40_i64
tt.func @upper_half(%w: i64) -> (i32, i32) {
  %c32 = arith.constant 32 : i64
  %c40 = arith.constant 40 : i64
  %a = arith.shrsi %w, %c32 : i64
  %0 = arith.trunci %a : i64 to i32
  %b = arith.shrsi %w, %c40 : i64
  %1 = arith.trunci %b : i64 to i32
  tt.return %0, %1 : i32, i32
}

// CHECK-LABEL: @selects
// CHECK: %[[MIN:.*]] = arith.minsi %arg1, %arg2
// CHECK-NEXT: %[[MAX:.*]] = arith.maxsi %arg1, %arg2
// CHECK-NEXT: %[[PLAIN:.*]] = arith.select %arg0, %arg2, %arg1
// CHECK-NEXT: %[[OUTER:.*]] = arith.select %arg0, %arg2, %c1_i32
// CHECK-NEXT: %[[EXT:.*]] = arith.extui %arg0
// CHECK-NEXT: tt.return %[[MIN]], %[[MAX]], %arg2, %[[PLAIN]], %[[OUTER]], %[[EXT]]
tt.func @selects(%p: i1, %a: i32, %b: i32) -> (i32, i32, i32, i32, i32, i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %true = arith.constant true
  %less = arith.cmpi slt, %a, %b : i32
  %same = arith.cmpi eq, %a, %b : i32
  %not = arith.xori %p, %true : i1
  %0 = arith.select %less, %a, %b : i32
  %1 = arith.select %less, %b, %a : i32
  %2 = arith.select %same, %a, %b : i32
  %3 = arith.select %not, %a, %b : i32
  %4 = arith.select %p, %3, %c1 : i32
  %5 = arith.select %p, %c1, %c0 : i32
  tt.return %0, %1, %2, %3, %4, %5 : i32, i32, i32, i32, i32, i32
}
