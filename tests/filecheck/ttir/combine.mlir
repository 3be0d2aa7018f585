// RUN: ttxform opt %s --triton-combine --check-strict | filecheck %s

!t = tensor<16x16xf32>

// CHECK-LABEL: @wide_offsets
// CHECK-NEXT: %[[SUM:.*]] = arith.addi %arg1, %arg2 : i64
// CHECK-NEXT: tt.addptr %arg0, %[[SUM]] {tt.divisibility = 1 : i32} :
tt.func @wide_offsets(%p: !tt.ptr<f32>, %a: i64, %b: i64) -> !tt.ptr<f32> {
  %0 = tt.addptr %p, %a : !tt.ptr<f32>, i64
  %1 = tt.addptr %0, %b {tt.divisibility = 1 : i32, my.tag} : !tt.ptr<f32>, i64
  tt.return %1 : !tt.ptr<f32>
}

// CHECK-LABEL: @small_constants
// CHECK-NEXT: %[[SUM:.*]] = arith.constant dense<8>
// CHECK-NEXT: tt.splat
// CHECK-NEXT: tt.addptr %{{.*}}, %[[SUM]]
// CHECK-NEXT: tt.return
tt.func @small_constants(%p: !tt.ptr<f32>) -> tensor<4x!tt.ptr<f32>> {
  %c3 = arith.constant 3 : i32
  %fives = arith.constant dense<5> : tensor<4xi32>
  %threes = tt.splat %c3 : i32 -> tensor<4xi32>
  %ps = tt.splat %p : !tt.ptr<f32> -> tensor<4x!tt.ptr<f32>>
  %0 = tt.addptr %ps, %threes : tensor<4x!tt.ptr<f32>>, tensor<4xi32>
  %1 = tt.addptr %0, %fives : tensor<4x!tt.ptr<f32>>, tensor<4xi32>
  tt.return %1 : tensor<4x!tt.ptr<f32>>
}

// A sum that wraps, one that may, and offsets of two widths.
// CHECK-LABEL: @offsets_that_stay
// CHECK-NOT: arith.addi
// CHECK-COUNT-4: tt.addptr
tt.func @offsets_that_stay(%p: !tt.ptr<i8>, %n: i32, %wide: i64) -> !tt.ptr<i8> {
  %big = arith.constant 1500000000 : i32
  %0 = tt.addptr %p, %big : !tt.ptr<i8>, i32
  %1 = tt.addptr %0, %big : !tt.ptr<i8>, i32
  %2 = tt.addptr %1, %n : !tt.ptr<i8>, i32
  %3 = tt.addptr %2, %wide : !tt.ptr<i8>, i64
  tt.return %3 : !tt.ptr<i8>
}

// CHECK-LABEL: @dot_on_either_side
// CHECK-NEXT: %[[X:.*]] = tt.dot %arg0, %arg1, %arg2
// CHECK-NEXT: %[[Y:.*]] = tt.dot %arg1, %arg0, %[[X]]
// CHECK-NEXT: tt.return %[[Y]]
tt.func @dot_on_either_side(%a: !t, %b: !t, %c: !t) -> !t {
  %zero = arith.constant dense<0.0> : !t
  %0 = tt.dot %a, %b, %zero : !t * !t -> !t
  %1 = tt.dot %b, %a, %zero : !t * !t -> !t
  %2 = arith.addf %0, %c : !t
  %3 = arith.addf %2, %1 : !t
  tt.return %3 : !t
}

// CHECK-LABEL: @dots_that_stay
// CHECK-COUNT-3: arith.addf
tt.func @dots_that_stay(%a: !t, %b: !t, %c: !t) -> (!t, !t, !t, !t) {
  %zero = arith.constant dense<0.0> : !t
  %shared = tt.dot %a, %b, %zero : !t * !t -> !t
  %started = tt.dot %a, %b, %c : !t * !t -> !t
  %imprecise = tt.dot %a, %b, %zero {maxNumImpreciseAcc = 32 : i32} : !t * !t -> !t
  %0 = arith.addf %shared, %c : !t
  %1 = arith.addf %started, %c : !t
  %2 = arith.addf %imprecise, %c : !t
  tt.return %shared, %0, %1, %2 : !t, !t, !t, !t
}

// The load must not move past the store.
// CHECK-LABEL: @select_of_a_load
// CHECK: %[[OLD:.*]] = tt.load %{{.*}}, %{{.*}}, %arg2
// CHECK-NEXT: tt.store
// CHECK-NEXT: tt.return %[[OLD]]
tt.func @select_of_a_load(%p: !tt.ptr<f32>, %live: i1, %fallback: tensor<1xf32>) -> tensor<1xf32> {
  %ps = tt.splat %p : !tt.ptr<f32> -> tensor<1x!tt.ptr<f32>>
  %mask = tt.splat %live : i1 -> tensor<1xi1>
  %old = tt.load %ps, %mask : tensor<1x!tt.ptr<f32>>
  tt.store %ps, %fallback : tensor<1x!tt.ptr<f32>>
  %0 = arith.select %live, %old, %fallback : tensor<1xf32>
  tt.return %0 : tensor<1xf32>
}

// A fallback that comes too late, another condition, and a load with a second use.
// CHECK-LABEL: @selects_that_stay
// CHECK-COUNT-3: arith.select
tt.func @selects_that_stay(%p: !tt.ptr<f32>, %live: i1, %other: i1, %x: tensor<1xf32>) -> (tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) {
  %ps = tt.splat %p : !tt.ptr<f32> -> tensor<1x!tt.ptr<f32>>
  %mask = tt.splat %live : i1 -> tensor<1xi1>
  %a = tt.load %ps, %mask, %x : tensor<1x!tt.ptr<f32>>
  %b = tt.load %ps, %mask, %x : tensor<1x!tt.ptr<f32>>
  %c = tt.load %ps, %mask, %x : tensor<1x!tt.ptr<f32>>
  %late = arith.negf %x : tensor<1xf32>
  %0 = arith.select %live, %a, %late : tensor<1xf32>
  %1 = arith.select %other, %b, %x : tensor<1xf32>
  %2 = arith.select %live, %c, %x : tensor<1xf32>
  tt.return %0, %1, %2, %c : tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>
}

// CHECK-LABEL: @sum_of_products
// CHECK-DAG: %[[A:.*]] = tt.reshape %arg0
// CHECK-DAG: %[[B:.*]] = tt.reshape %arg1
// CHECK: %[[SUM:.*]] = tt.dot %[[A]], %[[B]], %cst
// CHECK: %[[MAX:.*]] = "tt.reduce"
// CHECK: tt.return %[[SUM]], %[[MAX]]
tt.func @sum_of_products(%a: tensor<16x4x1xf32>, %b: tensor<1x4x16xf32>) -> (!t, !t) {
  %wa = tt.broadcast %a : tensor<16x4x1xf32> -> tensor<16x4x16xf32>
  %wb = tt.broadcast %b : tensor<1x4x16xf32> -> tensor<16x4x16xf32>
  %m = arith.mulf %wb, %wa : tensor<16x4x16xf32>
  %0 = "tt.reduce"(%m) <{axis = 1 : i32}> ({
  ^bb0(%l: f32, %r: f32):
    %v = arith.addf %l, %r : f32
    tt.reduce.return %v : f32
  }) : (tensor<16x4x16xf32>) -> !t
  %1 = "tt.reduce"(%m) <{axis = 1 : i32}> ({
  ^bb0(%l: f32, %r: f32):
    %v = arith.maxnumf %l, %r : f32
    tt.reduce.return %v : f32
  }) : (tensor<16x4x16xf32>) -> !t
  tt.return %0, %1 : !t, !t
}

// CHECK-LABEL: @half_or_small_products
// CHECK-NOT: tt.dot
// CHECK: tt.return
tt.func @half_or_small_products(%a: tensor<16x4x1xf16>, %b: tensor<1x4x16xf16>, %c: tensor<8x4x1xf32>, %d: tensor<1x4x8xf32>) -> (tensor<16x16xf16>, tensor<8x8xf32>) {
  %wa = tt.broadcast %a : tensor<16x4x1xf16> -> tensor<16x4x16xf16>
  %wb = tt.broadcast %b : tensor<1x4x16xf16> -> tensor<16x4x16xf16>
  %m = arith.mulf %wa, %wb : tensor<16x4x16xf16>
  %0 = "tt.reduce"(%m) <{axis = 1 : i32}> ({
  ^bb0(%l: f16, %r: f16):
    %v = arith.addf %l, %r : f16
    tt.reduce.return %v : f16
  }) : (tensor<16x4x16xf16>) -> tensor<16x16xf16>
  %wc = tt.broadcast %c : tensor<8x4x1xf32> -> tensor<8x4x8xf32>
  %wd = tt.broadcast %d : tensor<1x4x8xf32> -> tensor<8x4x8xf32>
  %n = arith.mulf %wc, %wd : tensor<8x4x8xf32>
  %1 = "tt.reduce"(%n) <{axis = 1 : i32}> ({
  ^bb0(%l: f32, %r: f32):
    %v = arith.addf %l, %r : f32
    tt.reduce.return %v : f32
  }) : (tensor<8x4x8xf32>) -> tensor<8x8xf32>
  tt.return %0, %1 : tensor<16x16xf16>, tensor<8x8xf32>
}

// CHECK-LABEL: @flattening
// CHECK: tt.reshape %arg0 allow_reorder
// CHECK-NEXT: tt.reshape %arg1 :
// CHECK-NEXT: tt.reshape %arg2 :
tt.func @flattening(%x: tensor<4x8xi32>, %y: tensor<4x8xf32>, %z: tensor<4x8xi32>, %mask: tensor<32xi1>) -> (tensor<8xi32>, i32, tensor<8xi32>) {
  %counted = tt.reshape %x : tensor<4x8xi32> -> tensor<32xi32>
  %ranked = tt.reshape %y : tensor<4x8xf32> -> tensor<32xf32>
  %masked = tt.reshape %z : tensor<4x8xi32> -> tensor<32xi32>
  %0 = tt.histogram %counted : tensor<32xi32> -> tensor<8xi32>
  %positions = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %1:2 = "tt.reduce"(%ranked, %positions) <{axis = 0 : i32}> ({
  ^bb0(%lv: f32, %li: i32, %rv: f32, %ri: i32):
    %left = arith.cmpf ogt, %lv, %rv : f32
    %v = arith.select %left, %lv, %rv : f32
    %i = arith.select %left, %li, %ri : i32
    tt.reduce.return %v, %i : f32, i32
  }) : (tensor<32xf32>, tensor<32xi32>) -> (f32, i32)
  %2 = tt.histogram %masked, %mask : tensor<32xi32> -> tensor<8xi32>
  tt.return %0, %1#1, %2 : tensor<8xi32>, i32, tensor<8xi32>
}

// CHECK-LABEL: @unit_dimensions
// CHECK: tt.descriptor_load {{.*}} -> tensor<4x8xf32>
// CHECK-NEXT: tt.descriptor_load {{.*}} -> tensor<1x4x8xf32>
// CHECK-NEXT: tt.reshape
tt.func @unit_dimensions(%d: !tt.tensordesc<1x4x8xf32>) -> (tensor<4x8xf32>, tensor<8x4xf32>) {
  %c0 = arith.constant 0 : i32
  %a = tt.descriptor_load %d[%c0, %c0, %c0] : !tt.tensordesc<1x4x8xf32> -> tensor<1x4x8xf32>
  %b = tt.descriptor_load %d[%c0, %c0, %c0] : !tt.tensordesc<1x4x8xf32> -> tensor<1x4x8xf32>
  %0 = tt.reshape %a : tensor<1x4x8xf32> -> tensor<4x8xf32>
  %1 = tt.reshape %b : tensor<1x4x8xf32> -> tensor<8x4xf32>
  tt.return %0, %1 : tensor<4x8xf32>, tensor<8x4xf32>
}
