// RUN: ttxform opt %s --split-input-file --canonicalize | filecheck %s

#one = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#two = #ttg.blocked<{sizePerThread = [2], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#rows = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 8]}>
#operand = #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 2}>
!one = tensor<256xi32, #one>
!two = tensor<256xi32, #two>
module attributes {"ttg.num-warps" = 4 : i32} {
  // CHECK-LABEL: @sole_user_of_a_permutation
  // CHECK-NEXT: tt.cat
  // CHECK-NEXT: tt.reshape
  // CHECK-NEXT: tt.return
  tt.func @sole_user_of_a_permutation(%x: tensor<128xi32, #one>, %y: tensor<128x2xi32, #rows>) -> (!two, !two) {
    %cat = tt.cat %x, %x : tensor<128xi32, #one> -> !one
    %0 = ttg.convert_layout %cat : !one -> !two
    %flat = tt.reshape %y allow_reorder : tensor<128x2xi32, #rows> -> !one
    %1 = ttg.convert_layout %flat : !one -> !two
    tt.return %0, %1 : !two, !two
  }

  // A second copy would hold the elements in another order than the first.
  // CHECK-LABEL: @shared_permutation
  // CHECK-NEXT: tt.cat
  // CHECK-NEXT: ttg.convert_layout
  // CHECK-NEXT: tt.reshape
  // CHECK-NEXT: ttg.convert_layout
  tt.func @shared_permutation(%x: tensor<128xi32, #one>, %y: tensor<128x2xi32, #rows>) -> (!one, !two, !one, !two) {
    %cat = tt.cat %x, %x : tensor<128xi32, #one> -> !one
    %0 = ttg.convert_layout %cat : !one -> !two
    %flat = tt.reshape %y allow_reorder : tensor<128x2xi32, #rows> -> !one
    %1 = ttg.convert_layout %flat : !one -> !two
    tt.return %cat, %0, %flat, %1 : !one, !two, !one, !two
  }

  // CHECK-LABEL: @accumulator_to_operand
  // CHECK-NEXT: tt.splat
  // CHECK-NEXT: ttg.convert_layout
  tt.func @accumulator_to_operand(%x: f16) -> tensor<64x16xf16, #operand> {
    %0 = tt.splat %x : f16 -> tensor<64x16xf16, #mma>
    %1 = ttg.convert_layout %0 : tensor<64x16xf16, #mma> -> tensor<64x16xf16, #operand>
    tt.return %1 : tensor<64x16xf16, #operand>
  }

  // CHECK-LABEL: @partitions
  // CHECK-NEXT: ttg.warp_specialize(%arg0)
  // CHECK: ttg.warp_yield %arg2 :
  // CHECK: partition0(%[[P:.*]]: !tt.ptr<i32>) num_warps(1)
  // CHECK-NEXT: tt.load %[[P]]
  // CHECK-NEXT: tt.store %[[P]]
  tt.func @partitions(%p: !tt.ptr<i32>, %x: i32, %y: i32) -> i32 {
    %r:2 = ttg.warp_specialize(%x, %p, %p)
    default {
      ttg.warp_yield %x, %y : i32, i32
    }
    partition0(%unused: i32, %a: !tt.ptr<i32>, %b: !tt.ptr<i32>) num_warps(1) {
      %0 = tt.load %a : !tt.ptr<i32>
      tt.store %b, %0 : !tt.ptr<i32>
      ttg.warp_return
    } : (i32, !tt.ptr<i32>, !tt.ptr<i32>) -> (i32, i32)
    tt.return %r#1 : i32
  }

  // CHECK-LABEL: @unreceived
  // CHECK-NEXT: scf.execute_region no_inline {
  // CHECK: ttg.warp_specialize()
  tt.func @unreceived(%p: !tt.ptr<i32>, %x: i32) {
    %r = scf.execute_region -> i32 no_inline {
      tt.store %p, %x : !tt.ptr<i32>
      scf.yield %x : i32
    }
    ttg.warp_specialize(%x)
    default {
      tt.store %p, %x : !tt.ptr<i32>
      ttg.warp_yield
    } : (i32) -> ()
    tt.return
  }
}

// -----

#shared = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
#turned = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0, 1]}>
#smem = #ttg.shared_memory
!whole = !ttg.memdesc<32x32xf16, #shared, #smem>
!half = !ttg.memdesc<16x32xf16, #shared, #smem, 32x32>
!corner = !ttg.memdesc<8x16xf16, #shared, #smem, 32x32>
// CHECK-LABEL: @buffer_views
// CHECK-NEXT: ttg.memdesc_subslice %arg0[24, 16]
// CHECK-NEXT: tt.return
tt.func @buffer_views(%buffer: !whole) -> !corner {
  %0 = ttg.memdesc_trans %buffer {order = array<i32: 1, 0>} : !whole -> !ttg.memdesc<32x32xf16, #turned, #smem>
  %1 = ttg.memdesc_trans %0 {order = array<i32: 1, 0>} : !ttg.memdesc<32x32xf16, #turned, #smem> -> !whole
  %2 = ttg.memdesc_reinterpret %1 : !whole -> !whole
  %3 = ttg.memdesc_subslice %2[16, 0] : !whole -> !half
  %4 = ttg.memdesc_subslice %3[8, 16] : !half -> !corner
  tt.return %4 : !corner
}

// -----

#rows = #ttg.blocked<{sizePerThread = [1, 64], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [0, 1]}>
#rows_again = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [1, 0]}>
#columns = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
!barrier = !ttg.memdesc<1xi64, #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>, #ttg.shared_memory, mutable>
!tile = !ttg.memdesc<128x64xf32, #ttng.tensor_memory_encoding<blockM = 128, blockN = 64, colStride = 1>, #ttng.tensor_memory, mutable>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:100"} {
  // CHECK-LABEL: @false_predicates
  // CHECK-NEXT: arith.constant false
  // CHECK-NEXT: ttng.wait_barrier %arg0, %arg1, %arg2
  // CHECK-NEXT: ttng.tmem_store
  // CHECK-NEXT: tt.return
  tt.func @false_predicates(%barrier: !barrier, %phase: i32, %p: i1, %x: tensor<128x64xf32, #rows>, %tile: !tile) -> !ttg.async.token {
    %false = arith.constant false
    ttng.barrier_expect %barrier, 16, %false : !barrier
    ttng.wait_barrier %barrier, %phase, %false : !barrier
    ttng.wait_barrier %barrier, %phase, %p : !barrier
    ttng.tmem_store %x, %tile, %false : tensor<128x64xf32, #rows> -> !tile
    %token = ttng.tmem_store %x, %tile[], %false : tensor<128x64xf32, #rows> -> !tile
    tt.return %token : !ttg.async.token
  }

  // CHECK-LABEL: @tensor_memory_stores
  // CHECK-NEXT: ttng.tmem_store %arg0
  // CHECK-NEXT: ttg.convert_layout %arg1
  tt.func @tensor_memory_stores(%x: tensor<128x64xf32, #rows_again>, %y: tensor<128x64xf32, #columns>, %tile: !tile, %p: i1) {
    %0 = ttg.convert_layout %x : tensor<128x64xf32, #rows_again> -> tensor<128x64xf32, #rows>
    ttng.tmem_store %0, %tile, %p : tensor<128x64xf32, #rows> -> !tile
    %1 = ttg.convert_layout %y : tensor<128x64xf32, #columns> -> tensor<128x64xf32, #rows>
    ttng.tmem_store %1, %tile, %p : tensor<128x64xf32, #rows> -> !tile
    tt.return
  }
}

// -----

#blocked = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [8, 8], warpsPerCTA = [1, 1], order = [1, 0]}>
!tile = tensor<16x16xf32, #blocked>
module attributes {"ttg.num-warps" = 1 : i32, "ttg.threads-per-warp" = 64 : i32} {
  // CHECK-LABEL: @slices_of_a_concat
  // CHECK: %[[ACROSS:.*]] = amdg.extract_slice %{{.*}} [8, 0]
  // CHECK-NEXT: tt.return %arg2, %[[ACROSS]], %arg0
  tt.func @slices_of_a_concat(%a: !tile, %b: !tile, %c: !tile, %d: !tile) -> (!tile, !tile, !tile) {
    %all = amdg.concat %a, %b, %c, %d : !tile, !tile, !tile, !tile -> tensor<32x32xf32, #blocked>
    %0 = amdg.extract_slice %all [16, 0] : tensor<32x32xf32, #blocked> to !tile
    %1 = amdg.extract_slice %all [8, 0] : tensor<32x32xf32, #blocked> to !tile
    %2 = amdg.concat %a : !tile -> !tile
    tt.return %0, %1, %2 : !tile, !tile, !tile
  }
}
