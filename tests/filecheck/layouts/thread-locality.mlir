// RUN: ttxform opt %s --split-input-file --tritongpu-optimize-thread-locality --check-strict | filecheck %s

// Each thread sums its own four elements of a row; threads meet once, after the loop.
// CHECK-LABEL: @row_sums
// CHECK: arith.constant dense<0.000000e+00> : tensor<16x32xf32
// CHECK: scf.for
// CHECK: tt.reshape {{.*}} -> tensor<16x2x32x2xf32
// CHECK-NEXT: tt.trans {{.*}} {order = array<i32: 0, 2, 1, 3>}
// CHECK-NEXT: tt.reshape {{.*}} efficient_layout {{.*}} -> tensor<16x32x4xf32
// CHECK: <{axis = 2 : i32}>
// CHECK: scf.yield
// CHECK: <{axis = 1 : i32}>
// CHECK: ttg.convert_layout
// CHECK-NEXT: arith.addf
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#grid = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#line = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @row_sums(%src: !tt.ptr<f32>, %dst: !tt.ptr<f32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %trips = arith.constant 3 : i32
    %start = arith.constant dense<1.5> : tensor<16xf32, #line>
    %flat = tt.make_range {start = 0 : i32, end = 2048 : i32} : tensor<2048xi32, #flat>
    %grid = tt.reshape %flat : tensor<2048xi32, #flat> -> tensor<16x128xi32, #grid>
    %at = ttg.convert_layout %grid : tensor<16x128xi32, #grid> -> tensor<16x128xi32, #tile>
    %base = tt.splat %src : !tt.ptr<f32> -> tensor<16x128x!tt.ptr<f32>, #tile>
    %ptrs = tt.addptr %base, %at : tensor<16x128x!tt.ptr<f32>, #tile>, tensor<16x128xi32, #tile>
    %index = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32, #line>
    %out = tt.splat %dst : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>, #line>
    %to = tt.addptr %out, %index : tensor<16x!tt.ptr<f32>, #line>, tensor<16xi32, #line>
    %total = scf.for %i = %c0 to %trips step %c1 iter_args(%acc = %start) -> (tensor<16xf32, #line>) : i32 {
      %shift = tt.splat %i : i32 -> tensor<16x128xi32, #tile>
      %from = tt.addptr %ptrs, %shift : tensor<16x128x!tt.ptr<f32>, #tile>, tensor<16x128xi32, #tile>
      %x = tt.load %from : tensor<16x128x!tt.ptr<f32>, #tile>
      %part = "tt.reduce"(%x) <{axis = 1 : i32}> ({
      ^bb0(%a: f32, %b: f32):
        %c = arith.addf %a, %b : f32
        tt.reduce.return %c : f32
      }) : (tensor<16x128xf32, #tile>) -> tensor<16xf32, #line>
      %next = arith.addf %acc, %part : tensor<16xf32, #line>
      scf.yield %next : tensor<16xf32, #line>
    }
    tt.store %to, %total : tensor<16x!tt.ptr<f32>, #line>
    tt.return
  }
}

// -----

// Partial sums of +0.0 would turn a total of -0.0 into +0.0.
// CHECK-LABEL: @negative_zero
// CHECK: arith.constant dense<-0.000000e+00> : tensor<16x32xf32
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#grid = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#line = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @negative_zero(%src: !tt.ptr<f32>, %dst: !tt.ptr<f32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %trips = arith.constant 3 : i32
    %start = arith.constant dense<-0.0> : tensor<16xf32, #line>
    %flat = tt.make_range {start = 0 : i32, end = 2048 : i32} : tensor<2048xi32, #flat>
    %grid = tt.reshape %flat : tensor<2048xi32, #flat> -> tensor<16x128xi32, #grid>
    %at = ttg.convert_layout %grid : tensor<16x128xi32, #grid> -> tensor<16x128xi32, #tile>
    %base = tt.splat %src : !tt.ptr<f32> -> tensor<16x128x!tt.ptr<f32>, #tile>
    %ptrs = tt.addptr %base, %at : tensor<16x128x!tt.ptr<f32>, #tile>, tensor<16x128xi32, #tile>
    %index = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32, #line>
    %out = tt.splat %dst : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>, #line>
    %to = tt.addptr %out, %index : tensor<16x!tt.ptr<f32>, #line>, tensor<16xi32, #line>
    %total = scf.for %i = %c0 to %trips step %c1 iter_args(%acc = %start) -> (tensor<16xf32, #line>) : i32 {
      %shift = tt.splat %i : i32 -> tensor<16x128xi32, #tile>
      %from = tt.addptr %ptrs, %shift : tensor<16x128x!tt.ptr<f32>, #tile>, tensor<16x128xi32, #tile>
      %x = tt.load %from : tensor<16x128x!tt.ptr<f32>, #tile>
      %part = "tt.reduce"(%x) <{axis = 1 : i32}> ({
      ^bb0(%a: f32, %b: f32):
        %c = arith.addf %a, %b : f32
        tt.reduce.return %c : f32
      }) : (tensor<16x128xf32, #tile>) -> tensor<16xf32, #line>
      %next = arith.addf %acc, %part : tensor<16xf32, #line>
      scf.yield %next : tensor<16xf32, #line>
    }
    tt.store %to, %total : tensor<16x!tt.ptr<f32>, #line>
    tt.return
  }
}

// -----

// Partial maxima of -inf would hide that every element was NaN.
// CHECK-LABEL: @max_from_nan
// CHECK: arith.constant dense<0x7FC00000> : tensor<16x32xf32
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#grid = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#line = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @max_from_nan(%src: !tt.ptr<f32>, %dst: !tt.ptr<f32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %trips = arith.constant 3 : i32
    %start = arith.constant dense<0x7FC00000> : tensor<16xf32, #line>
    %flat = tt.make_range {start = 0 : i32, end = 2048 : i32} : tensor<2048xi32, #flat>
    %grid = tt.reshape %flat : tensor<2048xi32, #flat> -> tensor<16x128xi32, #grid>
    %at = ttg.convert_layout %grid : tensor<16x128xi32, #grid> -> tensor<16x128xi32, #tile>
    %base = tt.splat %src : !tt.ptr<f32> -> tensor<16x128x!tt.ptr<f32>, #tile>
    %ptrs = tt.addptr %base, %at : tensor<16x128x!tt.ptr<f32>, #tile>, tensor<16x128xi32, #tile>
    %index = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32, #line>
    %out = tt.splat %dst : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>, #line>
    %to = tt.addptr %out, %index : tensor<16x!tt.ptr<f32>, #line>, tensor<16xi32, #line>
    %total = scf.for %i = %c0 to %trips step %c1 iter_args(%acc = %start) -> (tensor<16xf32, #line>) : i32 {
      %shift = tt.splat %i : i32 -> tensor<16x128xi32, #tile>
      %from = tt.addptr %ptrs, %shift : tensor<16x128x!tt.ptr<f32>, #tile>, tensor<16x128xi32, #tile>
      %x = tt.load %from : tensor<16x128x!tt.ptr<f32>, #tile>
      %part = "tt.reduce"(%x) <{axis = 1 : i32}> ({
      ^bb0(%a: f32, %b: f32):
        %c = arith.maxnumf %a, %b : f32
        tt.reduce.return %c : f32
      }) : (tensor<16x128xf32, #tile>) -> tensor<16xf32, #line>
      %next = arith.maxnumf %acc, %part : tensor<16xf32, #line>
      scf.yield %next : tensor<16xf32, #line>
    }
    tt.store %to, %total : tensor<16x!tt.ptr<f32>, #line>
    tt.return
  }
}

// -----

// The update is not the reduction's own op.
// CHECK-LABEL: @sum_of_maxima
// CHECK: scf.for
// CHECK-NOT: tt.reshape
// CHECK: tt.reduce
// CHECK: scf.yield
// CHECK-NOT: tt.reduce
// CHECK: tt.return
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#grid = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#line = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @sum_of_maxima(%src: !tt.ptr<f32>, %dst: !tt.ptr<f32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %trips = arith.constant 3 : i32
    %start = arith.constant dense<0.0> : tensor<16xf32, #line>
    %flat = tt.make_range {start = 0 : i32, end = 2048 : i32} : tensor<2048xi32, #flat>
    %grid = tt.reshape %flat : tensor<2048xi32, #flat> -> tensor<16x128xi32, #grid>
    %at = ttg.convert_layout %grid : tensor<16x128xi32, #grid> -> tensor<16x128xi32, #tile>
    %base = tt.splat %src : !tt.ptr<f32> -> tensor<16x128x!tt.ptr<f32>, #tile>
    %ptrs = tt.addptr %base, %at : tensor<16x128x!tt.ptr<f32>, #tile>, tensor<16x128xi32, #tile>
    %index = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32, #line>
    %out = tt.splat %dst : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>, #line>
    %to = tt.addptr %out, %index : tensor<16x!tt.ptr<f32>, #line>, tensor<16xi32, #line>
    %total = scf.for %i = %c0 to %trips step %c1 iter_args(%acc = %start) -> (tensor<16xf32, #line>) : i32 {
      %shift = tt.splat %i : i32 -> tensor<16x128xi32, #tile>
      %from = tt.addptr %ptrs, %shift : tensor<16x128x!tt.ptr<f32>, #tile>, tensor<16x128xi32, #tile>
      %x = tt.load %from : tensor<16x128x!tt.ptr<f32>, #tile>
      %part = "tt.reduce"(%x) <{axis = 1 : i32}> ({
      ^bb0(%a: f32, %b: f32):
        %c = arith.maxnumf %a, %b : f32
        tt.reduce.return %c : f32
      }) : (tensor<16x128xf32, #tile>) -> tensor<16xf32, #line>
      %next = arith.addf %acc, %part : tensor<16xf32, #line>
      scf.yield %next : tensor<16xf32, #line>
    }
    tt.store %to, %total : tensor<16x!tt.ptr<f32>, #line>
    tt.return
  }
}

// -----

// Nor is a subtraction.
// CHECK-LABEL: @difference
// CHECK: scf.for
// CHECK-NOT: tt.reshape
// CHECK: tt.reduce
// CHECK: scf.yield
// CHECK-NOT: tt.reduce
// CHECK: tt.return
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#grid = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#line = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @difference(%src: !tt.ptr<f32>, %dst: !tt.ptr<f32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %trips = arith.constant 3 : i32
    %start = arith.constant dense<0.0> : tensor<16xf32, #line>
    %flat = tt.make_range {start = 0 : i32, end = 2048 : i32} : tensor<2048xi32, #flat>
    %grid = tt.reshape %flat : tensor<2048xi32, #flat> -> tensor<16x128xi32, #grid>
    %at = ttg.convert_layout %grid : tensor<16x128xi32, #grid> -> tensor<16x128xi32, #tile>
    %base = tt.splat %src : !tt.ptr<f32> -> tensor<16x128x!tt.ptr<f32>, #tile>
    %ptrs = tt.addptr %base, %at : tensor<16x128x!tt.ptr<f32>, #tile>, tensor<16x128xi32, #tile>
    %index = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32, #line>
    %out = tt.splat %dst : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>, #line>
    %to = tt.addptr %out, %index : tensor<16x!tt.ptr<f32>, #line>, tensor<16xi32, #line>
    %total = scf.for %i = %c0 to %trips step %c1 iter_args(%acc = %start) -> (tensor<16xf32, #line>) : i32 {
      %shift = tt.splat %i : i32 -> tensor<16x128xi32, #tile>
      %from = tt.addptr %ptrs, %shift : tensor<16x128x!tt.ptr<f32>, #tile>, tensor<16x128xi32, #tile>
      %x = tt.load %from : tensor<16x128x!tt.ptr<f32>, #tile>
      %part = "tt.reduce"(%x) <{axis = 1 : i32}> ({
      ^bb0(%a: f32, %b: f32):
        %c = arith.addf %a, %b : f32
        tt.reduce.return %c : f32
      }) : (tensor<16x128xf32, #tile>) -> tensor<16xf32, #line>
      %next = arith.subf %acc, %part : tensor<16xf32, #line>
      scf.yield %next : tensor<16xf32, #line>
    }
    tt.store %to, %total : tensor<16x!tt.ptr<f32>, #line>
    tt.return
  }
}

// -----

// The accumulator is read in the loop.
// CHECK-LABEL: @running_sum
// CHECK: scf.for
// CHECK-NOT: tt.reshape
// CHECK: tt.reduce
// CHECK: scf.yield
// CHECK-NOT: tt.reduce
// CHECK: tt.return
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#grid = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#line = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @running_sum(%src: !tt.ptr<f32>, %dst: !tt.ptr<f32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %trips = arith.constant 3 : i32
    %start = arith.constant dense<0.0> : tensor<16xf32, #line>
    %flat = tt.make_range {start = 0 : i32, end = 2048 : i32} : tensor<2048xi32, #flat>
    %grid = tt.reshape %flat : tensor<2048xi32, #flat> -> tensor<16x128xi32, #grid>
    %at = ttg.convert_layout %grid : tensor<16x128xi32, #grid> -> tensor<16x128xi32, #tile>
    %base = tt.splat %src : !tt.ptr<f32> -> tensor<16x128x!tt.ptr<f32>, #tile>
    %ptrs = tt.addptr %base, %at : tensor<16x128x!tt.ptr<f32>, #tile>, tensor<16x128xi32, #tile>
    %index = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32, #line>
    %out = tt.splat %dst : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>, #line>
    %to = tt.addptr %out, %index : tensor<16x!tt.ptr<f32>, #line>, tensor<16xi32, #line>
    %total = scf.for %i = %c0 to %trips step %c1 iter_args(%acc = %start) -> (tensor<16xf32, #line>) : i32 {
      %shift = tt.splat %i : i32 -> tensor<16x128xi32, #tile>
      %from = tt.addptr %ptrs, %shift : tensor<16x128x!tt.ptr<f32>, #tile>, tensor<16x128xi32, #tile>
      %x = tt.load %from : tensor<16x128x!tt.ptr<f32>, #tile>
      %part = "tt.reduce"(%x) <{axis = 1 : i32}> ({
      ^bb0(%a: f32, %b: f32):
        %c = arith.addf %a, %b : f32
        tt.reduce.return %c : f32
      }) : (tensor<16x128xf32, #tile>) -> tensor<16xf32, #line>
      %next = arith.addf %acc, %part : tensor<16xf32, #line>
      tt.store %to, %acc : tensor<16x!tt.ptr<f32>, #line>
      scf.yield %next : tensor<16xf32, #line>
    }
    tt.store %to, %total : tensor<16x!tt.ptr<f32>, #line>
    tt.return
  }
}

// -----

// The update ignores the accumulator.
// CHECK-LABEL: @no_accumulator
// CHECK: scf.for
// CHECK-NOT: tt.reshape
// CHECK: tt.reduce
// CHECK: scf.yield
// CHECK-NOT: tt.reduce
// CHECK: tt.return
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#grid = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#line = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @no_accumulator(%src: !tt.ptr<f32>, %dst: !tt.ptr<f32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %trips = arith.constant 3 : i32
    %start = arith.constant dense<0.0> : tensor<16xf32, #line>
    %flat = tt.make_range {start = 0 : i32, end = 2048 : i32} : tensor<2048xi32, #flat>
    %grid = tt.reshape %flat : tensor<2048xi32, #flat> -> tensor<16x128xi32, #grid>
    %at = ttg.convert_layout %grid : tensor<16x128xi32, #grid> -> tensor<16x128xi32, #tile>
    %base = tt.splat %src : !tt.ptr<f32> -> tensor<16x128x!tt.ptr<f32>, #tile>
    %ptrs = tt.addptr %base, %at : tensor<16x128x!tt.ptr<f32>, #tile>, tensor<16x128xi32, #tile>
    %index = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32, #line>
    %out = tt.splat %dst : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>, #line>
    %to = tt.addptr %out, %index : tensor<16x!tt.ptr<f32>, #line>, tensor<16xi32, #line>
    %total = scf.for %i = %c0 to %trips step %c1 iter_args(%acc = %start) -> (tensor<16xf32, #line>) : i32 {
      %shift = tt.splat %i : i32 -> tensor<16x128xi32, #tile>
      %from = tt.addptr %ptrs, %shift : tensor<16x128x!tt.ptr<f32>, #tile>, tensor<16x128xi32, #tile>
      %x = tt.load %from : tensor<16x128x!tt.ptr<f32>, #tile>
      %part = "tt.reduce"(%x) <{axis = 1 : i32}> ({
      ^bb0(%a: f32, %b: f32):
        %c = arith.addf %a, %b : f32
        tt.reduce.return %c : f32
      }) : (tensor<16x128xf32, #tile>) -> tensor<16xf32, #line>
      %next = arith.addf %start, %part : tensor<16xf32, #line>
      scf.yield %next : tensor<16xf32, #line>
    }
    tt.store %to, %total : tensor<16x!tt.ptr<f32>, #line>
    tt.return
  }
}

// -----

// The axis is not the last.
// CHECK-LABEL: @columns
// CHECK: scf.for
// CHECK-NOT: tt.reshape
// CHECK: tt.reduce
// CHECK: scf.yield
// CHECK-NOT: tt.reduce
// CHECK: tt.return
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#grid = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#line = #ttg.slice<{dim = 0, parent = #tile}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @columns(%src: !tt.ptr<f32>, %dst: !tt.ptr<f32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %trips = arith.constant 3 : i32
    %start = arith.constant dense<0.0> : tensor<128xf32, #line>
    %flat = tt.make_range {start = 0 : i32, end = 2048 : i32} : tensor<2048xi32, #flat>
    %grid = tt.reshape %flat : tensor<2048xi32, #flat> -> tensor<16x128xi32, #grid>
    %at = ttg.convert_layout %grid : tensor<16x128xi32, #grid> -> tensor<16x128xi32, #tile>
    %base = tt.splat %src : !tt.ptr<f32> -> tensor<16x128x!tt.ptr<f32>, #tile>
    %ptrs = tt.addptr %base, %at : tensor<16x128x!tt.ptr<f32>, #tile>, tensor<16x128xi32, #tile>
    %index = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32, #line>
    %out = tt.splat %dst : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>, #line>
    %to = tt.addptr %out, %index : tensor<128x!tt.ptr<f32>, #line>, tensor<128xi32, #line>
    %total = scf.for %i = %c0 to %trips step %c1 iter_args(%acc = %start) -> (tensor<128xf32, #line>) : i32 {
      %shift = tt.splat %i : i32 -> tensor<16x128xi32, #tile>
      %from = tt.addptr %ptrs, %shift : tensor<16x128x!tt.ptr<f32>, #tile>, tensor<16x128xi32, #tile>
      %x = tt.load %from : tensor<16x128x!tt.ptr<f32>, #tile>
      %part = "tt.reduce"(%x) <{axis = 0 : i32}> ({
      ^bb0(%a: f32, %b: f32):
        %c = arith.addf %a, %b : f32
        tt.reduce.return %c : f32
      }) : (tensor<16x128xf32, #tile>) -> tensor<128xf32, #line>
      %next = arith.addf %acc, %part : tensor<128xf32, #line>
      scf.yield %next : tensor<128xf32, #line>
    }
    tt.store %to, %total : tensor<128x!tt.ptr<f32>, #line>
    tt.return
  }
}

// -----

// The operand is not a load.
// CHECK-LABEL: @squares
// CHECK: scf.for
// CHECK-NOT: tt.reshape
// CHECK: tt.reduce
// CHECK: scf.yield
// CHECK-NOT: tt.reduce
// CHECK: tt.return
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#grid = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#line = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @squares(%src: !tt.ptr<f32>, %dst: !tt.ptr<f32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %trips = arith.constant 3 : i32
    %start = arith.constant dense<0.0> : tensor<16xf32, #line>
    %flat = tt.make_range {start = 0 : i32, end = 2048 : i32} : tensor<2048xi32, #flat>
    %grid = tt.reshape %flat : tensor<2048xi32, #flat> -> tensor<16x128xi32, #grid>
    %at = ttg.convert_layout %grid : tensor<16x128xi32, #grid> -> tensor<16x128xi32, #tile>
    %base = tt.splat %src : !tt.ptr<f32> -> tensor<16x128x!tt.ptr<f32>, #tile>
    %ptrs = tt.addptr %base, %at : tensor<16x128x!tt.ptr<f32>, #tile>, tensor<16x128xi32, #tile>
    %index = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32, #line>
    %out = tt.splat %dst : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>, #line>
    %to = tt.addptr %out, %index : tensor<16x!tt.ptr<f32>, #line>, tensor<16xi32, #line>
    %total = scf.for %i = %c0 to %trips step %c1 iter_args(%acc = %start) -> (tensor<16xf32, #line>) : i32 {
      %shift = tt.splat %i : i32 -> tensor<16x128xi32, #tile>
      %from = tt.addptr %ptrs, %shift : tensor<16x128x!tt.ptr<f32>, #tile>, tensor<16x128xi32, #tile>
      %x = tt.load %from : tensor<16x128x!tt.ptr<f32>, #tile>
      %y = arith.mulf %x, %x : tensor<16x128xf32, #tile>
      %part = "tt.reduce"(%y) <{axis = 1 : i32}> ({
      ^bb0(%a: f32, %b: f32):
        %c = arith.addf %a, %b : f32
        tt.reduce.return %c : f32
      }) : (tensor<16x128xf32, #tile>) -> tensor<16xf32, #line>
      %next = arith.addf %acc, %part : tensor<16xf32, #line>
      scf.yield %next : tensor<16xf32, #line>
    }
    tt.store %to, %total : tensor<16x!tt.ptr<f32>, #line>
    tt.return
  }
}

// -----

// A warp takes whole columns, so shuffles can fetch the rows.
// CHECK: #[[LOCAL:.*]] = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [16, 2], warpsPerCTA = [1, 4], order = [0, 1]}>
// CHECK: @gather_rows
// CHECK: tt.gather {{.*}} efficient_layout} : (tensor<16x32xi32, #[[LOCAL]]>, tensor<16x32xi32, #[[LOCAL]]>)
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#grid = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @gather_rows(%src: !tt.ptr<i32>) {
    %last = arith.constant dense<15> : tensor<16x32xi32, #tile>
    %flat = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #flat>
    %grid = tt.reshape %flat : tensor<512xi32, #flat> -> tensor<16x32xi32, #grid>
    %at = ttg.convert_layout %grid : tensor<16x32xi32, #grid> -> tensor<16x32xi32, #tile>
    %base = tt.splat %src : !tt.ptr<i32> -> tensor<16x32x!tt.ptr<i32>, #tile>
    %ptrs = tt.addptr %base, %at : tensor<16x32x!tt.ptr<i32>, #tile>, tensor<16x32xi32, #tile>
    %x = tt.load %ptrs : tensor<16x32x!tt.ptr<i32>, #tile>
    %rows = arith.andi %x, %last : tensor<16x32xi32, #tile>
    %y = tt.gather %x[%rows] {axis = 0 : i32} : (tensor<16x32xi32, #tile>, tensor<16x32xi32, #tile>) -> tensor<16x32xi32, #tile>
    tt.store %ptrs, %y : tensor<16x32x!tt.ptr<i32>, #tile>
    tt.return
  }
}

// -----

// Its layout was chosen on purpose.
// CHECK-LABEL: @gather_chosen
// CHECK: tt.load
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#grid = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @gather_chosen(%src: !tt.ptr<i32>) {
    %last = arith.constant dense<15> : tensor<16x32xi32, #tile>
    %flat = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #flat>
    %grid = tt.reshape %flat : tensor<512xi32, #flat> -> tensor<16x32xi32, #grid>
    %at = ttg.convert_layout %grid : tensor<16x32xi32, #grid> -> tensor<16x32xi32, #tile>
    %base = tt.splat %src : !tt.ptr<i32> -> tensor<16x32x!tt.ptr<i32>, #tile>
    %ptrs = tt.addptr %base, %at : tensor<16x32x!tt.ptr<i32>, #tile>, tensor<16x32xi32, #tile>
    %x = tt.load %ptrs : tensor<16x32x!tt.ptr<i32>, #tile>
    %rows = arith.andi %x, %last : tensor<16x32xi32, #tile>
    %y = tt.gather %x[%rows] {axis = 0 : i32, efficient_layout} : (tensor<16x32xi32, #tile>, tensor<16x32xi32, #tile>) -> tensor<16x32xi32, #tile>
    tt.store %ptrs, %y : tensor<16x32x!tt.ptr<i32>, #tile>
    tt.return
  }
}

// -----

// A reshape that may reorder puts the reduced axis into registers.
// CHECK-LABEL: @any_order
// CHECK: tt.reshape {{.*}} allow_reorder efficient_layout
// CHECK-NEXT: ttg.convert_layout
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1], order = [1, 0]}>
#line = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @any_order(%x: i32, %dst: !tt.ptr<i32>) {
    %same = tt.splat %x : i32 -> tensor<512xi32, #flat>
    %flat = arith.muli %same, %same : tensor<512xi32, #flat>
    %grid = tt.reshape %flat allow_reorder : tensor<512xi32, #flat> -> tensor<128x4xi32, #tile>
    %sum = "tt.reduce"(%grid) <{axis = 1 : i32}> ({
    ^bb0(%a: i32, %b: i32):
      %c = arith.addi %a, %b : i32
      tt.reduce.return %c : i32
    }) : (tensor<128x4xi32, #tile>) -> tensor<128xi32, #line>
    %index = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32, #line>
    %out = tt.splat %dst : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>, #line>
    %to = tt.addptr %out, %index : tensor<128x!tt.ptr<i32>, #line>, tensor<128xi32, #line>
    tt.store %to, %sum : tensor<128x!tt.ptr<i32>, #line>
    tt.return
  }
}

// -----

// This one may not.
// CHECK-LABEL: @fixed_order
// CHECK: tt.reshape
// CHECK-NEXT: tt.reduce
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1], order = [1, 0]}>
#line = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @fixed_order(%x: i32, %dst: !tt.ptr<i32>) {
    %same = tt.splat %x : i32 -> tensor<512xi32, #flat>
    %flat = arith.muli %same, %same : tensor<512xi32, #flat>
    %grid = tt.reshape %flat : tensor<512xi32, #flat> -> tensor<128x4xi32, #tile>
    %sum = "tt.reduce"(%grid) <{axis = 1 : i32}> ({
    ^bb0(%a: i32, %b: i32):
      %c = arith.addi %a, %b : i32
      tt.reduce.return %c : i32
    }) : (tensor<128x4xi32, #tile>) -> tensor<128xi32, #line>
    %index = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32, #line>
    %out = tt.splat %dst : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>, #line>
    %to = tt.addptr %out, %index : tensor<128x!tt.ptr<i32>, #line>, tensor<128xi32, #line>
    tt.store %to, %sum : tensor<128x!tt.ptr<i32>, #line>
    tt.return
  }
}
