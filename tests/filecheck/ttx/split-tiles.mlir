// RUN: ttxform opt %s --split-input-file --ttx-split-tiles=num-warps=1 --check-each | filecheck %s
// RUN: ttxform opt %s --split-input-file --ttx-note-layouts=num-warps=1 --ttx-split-tiles=num-warps=1 \
// RUN:   --ttx-order-accesses=num-warps=1 | filecheck %s --check-prefix=ORDER

// The guard keeps the loads of the pieces apart from their stores, so no barrier has to.
// ORDER-LABEL: @copy
// ORDER-NOT: barrier
// ORDER: ttx.disjoint

// CHECK: ttg.maxnreg = 168
// CHECK-LABEL: @copy
// CHECK: scf.if
// CHECK: tt.store {{.*}} tensor<1024x
// CHECK: else
// CHECK: tt.store {{.*}} tensor<8192x
// CHECK-NOT: ttg.maxnreg
tt.func public @copy(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %shift: i32, %n: i32) {
  %zero = arith.constant 0 : i32
  %size = arith.constant 8192 : i32
  %none = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : tensor<8192xf32>
  %lane = tt.make_range {start = 0 : i32, end = 8192 : i32} : tensor<8192xi32>
  %target = tt.addptr %y, %shift : !tt.ptr<f32>, i32
  scf.for %start = %zero to %n step %size : i32 {
    %starts = tt.splat %start : i32 -> tensor<8192xi32>
    %index = arith.addi %starts, %lane : tensor<8192xi32>
    %ns = tt.splat %n : i32 -> tensor<8192xi32>
    %inside = arith.cmpi slt, %index, %ns : tensor<8192xi32>
    %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<8192x!tt.ptr<f32>>
    %from = tt.addptr %from_base, %index : tensor<8192x!tt.ptr<f32>>, tensor<8192xi32>
    %value = tt.load %from, %inside, %zeros : tensor<8192x!tt.ptr<f32>>
    %to_base = tt.splat %target : !tt.ptr<f32> -> tensor<8192x!tt.ptr<f32>>
    %to = tt.addptr %to_base, %index : tensor<8192x!tt.ptr<f32>>, tensor<8192xi32>
    tt.store %to, %value, %inside : tensor<8192x!tt.ptr<f32>>
  }
  tt.return
}

// -----

// CHECK-LABEL: @sum
// CHECK: (tensor<1024xf32>) -> f32
tt.func public @sum(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %shift: i32, %n: i32) {
  %zero = arith.constant 0 : i32
  %size = arith.constant 8192 : i32
  %none = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : tensor<8192xf32>
  %lane = tt.make_range {start = 0 : i32, end = 8192 : i32} : tensor<8192xi32>
  %target = tt.addptr %y, %shift : !tt.ptr<f32>, i32
  %total = scf.for %start = %zero to %n step %size iter_args(%so_far = %none) -> (f32) : i32 {
    %starts = tt.splat %start : i32 -> tensor<8192xi32>
    %index = arith.addi %starts, %lane : tensor<8192xi32>
    %ns = tt.splat %n : i32 -> tensor<8192xi32>
    %inside = arith.cmpi slt, %index, %ns : tensor<8192xi32>
    %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<8192x!tt.ptr<f32>>
    %from = tt.addptr %from_base, %index : tensor<8192x!tt.ptr<f32>>, tensor<8192xi32>
    %value = tt.load %from, %inside, %zeros : tensor<8192x!tt.ptr<f32>>
    %sum = "tt.reduce"(%value) <{axis = 0 : i32}> ({
    ^bb0(%a: f32, %b: f32):
      %c = arith.addf %a, %b : f32
      tt.reduce.return %c : f32
    }) : (tensor<8192xf32>) -> f32
    %next = arith.addf %so_far, %sum : f32
    scf.yield %next : f32
  }
  tt.store %target, %total : !tt.ptr<f32>
  tt.return
}

// -----

// The largest sum of a piece is not the largest sum of a tile.
// CHECK-LABEL: @largest_sum
// CHECK-NOT: tensor<1024x
tt.func public @largest_sum(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %shift: i32, %n: i32) {
  %zero = arith.constant 0 : i32
  %size = arith.constant 8192 : i32
  %none = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : tensor<8192xf32>
  %lane = tt.make_range {start = 0 : i32, end = 8192 : i32} : tensor<8192xi32>
  %target = tt.addptr %y, %shift : !tt.ptr<f32>, i32
  %total = scf.for %start = %zero to %n step %size iter_args(%so_far = %none) -> (f32) : i32 {
    %starts = tt.splat %start : i32 -> tensor<8192xi32>
    %index = arith.addi %starts, %lane : tensor<8192xi32>
    %ns = tt.splat %n : i32 -> tensor<8192xi32>
    %inside = arith.cmpi slt, %index, %ns : tensor<8192xi32>
    %from_base = tt.splat %x : !tt.ptr<f32> -> tensor<8192x!tt.ptr<f32>>
    %from = tt.addptr %from_base, %index : tensor<8192x!tt.ptr<f32>>, tensor<8192xi32>
    %value = tt.load %from, %inside, %zeros : tensor<8192x!tt.ptr<f32>>
    %sum = "tt.reduce"(%value) <{axis = 0 : i32}> ({
    ^bb0(%a: f32, %b: f32):
      %c = arith.addf %a, %b : f32
      tt.reduce.return %c : f32
    }) : (tensor<8192xf32>) -> f32
    %next = arith.maxnumf %so_far, %sum : f32
    scf.yield %next : f32
  }
  tt.store %target, %total : !tt.ptr<f32>
  tt.return
}
