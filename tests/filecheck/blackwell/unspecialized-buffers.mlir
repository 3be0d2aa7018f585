// Marked loops that stay whole, in forms that only IR with layouts can have.
// RUN: ttxform opt %s --split-input-file --in-triton none --tritongpu-automatic-warp-specialization --print-choices -o %t 2>&1 | filecheck %s
// RUN: filecheck %s --input-file %t --check-prefix=WHOLE
// WHOLE-NOT: ttg.warp_specialize

#rows = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#all = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#tile = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>
#tm = #ttng.tensor_memory_encoding<blockM = 64, blockN = 64, colStride = 1>
!desc = !tt.tensordesc<64x64xf16, #tile>
!tile = tensor<64x64xf16, #rows>
!shared = !ttg.memdesc<64x64xf16, #tile, #ttg.shared_memory>
!sum = !ttg.memdesc<64x64xf32, #tm, #ttng.tensor_memory, mutable>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:100"} {
  // CHECK: illegal: a dot is asynchronous already
  tt.func @asynchronous(%a: !shared, %d: !sum, %n: i32, %use: i1) {
    scf.for %i = %n to %n step %n : i32 {
      ttng.tc_gen5_mma %a, %a, %d, %use, %use {is_async} : !shared, !shared, !sum
    } {tt.warp_specialize}
    tt.return
  }

  // CHECK: illegal: a loop or branch passes on a buffer
  tt.func @carried(%a: !shared, %n: i32) {
    %last = scf.for %i = %n to %n step %n iter_args(%buffer = %a) -> !shared : i32 {
      scf.yield %buffer : !shared
    } {tt.warp_specialize}
    tt.return
  }

  // CHECK: illegal: a dot uses a buffer whose allocation is not known
  tt.func @foreign(%from: !desc, %d: !sum, %n: i32, %use: i1) {
    scf.for %i = %n to %n step %n : i32 {
      %x = tt.descriptor_load %from[%i, %i] : !desc -> !tile
      %a = ttg.local_alloc %x : (!tile) -> !shared
      ttng.tc_gen5_mma %a, %a, %d, %use, %use : !shared, !shared, !sum
    } {tt.warp_specialize}
    tt.return
  }

  // CHECK: illegal: a worker needs pointers or a mask that are loaded before the loop
  tt.func @outer_pointers(%from: !desc, %places: tensor<128x!tt.ptr<i32>, #all>, %n: i32, %use: i1) {
    %d = ttng.tmem_alloc : () -> !sum
    scf.for %i = %n to %n step %n : i32 {
      %indices = tt.load %places : tensor<128x!tt.ptr<i32>, #all>
      %row = "tt.reduce"(%indices) <{axis = 0 : i32}> ({
      ^bb0(%u: i32, %v: i32):
        %w = arith.addi %u, %v : i32
        tt.reduce.return %w : i32
      }) : (tensor<128xi32, #all>) -> i32
      %x = tt.descriptor_load %from[%row, %i] : !desc -> !tile
      %a = ttg.local_alloc %x : (!tile) -> !shared
      ttng.tc_gen5_mma %a, %a, %d, %use, %use : !shared, !shared, !sum
    } {tt.warp_specialize}
    tt.return
  }

  // CHECK: illegal: it is a while loop
  tt.func @until(%go: i1) {
    scf.while : () -> () {
      scf.condition(%go)
    } do {
      scf.yield
    } attributes {tt.warp_specialize}
    tt.return
  }
}

// -----

// CHECK: illegal: its target is not sm_100 or later
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  tt.func @hopper(%n: i32) {
    scf.for %i = %n to %n step %n : i32 {
    } {tt.warp_specialize}
    tt.return
  }
}
