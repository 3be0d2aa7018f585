// RUN: ttxform opt %s --strict --pipeline ttgir --target cuda:90 -o %t
// RUN: filecheck %s --input-file %t
// RUN: ttxform check %s %t | filecheck %s --check-prefix=SAME

// SAME: {{^}}same:

// The queries, which no trip changes, are read from shared memory: ptxas may overwrite them in registers.
// The second dot of each trip runs under the next trip's arithmetic. A loop of no trips waits for nothing.
// CHECK: ttg.warp_specialize
// CHECK: scf.if
// CHECK: ttng.warp_group_dot
// CHECK: scf.for
// CHECK: %[[FIRST:.*]] = ttng.warp_group_dot {{.*}} : !ttg.memdesc<64x32xf16
// CHECK: %[[SECOND:.*]] = ttng.warp_group_dot
// CHECK: ttng.warp_group_dot_wait %[[FIRST]], %{{.*}} {pendings = 1
// CHECK: ttng.arrive_barrier
// CHECK: arith.maxnumf
// CHECK: ttng.warp_group_dot_wait %[[SECOND]] {pendings = 0
// CHECK: ttng.arrive_barrier
// CHECK: arith.truncf
// CHECK: scf.yield
// CHECK: ttng.warp_group_dot
// CHECK: } else {
// CHECK-NEXT: scf.yield
tt.func public @chained(%q: !tt.tensordesc<128x32xf16>, %k: !tt.tensordesc<32x32xf16>, %v: !tt.tensordesc<32x32xf16>, %out: !tt.tensordesc<128x32xf32>, %n: i32) {
  %0 = arith.constant 0 : i32
  %32 = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : tensor<128x32xf32>
  %loaded = tt.descriptor_load %q[%0, %0] : !tt.tensordesc<128x32xf16> -> tensor<128x32xf16>
  %query = arith.addf %loaded, %loaded : tensor<128x32xf16>
  %sum = scf.for %i = %0 to %n step %32 iter_args(%acc = %zero) -> (tensor<128x32xf32>) : i32 {
    %keys = tt.descriptor_load %k[%0, %i] : !tt.tensordesc<32x32xf16> -> tensor<32x32xf16>
    %scores = tt.dot %query, %keys, %zero : tensor<128x32xf16> * tensor<32x32xf16> -> tensor<128x32xf32>
    %positive = arith.maxnumf %scores, %zero : tensor<128x32xf32>
    %weights = arith.truncf %positive : tensor<128x32xf32> to tensor<128x32xf16>
    %values = tt.descriptor_load %v[%i, %0] : !tt.tensordesc<32x32xf16> -> tensor<32x32xf16>
    %next = tt.dot %weights, %values, %acc : tensor<128x32xf16> * tensor<32x32xf16> -> tensor<128x32xf32>
    scf.yield %next : tensor<128x32xf32>
  } {tt.warp_specialize}
  tt.descriptor_store %out[%0, %0], %sum : !tt.tensordesc<128x32xf32>, tensor<128x32xf32>
  tt.return
}
