// RUN: ttxform opt %s --convert-triton-to-tritongpu=target=cuda:90 --check-strict | filecheck %s
// RUN: ttxform opt %s --convert-triton-to-tritongpu="target=hip:gfx942 threads-per-warp=64 num-warps=2" | filecheck %s --check-prefix AMD
// RUN: ttxform opt %s --convert-triton-to-tritongpu="target=cuda:90 num-ctas=2" | filecheck %s --check-prefix CLUSTER
// RUN: not ttxform opt %s --convert-triton-to-tritongpu 2>&1 | filecheck %s --check-prefix TARGET
// RUN: not ttxform opt %s --convert-triton-to-tritongpu="target=cuda:90 num-warps=3" 2>&1 | filecheck %s --check-prefix WARPS

// AMD: threadsPerWarp = [64], warpsPerCTA = [2]
// AMD: "ttg.num-warps" = 2 : i32, ttg.target = "hip:gfx942", "ttg.threads-per-warp" = 64 : i32
// CLUSTER: order = [1, 0], CGALayout = {{.}}[1, 0]]
// TARGET: error: convert-triton-to-tritongpu needs a target
// WARPS: error: num-warps must be a power of two

// CHECK: #[[LINE:.*]] = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
// CHECK: #[[COLUMN:.*]] = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [0, 1]}>
// CHECK: #[[DOT:.*]] = #ttg.blocked<{sizePerThread = [2, 2], threadsPerWarp = [2, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
// CHECK: #[[PAIRS:.*]] = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [1, 0]}>
tt.func public @tiles(%src: !tt.ptr<f32>, %dst: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  // CHECK: tt.make_range {{.*}} tensor<32xi32, #[[LINE]]>
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  // CHECK-NOT: arith.andi
  %at = arith.andi %range, %range : tensor<32xi32>
  // CHECK: tt.expand_dims {{.*}} #ttg.slice<{dim = 1, parent = #[[COLUMN]]}>> -> tensor<32x1xi32, #[[COLUMN]]>
  // CHECK-NEXT: ttg.convert_layout
  %column = tt.expand_dims %at {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
  %grid = tt.broadcast %column : tensor<32x1xi32> -> tensor<32x32xi32>
  %base = tt.splat %src : !tt.ptr<f32> -> tensor<32x32x!tt.ptr<f32>>
  %from = tt.addptr %base, %grid : tensor<32x32x!tt.ptr<f32>>, tensor<32x32xi32>
  %a = tt.load %from : tensor<32x32x!tt.ptr<f32>>
  %b = tt.trans %a {order = array<i32: 1, 0>} : tensor<32x32xf32> -> tensor<32x32xf32>
  // CHECK: scf.for {{.*}} -> (tensor<32x32xf32, #[[TILE:.*]]>)
  %d = scf.for %i = %c0 to %c2 step %c1 iter_args(%acc = %a) -> (tensor<32x32xf32>) : i32 {
    // CHECK: tt.dot {{.*}} #ttg.dot_op<{opIdx = 1, parent = #[[DOT]]}>> -> tensor<32x32xf32, #[[DOT]]>
    // CHECK-NEXT: ttg.convert_layout {{.*}} -> tensor<32x32xf32, #[[TILE]]>
    %next = tt.dot %a, %b, %acc : tensor<32x32xf32> * tensor<32x32xf32> -> tensor<32x32xf32>
    scf.yield %next : tensor<32x32xf32>
  }
  // CHECK: -> tensor<32xf32, #ttg.slice<{dim = 1, parent = #[[TILE]]}>>
  %top = "tt.reduce"(%d) <{axis = 1 : i32}> ({
  ^bb0(%l: f32, %r: f32):
    %m = arith.maxnumf %l, %r : f32
    tt.reduce.return %m : f32
  }) : (tensor<32x32xf32>) -> tensor<32xf32>
  // CHECK: tt.join {{.*}} -> tensor<32x2xf32, #[[PAIRS]]>
  // CHECK: tt.split {{.*}} : tensor<32x2xf32, #[[PAIRS]]> -> tensor<32xf32, #[[LINE]]>
  %pairs = tt.join %top, %top : tensor<32xf32> -> tensor<32x2xf32>
  %left, %right = tt.split %pairs : tensor<32x2xf32> -> tensor<32xf32>
  // Triton's pass fails on math.tanh.
  // CHECK: math.tanh {{.*}} tensor<32xf32, #[[LINE]]>
  %result = math.tanh %right : tensor<32xf32>
  %out = tt.splat %dst : !tt.ptr<f32> -> tensor<32x!tt.ptr<f32>>
  %to = tt.addptr %out, %at : tensor<32x!tt.ptr<f32>>, tensor<32xi32>
  tt.store %to, %result : tensor<32x!tt.ptr<f32>>
  tt.return
}
