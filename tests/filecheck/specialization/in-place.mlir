// RUN: ttxform opt %s --strict --pipeline ttgir --target cuda:90 -o %t
// RUN: filecheck %s --input-file %t

// In a call in place, the store overwrites the tile. So that must have landed, though only the dot uses it.
// CHECK: ttg.warp_specialize
// CHECK: scf.for
// CHECK-NOT: tt.store
// CHECK: ttng.wait_barrier
// CHECK: tt.store
// CHECK: ttng.wait_barrier
// CHECK: ttng.warp_group_dot %
// CHECK: partition0
tt.func public @cleared(%a: !tt.tensordesc<128x32xf16>, %b: !tt.tensordesc<32x32xf16>, %old: !tt.ptr<f16>, %out: !tt.tensordesc<128x32xf32>, %n: i32) {
  %0 = arith.constant 0 : i32
  %32 = arith.constant 32 : i32
  %blank = arith.constant 0.0 : f16
  %zero = arith.constant dense<0.0> : tensor<128x32xf32>
  %sum = scf.for %i = %0 to %n step %32 iter_args(%acc = %zero) -> (tensor<128x32xf32>) : i32 {
    %left = tt.descriptor_load %a[%0, %i] : !tt.tensordesc<128x32xf16> -> tensor<128x32xf16>
    %corner = tt.addptr %old, %i : !tt.ptr<f16>, i32
    tt.store %corner, %blank : !tt.ptr<f16>
    %right = tt.descriptor_load %b[%i, %0] : !tt.tensordesc<32x32xf16> -> tensor<32x32xf16>
    %next = tt.dot %left, %right, %acc : tensor<128x32xf16> * tensor<32x32xf16> -> tensor<128x32xf32>
    scf.yield %next : tensor<128x32xf32>
  } {tt.warp_specialize}
  tt.descriptor_store %out[%0, %0], %sum : !tt.tensordesc<128x32xf32>, tensor<128x32xf32>
  tt.return
}
