// RUN: ttxform opt %s --split-input-file --ttx-defer-reductions --check-strict | filecheck %s

// Axis 0 is held as 2 registers, 4 threads and 2 registers.
// CHECK-LABEL: @columns
// CHECK: scf.for
// CHECK: tt.reshape {{.*}} -> tensor<2x4x2x128xf32
// CHECK-NEXT: tt.trans {{.*}} {order = array<i32: 1, 3, 0, 2>}
// CHECK-NEXT: tt.reshape {{.*}} -> tensor<4x128x4xf32
// CHECK-NEXT: <{axis = 2 : i32}>
// CHECK: scf.yield
// CHECK: <{axis = 0 : i32}>
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#grid = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [2, 4], threadsPerWarp = [2, 16], warpsPerCTA = [2, 2], order = [1, 0]}>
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
      %y = arith.mulf %x, %x : tensor<16x128xf32, #tile>
      %part = "tt.reduce"(%y) <{axis = 0 : i32}> ({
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

// Regrouped sums may overflow where the old ones did not.
// CHECK-LABEL: @integers
// CHECK-NOT: nsw
// CHECK: scf.for {{.*}} -> (tensor<16x32xi32
// CHECK-NOT: nsw
// CHECK: tt.return
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#grid = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#line = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @integers(%src: !tt.ptr<i32>, %dst: !tt.ptr<i32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %trips = arith.constant 3 : i32
    %start = arith.constant dense<7> : tensor<16xi32, #line>
    %flat = tt.make_range {start = 0 : i32, end = 2048 : i32} : tensor<2048xi32, #flat>
    %grid = tt.reshape %flat : tensor<2048xi32, #flat> -> tensor<16x128xi32, #grid>
    %at = ttg.convert_layout %grid : tensor<16x128xi32, #grid> -> tensor<16x128xi32, #tile>
    %base = tt.splat %src : !tt.ptr<i32> -> tensor<16x128x!tt.ptr<i32>, #tile>
    %ptrs = tt.addptr %base, %at : tensor<16x128x!tt.ptr<i32>, #tile>, tensor<16x128xi32, #tile>
    %index = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32, #line>
    %out = tt.splat %dst : !tt.ptr<i32> -> tensor<16x!tt.ptr<i32>, #line>
    %to = tt.addptr %out, %index : tensor<16x!tt.ptr<i32>, #line>, tensor<16xi32, #line>
    %total = scf.for %i = %c0 to %trips step %c1 iter_args(%acc = %start) -> (tensor<16xi32, #line>) : i32 {
      %shift = tt.splat %i : i32 -> tensor<16x128xi32, #tile>
      %from = tt.addptr %ptrs, %shift : tensor<16x128x!tt.ptr<i32>, #tile>, tensor<16x128xi32, #tile>
      %x = tt.load %from : tensor<16x128x!tt.ptr<i32>, #tile>
      %part = "tt.reduce"(%x) <{axis = 1 : i32}> ({
      ^bb0(%a: i32, %b: i32):
        %c = arith.addi %a, %b overflow<nsw> : i32
        tt.reduce.return %c : i32
      }) : (tensor<16x128xi32, #tile>) -> tensor<16xi32, #line>
      %next = arith.addi %acc, %part : tensor<16xi32, #line>
      scf.yield %next : tensor<16xi32, #line>
    }
    tt.store %to, %total : tensor<16x!tt.ptr<i32>, #line>
    tt.return
  }
}

// -----

// The partial results start from the identity.
// CHECK-LABEL: @minimum
// CHECK: arith.constant dense<2147483647> : tensor<16x32xi32
// CHECK: scf.for
// CHECK: scf.yield
// CHECK: tt.reduce
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#grid = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#line = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @minimum(%src: !tt.ptr<i32>, %dst: !tt.ptr<i32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %trips = arith.constant 3 : i32
    %start = arith.constant dense<5> : tensor<16xi32, #line>
    %flat = tt.make_range {start = 0 : i32, end = 2048 : i32} : tensor<2048xi32, #flat>
    %grid = tt.reshape %flat : tensor<2048xi32, #flat> -> tensor<16x128xi32, #grid>
    %at = ttg.convert_layout %grid : tensor<16x128xi32, #grid> -> tensor<16x128xi32, #tile>
    %base = tt.splat %src : !tt.ptr<i32> -> tensor<16x128x!tt.ptr<i32>, #tile>
    %ptrs = tt.addptr %base, %at : tensor<16x128x!tt.ptr<i32>, #tile>, tensor<16x128xi32, #tile>
    %index = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32, #line>
    %out = tt.splat %dst : !tt.ptr<i32> -> tensor<16x!tt.ptr<i32>, #line>
    %to = tt.addptr %out, %index : tensor<16x!tt.ptr<i32>, #line>, tensor<16xi32, #line>
    %total = scf.for %i = %c0 to %trips step %c1 iter_args(%acc = %start) -> (tensor<16xi32, #line>) : i32 {
      %shift = tt.splat %i : i32 -> tensor<16x128xi32, #tile>
      %from = tt.addptr %ptrs, %shift : tensor<16x128x!tt.ptr<i32>, #tile>, tensor<16x128xi32, #tile>
      %x = tt.load %from : tensor<16x128x!tt.ptr<i32>, #tile>
      %part = "tt.reduce"(%x) <{axis = 1 : i32}> ({
      ^bb0(%a: i32, %b: i32):
        %c = arith.minsi %a, %b : i32
        tt.reduce.return %c : i32
      }) : (tensor<16x128xi32, #tile>) -> tensor<16xi32, #line>
      %next = arith.minsi %acc, %part : tensor<16xi32, #line>
      scf.yield %next : tensor<16xi32, #line>
    }
    tt.store %to, %total : tensor<16x!tt.ptr<i32>, #line>
    tt.return
  }
}

// -----

// An mma layout, and conversions around the update.
// CHECK-LABEL: @accumulator_layout
// CHECK: scf.for {{.*}} -> (tensor<16x4xf32
// CHECK-NOT: ttg.convert_layout
// CHECK: scf.yield
// CHECK: tt.reduce
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#grid = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 8]}>
#line = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @accumulator_layout(%src: !tt.ptr<f32>, %dst: !tt.ptr<f32>) {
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
        %c = arith.maximumf %a, %b : f32
        tt.reduce.return %c : f32
      }) : (tensor<16x128xf32, #tile>) -> tensor<16xf32, #line>
      %old = ttg.convert_layout %acc : tensor<16xf32, #line> -> tensor<16xf32, #flat>
      %more = ttg.convert_layout %part : tensor<16xf32, #line> -> tensor<16xf32, #flat>
      %new = arith.maximumf %old, %more : tensor<16xf32, #flat>
      %next = ttg.convert_layout %new : tensor<16xf32, #flat> -> tensor<16xf32, #line>
      scf.yield %next : tensor<16xf32, #line>
    }
    tt.store %to, %total : tensor<16x!tt.ptr<f32>, #line>
    tt.return
  }
}

// -----

// Rank 1 has a scalar accumulator, and an outer loop is handled once the inner one is.
// CHECK-LABEL: @nested
// CHECK: scf.for
// CHECK: scf.for
// CHECK-NOT: tt.reduce
// CHECK: scf.yield
// CHECK-NOT: tt.reduce
// CHECK: scf.yield
// CHECK: tt.reduce
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @nested(%src: !tt.ptr<i32>, %dst: !tt.ptr<i32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %start = tt.load %src : !tt.ptr<i32>
    %at = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32, #flat>
    %total = scf.for %i = %c0 to %c3 step %c1 iter_args(%outer = %start) -> (i32) : i32 {
      %sum = scf.for %j = %c0 to %i step %c1 iter_args(%acc = %outer) -> (i32) : i32 {
        %line = tt.addptr %src, %j : !tt.ptr<i32>, i32
        %base = tt.splat %line : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>, #flat>
        %ptrs = tt.addptr %base, %at : tensor<128x!tt.ptr<i32>, #flat>, tensor<128xi32, #flat>
        %x = tt.load %ptrs : tensor<128x!tt.ptr<i32>, #flat>
        %part = "tt.reduce"(%x) <{axis = 0 : i32}> ({
        ^bb0(%a: i32, %b: i32):
          %c = arith.xori %a, %b : i32
          tt.reduce.return %c : i32
        }) : (tensor<128xi32, #flat>) -> i32
        %next = arith.xori %part, %acc : i32
        scf.yield %next : i32
      }
      scf.yield %sum : i32
    }
    tt.store %dst, %total : !tt.ptr<i32>
    tt.return
  }
}

// -----

// No thread needs another's elements.
// CHECK-LABEL: @already_local
// CHECK: scf.for
// CHECK-NOT: tt.reshape
// CHECK: tt.reduce
// CHECK: scf.yield
// CHECK-NOT: tt.reduce
// CHECK: tt.return
#flat = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#grid = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [1, 0]}>
#line = #ttg.slice<{dim = 0, parent = #tile}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 4 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @already_local(%src: !tt.ptr<f32>, %dst: !tt.ptr<f32>) {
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

// Nothing is saved.
// CHECK-LABEL: @one_trip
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
  tt.func public @one_trip(%src: !tt.ptr<f32>, %dst: !tt.ptr<f32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %trips = arith.constant 1 : i32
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
      scf.yield %next : tensor<16xf32, #line>
    }
    tt.store %to, %total : tensor<16x!tt.ptr<f32>, #line>
    tt.return
  }
}

// -----

// Each iteration needs the whole reduction.
// CHECK-LABEL: @part_is_used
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
  tt.func public @part_is_used(%src: !tt.ptr<f32>, %dst: !tt.ptr<f32>) {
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
      tt.store %to, %part : tensor<16x!tt.ptr<f32>, #line>
      scf.yield %next : tensor<16xf32, #line>
    }
    tt.store %to, %total : tensor<16x!tt.ptr<f32>, #line>
    tt.return
  }
}

// -----

// Each iteration needs the whole sum.
// CHECK-LABEL: @sum_is_used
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
  tt.func public @sum_is_used(%src: !tt.ptr<f32>, %dst: !tt.ptr<f32>) {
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
      tt.store %to, %next : tensor<16x!tt.ptr<f32>, #line>
      scf.yield %next : tensor<16xf32, #line>
    }
    tt.store %to, %total : tensor<16x!tt.ptr<f32>, #line>
    tt.return
  }
}

// -----

// A sum that decays as the maximum grows: each partial sum is rescaled.
// CHECK-LABEL: @online_softmax
// CHECK: :2 = scf.for
// CHECK: tt.broadcast {{.*}} -> tensor<16x8xf32
// CHECK-NEXT: arith.mulf
// CHECK: scf.yield
// CHECK: tt.reduce
#tile = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#flat = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#line = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  tt.func public @online_softmax(%src: !tt.ptr<f32>, %dst: !tt.ptr<f32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %start = arith.constant dense<0.0> : tensor<16xf32, #line>
    %lowest = arith.constant dense<0xFF800000> : tensor<16xf32, #line>
    %flat = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #flat>
    %at = tt.reshape %flat : tensor<512xi32, #flat> -> tensor<16x32xi32, #tile>
    %result:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%old = %lowest, %acc = %start) -> (tensor<16xf32, #line>, tensor<16xf32, #line>) : i32 {
      %first = tt.addptr %src, %i : !tt.ptr<f32>, i32
      %base = tt.splat %first : !tt.ptr<f32> -> tensor<16x32x!tt.ptr<f32>, #tile>
      %from = tt.addptr %base, %at : tensor<16x32x!tt.ptr<f32>, #tile>, tensor<16x32xi32, #tile>
      %x = tt.load %from : tensor<16x32x!tt.ptr<f32>, #tile>
      %top = "tt.reduce"(%x) <{axis = 1 : i32}> ({
      ^bb0(%a: f32, %b: f32):
        %c = arith.maxnumf %a, %b : f32
        tt.reduce.return %c : f32
      }) : (tensor<16x32xf32, #tile>) -> tensor<16xf32, #line>
      %new = arith.maxnumf %old, %top : tensor<16xf32, #line>
      %drop = arith.subf %old, %new : tensor<16xf32, #line>
      %factor = math.exp %drop : tensor<16xf32, #line>
      %part = "tt.reduce"(%x) <{axis = 1 : i32}> ({
      ^bb0(%a: f32, %b: f32):
        %c = arith.addf %a, %b : f32
        tt.reduce.return %c : f32
      }) : (tensor<16x32xf32, #tile>) -> tensor<16xf32, #line>
      %scaled = arith.mulf %acc, %factor : tensor<16xf32, #line>
      %next = arith.addf %scaled, %part : tensor<16xf32, #line>
      scf.yield %new, %next : tensor<16xf32, #line>, tensor<16xf32, #line>
    }
    %index = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32, #line>
    %out = tt.splat %dst : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>, #line>
    %to = tt.addptr %out, %index : tensor<16x!tt.ptr<f32>, #line>, tensor<16xi32, #line>
    tt.store %to, %result#1 : tensor<16x!tt.ptr<f32>, #line>
    tt.return
  }
}

// -----

// A start value other than 0 decays in a slot of its own. The maximum is guarded against -inf.
// CHECK-LABEL: @decaying_start
// CHECK: :3 = scf.for
// CHECK: scf.yield
// CHECK: tt.reduce
#tile = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#flat = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#line = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  tt.func public @decaying_start(%src: !tt.ptr<f32>, %dst: !tt.ptr<f32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %start = arith.constant dense<1.0> : tensor<16xf32, #line>
    %lowest = arith.constant dense<0xFF800000> : tensor<16xf32, #line>
    %flat = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #flat>
    %at = tt.reshape %flat : tensor<512xi32, #flat> -> tensor<16x32xi32, #tile>
    %result:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%old = %start, %acc = %start) -> (tensor<16xf32, #line>, tensor<16xf32, #line>) : i32 {
      %first = tt.addptr %src, %i : !tt.ptr<f32>, i32
      %base = tt.splat %first : !tt.ptr<f32> -> tensor<16x32x!tt.ptr<f32>, #tile>
      %from = tt.addptr %base, %at : tensor<16x32x!tt.ptr<f32>, #tile>, tensor<16x32xi32, #tile>
      %x = tt.load %from : tensor<16x32x!tt.ptr<f32>, #tile>
      %top = "tt.reduce"(%x) <{axis = 1 : i32}> ({
      ^bb0(%a: f32, %b: f32):
        %c = arith.maxnumf %a, %b : f32
        tt.reduce.return %c : f32
      }) : (tensor<16x32xf32, #tile>) -> tensor<16xf32, #line>
      %new = arith.maxnumf %old, %top : tensor<16xf32, #line>
      %finite = arith.cmpf ogt, %new, %lowest : tensor<16xf32, #line>
      %safe = arith.select %finite, %new, %start : tensor<16xi1, #line>, tensor<16xf32, #line>
      %drop = arith.subf %old, %safe : tensor<16xf32, #line>
      %factor = math.exp %drop : tensor<16xf32, #line>
      %part = "tt.reduce"(%x) <{axis = 1 : i32}> ({
      ^bb0(%a: f32, %b: f32):
        %c = arith.addf %a, %b : f32
        tt.reduce.return %c : f32
      }) : (tensor<16x32xf32, #tile>) -> tensor<16xf32, #line>
      %scaled = arith.mulf %acc, %factor : tensor<16xf32, #line>
      %next = arith.addf %scaled, %part : tensor<16xf32, #line>
      scf.yield %new, %next : tensor<16xf32, #line>, tensor<16xf32, #line>
    }
    %index = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32, #line>
    %out = tt.splat %dst : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>, #line>
    %to = tt.addptr %out, %index : tensor<16x!tt.ptr<f32>, #line>, tensor<16xi32, #line>
    tt.store %to, %result#1 : tensor<16x!tt.ptr<f32>, #line>
    tt.return
  }
}

// -----

// This factor can be infinite, which would make NaN of a partial sum of 0.
// CHECK-LABEL: @growing_factor
// CHECK: scf.yield
// CHECK-NOT: tt.reduce
// CHECK: tt.return
#tile = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#flat = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#line = #ttg.slice<{dim = 1, parent = #tile}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  tt.func public @growing_factor(%src: !tt.ptr<f32>, %dst: !tt.ptr<f32>) {
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %start = arith.constant dense<0.0> : tensor<16xf32, #line>
    %flat = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #flat>
    %at = tt.reshape %flat : tensor<512xi32, #flat> -> tensor<16x32xi32, #tile>
    %result:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%old = %start, %acc = %start) -> (tensor<16xf32, #line>, tensor<16xf32, #line>) : i32 {
      %first = tt.addptr %src, %i : !tt.ptr<f32>, i32
      %base = tt.splat %first : !tt.ptr<f32> -> tensor<16x32x!tt.ptr<f32>, #tile>
      %from = tt.addptr %base, %at : tensor<16x32x!tt.ptr<f32>, #tile>, tensor<16x32xi32, #tile>
      %x = tt.load %from : tensor<16x32x!tt.ptr<f32>, #tile>
      %top = "tt.reduce"(%x) <{axis = 1 : i32}> ({
      ^bb0(%a: f32, %b: f32):
        %c = arith.maxnumf %a, %b : f32
        tt.reduce.return %c : f32
      }) : (tensor<16x32xf32, #tile>) -> tensor<16xf32, #line>
      %new = arith.maxnumf %old, %top : tensor<16xf32, #line>
      %drop = arith.subf %new, %old : tensor<16xf32, #line>
      %factor = math.exp %drop : tensor<16xf32, #line>
      %part = "tt.reduce"(%x) <{axis = 1 : i32}> ({
      ^bb0(%a: f32, %b: f32):
        %c = arith.addf %a, %b : f32
        tt.reduce.return %c : f32
      }) : (tensor<16x32xf32, #tile>) -> tensor<16xf32, #line>
      %scaled = arith.mulf %acc, %factor : tensor<16xf32, #line>
      %next = arith.addf %scaled, %part : tensor<16xf32, #line>
      scf.yield %new, %next : tensor<16xf32, #line>, tensor<16xf32, #line>
    }
    %index = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32, #line>
    %out = tt.splat %dst : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>, #line>
    %to = tt.addptr %out, %index : tensor<16x!tt.ptr<f32>, #line>, tensor<16xi32, #line>
    tt.store %to, %result#1 : tensor<16x!tt.ptr<f32>, #line>
    tt.return
  }
}
