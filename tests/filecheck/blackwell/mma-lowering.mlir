// RUN: ttxform opt %s --triton-nvidia-mma-lowering --check-strict | filecheck %s

#rows = #ttg.blocked<{sizePerThread = [1, 16], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [0, 1]}>
#wide = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [2, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
#tiled = #ttg.nvmma_shared<{swizzlingByteWidth = 32, transposed = false, elementBitWidth = 16}>
#bytes = #ttg.nvmma_shared<{swizzlingByteWidth = 32, transposed = false, elementBitWidth = 8}>
#flat = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
#tm = #ttng.tensor_memory_encoding<blockM = 128, blockN = 16, colStride = 1>
!t = tensor<128x16xf32, #rows>
!h = tensor<128x16xf16, #rows>
!hb = tensor<16x16xf16, #wide>
!a = !ttg.memdesc<128x16xf16, #tiled, #ttg.shared_memory>
!b = !ttg.memdesc<16x16xf16, #tiled, #ttg.shared_memory>
!m = !ttg.memdesc<128x16xf32, #tm, #ttng.tensor_memory, mutable>
!bar = !ttg.memdesc<1xi64, #flat, #ttg.shared_memory, mutable>
#bytes_down = #ttg.nvmma_shared<{swizzlingByteWidth = 32, transposed = true, elementBitWidth = 8}>
#scales = #ttg.shared_linear<{offset = [[1, 0], [2, 0], [4, 0], [8, 0], [16, 0], [32, 0], [64, 0]]}, alignment = 128>
#few_scales = #ttg.shared_linear<{offset = [[1, 0], [2, 0], [4, 0], [8, 0]]}, alignment = 128>
!a8 = !ttg.memdesc<128x32xf8E5M2, #bytes, #ttg.shared_memory>
!b8 = !ttg.memdesc<32x16xf8E5M2, #bytes_down, #ttg.shared_memory>
!sa = !ttg.memdesc<128x1xi8, #scales, #ttg.shared_memory>
!sb = !ttg.memdesc<16x1xi8, #few_scales, #ttg.shared_memory>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:100"} {
  // CHECK-LABEL: @synchronous
  // CHECK: ttng.init_barrier [[BARRIER:%\w+]], 1
  // CHECK-NEXT: ttng.tc_gen5_mma {{.*}}, [[RUNS:%\w+]], [[BARRIER]][%true] {is_async}
  // CHECK-NEXT: ttng.wait_barrier [[BARRIER]], %c0_i32, [[RUNS]]
  // CHECK-NEXT: ttng.inval_barrier [[BARRIER]]
  tt.func @synchronous(%lhs: !h, %rhs: !hb, %x: !t, %runs: i1) -> !t {
    %true = arith.constant true
    %a = ttg.local_alloc %lhs : (!h) -> !a
    %b = ttg.local_alloc %rhs : (!hb) -> !b
    %m = ttng.tmem_alloc %x : (!t) -> !m
    ttng.tc_gen5_mma %a, %b, %m, %true, %runs : !a, !b, !m
    %v = ttng.tmem_load %m : !m -> !t
    tt.return %v : !t
  }

  // CHECK-LABEL: @commit_joins_the_dot
  // CHECK-NOT: ttng.tc_gen5_commit
  tt.func @commit_joins_the_dot(%lhs: !h, %rhs: !hb, %x: !t, %runs: i1) -> !t {
    %true = arith.constant true
    %c0 = arith.constant 0 : i32
    %a = ttg.local_alloc %lhs : (!h) -> !a
    %b = ttg.local_alloc %rhs : (!hb) -> !b
    %m = ttng.tmem_alloc %x : (!t) -> !m
    %bar = ttg.local_alloc : () -> !bar
    ttng.init_barrier %bar, 1 : !bar
    ttng.tc_gen5_mma %a, %b, %m, %true, %true {is_async} : !a, !b, !m
    ttng.tc_gen5_commit %bar : !bar
    ttng.wait_barrier %bar, %c0 : !bar
    %v = ttng.tmem_load %m : !m -> !t
    tt.return %v : !t
  }

  // CHECK-LABEL: @dot_that_may_not_run
  // CHECK: ttng.tc_gen5_commit
  tt.func @dot_that_may_not_run(%lhs: !h, %rhs: !hb, %x: !t, %runs: i1) -> !t {
    %true = arith.constant true
    %c0 = arith.constant 0 : i32
    %a = ttg.local_alloc %lhs : (!h) -> !a
    %b = ttg.local_alloc %rhs : (!hb) -> !b
    %m = ttng.tmem_alloc %x : (!t) -> !m
    %bar = ttg.local_alloc : () -> !bar
    ttng.init_barrier %bar, 1 : !bar
    ttng.tc_gen5_mma %a, %b, %m, %true, %runs {is_async} : !a, !b, !m
    ttng.tc_gen5_commit %bar : !bar
    ttng.wait_barrier %bar, %c0 : !bar
    %v = ttng.tmem_load %m : !m -> !t
    tt.return %v : !t
  }

  // CHECK-LABEL: @barrier_between
  // CHECK: ttng.tc_gen5_commit
  tt.func @barrier_between(%lhs: !h, %rhs: !hb, %x: !t, %runs: i1) -> !t {
    %true = arith.constant true
    %c0 = arith.constant 0 : i32
    %a = ttg.local_alloc %lhs : (!h) -> !a
    %b = ttg.local_alloc %rhs : (!hb) -> !b
    %m = ttng.tmem_alloc %x : (!t) -> !m
    %bar = ttg.local_alloc : () -> !bar
    ttng.init_barrier %bar, 1 : !bar
    ttng.tc_gen5_mma %a, %b, %m, %true, %true {is_async} : !a, !b, !m
    ttg.barrier local
    ttng.tc_gen5_commit %bar : !bar
    ttng.wait_barrier %bar, %c0 : !bar
    %v = ttng.tmem_load %m : !m -> !t
    tt.return %v : !t
  }

  // CHECK-LABEL: @scales_in_shared_memory
  // CHECK: ttng.tmem_copy {{.*}} !ttg.memdesc<128x1xi8, #tmem_scales
  // CHECK: ttng.tmem_copy {{.*}} !ttg.memdesc<16x1xi8, #tmem_scales
  tt.func @scales_in_shared_memory(%lhs: tensor<128x32xf8E5M2, #wide>, %rhs: tensor<32x16xf8E5M2, #wide>, %x: !t) -> !t {
    %true = arith.constant true
    %a = ttg.local_alloc %lhs : (tensor<128x32xf8E5M2, #wide>) -> !a8
    %b = ttg.local_alloc %rhs : (tensor<32x16xf8E5M2, #wide>) -> !b8
    %half = arith.constant dense<126> : tensor<128x1xi8, #wide>
    %quarter = arith.constant dense<125> : tensor<16x1xi8, #wide>
    %sa = ttg.local_alloc %half : (tensor<128x1xi8, #wide>) -> !sa
    %sb = ttg.local_alloc %quarter : (tensor<16x1xi8, #wide>) -> !sb
    %m = ttng.tmem_alloc %x : (!t) -> !m
    ttng.tc_gen5_mma_scaled %a, %b, %m, %sa, %sb, %true, %true lhs = e5m2 rhs = e5m2 : !a8, !b8, !m, !sa, !sb
    %v = ttng.tmem_load %m : !m -> !t
    tt.return %v : !t
  }
}
