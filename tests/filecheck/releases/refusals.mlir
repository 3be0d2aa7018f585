// RUN: not ttxform opt %s --split-input-file --triton-release 3.6 2>&1 | filecheck %s --check-prefix OLD
// RUN: not ttxform opt %s --split-input-file --triton-release 3.9 2>&1 | filecheck %s --check-prefix NEW

// OLD: refusals.mlir:6:8: error: 'tt.atomic_load': Triton 3.6 cannot express this op
tt.func @newer_op(%p: !tt.ptr<i32>) {
  %0 = tt.atomic_load acquire, gpu, %p : (!tt.ptr<i32>) -> i32
  tt.return
}

// -----

// OLD: error: 'arith.addf': Triton 3.6 cannot express its 'roundingmode'
tt.func @newer_property(%x: f32) {
  %0 = arith.addf %x, %x upward : f32
  tt.return
}

// -----

// OLD: error: 'tt.load': Triton 3.6 cannot express the cache policy #ttng.cache_policy<l1 = evict_last>
tt.func @newer_policy(%p: !tt.ptr<i32>) {
  %0 = tt.load %p {cachePolicy = #ttng.cache_policy<l1 = evict_last>} : !tt.ptr<i32>
  tt.return
}

// -----

// OLD: error: 'tt.func': Triton 3.6 cannot express !ttng.tensordesc_im2col
tt.func private @newer_type(!ttng.tensordesc_im2col<8x8xf16>)

// -----

// NEW: error: 'tt.make_tensor_ptr': Triton 3.9 cannot express this op; --triton-rewrite-tensor-pointer
tt.func @block_pointer(%p: !tt.ptr<f32>, %n: i64, %i: i32) {
  %0 = tt.make_tensor_ptr %p, [%n], [%n], [%i] {order = array<i32: 0>} : <tensor<8xf32>>
  tt.return
}

// -----

// NEW: error: 'tt.func': Triton 3.9 cannot express the address space 3
tt.func private @unnamed_address_space(!tt.ptr<f32, 3>)
