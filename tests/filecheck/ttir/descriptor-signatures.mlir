// RUN: not ttxform opt %s --split-input-file --triton-rewrite-tensor-descriptor-to-pointer --strip-locations 2>&1 | filecheck %s

// CHECK: error: no atomic on pointers does the descriptor reduction 'max' on f16
tt.func @float_maximum(%d: !tt.tensordesc<8xf16>, %i: i32, %v: tensor<8xf16>) {
  tt.descriptor_reduce max, %d[%i], %v : !tt.tensordesc<8xf16>, tensor<8xf16>
  tt.return
}

// -----

// CHECK: @elsewhere(!tt.ptr<i8>, i64, i64, i1, i1) -> (!tt.ptr<i8>, i64, i64, i1, i1)
// CHECK: @kernel(%arg0: !tt.ptr<i8> {my.tag}, %arg1: i64, %arg2: i64, %arg3: i1, %arg4: i1, %arg5: i32 {tt.divisibility = 16 : i32})
// CHECK-SAME: -> (!tt.ptr<i8>, i64, i64, i1, i1, i32 {my.tag})
// CHECK: %[[R:.*]]:5 = tt.call @elsewhere(%arg0, %arg1, %arg2, %arg3, %arg4)
// CHECK: cf.br ^bb1(%[[R]]#0, %[[R]]#1, %[[R]]#2, %[[R]]#3, %[[R]]#4 :
tt.func private @elsewhere(!tt.tensordesc<16xui8>) -> !tt.tensordesc<16xui8>
tt.func @kernel(%d: !tt.tensordesc<16xui8> {my.tag}, %n: i32 {tt.divisibility = 16 : i32}) -> (!tt.tensordesc<16xui8>, i32 {my.tag}) {
  %0 = tt.call @elsewhere(%d) : (!tt.tensordesc<16xui8>) -> !tt.tensordesc<16xui8>
  cf.br ^end(%0 : !tt.tensordesc<16xui8>)
^end(%e: !tt.tensordesc<16xui8>):
  tt.return %e, %n : !tt.tensordesc<16xui8>, i32
}
