// A value is wanted in two layouts: what is rematerialized, and what never is.
// RUN: ttxform opt %s --tritongpu-remove-layout-conversions --verify-each --check-each | filecheck %s
// RUN: ttxform opt %s --tritongpu-remove-layout-conversions=disable-remat-splitting=true \
// RUN:   | filecheck %s --check-prefix=SINGLE

// SINGLE-LABEL: @cheap_arithmetic(
// SINGLE: arith.sitofp
// SINGLE-NOT: arith.sitofp
// SINGLE: ttg.convert_layout
// SINGLE-LABEL: @dear_arithmetic(

#a = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#b = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
!a = tensor<512xf32, #a>
!b = tensor<512xf32, #b>
!pa = tensor<512x!tt.ptr<f32>, #a>
!pb = tensor<512x!tt.ptr<f32>, #b>
#tile = #ttg.blocked<{sizePerThread = [4, 4], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [1, 0]}>
#tile2 = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [1, 0]}>
#row = #ttg.slice<{dim = 1, parent = #tile}>
#row2 = #ttg.slice<{dim = 1, parent = #tile2}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {

// Cheaper than a conversion.
// CHECK-LABEL: @cheap_arithmetic(
// CHECK-NOT: ttg.convert_layout
// CHECK: arith.sitofp
// CHECK-NOT: ttg.convert_layout
// CHECK: arith.sitofp
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @cheap_arithmetic(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %x = arith.sitofp %from_i : tensor<512xi32, #a> to !a
  %y = ttg.convert_layout %x : !a -> !b
  tt.store %from, %x : !pa
  tt.store %to, %y : !pb
  tt.return
}

// Dearer than a conversion.
// CHECK-LABEL: @dear_arithmetic(
// CHECK-COUNT-10: math.sin
// CHECK-NOT: math.sin
// CHECK: ttg.convert_layout
// CHECK: tt.return
tt.func public @dear_arithmetic(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %s0 = arith.sitofp %from_i : tensor<512xi32, #a> to !a
  %s1 = math.sin %s0 : !a
  %s2 = math.sin %s1 : !a
  %s3 = math.sin %s2 : !a
  %s4 = math.sin %s3 : !a
  %s5 = math.sin %s4 : !a
  %s6 = math.sin %s5 : !a
  %s7 = math.sin %s6 : !a
  %s8 = math.sin %s7 : !a
  %s9 = math.sin %s8 : !a
  %x = math.sin %s9 : !a
  %y = ttg.convert_layout %x : !a -> !b
  tt.store %from, %x : !pa
  tt.store %to, %y : !pb
  tt.return
}

// The second load stands beside the first, before the store to the same memory.
// CHECK-LABEL: @small_load(
// CHECK: tt.load
// CHECK-NEXT: tt.load
// CHECK: tt.store
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @small_load(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %out2: !tt.ptr<f32>) {
  %few_i = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32, #a>
  %few_s = tt.splat %in : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>, #a>
  %few = tt.addptr %few_s, %few_i : tensor<64x!tt.ptr<f32>, #a>, tensor<64xi32, #a>
  %x = tt.load %few : tensor<64x!tt.ptr<f32>, #a>
  %zero = arith.constant dense<0.0> : tensor<64xf32, #a>
  tt.store %few, %zero : tensor<64x!tt.ptr<f32>, #a>
  %y = ttg.convert_layout %x : tensor<64xf32, #a> -> tensor<64xf32, #b>
  %p_i = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32, #a>
  %p_s = tt.splat %out : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>, #a>
  %p = tt.addptr %p_s, %p_i : tensor<64x!tt.ptr<f32>, #a>, tensor<64xi32, #a>
  %q_i = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32, #b>
  %q_s = tt.splat %out2 : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>, #b>
  %q = tt.addptr %q_s, %q_i : tensor<64x!tt.ptr<f32>, #b>, tensor<64xi32, #b>
  %u = tt.atomic_rmw fadd, relaxed, gpu, %p, %x : (tensor<64x!tt.ptr<f32>, #a>, tensor<64xf32, #a>) -> tensor<64xf32, #a>
  %v = tt.atomic_rmw fadd, relaxed, gpu, %q, %y : (tensor<64x!tt.ptr<f32>, #b>, tensor<64xf32, #b>) -> tensor<64xf32, #b>
  tt.return
}

// Two reads could differ.
// CHECK-LABEL: @volatile_load(
// CHECK: tt.load
// CHECK-NOT: tt.load
// CHECK: ttg.convert_layout
// CHECK-NOT: tt.load
// CHECK: tt.return
tt.func public @volatile_load(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %out2: !tt.ptr<f32>) {
  %few_i = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32, #a>
  %few_s = tt.splat %in : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>, #a>
  %few = tt.addptr %few_s, %few_i : tensor<64x!tt.ptr<f32>, #a>, tensor<64xi32, #a>
  %x = tt.load %few {isVolatile = true} : tensor<64x!tt.ptr<f32>, #a>
  %zero = arith.constant dense<0.0> : tensor<64xf32, #a>
  tt.store %few, %zero : tensor<64x!tt.ptr<f32>, #a>
  %y = ttg.convert_layout %x : tensor<64xf32, #a> -> tensor<64xf32, #b>
  %p_i = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32, #a>
  %p_s = tt.splat %out : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>, #a>
  %p = tt.addptr %p_s, %p_i : tensor<64x!tt.ptr<f32>, #a>, tensor<64xi32, #a>
  %q_i = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32, #b>
  %q_s = tt.splat %out2 : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>, #b>
  %q = tt.addptr %q_s, %q_i : tensor<64x!tt.ptr<f32>, #b>, tensor<64xi32, #b>
  %u = tt.atomic_rmw fadd, relaxed, gpu, %p, %x : (tensor<64x!tt.ptr<f32>, #a>, tensor<64xf32, #a>) -> tensor<64xf32, #a>
  %v = tt.atomic_rmw fadd, relaxed, gpu, %q, %y : (tensor<64x!tt.ptr<f32>, #b>, tensor<64xf32, #b>) -> tensor<64xf32, #b>
  tt.return
}

// Its layout was chosen to coalesce it.
// CHECK-LABEL: @large_load(
// CHECK: tt.load
// CHECK-NOT: tt.load
// CHECK: ttg.convert_layout
// CHECK-NOT: tt.load
// CHECK: tt.return
tt.func public @large_load(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %x = tt.load %from : !pa
  %y = ttg.convert_layout %x : !a -> !b
  tt.store %from, %x : !pa
  tt.store %to, %y : !pb
  tt.return
}

// A maximum is the same in any order.
// CHECK-LABEL: @exact_scan(
// CHECK-NOT: ttg.convert_layout
// CHECK: "tt.scan"
// CHECK-NOT: ttg.convert_layout
// CHECK: "tt.scan"
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @exact_scan(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %f = arith.sitofp %from_i : tensor<512xi32, #a> to !a
  %x = "tt.scan"(%f) <{axis = 0 : i32, reverse = false}> ({
  ^bb0(%l: f32, %r: f32):
    %s = arith.maximumf %l, %r : f32
    tt.scan.return %s : f32
  }) : (!a) -> !a
  %y = ttg.convert_layout %x : !a -> !b
  tt.store %from, %x : !pa
  tt.store %to, %y : !pb
  tt.return
}

// A sum rounds differently in another layout.
// CHECK-LABEL: @float_scan(
// CHECK: "tt.scan"
// CHECK-NOT: "tt.scan"
// CHECK: ttg.convert_layout
// CHECK-NOT: "tt.scan"
// CHECK: tt.return
tt.func public @float_scan(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %f = arith.sitofp %from_i : tensor<512xi32, #a> to !a
  %x = "tt.scan"(%f) <{axis = 0 : i32, reverse = false}> ({
  ^bb0(%l: f32, %r: f32):
    %s = arith.addf %l, %r : f32
    tt.scan.return %s : f32
  }) : (!a) -> !a
  %y = ttg.convert_layout %x : !a -> !b
  tt.store %from, %x : !pa
  tt.store %to, %y : !pb
  tt.return
}

// Likewise for reductions.
// CHECK-LABEL: @exact_reduce(
// CHECK-NOT: ttg.convert_layout
// CHECK: "tt.reduce"
// CHECK-NOT: ttg.convert_layout
// CHECK: "tt.reduce"
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @exact_reduce(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %from_s = tt.splat %in : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %from = tt.addptr %from_s, %from_i : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row2>
  %to_s = tt.splat %out : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row2>
  %to = tt.addptr %to_s, %to_i : tensor<512x!tt.ptr<f32>, #row2>, tensor<512xi32, #row2>
  %f = arith.sitofp %from_i : tensor<512xi32, #row> to tensor<512xf32, #row>
  %e = tt.expand_dims %f {axis = 1 : i32} : tensor<512xf32, #row> -> tensor<512x1xf32, #tile>
  %w = tt.broadcast %e : tensor<512x1xf32, #tile> -> tensor<512x4xf32, #tile>
  %x = "tt.reduce"(%w) <{axis = 1 : i32}> ({
  ^bb0(%l: f32, %r: f32):
    %s = arith.maximumf %l, %r : f32
    tt.reduce.return %s : f32
  }) : (tensor<512x4xf32, #tile>) -> tensor<512xf32, #row>
  %y = ttg.convert_layout %x : tensor<512xf32, #row> -> tensor<512xf32, #row2>
  tt.store %from, %x : tensor<512x!tt.ptr<f32>, #row>
  tt.store %to, %y : tensor<512x!tt.ptr<f32>, #row2>
  tt.return
}

// And for their sums.
// CHECK-LABEL: @float_reduce(
// CHECK: "tt.reduce"
// CHECK-NOT: "tt.reduce"
// CHECK: ttg.convert_layout
// CHECK-NOT: "tt.reduce"
// CHECK: tt.return
tt.func public @float_reduce(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row>
  %from_s = tt.splat %in : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row>
  %from = tt.addptr %from_s, %from_i : tensor<512x!tt.ptr<f32>, #row>, tensor<512xi32, #row>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #row2>
  %to_s = tt.splat %out : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>, #row2>
  %to = tt.addptr %to_s, %to_i : tensor<512x!tt.ptr<f32>, #row2>, tensor<512xi32, #row2>
  %f = arith.sitofp %from_i : tensor<512xi32, #row> to tensor<512xf32, #row>
  %e = tt.expand_dims %f {axis = 1 : i32} : tensor<512xf32, #row> -> tensor<512x1xf32, #tile>
  %w = tt.broadcast %e : tensor<512x1xf32, #tile> -> tensor<512x4xf32, #tile>
  %x = "tt.reduce"(%w) <{axis = 1 : i32}> ({
  ^bb0(%l: f32, %r: f32):
    %s = arith.addf %l, %r : f32
    tt.reduce.return %s : f32
  }) : (tensor<512x4xf32, #tile>) -> tensor<512xf32, #row>
  %y = ttg.convert_layout %x : tensor<512xf32, #row> -> tensor<512xf32, #row2>
  tt.store %from, %x : tensor<512x!tt.ptr<f32>, #row>
  tt.store %to, %y : tensor<512x!tt.ptr<f32>, #row2>
  tt.return
}

// The order of its elements depends on its layout.
// CHECK-LABEL: @cat(
// CHECK: tt.cat
// CHECK-NOT: tt.cat
// CHECK: ttg.convert_layout
// CHECK-NOT: tt.cat
// CHECK: tt.return
tt.func public @cat(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %half = arith.constant dense<1.0> : tensor<256xf32, #b>
  %x = tt.cat %half, %half : tensor<256xf32, #b> -> !a
  %y = ttg.convert_layout %x : !a -> !b
  tt.store %from, %x : !pa
  tt.store %to, %y : !pb
  tt.return
}

// So does this one's.
// CHECK-LABEL: @reordering_reshape(
// CHECK: tt.reshape
// CHECK-NOT: tt.reshape
// CHECK: ttg.convert_layout
// CHECK-NOT: tt.reshape
// CHECK: tt.return
tt.func public @reordering_reshape(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %tile = arith.constant dense<1.0> : tensor<128x4xf32, #tile2>
  %x = tt.reshape %tile allow_reorder : tensor<128x4xf32, #tile2> -> !a
  %y = ttg.convert_layout %x : !a -> !b
  tt.store %from, %x : !pa
  tt.store %to, %y : !pb
  tt.return
}

}
