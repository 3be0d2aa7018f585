// RUN: ttxform opt %s --ttx-legalize-tma --ttx-verify-tma=report=true 2>&1 | filecheck %s
// RUN: ttxform opt %s --ttx-legalize-tma=assert-unknown | filecheck %s --check-prefix=ASSERT
// RUN: ttxform opt %s --ttx-legalize-tma="rewrite-unknown assert-unknown" | filecheck %s --check-prefix=REWRITE

// CHECK: TMA rule 'base-alignment' is unknown: the base address must be a multiple of 16 bytes
// CHECK: TMA rule 'stride-alignment' is unknown: the stride of dimension 0 ('pitch') must be a multiple of 4 elements
// The carried offset stays aligned, through the call too.
// CHECK: TMA rule 'offset-alignment' is proven
// CHECK: TMA rule 'offset-alignment' is unknown
// CHECK: tt.make_tensor_descriptor
// CHECK-NOT: tt.assert

// ASSERT: %[[ADDRESS:.*]] = tt.ptr_to_int %base
// ASSERT: %[[LOW:.*]] = arith.andi %[[ADDRESS]], %c15_i64
// ASSERT: %[[OK:.*]] = arith.cmpi eq, %[[LOW]], %c0_i64
// ASSERT: tt.assert %[[OK]], "TMA: the base address must be a multiple of 16 bytes"
// ASSERT: arith.andi %pitch, %c3_i64
// ASSERT: tt.assert {{.*}} must be a multiple of 4 elements
// ASSERT: arith.cmpi sle, %pitch, %c274877906943_i64
// ASSERT: tt.assert
// ASSERT-NEXT: tt.make_tensor_descriptor
// ASSERT-NOT: tt.assert
// ASSERT: tt.descriptor_load
// ASSERT: tt.assert {{.*}} the offset in dimension 1
// ASSERT-NEXT: tt.descriptor_store

// The host's descriptor must stay, so it gets the assertion.
// REWRITE-NOT: {{tt.make_tensor_descriptor|tt.assert}}
// REWRITE: tt.load
// REWRITE: tt.assert {{.*}} the offset in dimension 1
// REWRITE-NEXT: tt.descriptor_store
!d = !tt.tensordesc<8x16xf32>
tt.func @kernel(%base: !tt.ptr<f32>, %pitch: i64 loc("pitch"), %host: !d, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c12 = arith.constant 12 : i32
  %one = arith.constant 1 : i64
  %made = tt.make_tensor_descriptor %base, [%c12, %c12], [%pitch, %one] : <f32>, !d
  %end = scf.for %i = %c0 to %n step %c1 iter_args(%column = %c0) -> i32 : i32 {
    tt.call @move(%made, %host, %column, %i) : (!d, !d, i32, i32) -> () loc("kernel.py":9:4)
    %next = arith.addi %column, %c12 : i32
    scf.yield %next : i32
  }
  tt.return
}
tt.func private @move(%from: !d, %to: !d, %column: i32, %i: i32) {
  %v = tt.descriptor_load %from[%i, %column] : !d -> tensor<8x16xf32>
  tt.descriptor_store %to[%column, %i], %v : !d, tensor<8x16xf32>
  tt.return
}
