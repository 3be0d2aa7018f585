// RUN: ttxform opt %s --strict --pipeline ttgir --target cuda:90 -o %t
// RUN: filecheck %s --input-file %t
// RUN: ttxform check %s %t | filecheck %s --check-prefix=SAME

// SAME: {{^}}same:

// Threads read A from its slot, so a fence precedes the release. Before the wait, it would crash ptxas 12.
// CHECK: ttg.warp_specialize
// CHECK: ttng.warp_group_dot %
// CHECK-NOT: ttng.fence_async_shared
// CHECK: ttng.warp_group_dot_wait
// CHECK-NEXT: ttng.fence_async_shared
// CHECK-NEXT: ttng.arrive_barrier
tt.func public @scaled(%a: !tt.tensordesc<128x32xf16>, %b: !tt.tensordesc<32x32xf16>, %out: !tt.tensordesc<128x32xf32>, %n: i32) {
  %0 = arith.constant 0 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : tensor<128x32xf32>
  %sum = scf.for %i = %0 to %n step %32 iter_args(%acc = %zero) -> (tensor<128x32xf32>) : i32 {
    %left = tt.descriptor_load %a[%0, %i] : !tt.tensordesc<128x32xf16> -> tensor<128x32xf16>
    %right = tt.descriptor_load %b[%i, %0] : !tt.tensordesc<32x32xf16> -> tensor<32x32xf16>
    %twice = arith.addf %left, %left : tensor<128x32xf16>
    %next = tt.dot %twice, %right, %acc : tensor<128x32xf16> * tensor<32x32xf16> -> tensor<128x32xf32>
    scf.yield %next : tensor<128x32xf32>
  } {tt.warp_specialize}
  tt.descriptor_store %out[%0, %0], %sum : !tt.tensordesc<128x32xf32>, tensor<128x32xf32>
  tt.return
}
