// RUN: ttxform opt %s --split-input-file --triton-rewrite-tensor-descriptor-to-pointer --check-strict | filecheck %s

!d = !tt.tensordesc<4x8xf32>

// Blocks hang over both edges. The descriptor travels through a select, a loop and a call.
// CHECK-LABEL: tt.func private @read
// CHECK-SAME: (%arg0: !tt.ptr<f32>, %arg1: i64, %arg2: i64, %arg3: i64, %arg4: i64, %arg5: i1, %arg6: i1, %arg7: i32 {tt.divisibility = 2 : i32})
// CHECK: %[[FILL:.*]] = arith.select %arg5
// CHECK: tt.load %{{.*}}, %{{.*}}, %[[FILL]] {my.tag}
// CHECK-NEXT: scf.if %arg6
// CHECK-LABEL: @copy
// CHECK: :7 = scf.if
// CHECK: :7 = scf.for
// CHECK: tt.store
// CHECK-NOT: tensordesc
tt.func private @read(%d: !d, %row: i32 {tt.divisibility = 2 : i32}) -> tensor<4x8xf32> {
  %c8 = arith.constant 8 : i32
  %0 = tt.descriptor_load %d[%row, %c8] {my.tag} : !d -> tensor<4x8xf32>
  tt.return %0 : tensor<4x8xf32>
}
tt.func @copy(%a: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %b: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %c: i1) {
  %before = arith.constant -2 : i32
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %c9 = arith.constant 9 : i32
  %c12 = arith.constant 12 : i32
  %pitch = arith.constant 16 : i64
  %one = arith.constant 1 : i64
  %zeros = tt.make_tensor_descriptor %a, [%c9, %c12], [%pitch, %one] : <f32>, <4x8xf32>
  %nans = tt.make_tensor_descriptor %b, [%c4, %c12], [%pitch, %one] {padding = 2 : i32} : <f32>, <4x8xf32>
  %to = tt.make_tensor_descriptor %out, [%c9, %c12], [%pitch, %one] : <f32>, <4x8xf32>
  %first = arith.select %c, %zeros, %nans : !d
  %last = scf.for %i = %before to %c9 step %c4 iter_args(%d = %first) -> !d : i32 {
    %v = tt.call @read(%d, %i) : (!d, i32) -> tensor<4x8xf32>
    tt.descriptor_store %to[%i, %c0], %v : !d, tensor<4x8xf32>
    scf.yield %nans : !d
  }
  tt.return
}

// -----

// CHECK-LABEL: @rows_and_reductions
// CHECK: tt.load
// CHECK: tt.store
// CHECK: tt.atomic_rmw umin, release, gpu
// CHECK: tt.load {{.*}} : tensor<8x!tt.ptr<i32>>
tt.func @rows_and_reductions(%a: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %b: !tt.ptr<i32> {tt.divisibility = 16 : i32}) -> tensor<8xi32> {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %c8 = arith.constant 8 : i32
  %pitch = arith.constant 8 : i64
  %one = arith.constant 1 : i64
  %from = arith.constant dense<[7, -1, 3, 3, 9, 0, 1, 2]> : tensor<8xi32>
  %to = tt.make_range {start = 2 : i32, end = 10 : i32} : tensor<8xi32>
  %rows = tt.make_tensor_descriptor %a, [%c8, %c8], [%pitch, %one] : <i32>, <1x8xsi32>
  %block = tt.make_tensor_descriptor %b, [%c8, %c8], [%pitch, %one] : <i32>, <8x8xui32>
  %v = tt.descriptor_gather %rows[%from, %c4] : (!tt.tensordesc<1x8xsi32>, tensor<8xi32>, i32) -> tensor<8x8xi32>
  tt.descriptor_scatter %rows[%to, %c0], %v : !tt.tensordesc<1x8xsi32>, tensor<8xi32>, i32, tensor<8x8xi32>
  tt.descriptor_reduce min, %block[%c4, %c0], %v : !tt.tensordesc<8x8xui32>, tensor<8x8xi32>
  %line = tt.descriptor_load %rows[%c4, %c4] : !tt.tensordesc<1x8xsi32> -> tensor<8xi32>
  tt.return %line : tensor<8xi32>
}

// -----

#b = #ttg.blocked<{sizePerThread = [1, 1, 2], threadsPerWarp = [2, 4, 4], warpsPerCTA = [1, 1, 1], order = [2, 1, 0]}>
module attributes {"ttg.num-warps" = 1 : i32} {
  // CHECK-LABEL: @with_layouts
  // CHECK: tt.expand_dims
  // CHECK: tt.load {{.*}} : tensor<2x4x8x!tt.ptr<f16>, #blocked>
  tt.func @with_layouts(%a: !tt.ptr<f16> {tt.divisibility = 16 : i32}) -> tensor<2x4x8xf16, #b> {
    %c0 = arith.constant 0 : i32
    %c2 = arith.constant 2 : i32
    %c3 = arith.constant 3 : i32
    %plane = arith.constant 32 : i64
    %pitch = arith.constant 8 : i64
    %one = arith.constant 1 : i64
    %d = tt.make_tensor_descriptor %a, [%c3, %c3, %c3], [%plane, %pitch, %one] : <f16>, <2x4x8xf16>
    %0 = tt.descriptor_load %d[%c2, %c0, %c0] : !tt.tensordesc<2x4x8xf16> -> tensor<2x4x8xf16, #b>
    tt.return %0 : tensor<2x4x8xf16, #b>
  }
}
