// RUN: ttxform opt %s --tritongpu-pipeline --verify-each | filecheck %s

#blocked = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#swizzled = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 32}>
#plain = #ttg.nvmma_shared<{swizzlingByteWidth = 0, transposed = false, elementBitWidth = 32}>
!tile = tensor<32x32xf32, #blocked>
!desc = !tt.tensordesc<32x32xf32, #swizzled>
!other = !tt.tensordesc<32x32xf32, #plain>

module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
// Each store waits for its buffer. All are complete after the loop.
// CHECK-LABEL: @deferred(
// CHECK: %[[BUFFER:.*]] = ttg.local_alloc
// CHECK-NEXT: scf.for
// CHECK-NEXT: ttng.async_tma_store_wait {pendings = 0 : i32, read_only}
// CHECK-NEXT: ttg.local_store
// CHECK-NEXT: ttng.fence_async_shared
// CHECK-NEXT: ttng.async_tma_copy_local_to_global {{.*}} %[[BUFFER]]
// CHECK-NEXT: }
// CHECK-NEXT: ttng.async_tma_store_wait {pendings = 0 : i32}
// CHECK-NEXT: ttg.local_dealloc %[[BUFFER]]
tt.func @deferred(%d: !desc, %e: !other, %p: !tt.ptr<f32>, %x: !tile, %n: i32, %c: i1) {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %one = arith.constant 1 : i64
  %pitch = arith.constant 32 : i64
  scf.for %k = %c0 to %n step %c32 : i32 {
    tt.descriptor_store %d[%k, %c0], %x : !desc, !tile
  }
  tt.return
}

// Stores share a buffer only if their encodings agree.
// CHECK-LABEL: @two_encodings(
// CHECK-COUNT-2: ttg.local_alloc
// CHECK-NEXT: scf.for
tt.func @two_encodings(%d: !desc, %e: !other, %p: !tt.ptr<f32>, %x: !tile, %n: i32, %c: i1) {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %one = arith.constant 1 : i64
  %pitch = arith.constant 32 : i64
  scf.for %k = %c0 to %n step %c32 : i32 {
    tt.descriptor_store %d[%k, %c0], %x : !desc, !tile
    tt.descriptor_store %d[%k, %c32], %x : !desc, !tile
    tt.descriptor_store %e[%k, %c0], %x : !other, !tile
  }
  tt.return
}

// The loop asks not to be pipelined.
// CHECK-LABEL: @one_stage(
// CHECK-NOT: ttg.local_alloc
// CHECK: tt.descriptor_store
tt.func @one_stage(%d: !desc, %e: !other, %p: !tt.ptr<f32>, %x: !tile, %n: i32, %c: i1) {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %one = arith.constant 1 : i64
  %pitch = arith.constant 32 : i64
  scf.for %k = %c0 to %n step %c32 : i32 {
    tt.descriptor_store %d[%k, %c0], %x : !desc, !tile
  } {tt.num_stages = 1 : i32}
  tt.return
}

// The next trip may load what this one stores.
// CHECK-LABEL: @read_back(
// CHECK-NOT: ttg.local_alloc
// CHECK: tt.descriptor_store
tt.func @read_back(%d: !desc, %e: !other, %p: !tt.ptr<f32>, %x: !tile, %n: i32, %c: i1) {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %one = arith.constant 1 : i64
  %pitch = arith.constant 32 : i64
  scf.for %k = %c0 to %n step %c32 : i32 {
    %y = tt.descriptor_load %d[%k, %c32] : !desc -> !tile
    tt.descriptor_store %d[%k, %c0], %y : !desc, !tile
  }
  tt.return
}

// A barrier promises other threads that the store is done.
// CHECK-LABEL: @barrier(
// CHECK-NOT: ttg.local_alloc
// CHECK: tt.descriptor_store
tt.func @barrier(%d: !desc, %e: !other, %p: !tt.ptr<f32>, %x: !tile, %n: i32, %c: i1) {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %one = arith.constant 1 : i64
  %pitch = arith.constant 32 : i64
  scf.for %k = %c0 to %n step %c32 : i32 {
    tt.descriptor_store %d[%k, %c0], %x : !desc, !tile
    ttg.barrier all
  }
  tt.return
}

// So does an atomic that releases.
// CHECK-LABEL: @release(
// CHECK-NOT: ttg.local_alloc
// CHECK: tt.descriptor_store
tt.func @release(%d: !desc, %e: !other, %p: !tt.ptr<f32>, %x: !tile, %n: i32, %c: i1) {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %one = arith.constant 1 : i64
  %pitch = arith.constant 32 : i64
  scf.for %k = %c0 to %n step %c32 : i32 {
    tt.descriptor_store %d[%k, %c0], %x : !desc, !tile
    %f = arith.sitofp %k : i32 to f32
    %old = tt.atomic_rmw fadd, release, gpu, %p, %f : (!tt.ptr<f32>, f32) -> f32
  }
  tt.return
}

// Two stores in flight would land in any order.
// CHECK-LABEL: @same_tile(
// CHECK-NOT: ttg.local_alloc
// CHECK: tt.descriptor_store
tt.func @same_tile(%d: !desc, %e: !other, %p: !tt.ptr<f32>, %x: !tile, %n: i32, %c: i1) {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %one = arith.constant 1 : i64
  %pitch = arith.constant 32 : i64
  scf.for %k = %c0 to %n step %c32 : i32 {
    tt.descriptor_store %d[%c0, %c0], %x : !desc, !tile
  }
  tt.return
}

// Two tensor maps take turns.
// CHECK-LABEL: @made_for_each_store(
// CHECK: ttg.global_scratch_alloc {{.*}} nbytes = 256
// CHECK: scf.for
// CHECK-NOT: async_tma_store_wait
// CHECK: ttng.tensormap_create
tt.func @made_for_each_store(%d: !desc, %e: !other, %p: !tt.ptr<f32>, %x: !tile, %n: i32, %c: i1) {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %one = arith.constant 1 : i64
  %pitch = arith.constant 32 : i64
  scf.for %k = %c0 to %n step %c32 : i32 {
    %m = tt.make_tensor_descriptor %p, [%k, %c32], [%pitch, %one] : <f32>, <32x32xf32, #swizzled>
    tt.descriptor_store %m[%k, %c0], %x : !desc, !tile
  }
  tt.return
}

// A store of two trips ago may still be reading the map.
// CHECK-LABEL: @made_more_often_than_stored(
// CHECK: scf.for
// CHECK: ttng.async_tma_store_wait
// CHECK: ttng.tensormap_create
tt.func @made_more_often_than_stored(%d: !desc, %e: !other, %p: !tt.ptr<f32>, %x: !tile, %n: i32, %c: i1) {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %one = arith.constant 1 : i64
  %pitch = arith.constant 32 : i64
  scf.for %k = %c0 to %n step %c32 : i32 {
    %m = tt.make_tensor_descriptor %p, [%k, %c32], [%pitch, %one] : <f32>, <32x32xf32, #swizzled>
    scf.if %c {
      tt.descriptor_store %m[%k, %c0], %x : !desc, !tile
    }
  }
  tt.return
}
}
