// RUN: ttxform opt %s --triton-nvidia-interleave-tmem --check-strict | filecheck %s

#rows = #ttg.blocked<{sizePerThread = [1, 16], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [0, 1]}>
#flat = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
#tm = #ttng.tensor_memory_encoding<blockM = 128, blockN = 16, colStride = 1>
!t = tensor<128x16xf32, #rows>
!m = !ttg.memdesc<128x16xf32, #tm, #ttng.tensor_memory, mutable>
!bar = !ttg.memdesc<1xi64, #flat, #ttg.shared_memory, mutable>
!ring = !ttg.memdesc<2x128x16xf32, #tm, #ttng.tensor_memory, mutable>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:100"} {
  // CHECK-LABEL: @past_another_slot
  // CHECK: ttng.tmem_load
  // CHECK-NEXT: arith.addf
  tt.func @past_another_slot(%x: !t, %y: !t) -> !t {
    %true = arith.constant true
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %ring = ttng.tmem_alloc : () -> !ring
    %m = ttg.memdesc_index %ring[%c0] : !ring -> !m
    ttng.tmem_store %x, %m, %true : !t -> !m
    %v = ttng.tmem_load %m : !m -> !t
    %other = arith.mulf %y, %y : !t
    %n = ttg.memdesc_index %ring[%c1] : !ring -> !m
    ttng.tmem_store %y, %n, %true : !t -> !m
    %sum = arith.addf %v, %other : !t
    tt.return %sum : !t
  }

  // CHECK-LABEL: @up_to_a_store
  // CHECK: arith.mulf
  // CHECK-NEXT: ttng.tmem_load
  // CHECK-NEXT: ttng.tmem_store
  tt.func @up_to_a_store(%x: !t, %y: !t) -> !t {
    %true = arith.constant true
    %c0 = arith.constant 0 : i32
    %ring = ttng.tmem_alloc : () -> !ring
    %m = ttg.memdesc_index %ring[%c0] : !ring -> !m
    ttng.tmem_store %x, %m, %true : !t -> !m
    %v = ttng.tmem_load %m : !m -> !t
    %other = arith.mulf %y, %y : !t
    ttng.tmem_store %y, %m, %true : !t -> !m
    %sum = arith.addf %v, %other : !t
    tt.return %sum : !t
  }

  // CHECK-LABEL: @up_to_an_arrival
  // CHECK: arith.mulf
  // CHECK-NEXT: ttng.tmem_load
  // CHECK-NEXT: ttng.arrive_barrier
  tt.func @up_to_an_arrival(%x: !t, %y: !t) -> !t {
    %true = arith.constant true
    %c0 = arith.constant 0 : i32
    %ring = ttng.tmem_alloc : () -> !ring
    %m = ttg.memdesc_index %ring[%c0] : !ring -> !m
    ttng.tmem_store %x, %m, %true : !t -> !m
    %bar = ttg.local_alloc : () -> !bar
    ttng.init_barrier %bar, 1 : !bar
    %v = ttng.tmem_load %m : !m -> !t
    %other = arith.mulf %y, %y : !t
    ttng.arrive_barrier %bar, 1 : !bar
    %sum = arith.addf %v, %other : !t
    tt.return %sum : !t
  }

  // CHECK-LABEL: @up_to_an_arrival_in_a_branch
  // CHECK: arith.mulf
  // CHECK-NEXT: ttng.tmem_load
  // CHECK-NEXT: scf.if
  tt.func @up_to_an_arrival_in_a_branch(%x: !t, %y: !t) -> !t {
    %true = arith.constant true
    %c0 = arith.constant 0 : i32
    %ring = ttng.tmem_alloc : () -> !ring
    %m = ttg.memdesc_index %ring[%c0] : !ring -> !m
    ttng.tmem_store %x, %m, %true : !t -> !m
    %bar = ttg.local_alloc : () -> !bar
    ttng.init_barrier %bar, 1 : !bar
    %v = ttng.tmem_load %m : !m -> !t
    %other = arith.mulf %y, %y : !t
    scf.if %true {
      ttng.arrive_barrier %bar, 1 : !bar
    }
    %sum = arith.addf %v, %other : !t
    tt.return %sum : !t
  }

  // CHECK-LABEL: @up_to_a_barrier
  // CHECK: arith.mulf
  // CHECK-NEXT: ttng.tmem_load
  // CHECK-NEXT: ttg.barrier
  tt.func @up_to_a_barrier(%x: !t, %y: !t) -> !t {
    %true = arith.constant true
    %c0 = arith.constant 0 : i32
    %ring = ttng.tmem_alloc : () -> !ring
    %m = ttg.memdesc_index %ring[%c0] : !ring -> !m
    ttng.tmem_store %x, %m, %true : !t -> !m
    %v = ttng.tmem_load %m : !m -> !t
    %other = arith.mulf %y, %y : !t
    ttg.barrier local
    %sum = arith.addf %v, %other : !t
    tt.return %sum : !t
  }
}
