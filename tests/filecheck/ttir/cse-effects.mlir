// RUN: ttxform opt %s --split-input-file --allow-unregistered-dialect --cse | filecheck %s

// CHECK-LABEL: @across_assembly
// CHECK-NEXT: tt.load
// CHECK-NEXT: tt.elementwise_inline_asm
// CHECK-NEXT: tt.load
// CHECK-NEXT: tt.extern_elementwise
// CHECK-NEXT: tt.load
// CHECK-NEXT: "my.op"
// CHECK-NEXT: "my.op"
// CHECK-NEXT: tt.load
tt.func @across_assembly(%p: !tt.ptr<i32>) -> (i32, i32, i32, i32) {
  %0 = tt.load %p : !tt.ptr<i32>
  %a = tt.elementwise_inline_asm "atom.global.add.u32 $0, [$1], 1;" {constraints = "=r,l", packed_element = 1 : i32, pure = false} %p : !tt.ptr<i32> -> i32
  %1 = tt.load %p : !tt.ptr<i32>
  %e = tt.extern_elementwise %p {libname = "", libpath = "", pure = false, symbol = "bump"} : (!tt.ptr<i32>) -> i32
  %2 = tt.load %p : !tt.ptr<i32>
  %u = "my.op"() : () -> i32
  %v = "my.op"() : () -> i32
  %3 = tt.load %p : !tt.ptr<i32>
  tt.return %0, %1, %2, %3 : i32, i32, i32, i32
}

// -----

#b = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
#s = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
!buffer = !ttg.memdesc<32xf32, #s, #ttg.shared_memory, mutable>
module attributes {"ttg.num-warps" = 1 : i32} {
  // Only a write to the same kind of memory makes a read stale.
  // CHECK-LABEL: @shared_memory
  // CHECK-NEXT: %[[A:.*]] = ttg.local_load
  // CHECK-NEXT: tt.store
  // CHECK-NEXT: ttg.local_store
  // CHECK-NEXT: %[[B:.*]] = ttg.local_load
  // CHECK-NEXT: tt.return %[[A]], %[[A]], %[[B]]
  tt.func @shared_memory(%m: !buffer, %p: !tt.ptr<f32>, %x: f32, %t: tensor<32xf32, #b>) -> (tensor<32xf32, #b>, tensor<32xf32, #b>, tensor<32xf32, #b>) {
    %0 = ttg.local_load %m : !buffer -> tensor<32xf32, #b>
    tt.store %p, %x : !tt.ptr<f32>
    %1 = ttg.local_load %m : !buffer -> tensor<32xf32, #b>
    ttg.local_store %t, %m : tensor<32xf32, #b> -> !buffer
    %2 = ttg.local_load %m : !buffer -> tensor<32xf32, #b>
    tt.return %0, %1, %2 : tensor<32xf32, #b>, tensor<32xf32, #b>, tensor<32xf32, #b>
  }
}
