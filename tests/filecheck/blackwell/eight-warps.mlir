// RUN: ttxform opt %s --triton-nvidia-optimize-tmem-layouts --check-strict | filecheck %s
// RUN: ttxform opt %s --triton-nvidia-tmem-load-reduce | filecheck %s --check-prefix SPLIT

#rows = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [32, 1], warpsPerCTA = [4, 2], order = [0, 1]}>
#tm = #ttng.tensor_memory_encoding<blockM = 128, blockN = 16, colStride = 1>
!t = tensor<128x16xf32, #rows>
!m = !ttg.memdesc<128x16xf32, #tm, #ttng.tensor_memory, mutable>
!row = tensor<128xf32, #ttg.slice<{dim = 1, parent = #rows}>>
!column = tensor<16xf32, #ttg.slice<{dim = 0, parent = #rows}>>
module attributes {"ttg.num-warps" = 8 : i32, ttg.target = "cuda:103"} {
  // SPLIT-NOT: redOp
  // CHECK: lane = {{\[\[}}1, 0], [2, 0], [4, 0], [8, 0], [0, 8]], warp = {{\[\[}}32, 0], [64, 0], [16, 0]]
  // CHECK-LABEL: @of_rows
  // CHECK: ttng.tmem_load
  // CHECK-NEXT: ttg.convert_layout
  tt.func @of_rows(%x: !t) -> !row {
    %m = ttng.tmem_alloc %x : (!t) -> !m
    %v = ttng.tmem_load %m : !m -> !t
    %r = "tt.reduce"(%v) <{axis = 1 : i32}> ({
    ^bb0(%p: f32, %q: f32):
      %c = arith.maxnumf %p, %q : f32
      tt.reduce.return %c : f32
    }) : (!t) -> !row
    tt.return %r : !row
  }

  // CHECK-LABEL: @of_columns
  // CHECK: ttng.tmem_load
  // CHECK-NEXT: "tt.reduce"
  tt.func @of_columns(%x: !t) -> !column {
    %m = ttng.tmem_alloc %x : (!t) -> !m
    %v = ttng.tmem_load %m : !m -> !t
    %r = "tt.reduce"(%v) <{axis = 0 : i32}> ({
    ^bb0(%p: f32, %q: f32):
      %c = arith.maxnumf %p, %q : f32
      tt.reduce.return %c : f32
    }) : (!t) -> !column
    tt.return %r : !column
  }
}
