// RUN: not ttxform opt %s --ttx-verify-tma 2>&1 | filecheck %s --check-prefix=ERROR
// RUN: not ttxform opt %s --pipeline ttir --target cuda:90 2>&1 | filecheck %s --check-prefix=ERROR
// RUN: ttxform opt %s --pipeline ttir --target cuda:80 | filecheck %s --check-prefix=POINTERS
// RUN: ttxform opt %s --ttx-legalize-tma --ttx-verify-tma --check-strict | filecheck %s
// RUN: ttxform opt %s --pipeline ttir --target cuda:90 --ttx-legalize-tma | filecheck %s
// RUN: ttxform opt %s --pipeline ttir --target cuda:90 -O | filecheck %s

// ERROR: error: TMA rule 'stride-alignment' is violated: the stride of dimension 0 is 21, but must be a multiple of 8 elements (16 bytes), such as 24
// ERROR: note: the op comes from model.py:12:8
// ERROR-NEXT: note: {{.*}} TMA rule 'store-overrun' is violated: {{.*}} dimension 0 needs a stride of 24
// ERROR-NEXT: note: --ttx-legalize-tma rewrites this descriptor
// ERROR-NEXT: note: `ttxform tma

// POINTERS-NOT: tensordesc

// Only the output leaves the TMA, along with the descriptor that may stand for it.
// CHECK: %[[IN:.*]] = tt.make_tensor_descriptor %{{(in|arg0)}}
// CHECK-NOT: tt.make_tensor_descriptor
// CHECK: tt.descriptor_load %[[IN]]
// CHECK-NOT: tt.descriptor_store
// CHECK: tt.store
!d = !tt.tensordesc<8x16xf16>
tt.func @copy(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %padded: i1) {
  %c0 = arith.constant 0 : i32
  %c5 = arith.constant 5 : i32
  %c16 = arith.constant 16 : i32
  %c21 = arith.constant 21 : i32
  %wide = arith.constant 24 : i64
  %tight = arith.constant 21 : i64
  %one = arith.constant 1 : i64
  %from = tt.make_tensor_descriptor %in, [%c5, %c21], [%wide, %one] : <f16>, !d
  %dense = tt.make_tensor_descriptor %out, [%c5, %c21], [%tight, %one] : <f16>, !d loc("model.py":12:8)
  %roomy = tt.make_tensor_descriptor %out, [%c5, %c21], [%wide, %one] : <f16>, !d
  %to = arith.select %padded, %roomy, %dense : !d
  scf.for %column = %c0 to %c21 step %c16 : i32 {
    %v = tt.descriptor_load %from[%c0, %column] : !d -> tensor<8x16xf16>
    tt.descriptor_store %to[%c0, %column], %v : !d, tensor<8x16xf16>
  }
  tt.return
}
