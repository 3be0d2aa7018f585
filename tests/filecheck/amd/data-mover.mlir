// Descriptors on gfx1250: their padding, their copies, and how loops overlap those.
// RUN: ttxform opt %s --pipeline ttgir --target hip:gfx1250 --triton-release 3.9 --num-stages 2 | filecheck %s --check-prefixes CHECK,TWO
// RUN: ttxform opt %s --pipeline ttgir --target hip:gfx1250 --triton-release 3.9 --num-stages 3 | filecheck %s --check-prefixes CHECK,THREE
// RUN: ttxform opt %s --pipeline ttgir --target hip:gfx1250 --triton-release 3.9 --num-stages 3 | ttxform check %s - | filecheck %s --check-prefix SAME

// SAME: {{^}}same:
// CHECK-DAG: #[[A:.*]] = #ttg.padded_shared<[128:+8] {order = [1, 0], shape = [32, 32]}>
// CHECK-DAG: #[[ROW:.*]] = #ttg.padded_shared<[32:+8] {order = [1, 0], shape = [1, 32]}>
// CHECK-DAG: #[[C:.*]] = #ttg.padded_shared<[32:+4] {order = [1, 0], shape = [32, 32]}>
// CHECK: tt.make_tensor_descriptor {{.*}} <32x32xf16, #[[A]]>
// CHECK: tt.make_tensor_descriptor {{.*}} <1x32xf16, #[[ROW]]>
// CHECK: tt.make_tensor_descriptor {{.*}} <32x32xf32, #[[C]]>
// CHECK: scf.for
// TWO-NEXT: amdg.async_tdm_wait %{{.*}}, %{{.*}} {num = 0 : i32}
// THREE-NEXT: tt.dot
// TWO: amdg.async_tdm_copy_global_to_local
// TWO: amdg.async_tdm_gather
// TWO: tt.dot
// CHECK: amdg.async_tdm_wait %{{[^,]*}} {num = 0 : i32}
// CHECK-NEXT: ttg.local_store
// CHECK: amdg.async_tdm_copy_local_to_global
// CHECK-NOT: amdg.async_tdm_wait %{{[^,]*}} {num
// CHECK: scf.yield
// CHECK-NOT: tt.descriptor_
!half = tensor<32x32xf16>
!float = tensor<32x32xf32>
tt.func public @matmul(%a: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %b: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %c: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %side = arith.constant 128 : i32
  %pitch = arith.constant 128 : i64
  %one = arith.constant 1 : i64
  %zeros = arith.constant dense<0.0> : !float
  %rows = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %as = tt.make_tensor_descriptor %a, [%side, %side], [%pitch, %one] : <f16>, <32x32xf16>
  %bs = tt.make_tensor_descriptor %b, [%side, %side], [%pitch, %one] : <f16>, <1x32xf16>
  %cs = tt.make_tensor_descriptor %c, [%side, %side], [%pitch, %one] : <f32>, <32x32xf32>
  %sum = scf.for %k = %c0 to %n step %c32 iter_args(%acc = %zeros) -> !float : i32 {
    %x = tt.descriptor_load %as[%c0, %k] : !tt.tensordesc<32x32xf16> -> !half
    %y = tt.descriptor_gather %bs[%rows, %k] : (!tt.tensordesc<1x32xf16>, tensor<32xi32>, i32) -> !half
    %d = tt.dot %x, %y, %acc : !half * !half -> !float
    tt.descriptor_store %cs[%c0, %k], %d : !tt.tensordesc<32x32xf32>, !float
    scf.yield %d : !float
  }
  tt.return
}
