// Layouts pass through the ops that change a shape, and end at those that take any.
// RUN: ttxform opt %s --tritongpu-remove-layout-conversions --verify-each --check-each | filecheck %s

#a = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#b = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
!a = tensor<512xf32, #a>
!b = tensor<512xf32, #b>
!pa = tensor<512x!tt.ptr<f32>, #a>
!pb = tensor<512x!tt.ptr<f32>, #b>
#two = #ttg.blocked<{sizePerThread = [2], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#rows = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [4, 1], order = [1, 0]}>
#columns = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [32, 1], warpsPerCTA = [1, 4], order = [0, 1]}>
#pairs = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [1, 0]}>
!buffer = !ttg.memdesc<512xf32, #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>, #ttg.shared_memory>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {

// Views follow the load, so nothing moves until the store needs it to.
// CHECK-LABEL: @reshape_trans(
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @reshape_trans(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pa
  %to = tt.addptr %to_s, %to_i : !pa, tensor<512xi32, #a>
  %x = tt.load %from : !pa
  %y = ttg.convert_layout %x : !a -> !b
  %m = tt.reshape %y : !b -> tensor<16x32xf32, #rows>
  %t = tt.trans %m {order = array<i32: 1, 0>} : tensor<16x32xf32, #rows> -> tensor<32x16xf32, #columns>
  %n = arith.negf %t : tensor<32x16xf32, #columns>
  %u = tt.trans %n {order = array<i32: 1, 0>} : tensor<32x16xf32, #columns> -> tensor<16x32xf32, #rows>
  %v = tt.reshape %u : tensor<16x32xf32, #rows> -> !b
  %z = ttg.convert_layout %v : !b -> !a
  tt.store %to, %z : !pa
  tt.return
}

// Likewise.
// CHECK-LABEL: @join_split(
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @join_split(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pa
  %to = tt.addptr %to_s, %to_i : !pa, tensor<512xi32, #a>
  %x = tt.load %from : !pa
  %y = ttg.convert_layout %x : !a -> !b
  %n = arith.negf %y : !b
  %j = tt.join %y, %n : !b -> tensor<512x2xf32, #pairs>
  %e = math.exp %j : tensor<512x2xf32, #pairs>
  %l, %r = tt.split %e : tensor<512x2xf32, #pairs> -> !b
  %s = arith.subf %l, %r : !b
  %z = ttg.convert_layout %s : !b -> !a
  tt.store %to, %z : !pa
  tt.return
}

// The small tensor is converted, not the large one.
// CHECK-LABEL: @before_broadcast(
// CHECK: ttg.convert_layout {{.*}} : tensor<512x{{(1x)?}}f32
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @before_broadcast(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %x = tt.load %from : !pa
  %c = ttg.convert_layout %x : !a -> tensor<512xf32, #ttg.slice<{dim = 1, parent = #rows}>>
  %e = tt.expand_dims %c {axis = 1 : i32} : tensor<512xf32, #ttg.slice<{dim = 1, parent = #rows}>> -> tensor<512x1xf32, #rows>
  %w = tt.broadcast %e : tensor<512x1xf32, #rows> -> tensor<512x2xf32, #rows>
  %p = ttg.convert_layout %w : tensor<512x2xf32, #rows> -> tensor<512x2xf32, #pairs>
  %f = tt.reshape %p : tensor<512x2xf32, #pairs> -> tensor<1024xf32, #two>
  %to_i = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #two>
  %to_s = tt.splat %out : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>, #two>
  %to = tt.addptr %to_s, %to_i : tensor<1024x!tt.ptr<f32>, #two>, tensor<1024xi32, #two>
  tt.store %to, %f : tensor<1024x!tt.ptr<f32>, #two>
  tt.return
}

// A buffer is written from any layout and read in any.
// CHECK-LABEL: @through_shared_memory(
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @through_shared_memory(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %x = tt.load %from : !pa
  %y = ttg.convert_layout %x : !a -> !b
  %m = ttg.local_alloc %y : (!b) -> !buffer
  %l = ttg.local_load %m : !buffer -> !a
  %z = ttg.convert_layout %l : !a -> !b
  tt.store %to, %z : !pb
  tt.return
}

// The source may have any layout.
// CHECK-LABEL: @gather(
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.return
tt.func public @gather(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %x = tt.load %from : !pa
  %y = ttg.convert_layout %x : !a -> !b
  %g = tt.gather %y[%to_i] {axis = 0 : i32} : (!b, tensor<512xi32, #b>) -> !b
  tt.store %to, %g : !pb
  tt.return
}

// Unless its layouts were chosen on purpose.
// CHECK-LABEL: @efficient_gather(
// CHECK: ttg.convert_layout
// CHECK-NEXT: tt.gather
tt.func public @efficient_gather(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %from_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #a>
  %from_s = tt.splat %in : !tt.ptr<f32> -> !pa
  %from = tt.addptr %from_s, %from_i : !pa, tensor<512xi32, #a>
  %to_i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32, #b>
  %to_s = tt.splat %out : !tt.ptr<f32> -> !pb
  %to = tt.addptr %to_s, %to_i : !pb, tensor<512xi32, #b>
  %x = tt.load %from : !pa
  %y = ttg.convert_layout %x : !a -> !b
  %g = tt.gather %y[%to_i] {axis = 0 : i32, efficient_layout} : (!b, tensor<512xi32, #b>) -> !b
  tt.store %to, %g : !pb
  tt.return
}

}
