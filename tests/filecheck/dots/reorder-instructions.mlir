// RUN: ttxform opt %s --split-input-file --tritongpu-reorder-instructions --check-strict | filecheck %s

#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#cols = #ttg.blocked<{sizePerThread = [4, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
#sync = #ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 8]}>
#sync_a = #ttg.dot_op<{opIdx = 0, parent = #sync, kWidth = 2}>
#sync_b = #ttg.dot_op<{opIdx = 1, parent = #sync, kWidth = 2}>
#tiled = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>
#smem = #ttg.shared_memory
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:80"} {
  // CHECK-LABEL: @load_sinks
  // CHECK: scf.for
  // CHECK-NEXT: ttg.local_load
  tt.func @load_sinks(%x: tensor<64x64xf16, #rows>, %y: tensor<64x64xf16, #rows>) -> tensor<64x64xf16, #rows> {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %buffer = ttg.local_alloc %x : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    %other = ttg.local_alloc : () -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    %v = ttg.local_load %buffer : !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> -> tensor<64x64xf16, #rows>
    %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %y) -> (tensor<64x64xf16, #rows>) : i32 {
      %next = arith.addf %sum, %v : tensor<64x64xf16, #rows>
      ttg.local_store %next, %other : tensor<64x64xf16, #rows> -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
      scf.yield %next : tensor<64x64xf16, #rows>
    }
    tt.return %r : tensor<64x64xf16, #rows>
  }

  // CHECK-LABEL: @written_in_the_loop
  // CHECK: ttg.local_load
  // CHECK: scf.for
  tt.func @written_in_the_loop(%x: tensor<64x64xf16, #rows>, %y: tensor<64x64xf16, #rows>) -> tensor<64x64xf16, #rows> {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %buffer = ttg.local_alloc %x : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    %other = ttg.local_alloc : () -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    %v = ttg.local_load %buffer : !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> -> tensor<64x64xf16, #rows>
    %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %y) -> (tensor<64x64xf16, #rows>) : i32 {
      %next = arith.addf %sum, %v : tensor<64x64xf16, #rows>
      ttg.local_store %next, %buffer : tensor<64x64xf16, #rows> -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
      scf.yield %next : tensor<64x64xf16, #rows>
    }
    tt.return %r : tensor<64x64xf16, #rows>
  }

  // CHECK-LABEL: @written_before_the_loop
  // CHECK: ttg.local_load
  // CHECK: scf.for
  tt.func @written_before_the_loop(%x: tensor<64x64xf16, #rows>, %y: tensor<64x64xf16, #rows>) -> tensor<64x64xf16, #rows> {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %buffer = ttg.local_alloc %x : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    %other = ttg.local_alloc : () -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    %v = ttg.local_load %buffer : !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> -> tensor<64x64xf16, #rows>
    ttg.local_store %y, %buffer : tensor<64x64xf16, #rows> -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %y) -> (tensor<64x64xf16, #rows>) : i32 {
      %next = arith.addf %sum, %v : tensor<64x64xf16, #rows>
      scf.yield %next : tensor<64x64xf16, #rows>
    }
    tt.return %r : tensor<64x64xf16, #rows>
  }

  // CHECK-LABEL: @barrier_before_the_loop
  // CHECK: ttg.local_load
  // CHECK: scf.for
  tt.func @barrier_before_the_loop(%x: tensor<64x64xf16, #rows>, %y: tensor<64x64xf16, #rows>) -> tensor<64x64xf16, #rows> {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %buffer = ttg.local_alloc %x : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    %other = ttg.local_alloc : () -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    %v = ttg.local_load %buffer : !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> -> tensor<64x64xf16, #rows>
    ttg.barrier local
    %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %y) -> (tensor<64x64xf16, #rows>) : i32 {
      %next = arith.addf %sum, %v : tensor<64x64xf16, #rows>
      scf.yield %next : tensor<64x64xf16, #rows>
    }
    tt.return %r : tensor<64x64xf16, #rows>
  }

  // CHECK-LABEL: @freed_before_the_loop
  // CHECK: ttg.local_load
  // CHECK: scf.for
  tt.func @freed_before_the_loop(%x: tensor<64x64xf16, #rows>, %y: tensor<64x64xf16, #rows>) -> tensor<64x64xf16, #rows> {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %buffer = ttg.local_alloc %x : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    %other = ttg.local_alloc : () -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    %v = ttg.local_load %buffer : !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> -> tensor<64x64xf16, #rows>
    ttg.local_dealloc %buffer : !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %y) -> (tensor<64x64xf16, #rows>) : i32 {
      %next = arith.addf %sum, %v : tensor<64x64xf16, #rows>
      scf.yield %next : tensor<64x64xf16, #rows>
    }
    tt.return %r : tensor<64x64xf16, #rows>
  }

  // CHECK-LABEL: @conversion_waits_for_the_free
  // CHECK: ttg.local_dealloc
  // CHECK-NEXT: ttg.convert_layout
  tt.func @conversion_waits_for_the_free(%x: tensor<64x64xf16, #rows>) -> tensor<64x64xf16, #cols> {
    %buffer = ttg.local_alloc : () -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    %y = ttg.convert_layout %x : tensor<64x64xf16, #rows> -> tensor<64x64xf16, #cols>
    ttg.local_dealloc %buffer : !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
    tt.return %y : tensor<64x64xf16, #cols>
  }

  // CHECK-LABEL: @buffers_and_operands
  // CHECK: %[[SUM:.*]] = arith.addf
  // CHECK-NEXT: ttg.local_alloc %[[SUM]]
  // CHECK: ttg.local_load {{.*}}opIdx = 0
  // CHECK-NEXT: ttg.local_load {{.*}}opIdx = 1
  tt.func @buffers_and_operands(%x: tensor<64x64xf16, #rows>, %c: tensor<64x64xf32, #sync>) -> tensor<64x64xf32, #sync> {
    %sum = arith.addf %x, %x : tensor<64x64xf16, #rows>
    %twice = arith.addf %c, %c : tensor<64x64xf32, #sync>
    %buffer = ttg.local_alloc %sum : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem>
    %b = ttg.local_load %buffer : !ttg.memdesc<64x64xf16, #tiled, #smem> -> tensor<64x64xf16, #sync_b>
    %a = ttg.local_load %buffer : !ttg.memdesc<64x64xf16, #tiled, #smem> -> tensor<64x64xf16, #sync_a>
    %d = tt.dot %a, %b, %twice : tensor<64x64xf16, #sync_a> * tensor<64x64xf16, #sync_b> -> tensor<64x64xf32, #sync>
    tt.return %d : tensor<64x64xf32, #sync>
  }

  // CHECK-LABEL: @written_buffer_starts_afresh
  // CHECK: scf.for
  // CHECK-NEXT: ttg.local_alloc
  tt.func @written_buffer_starts_afresh(%x: tensor<64x64xf16, #rows>) -> tensor<64x64xf16, #rows> {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %start = arith.addf %x, %x : tensor<64x64xf16, #rows>
    %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %x) -> (tensor<64x64xf16, #rows>) : i32 {
      %buffer = ttg.local_alloc %start : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
      %v = ttg.local_load %buffer : !ttg.memdesc<64x64xf16, #tiled, #smem, mutable> -> tensor<64x64xf16, #rows>
      %next = arith.addf %sum, %v : tensor<64x64xf16, #rows>
      ttg.local_store %next, %buffer : tensor<64x64xf16, #rows> -> !ttg.memdesc<64x64xf16, #tiled, #smem, mutable>
      scf.yield %next : tensor<64x64xf16, #rows>
    }
    tt.return %r : tensor<64x64xf16, #rows>
  }

  // CHECK-LABEL: @buffer_waits_for_store
  // CHECK: tt.store
  // CHECK-NEXT: ttg.local_alloc
  tt.func @buffer_waits_for_store(%x: tensor<64x64xf16, #rows>, %p: !tt.ptr<i32>, %n: i32) -> tensor<64x64xf16, #cols> {
    %twice = arith.addf %x, %x : tensor<64x64xf16, #rows>
    tt.store %p, %n : !tt.ptr<i32>
    %buffer = ttg.local_alloc %twice : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem>
    %v = ttg.local_load %buffer : !ttg.memdesc<64x64xf16, #tiled, #smem> -> tensor<64x64xf16, #cols>
    tt.return %v : tensor<64x64xf16, #cols>
  }
}
