// What cannot be divided among partitions goes to the pipeliner, though its loop is marked.
// RUN: ttxform opt %s --split-input-file --strict --pipeline ttgir --target cuda:90 | filecheck %s

// Each warp group needs 64 rows.
// CHECK-LABEL: @too_small
// CHECK-NOT: ttg.warp_specialize
// CHECK: tt.return
tt.func public @too_small(%a: !tt.tensordesc<64x32xf16>, %b: !tt.tensordesc<32x64xf16>, %c: !tt.tensordesc<64x64xf32>, %n: i32) {
  %0 = arith.constant 0 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %sum = scf.for %k = %0 to %n step %32 iter_args(%acc = %zero) -> (tensor<64x64xf32>) : i32 {
    %x = tt.descriptor_load %a[%0, %k] : !tt.tensordesc<64x32xf16> -> tensor<64x32xf16>
    %y = tt.descriptor_load %b[%k, %0] : !tt.tensordesc<32x64xf16> -> tensor<32x64xf16>
    %d = tt.dot %x, %y, %acc : tensor<64x32xf16> * tensor<32x64xf16> -> tensor<64x64xf32>
    scf.yield %d : tensor<64x64xf32>
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !tt.tensordesc<64x64xf32>, tensor<64x64xf32>
  tt.return
}

// -----

// One stage asks for no loads ahead.
// CHECK-LABEL: @one_stage
// CHECK-NOT: ttg.warp_specialize
// CHECK: tt.return
tt.func public @one_stage(%a: !tt.tensordesc<128x32xf16>, %b: !tt.tensordesc<32x64xf16>, %c: !tt.tensordesc<128x64xf32>, %n: i32) {
  %0 = arith.constant 0 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : tensor<128x64xf32>
  %sum = scf.for %k = %0 to %n step %32 iter_args(%acc = %zero) -> (tensor<128x64xf32>) : i32 {
    %x = tt.descriptor_load %a[%0, %k] : !tt.tensordesc<128x32xf16> -> tensor<128x32xf16>
    %y = tt.descriptor_load %b[%k, %0] : !tt.tensordesc<32x64xf16> -> tensor<32x64xf16>
    %d = tt.dot %x, %y, %acc : tensor<128x32xf16> * tensor<32x64xf16> -> tensor<128x64xf32>
    scf.yield %d : tensor<128x64xf32>
  } {tt.warp_specialize, tt.num_stages = 1 : i32}
  tt.descriptor_store %c[%0, %0], %sum : !tt.tensordesc<128x64xf32>, tensor<128x64xf32>
  tt.return
}

// -----

// Without the mark it takes -O and --any-warps.
// CHECK-LABEL: @unmarked
// CHECK-NOT: ttg.warp_specialize
// CHECK: tt.return
tt.func public @unmarked(%a: !tt.tensordesc<128x32xf16>, %b: !tt.tensordesc<32x64xf16>, %c: !tt.tensordesc<128x64xf32>, %n: i32) {
  %0 = arith.constant 0 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : tensor<128x64xf32>
  %sum = scf.for %k = %0 to %n step %32 iter_args(%acc = %zero) -> (tensor<128x64xf32>) : i32 {
    %x = tt.descriptor_load %a[%0, %k] : !tt.tensordesc<128x32xf16> -> tensor<128x32xf16>
    %y = tt.descriptor_load %b[%k, %0] : !tt.tensordesc<32x64xf16> -> tensor<32x64xf16>
    %d = tt.dot %x, %y, %acc : tensor<128x32xf16> * tensor<32x64xf16> -> tensor<128x64xf32>
    scf.yield %d : tensor<128x64xf32>
  }
  tt.descriptor_store %c[%0, %0], %sum : !tt.tensordesc<128x64xf32>, tensor<128x64xf32>
  tt.return
}

// -----

// A column runs through both halves.
// CHECK-LABEL: @column_maxima
// CHECK-NOT: ttg.warp_specialize
// CHECK: tt.return
tt.func public @column_maxima(%a: !tt.tensordesc<128x32xf16>, %b: !tt.tensordesc<32x64xf16>, %c: !tt.tensordesc<128x64xf32>, %n: i32, %p: !tt.ptr<f32>) {
  %0 = arith.constant 0 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : tensor<128x64xf32>
  %sum = scf.for %k = %0 to %n step %32 iter_args(%acc = %zero) -> (tensor<128x64xf32>) : i32 {
    %x = tt.descriptor_load %a[%0, %k] : !tt.tensordesc<128x32xf16> -> tensor<128x32xf16>
    %y = tt.descriptor_load %b[%k, %0] : !tt.tensordesc<32x64xf16> -> tensor<32x64xf16>
    %d = tt.dot %x, %y, %acc : tensor<128x32xf16> * tensor<32x64xf16> -> tensor<128x64xf32>
    scf.yield %d : tensor<128x64xf32>
  } {tt.warp_specialize}
  %r = "tt.reduce"(%sum) <{axis = 0 : i32}> ({
  ^bb0(%u: f32, %v: f32):
    %w = arith.maxnumf %u, %v : f32
    tt.reduce.return %w : f32
  }) : (tensor<128x64xf32>) -> tensor<64xf32>
  %i = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %ps = tt.splat %p : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %pi = tt.addptr %ps, %i : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  tt.store %pi, %r : tensor<64x!tt.ptr<f32>>
  tt.return
}

// -----

// The loader would pass the store.
// CHECK-LABEL: @overwrites_its_input
// CHECK-NOT: ttg.warp_specialize
// CHECK: tt.return
tt.func public @overwrites_its_input(%a: !tt.tensordesc<128x32xf16>, %b: !tt.tensordesc<32x64xf16>, %c: !tt.tensordesc<128x64xf32>, %n: i32) {
  %0 = arith.constant 0 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : tensor<128x64xf32>
  %sum = scf.for %k = %0 to %n step %32 iter_args(%acc = %zero) -> (tensor<128x64xf32>) : i32 {
    %x = tt.descriptor_load %a[%0, %k] : !tt.tensordesc<128x32xf16> -> tensor<128x32xf16>
    %y = tt.descriptor_load %b[%k, %0] : !tt.tensordesc<32x64xf16> -> tensor<32x64xf16>
    %d = tt.dot %x, %y, %acc : tensor<128x32xf16> * tensor<32x64xf16> -> tensor<128x64xf32>
    tt.descriptor_store %b[%k, %0], %y : !tt.tensordesc<32x64xf16>, tensor<32x64xf16>
    scf.yield %d : tensor<128x64xf32>
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !tt.tensordesc<128x64xf32>, tensor<128x64xf32>
  tt.return
}

// -----

// The flag must not be seen before the tile, which another warp stores.
// CHECK-LABEL: @flag_after_descriptor_store
// CHECK-NOT: ttg.warp_specialize
// CHECK: tt.return
tt.func public @flag_after_descriptor_store(%a: !tt.tensordesc<128x32xf16>, %b: !tt.tensordesc<32x64xf16>, %c: !tt.tensordesc<128x64xf32>, %n: i32, %p: !tt.ptr<i32>) {
  %0 = arith.constant 0 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : tensor<128x64xf32>
  %sum = scf.for %k = %0 to %n step %32 iter_args(%acc = %zero) -> (tensor<128x64xf32>) : i32 {
    %x = tt.descriptor_load %a[%0, %k] : !tt.tensordesc<128x32xf16> -> tensor<128x32xf16>
    %y = tt.descriptor_load %b[%k, %0] : !tt.tensordesc<32x64xf16> -> tensor<32x64xf16>
    %d = tt.dot %x, %y, %acc : tensor<128x32xf16> * tensor<32x64xf16> -> tensor<128x64xf32>
    scf.yield %d : tensor<128x64xf32>
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !tt.tensordesc<128x64xf32>, tensor<128x64xf32>
  %old = tt.atomic_rmw exch, release, gpu, %p, %n : (!tt.ptr<i32>, i32) -> i32
  tt.return
}

// -----

// Each partition would take a ticket of its own.
// CHECK-LABEL: @atomic_result
// CHECK-NOT: ttg.warp_specialize
// CHECK: tt.return
tt.func public @atomic_result(%a: !tt.tensordesc<128x32xf16>, %b: !tt.tensordesc<32x64xf16>, %c: !tt.tensordesc<128x64xf32>, %n: i32, %p: !tt.ptr<i32>) {
  %0 = arith.constant 0 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : tensor<128x64xf32>
  %ticket = tt.atomic_rmw add, relaxed, gpu, %p, %32 : (!tt.ptr<i32>, i32) -> i32
  %sum = scf.for %k = %0 to %n step %32 iter_args(%acc = %zero) -> (tensor<128x64xf32>) : i32 {
    %x = tt.descriptor_load %a[%0, %k] : !tt.tensordesc<128x32xf16> -> tensor<128x32xf16>
    %y = tt.descriptor_load %b[%k, %0] : !tt.tensordesc<32x64xf16> -> tensor<32x64xf16>
    %d = tt.dot %x, %y, %acc : tensor<128x32xf16> * tensor<32x64xf16> -> tensor<128x64xf32>
    scf.yield %d : tensor<128x64xf32>
  } {tt.warp_specialize}
  tt.descriptor_store %c[%ticket, %0], %sum : !tt.tensordesc<128x64xf32>, tensor<128x64xf32>
  tt.return
}

// -----

// The author orders the trips.
// CHECK-LABEL: @barrier_in_loop
// CHECK-NOT: ttg.warp_specialize
// CHECK: tt.return
tt.func public @barrier_in_loop(%a: !tt.tensordesc<128x32xf16>, %b: !tt.tensordesc<32x64xf16>, %c: !tt.tensordesc<128x64xf32>, %n: i32) {
  %0 = arith.constant 0 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : tensor<128x64xf32>
  %sum = scf.for %k = %0 to %n step %32 iter_args(%acc = %zero) -> (tensor<128x64xf32>) : i32 {
    %x = tt.descriptor_load %a[%0, %k] : !tt.tensordesc<128x32xf16> -> tensor<128x32xf16>
    %y = tt.descriptor_load %b[%k, %0] : !tt.tensordesc<32x64xf16> -> tensor<32x64xf16>
    %d = tt.dot %x, %y, %acc : tensor<128x32xf16> * tensor<32x64xf16> -> tensor<128x64xf32>
    gpu.barrier
    scf.yield %d : tensor<128x64xf32>
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !tt.tensordesc<128x64xf32>, tensor<128x64xf32>
  tt.return
}

// -----

// Each half would print.
// CHECK-LABEL: @prints
// CHECK-NOT: ttg.warp_specialize
// CHECK: tt.return
tt.func public @prints(%a: !tt.tensordesc<128x32xf16>, %b: !tt.tensordesc<32x64xf16>, %c: !tt.tensordesc<128x64xf32>, %n: i32) {
  %0 = arith.constant 0 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : tensor<128x64xf32>
  %sum = scf.for %k = %0 to %n step %32 iter_args(%acc = %zero) -> (tensor<128x64xf32>) : i32 {
    %x = tt.descriptor_load %a[%0, %k] : !tt.tensordesc<128x32xf16> -> tensor<128x32xf16>
    %y = tt.descriptor_load %b[%k, %0] : !tt.tensordesc<32x64xf16> -> tensor<32x64xf16>
    %d = tt.dot %x, %y, %acc : tensor<128x32xf16> * tensor<32x64xf16> -> tensor<128x64xf32>
    tt.print "k" {hex = false, isSigned = array<i32: 1>} : %k : i32
    scf.yield %d : tensor<128x64xf32>
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !tt.tensordesc<128x64xf32>, tensor<128x64xf32>
  tt.return
}

// -----

// A dot whose result a branch stores would have to be waited for on every trip.
// CHECK-LABEL: @flattened
// CHECK-NOT: ttg.warp_specialize
// CHECK: tt.return
tt.func public @flattened(%a: !tt.tensordesc<128x32xf16>, %b: !tt.tensordesc<32x64xf16>, %c: !tt.tensordesc<128x64xf32>, %n: i32) {
  %0 = arith.constant 0 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : tensor<128x64xf32>
  %sum = scf.for %k = %0 to %n step %32 iter_args(%acc = %zero) -> (tensor<128x64xf32>) : i32 {
    %x = tt.descriptor_load %a[%0, %k] : !tt.tensordesc<128x32xf16> -> tensor<128x32xf16>
    %y = tt.descriptor_load %b[%k, %0] : !tt.tensordesc<32x64xf16> -> tensor<32x64xf16>
    %d = tt.dot %x, %y, %acc : tensor<128x32xf16> * tensor<32x64xf16> -> tensor<128x64xf32>
    %last = arith.cmpi eq, %k, %32 : i32
    scf.if %last {
      tt.descriptor_store %c[%k, %0], %d : !tt.tensordesc<128x64xf32>, tensor<128x64xf32>
    }
    scf.yield %d : tensor<128x64xf32>
  } {tt.warp_specialize}
  tt.return
}
