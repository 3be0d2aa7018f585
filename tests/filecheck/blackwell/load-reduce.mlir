// RUN: ttxform opt %s --triton-nvidia-tmem-load-reduce --triton-release 3.9 --check-strict | filecheck %s

#rows = #ttg.blocked<{sizePerThread = [1, 16], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [0, 1]}>
#tm = #ttng.tensor_memory_encoding<blockM = 128, blockN = 16, colStride = 1>
!t = tensor<128x16xf32, #rows>
!m = !ttg.memdesc<128x16xf32, #tm, #ttng.tensor_memory, mutable>
!row = tensor<128xf32, #ttg.slice<{dim = 1, parent = #rows}>>
!column = tensor<16xf32, #ttg.slice<{dim = 0, parent = #rows}>>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:103"} {
  // CHECK-LABEL: @maximum
  // CHECK: ttng.tmem_load {{.*}} {redOp = #ttng.redOp<max>}
  // CHECK-NEXT: tt.return
  tt.func @maximum(%x: !t) -> !row {
    %m = ttng.tmem_alloc %x : (!t) -> !m
    %v = ttng.tmem_load %m : !m -> !t
    %r = "tt.reduce"(%v) <{axis = 1 : i32}> ({
    ^bb0(%p: f32, %q: f32):
      %c = arith.maxnumf %p, %q : f32
      tt.reduce.return %c : f32
    }) : (!t) -> !row
    tt.return %r : !row
  }

  // CHECK-LABEL: @minimum_or_nan
  // CHECK: {NaN = true, redOp = #ttng.redOp<min>}
  tt.func @minimum_or_nan(%x: !t) -> !row {
    %m = ttng.tmem_alloc %x : (!t) -> !m
    %v = ttng.tmem_load %m : !m -> !t
    %r = "tt.reduce"(%v) <{axis = 1 : i32}> ({
    ^bb0(%p: f32, %q: f32):
      %c = arith.minimumf %p, %q : f32
      tt.reduce.return %c : f32
    }) : (!t) -> !row
    tt.return %r : !row
  }

  // CHECK-LABEL: @sum
  // CHECK: "tt.reduce"
  tt.func @sum(%x: !t) -> !row {
    %m = ttng.tmem_alloc %x : (!t) -> !m
    %v = ttng.tmem_load %m : !m -> !t
    %r = "tt.reduce"(%v) <{axis = 1 : i32}> ({
    ^bb0(%p: f32, %q: f32):
      %c = arith.addf %p, %q : f32
      tt.reduce.return %c : f32
    }) : (!t) -> !row
    tt.return %r : !row
  }

  // CHECK-LABEL: @of_columns
  // CHECK: "tt.reduce"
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
