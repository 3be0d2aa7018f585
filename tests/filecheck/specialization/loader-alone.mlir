// RUN: ttxform opt %s --strict --pipeline ttgir --target cuda:90 -O --any-warps -o %t
// RUN: filecheck %s --input-file %t
// RUN: ttxform check %s %t | filecheck %s --check-prefix=SAME

// SAME: {{^}}same:

// 64 rows cannot be halved. With 80 registers for each of 8 warps, three programs share an SM.
// CHECK: ttg.maxnreg = 80
// CHECK: ttg.warp_specialize({{.*}}) attributes {requestedRegisters = array<i32: 24, 24>}
// CHECK: ttng.warp_group_dot {{.*}} -> tensor<64x64xf32
// CHECK: partition0
// CHECK-NOT: ttng.warp_group_dot
tt.func public @chained(%q: !tt.tensordesc<64x64xf16>, %k: !tt.tensordesc<64x64xf16>, %v: !tt.tensordesc<64x64xf16>, %out: !tt.tensordesc<64x64xf32>, %n: i32) {
  %0 = arith.constant 0 : i32
  %64 = arith.constant 64 : i32
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %loaded = tt.descriptor_load %q[%0, %0] : !tt.tensordesc<64x64xf16> -> tensor<64x64xf16>
  %query = arith.addf %loaded, %loaded : tensor<64x64xf16>
  %sum = scf.for %i = %0 to %n step %64 iter_args(%acc = %zero) -> (tensor<64x64xf32>) : i32 {
    %keys = tt.descriptor_load %k[%0, %i] : !tt.tensordesc<64x64xf16> -> tensor<64x64xf16>
    %scores = tt.dot %query, %keys, %zero : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
    %positive = arith.maxnumf %scores, %zero : tensor<64x64xf32>
    %weights = arith.truncf %positive : tensor<64x64xf32> to tensor<64x64xf16>
    %values = tt.descriptor_load %v[%i, %0] : !tt.tensordesc<64x64xf16> -> tensor<64x64xf16>
    %next = tt.dot %weights, %values, %acc : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
    scf.yield %next : tensor<64x64xf32>
  }
  tt.descriptor_store %out[%0, %0], %sum : !tt.tensordesc<64x64xf32>, tensor<64x64xf32>
  tt.return
}
