// RUN: ttxform opt %s --triton-nvidia-optimize-tmem-layouts --triton-release 3.9 --check-strict | filecheck %s
// RUN: ttxform opt %s --triton-nvidia-optimize-tmem-layouts --triton-release 3.6 | filecheck %s --check-prefix OLD

#rows = #ttg.blocked<{sizePerThread = [1, 16], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [0, 1]}>
#tm = #ttng.tensor_memory_encoding<blockM = 128, blockN = 16, colStride = 1>
!t = tensor<128x16xf32, #rows>
!h = tensor<128x16xf16, #rows>
!m = !ttg.memdesc<128x16xf32, #tm, #ttng.tensor_memory, mutable>
#paired = #ttg.linear<{register = [[0, 0, 1], [0, 0, 2], [0, 0, 4], [0, 1, 0]], lane = [[1, 0, 0], [2, 0, 0], [4, 0, 0], [8, 0, 0], [16, 0, 0]], warp = [[32, 0, 0], [64, 0, 0]], block = []}>
#swapped = #ttg.linear<{register = [[0, 1, 0], [0, 2, 0], [0, 4, 0], [0, 0, 1]], lane = [[1, 0, 0], [2, 0, 0], [4, 0, 0], [8, 0, 0], [16, 0, 0]], warp = [[32, 0, 0], [64, 0, 0]], block = []}>
#half = #ttg.linear<{register = [[0, 1], [0, 2], [0, 4]], lane = [[1, 0], [2, 0], [4, 0], [8, 0], [16, 0]], warp = [[32, 0], [64, 0]], block = []}>
#down = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0, 1]}>
#across = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
!paired = tensor<128x2x8xf32, #paired>
!swapped = tensor<128x8x2xf32, #swapped>
!half = tensor<128x8xf32, #half>
!down = !ttg.memdesc<128x16xf16, #down, #ttg.shared_memory, mutable>
!across = !ttg.memdesc<128x16xf16, #across, #ttg.shared_memory, mutable>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:100"} {
  // OLD: blockN = 8
  // CHECK-NOT: blockN = 8
  // CHECK: register = {{\[\[}}0, 1], [8, 0], [0, 8], [16, 0]], lane = {{\[\[}}0, 2], [0, 4], [1, 0], [2, 0], [4, 0]]
  // CHECK-LABEL: @split
  // CHECK: ttng.tmem_subslice {{.*}} {offset = 0 : i32}
  // CHECK: ttng.tmem_subslice {{.*}} {offset = 8 : i32}
  // CHECK-NOT: tt.split
  tt.func @split(%x: !t) -> (!half, !half) {
    %m = ttng.tmem_alloc %x : (!t) -> !m
    %v = ttng.tmem_load %m : !m -> !t
    %paired = tt.reshape %v : !t -> !paired
    %swapped = tt.trans %paired {order = array<i32: 0, 2, 1>} : !paired -> !swapped
    %left, %right = tt.split %swapped : !swapped -> !half
    tt.return %left, %right : !half, !half
  }

  // CHECK-LABEL: @join_under_a_predicate
  // CHECK-SAME: [[STORES:%\w+]]: i1
  // CHECK-COUNT-2: ttng.tmem_store {{.*}}, [[STORES]] : tensor<128x8xf32
  tt.func @join_under_a_predicate(%x: !t, %left: !half, %right: !half, %stores: i1) -> !t {
    %m = ttng.tmem_alloc %x : (!t) -> !m
    %swapped = tt.join %left, %right : !half -> !swapped
    %paired = tt.trans %swapped {order = array<i32: 0, 2, 1>} : !swapped -> !paired
    %v = tt.reshape %paired : !paired -> !t
    ttng.tmem_store %v, %m, %stores : !t -> !m
    %w = ttng.tmem_load %m : !m -> !t
    tt.return %w : !t
  }

  // CHECK-LABEL: @from_columns_in_shared_memory
  // CHECK: arith.extf
  // CHECK-NEXT: ttg.convert_layout
  tt.func @from_columns_in_shared_memory(%x: !t, %y: !h) -> !t {
    %true = arith.constant true
    %m = ttng.tmem_alloc %x : (!t) -> !m
    %s = ttg.local_alloc %y : (!h) -> !down
    %narrow = ttg.local_load %s : !down -> !h
    %v = arith.extf %narrow : !h to !t
    ttng.tmem_store %v, %m, %true : !t -> !m
    %w = ttng.tmem_load %m : !m -> !t
    tt.return %w : !t
  }

  // CHECK-LABEL: @to_columns_in_shared_memory
  // CHECK: ttng.tmem_load
  // CHECK-NEXT: ttg.convert_layout
  tt.func @to_columns_in_shared_memory(%x: !t) -> !h {
    %m = ttng.tmem_alloc %x : (!t) -> !m
    %v = ttng.tmem_load %m : !m -> !t
    %narrow = arith.truncf %v : !t to !h
    %s = ttg.local_alloc : () -> !down
    ttg.local_store %narrow, %s : !h -> !down
    %w = ttg.local_load %s : !down -> !h
    tt.return %w : !h
  }

  // CHECK-LABEL: @from_rows_in_shared_memory
  // CHECK: arith.extf
  // CHECK-NEXT: ttng.tmem_store
  tt.func @from_rows_in_shared_memory(%x: !t, %y: !h) -> !t {
    %true = arith.constant true
    %m = ttng.tmem_alloc %x : (!t) -> !m
    %s = ttg.local_alloc %y : (!h) -> !across
    %narrow = ttg.local_load %s : !across -> !h
    %v = arith.extf %narrow : !h to !t
    ttng.tmem_store %v, %m, %true : !t -> !m
    %w = ttng.tmem_load %m : !m -> !t
    tt.return %w : !t
  }

  // CHECK-LABEL: @to_rows_in_shared_memory
  // CHECK: ttng.tmem_load
  // CHECK-NEXT: arith.truncf
  tt.func @to_rows_in_shared_memory(%x: !t) -> !h {
    %m = ttng.tmem_alloc %x : (!t) -> !m
    %v = ttng.tmem_load %m : !m -> !t
    %narrow = arith.truncf %v : !t to !h
    %s = ttg.local_alloc : () -> !across
    ttg.local_store %narrow, %s : !h -> !across
    %w = ttg.local_load %s : !across -> !h
    tt.return %w : !h
  }
}
