// RUN: ttxform opt %s --tritongpu-promote-lhs-to-tmem --check-strict | filecheck %s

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
!w = tensor<128x16xf16, #wide>
!am = !ttg.memdesc<128x16xf16, #tiled, #ttg.shared_memory, mutable>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:100"} {
  // CHECK-LABEL: @already_by_rows
  // CHECK-NOT: ttg.convert_layout
  // CHECK: ttng.tmem_alloc {{.*}} -> !ttg.memdesc<128x16xf16
  tt.func @already_by_rows(%lhs: !h, %rhs: !hb, %x: !t) -> !t {
    %true = arith.constant true
    %a = ttg.local_alloc %lhs : (!h) -> !a
    %b = ttg.local_alloc %rhs : (!hb) -> !b
    %m = ttng.tmem_alloc %x : (!t) -> !m
    ttng.tc_gen5_mma %a, %b, %m, %true, %true : !a, !b, !m
    %v = ttng.tmem_load %m : !m -> !t
    tt.return %v : !t
  }

  // CHECK-LABEL: @computed
  // CHECK: ttg.convert_layout
  // CHECK-NEXT: ttng.tmem_alloc {{.*}} -> !ttg.memdesc<128x16xf16
  tt.func @computed(%lhs: !w, %rhs: !hb, %x: !t) -> !t {
    %true = arith.constant true
    %twice = arith.addf %lhs, %lhs : !w
    %a = ttg.local_alloc %twice : (!w) -> !a
    %b = ttg.local_alloc %rhs : (!hb) -> !b
    %m = ttng.tmem_alloc %x : (!t) -> !m
    ttng.tc_gen5_mma %a, %b, %m, %true, %true : !a, !b, !m
    %v = ttng.tmem_load %m : !m -> !t
    tt.return %v : !t
  }

  // CHECK-LABEL: @not_computed
  // CHECK: ttg.local_alloc {{.*}} -> !ttg.memdesc<128x16xf16
  tt.func @not_computed(%lhs: !w, %rhs: !hb, %x: !t) -> !t {
    %true = arith.constant true
    %a = ttg.local_alloc %lhs : (!w) -> !a
    %b = ttg.local_alloc %rhs : (!hb) -> !b
    %m = ttng.tmem_alloc %x : (!t) -> !m
    ttng.tc_gen5_mma %a, %b, %m, %true, %true : !a, !b, !m
    %v = ttng.tmem_load %m : !m -> !t
    tt.return %v : !t
  }

  // CHECK-LABEL: @written_again
  // CHECK-NOT: ttng.tmem_alloc {{.*}}xf16
  tt.func @written_again(%lhs: !h, %rhs: !hb, %other: !h, %x: !t) -> !t {
    %true = arith.constant true
    %a = ttg.local_alloc %lhs : (!h) -> !am
    ttg.local_store %other, %a : !h -> !am
    %b = ttg.local_alloc %rhs : (!hb) -> !b
    %m = ttng.tmem_alloc %x : (!t) -> !m
    ttng.tc_gen5_mma %a, %b, %m, %true, %true : !am, !b, !m
    %v = ttng.tmem_load %m : !m -> !t
    tt.return %v : !t
  }

  // CHECK-LABEL: @without_a_value
  // CHECK-NOT: ttng.tmem_alloc {{.*}}xf16
  tt.func @without_a_value(%lhs: !h, %rhs: !hb, %x: !t) -> !t {
    %true = arith.constant true
    %a = ttg.local_alloc : () -> !am
    ttg.local_store %lhs, %a : !h -> !am
    %b = ttg.local_alloc %rhs : (!hb) -> !b
    %m = ttng.tmem_alloc %x : (!t) -> !m
    ttng.tc_gen5_mma %a, %b, %m, %true, %true : !am, !b, !m
    %v = ttng.tmem_load %m : !m -> !t
    tt.return %v : !t
  }
}
