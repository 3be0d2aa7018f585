// RUN: ttxform opt %s --tritongpu-hoist-tmem-alloc=post-pipeline=true --triton-release 3.9 --check-strict | filecheck %s
// RUN: ttxform opt %s --tritongpu-hoist-tmem-alloc=post-pipeline=true --triton-release 3.6 | filecheck %s --check-prefix OLD
// RUN: ttxform opt %s --triton-nvidia-gpu-remove-tmem-tokens --canonicalize --check-strict | filecheck %s --check-prefix BARE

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
  // BARE-NOT: !ttg.async.token
  // CHECK-LABEL: @dot_in_a_branch
  // CHECK: ttng.tmem_store
  // CHECK-NEXT: scf.if {{.*}} -> (!ttg.async.token)
  // CHECK: ttng.tmem_load {{.*}}
  // CHECK-NEXT: tt.return
  tt.func @dot_in_a_branch(%lhs: !h, %rhs: !hb, %x: !t, %taken: i1) -> !t {
    %true = arith.constant true
    %a = ttg.local_alloc %lhs : (!h) -> !a
    %b = ttg.local_alloc %rhs : (!hb) -> !b
    %result = scf.if %taken -> (!t) {
      %m, %k0 = ttng.tmem_alloc : () -> (!m, !k)
      %k1 = ttng.tmem_store %x, %m[%k0], %true : !t -> !m
      %k2 = ttng.tc_gen5_mma %a, %b, %m[%k1], %true, %true : !a, !b, !m
      %v, %k3 = ttng.tmem_load %m[%k2] : !m -> !t
      scf.yield %v : !t
    } else {
      scf.yield %x : !t
    }
    tt.return %result : !t
  }

  // CHECK-LABEL: @overwritten_each_time
  // CHECK: scf.for
  // CHECK-NEXT: ttng.tmem_alloc
  // OLD-LABEL: @overwritten_each_time
  // OLD: ttng.tmem_alloc
  // OLD-NEXT: scf.for
  tt.func @overwritten_each_time(%lhs: !h, %rhs: !hb, %x: !t) -> !t {
    %true = arith.constant true
    %false = arith.constant false
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %a = ttg.local_alloc %lhs : (!h) -> !a
    %b = ttg.local_alloc %rhs : (!hb) -> !b
    %m, %k0 = ttng.tmem_alloc : () -> (!m, !k)
    %last:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %x, %k1 = %k0) -> (!t, !k) : i32 {
      %k2 = ttng.tc_gen5_mma %a, %b, %m[%k1], %false, %true : !a, !b, !m
      %v, %k3 = ttng.tmem_load %m[%k2] : !m -> !t
      %next = arith.addf %sum, %v : !t
      scf.yield %next, %k3 : !t, !k
    }
    tt.return %last#0 : !t
  }

  // CHECK-LABEL: @overwritten_the_first_time
  // CHECK: ttng.tmem_alloc
  // CHECK-NEXT: scf.for
  // BARE: ttng.tmem_load
  // BARE-NOT: !ttg.async.token
  tt.func @overwritten_the_first_time(%lhs: !h, %rhs: !hb, %x: !t) -> !t {
    %false = arith.constant false
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %a = ttg.local_alloc %lhs : (!h) -> !a
    %b = ttg.local_alloc %rhs : (!hb) -> !b
    %m, %k0 = ttng.tmem_alloc : () -> (!m, !k)
    %last:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %x, %k1 = %k0) -> (!t, !k) : i32 {
      %first = arith.cmpi eq, %i, %c0 : i32
      %k2 = ttng.tc_gen5_mma %a, %b, %m[%k1], %false, %first : !a, !b, !m
      %v, %k3 = ttng.tmem_load %m[%k2] : !m -> !t
      %next = arith.addf %sum, %v : !t
      scf.yield %next, %k3 : !t, !k
    }
    tt.return %last#0 : !t
  }
}
