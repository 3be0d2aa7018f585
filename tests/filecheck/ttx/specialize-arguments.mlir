// RUN: ttxform opt %s --split-input-file --ttx-specialize-arguments='values=1:8/2:4294967296/3:1' --check-each | filecheck %s

// The second value does not fit its argument, and the third is for a float.
// CHECK-LABEL: @divided
// CHECK-SAME: %[[N:[a-z0-9_]+]]: i32, %[[SHIFT:[a-z0-9_]+]]: i32
// CHECK: %[[IS:.*]] = arith.cmpi eq, %[[N]], %c8_i32
// CHECK-NOT: arith.cmpi
// CHECK: scf.if %[[IS]]
// CHECK: arith.divui %[[SHIFT]], %c8_i32
// CHECK: else
// CHECK: arith.divui %[[SHIFT]], %[[N]]
// CHECK: ttx.rare
tt.func public @divided(%out: !tt.ptr<f32>, %n: i32, %shift: i32, %value: f32) {
  %at = arith.divui %shift, %n : i32
  %to = tt.addptr %out, %at : !tt.ptr<f32>, i32
  tt.store %to, %value : !tt.ptr<f32>
  tt.return
}

// -----

// With a constant divisor, lowering takes the remainders to count up, which a negative shift would break.
// CHECK-LABEL: @wrapped
// CHECK: arith.cmpi sge
// CHECK: arith.cmpi eq
// CHECK: scf.if
tt.func public @wrapped(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32, %shift: i32 {tt.divisibility = 16 : i32}) {
  %lane = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %shifts = tt.splat %shift : i32 -> tensor<512xi32>
  %ns = tt.splat %n : i32 -> tensor<512xi32>
  %index = arith.addi %lane, %shifts : tensor<512xi32>
  %wrapped = arith.remsi %index, %ns : tensor<512xi32>
  %base = tt.splat %x : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
  %from = tt.addptr %base, %wrapped : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %to = tt.addptr %base, %lane : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
  %value = tt.load %from : tensor<512x!tt.ptr<f32>>
  tt.store %to, %value : tensor<512x!tt.ptr<f32>>
  tt.return
}

// -----

// Descriptors are counted for one copy only.
// CHECK-LABEL: @described
// CHECK-NOT: scf.if
tt.func public @described(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i64
  %ones = arith.constant dense<1.0> : tensor<32xf32>
  %descriptor = tt.make_tensor_descriptor %x, [%n], [%c1] : !tt.ptr<f32>, !tt.tensordesc<32xf32>
  tt.descriptor_store %descriptor[%c0], %ones : !tt.tensordesc<32xf32>, tensor<32xf32>
  tt.return
}

// -----

// Neither an unused argument nor one of a function that is called.
// CHECK-LABEL: @inner
// CHECK-NOT: scf.if
tt.func private @inner(%out: !tt.ptr<i32>, %n: i32) {
  tt.store %out, %n : !tt.ptr<i32>
  tt.return
}
tt.func public @outer(%out: !tt.ptr<i32>, %unused: i32, %n: i32) {
  tt.call @inner(%out, %n) : (!tt.ptr<i32>, i32) -> ()
  tt.return
}
