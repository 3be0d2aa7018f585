// RUN: ttxform opt %s --tritongpu-hoist-tmem-alloc --check-strict | filecheck %s

#rows = #ttg.blocked<{sizePerThread = [1, 16], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [0, 1]}>
#wide = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [2, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
#tiled = #ttg.nvmma_shared<{swizzlingByteWidth = 32, transposed = false, elementBitWidth = 16}>
#tm = #ttng.tensor_memory_encoding<blockM = 128, blockN = 16, colStride = 1>
!t = tensor<128x16xf32, #rows>
!h = tensor<128x16xf16, #rows>
!hb = tensor<16x16xf16, #wide>
!a = !ttg.memdesc<128x16xf16, #tiled, #ttg.shared_memory>
!b = !ttg.memdesc<16x16xf16, #tiled, #ttg.shared_memory>
!m = !ttg.memdesc<128x16xf32, #tm, #ttng.tensor_memory, mutable>
!k = !ttg.async.token
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:100"} {
  // CHECK-LABEL: @accumulate
  // CHECK: ttng.tmem_alloc : ()
  // CHECK-NEXT: ttng.tmem_store
  // CHECK-NEXT: scf.for
  // CHECK-NEXT: ttng.tc_gen5_mma
  // CHECK-NEXT: scf.yield
  // CHECK: ttng.tmem_load
  tt.func @accumulate(%lhs: !h, %rhs: !hb, %x: !t) -> !t {
    %true = arith.constant true
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %a = ttg.local_alloc %lhs : (!h) -> !a
    %b = ttg.local_alloc %rhs : (!hb) -> !b
    %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %x) -> (!t) : i32 {
      %m, %k0 = ttng.tmem_alloc %acc : (!t) -> (!m, !k)
      %k1 = ttng.tc_gen5_mma %a, %b, %m[%k0], %true, %true : !a, !b, !m
      %v, %k2 = ttng.tmem_load %m[%k1] : !m -> !t
      scf.yield %v : !t
    }
    tt.return %last : !t
  }

  // The load moves to the start of the body, so nothing waits for the dot at its end.
  // CHECK-LABEL: @rescale
  // CHECK: scf.for
  // CHECK-NEXT: ttng.tmem_load
  // CHECK-NEXT: arith.mulf
  // CHECK-NEXT: ttng.tmem_store
  // CHECK-NEXT: ttng.tc_gen5_mma
  // CHECK-NEXT: scf.yield
  tt.func @rescale(%lhs: !h, %rhs: !hb, %x: !t) -> !t {
    %true = arith.constant true
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %a = ttg.local_alloc %lhs : (!h) -> !a
    %b = ttg.local_alloc %rhs : (!hb) -> !b
    %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %x) -> (!t) : i32 {
      %scaled = arith.mulf %acc, %x : !t
      %m, %k0 = ttng.tmem_alloc %scaled : (!t) -> (!m, !k)
      %k1 = ttng.tc_gen5_mma %a, %b, %m[%k0], %true, %true : !a, !b, !m
      %v, %k2 = ttng.tmem_load %m[%k1] : !m -> !t
      scf.yield %v : !t
    }
    tt.return %last : !t
  }

  // CHECK-LABEL: @two_dots_share_a_buffer
  // CHECK: ttng.tc_gen5_mma
  // CHECK-NEXT: ttng.tc_gen5_mma
  tt.func @two_dots_share_a_buffer(%lhs: !h, %rhs: !hb, %x: !t) -> !t {
    %true = arith.constant true
    %a = ttg.local_alloc %lhs : (!h) -> !a
    %b = ttg.local_alloc %rhs : (!hb) -> !b
    %m, %k0 = ttng.tmem_alloc %x : (!t) -> (!m, !k)
    %k1 = ttng.tc_gen5_mma %a, %b, %m[%k0], %true, %true : !a, !b, !m
    %v, %k2 = ttng.tmem_load %m[%k1] : !m -> !t
    %n, %k3 = ttng.tmem_alloc %v : (!t) -> (!m, !k)
    %k4 = ttng.tc_gen5_mma %a, %b, %n[%k3], %true, %true : !a, !b, !m
    %w, %k5 = ttng.tmem_load %n[%k4] : !m -> !t
    tt.return %w : !t
  }

  // Each iteration starts from the first dot's result, which the second must not overwrite.
  // CHECK-LABEL: @start_from_an_earlier_dot
  // CHECK-COUNT-2: ttng.tmem_alloc
  tt.func @start_from_an_earlier_dot(%lhs: !h, %rhs: !hb, %x: !t) -> !t {
    %true = arith.constant true
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %a = ttg.local_alloc %lhs : (!h) -> !a
    %b = ttg.local_alloc %rhs : (!hb) -> !b
    %m, %k0 = ttng.tmem_alloc %x : (!t) -> (!m, !k)
    %k1 = ttng.tc_gen5_mma %a, %b, %m[%k0], %true, %true : !a, !b, !m
    %first, %k2 = ttng.tmem_load %m[%k1] : !m -> !t
    %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %x) -> (!t) : i32 {
      %n, %k3 = ttng.tmem_alloc %first : (!t) -> (!m, !k)
      %k4 = ttng.tc_gen5_mma %a, %b, %n[%k3], %true, %true : !a, !b, !m
      %v, %k5 = ttng.tmem_load %n[%k4] : !m -> !t
      %next = arith.addf %sum, %v : !t
      scf.yield %next : !t
    }
    tt.return %last : !t
  }

  // CHECK-LABEL: @load_sinks_into_the_branch
  // CHECK: scf.if
  // CHECK-NEXT: ttng.tmem_load
  tt.func @load_sinks_into_the_branch(%lhs: !h, %rhs: !hb, %x: !t) -> !t {
    %true = arith.constant true
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %a = ttg.local_alloc %lhs : (!h) -> !a
    %b = ttg.local_alloc %rhs : (!hb) -> !b
    %last:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %x, %kept = %x) -> (!t, !t) : i32 {
      %m, %k0 = ttng.tmem_alloc %acc : (!t) -> (!m, !k)
      %k1 = ttng.tc_gen5_mma %a, %b, %m[%k0], %true, %true : !a, !b, !m
      %v, %k2 = ttng.tmem_load %m[%k1] : !m -> !t
      %ends = arith.cmpi eq, %i, %c1 : i32
      %total = scf.if %ends -> (!t) {
        %sum = arith.addf %v, %kept : !t
        scf.yield %sum : !t
      } else {
        scf.yield %kept : !t
      }
      %next = arith.select %ends, %x, %v : !t
      scf.yield %next, %total : !t, !t
    }
    %both = arith.addf %last#0, %last#1 : !t
    tt.return %both : !t
  }

  // CHECK-LABEL: @select_under_a_predicate
  // CHECK: [[BOTH:%.*]] = arith.andi
  // CHECK-NEXT: ttng.tmem_store {{.*}}, [[BOTH]] :
  tt.func @select_under_a_predicate(%x: !t, %y: !t, %picks: i1, %stores: i1) -> !t {
    %m, %k0 = ttng.tmem_alloc %x : (!t) -> (!m, !k)
    %v, %k1 = ttng.tmem_load %m[%k0] : !m -> !t
    %new = arith.select %picks, %y, %v : !t
    %k2 = ttng.tmem_store %new, %m[%k1], %stores : !t -> !m
    %w, %k3 = ttng.tmem_load %m[%k2] : !m -> !t
    tt.return %w : !t
  }

  // CHECK-LABEL: @select_by_element
  // CHECK: arith.select
  tt.func @select_by_element(%x: !t, %y: !t) -> !t {
    %true = arith.constant true
    %m, %k0 = ttng.tmem_alloc %x : (!t) -> (!m, !k)
    %v, %k1 = ttng.tmem_load %m[%k0] : !m -> !t
    %picks = arith.cmpf olt, %x, %y : !t
    %new = arith.select %picks, %y, %v : tensor<128x16xi1, #rows>, !t
    %k2 = ttng.tmem_store %new, %m[%k1], %true : !t -> !m
    %w, %k3 = ttng.tmem_load %m[%k2] : !m -> !t
    tt.return %w : !t
  }

  // CHECK-LABEL: @store_that_may_not_happen
  // CHECK: scf.for
  // CHECK-NEXT: ttng.tmem_store
  tt.func @store_that_may_not_happen(%x: !t, %y: !t, %stores: i1) -> !t {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %m, %k0 = ttng.tmem_alloc %y : (!t) -> (!m, !k)
    %last:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %x, %k1 = %k0) -> (!t, !k) : i32 {
      %k2 = ttng.tmem_store %acc, %m[%k1], %stores : !t -> !m
      %v, %k3 = ttng.tmem_load %m[%k2] : !m -> !t
      %next = arith.addf %v, %x : !t
      scf.yield %next, %k3 : !t, !k
    }
    tt.return %last#0 : !t
  }

  // CHECK-LABEL: @buffer_read_after_the_loop
  // CHECK: scf.for
  // CHECK-NEXT: ttng.tmem_store
  tt.func @buffer_read_after_the_loop(%x: !t, %y: !t) -> !t {
    %true = arith.constant true
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %m, %k0 = ttng.tmem_alloc %y : (!t) -> (!m, !k)
    %last:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %x, %k1 = %k0) -> (!t, !k) : i32 {
      %k2 = ttng.tmem_store %acc, %m[%k1], %true : !t -> !m
      %v, %k3 = ttng.tmem_load %m[%k2] : !m -> !t
      %next = arith.addf %v, %x : !t
      scf.yield %next, %k3 : !t, !k
    }
    %w, %k4 = ttng.tmem_load %m[%last#1] : !m -> !t
    tt.return %w : !t
  }
}
