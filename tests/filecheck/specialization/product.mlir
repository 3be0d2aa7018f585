// RUN: ttxform opt %s --split-input-file --strict --pipeline ttgir --target cuda:90 -o %t
// RUN: filecheck %s --input-file %t
// RUN: ttxform opt %s --split-input-file --pipeline ttgir --target cuda:90 --num-warps=8 -O --any-warps | filecheck %s --check-prefix=EIGHT

// As in Triton, the mark means no specialization for a kernel of 8 warps.
// EIGHT-NOT: ttg.warp_specialize(

// Both tiles share one ring. A dot stays in flight, and the next trip releases its slot.
// CHECK-LABEL: @descriptors
// CHECK: ttg.local_alloc : () -> !ttg.memdesc<3x128x32xf16
// CHECK: ttg.local_alloc : () -> !ttg.memdesc<3x32x64xf16
// CHECK: ttg.warp_specialize({{.*}}) attributes {requestedRegisters = array<i32: 240, 24, 24>}
// CHECK: scf.for
// CHECK: ttng.wait_barrier
// CHECK: ttg.memdesc_subslice %{{.*}}[0, 0]
// CHECK: ttng.warp_group_dot {{.*}}isAsync = true{{.*}} -> tensor<64x64xf32
// CHECK: ttng.warp_group_dot_wait {{.*}}pendings = 1
// CHECK: ttng.arrive_barrier %{{.*}}, 1, %
// CHECK: scf.yield
// CHECK: ttng.warp_group_dot_wait {{.*}}pendings = 0
// CHECK: ttng.arrive_barrier %{{.*}}, 1, %
// CHECK: ttg.local_store
// CHECK-NEXT: ttng.fence_async_shared
// CHECK: partition0({{.*}}) num_warps(4)
// CHECK: ttg.memdesc_subslice %{{.*}}[64, 0]
// CHECK: partition1({{.*}}) num_warps(1)
// CHECK: ttng.barrier_expect %{{.*}}, 12288
// CHECK-COUNT-2: ttng.async_tma_copy_global_to_local
// CHECK: partition2({{.*}}) num_warps(1)
// CHECK: ttng.async_tma_copy_local_to_global
tt.func public @descriptors(%a: !tt.tensordesc<128x32xf16>, %b: !tt.tensordesc<32x64xf16>, %c: !tt.tensordesc<128x64xf32>, %n: i32) {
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
  tt.return
}

// -----

// Rows are reduced within a half. The second half counts them from 64.
// CHECK-LABEL: @row_maxima
// CHECK: tt.store %{{.*}} : tensor<64x!tt.ptr<f32>
// CHECK: partition0
// CHECK: tt.make_range {end = 128 : i32, start = 64 : i32}
tt.func public @row_maxima(%a: !tt.tensordesc<128x32xf16>, %b: !tt.tensordesc<32x64xf16>, %c: !tt.tensordesc<128x64xf32>, %n: i32, %p: !tt.ptr<f32>) {
  %0 = arith.constant 0 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : tensor<128x64xf32>
  %sum = scf.for %k = %0 to %n step %32 iter_args(%acc = %zero) -> (tensor<128x64xf32>) : i32 {
    %x = tt.descriptor_load %a[%0, %k] : !tt.tensordesc<128x32xf16> -> tensor<128x32xf16>
    %y = tt.descriptor_load %b[%k, %0] : !tt.tensordesc<32x64xf16> -> tensor<32x64xf16>
    %d = tt.dot %x, %y, %acc : tensor<128x32xf16> * tensor<32x64xf16> -> tensor<128x64xf32>
    scf.yield %d : tensor<128x64xf32>
  } {tt.warp_specialize}
  %r = "tt.reduce"(%sum) <{axis = 1 : i32}> ({
  ^bb0(%u: f32, %v: f32):
    %w = arith.maxnumf %u, %v : f32
    tt.reduce.return %w : f32
  }) : (tensor<128x64xf32>) -> tensor<128xf32>
  %i = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %ps = tt.splat %p : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %pi = tt.addptr %ps, %i : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  tt.store %pi, %r : tensor<128x!tt.ptr<f32>>
  tt.return
}

// -----

// The first half sets the flag, once, after both have stored.
// CHECK-LABEL: @flag
// CHECK: tt.store
// CHECK: ttng.arrive_barrier %[[MEETING:.*]], 1
// CHECK-NEXT: ttng.wait_barrier %[[MEETING]]
// CHECK-NEXT: tt.atomic_rmw
// CHECK: partition0
// CHECK: tt.store
// CHECK: ttng.arrive_barrier
// CHECK-NOT: tt.atomic_rmw
tt.func public @flag(%a: !tt.tensordesc<128x32xf16>, %b: !tt.tensordesc<32x64xf16>, %c: !tt.tensordesc<128x64xf32>, %n: i32, %p: !tt.ptr<f32>, %done: !tt.ptr<i32>) {
  %0 = arith.constant 0 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : tensor<128x64xf32>
  %sum = scf.for %k = %0 to %n step %32 iter_args(%acc = %zero) -> (tensor<128x64xf32>) : i32 {
    %x = tt.descriptor_load %a[%0, %k] : !tt.tensordesc<128x32xf16> -> tensor<128x32xf16>
    %y = tt.descriptor_load %b[%k, %0] : !tt.tensordesc<32x64xf16> -> tensor<32x64xf16>
    %d = tt.dot %x, %y, %acc : tensor<128x32xf16> * tensor<32x64xf16> -> tensor<128x64xf32>
    scf.yield %d : tensor<128x64xf32>
  } {tt.warp_specialize}
  %r = "tt.reduce"(%sum) <{axis = 1 : i32}> ({
  ^bb0(%u: f32, %v: f32):
    %w = arith.maxnumf %u, %v : f32
    tt.reduce.return %w : f32
  }) : (tensor<128x64xf32>) -> tensor<128xf32>
  %i = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %ps = tt.splat %p : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %pi = tt.addptr %ps, %i : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  tt.store %pi, %r : tensor<128x!tt.ptr<f32>>
  %old = tt.atomic_rmw exch, release, gpu, %done, %n : (!tt.ptr<i32>, i32) -> i32
  tt.return
}

// -----

// The partitions start after the early return, and all take the one value that was loaded.
// CHECK-LABEL: @early_return
// CHECK: cf.cond_br
// CHECK: tt.load
// CHECK: ttg.warp_specialize
// CHECK-NOT: tt.load
tt.func public @early_return(%a: !tt.tensordesc<128x32xf16>, %b: !tt.tensordesc<32x64xf16>, %c: !tt.tensordesc<128x64xf32>, %n: i32, %p: !tt.ptr<i32>) {
  %0 = arith.constant 0 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : tensor<128x64xf32>
  %idle = arith.cmpi eq, %n, %32 : i32
  cf.cond_br %idle, ^leave, ^stay
  ^leave:
  tt.return
  ^stay:
  %end = tt.load %p : !tt.ptr<i32>
  %sum = scf.for %k = %0 to %end step %32 iter_args(%acc = %zero) -> (tensor<128x64xf32>) : i32 {
    %x = tt.descriptor_load %a[%0, %k] : !tt.tensordesc<128x32xf16> -> tensor<128x32xf16>
    %y = tt.descriptor_load %b[%k, %0] : !tt.tensordesc<32x64xf16> -> tensor<32x64xf16>
    %d = tt.dot %x, %y, %acc : tensor<128x32xf16> * tensor<32x64xf16> -> tensor<128x64xf32>
    scf.yield %d : tensor<128x64xf32>
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum : !tt.tensordesc<128x64xf32>, tensor<128x64xf32>
  tt.return
}

// -----

// A tile that only the next trip uses is read before the yield.
// CHECK-LABEL: @handed_on
// CHECK: ttg.warp_specialize(
// CHECK: scf.for
// CHECK: ttg.local_load
// CHECK: scf.yield
tt.func public @handed_on(%a: !tt.tensordesc<128x32xf16>, %b: !tt.tensordesc<32x64xf16>, %c: !tt.tensordesc<128x64xf32>, %n: i32) {
  %0 = arith.constant 0 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : tensor<128x64xf32>
  %ones = arith.constant dense<1.0> : tensor<32x64xf16>
  %sum:2 = scf.for %k = %0 to %n step %32 iter_args(%acc = %zero, %before = %ones) -> (tensor<128x64xf32>, tensor<32x64xf16>) : i32 {
    %x = tt.descriptor_load %a[%0, %k] : !tt.tensordesc<128x32xf16> -> tensor<128x32xf16>
    %y = tt.descriptor_load %b[%k, %0] : !tt.tensordesc<32x64xf16> -> tensor<32x64xf16>
    %d = tt.dot %x, %before, %acc : tensor<128x32xf16> * tensor<32x64xf16> -> tensor<128x64xf32>
    scf.yield %d, %y : tensor<128x64xf32>, tensor<32x64xf16>
  } {tt.warp_specialize}
  tt.descriptor_store %c[%0, %0], %sum#0 : !tt.tensordesc<128x64xf32>, tensor<128x64xf32>
  tt.return
}
