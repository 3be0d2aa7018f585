// The pipeliner expects a matrix operand to be converted right after its load.
// RUN: ttxform opt %s --tritongpu-remove-layout-conversions --verify-each --check-each | filecheck %s

#flat = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#tile = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#mma = #ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [16, 8]}>
!tile = tensor<32x32xf32, #tile>
!pointers = tensor<32x32x!tt.ptr<f32>, #tile>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {

// Even though the elements are wider there.
// CHECK-LABEL: @after_load(
// CHECK: tt.load
// CHECK-NEXT: ttg.convert_layout {{.*}}dot_op
// CHECK-NEXT: arith.negf
tt.func public @after_load(%in: !tt.ptr<f32>) {
  %i = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #flat>
  %at = tt.reshape %i : tensor<1024xi32, #flat> -> tensor<32x32xi32, #tile>
  %s = tt.splat %in : !tt.ptr<f32> -> !pointers
  %p = tt.addptr %s, %at : !pointers, tensor<32x32xi32, #tile>
  %x = tt.load %p : !pointers
  %y = arith.negf %x : !tile
  %h = arith.truncf %y : !tile to tensor<32x32xf16, #tile>
  %a = ttg.convert_layout %h : tensor<32x32xf16, #tile> -> tensor<32x32xf16, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 2}>>
  %b = arith.constant dense<1.0> : tensor<32x32xf16, #ttg.dot_op<{opIdx = 1, parent = #mma, kWidth = 2}>>
  %c = arith.constant dense<0.0> : tensor<32x32xf32, #mma>
  %d = tt.dot %a, %b, %c : tensor<32x32xf16, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 2}>> * tensor<32x32xf16, #ttg.dot_op<{opIdx = 1, parent = #mma, kWidth = 2}>> -> tensor<32x32xf32, #mma>
  %r = ttg.convert_layout %d : tensor<32x32xf32, #mma> -> !tile
  tt.store %p, %r : !pointers
  tt.return
}

// With a leaf that is no load or constant, the prices decide.
// CHECK-LABEL: @other_leaf(
// CHECK: arith.truncf
// CHECK-NEXT: ttg.convert_layout
tt.func public @other_leaf(%in: !tt.ptr<f32>, %k: f32) {
  %i = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #flat>
  %at = tt.reshape %i : tensor<1024xi32, #flat> -> tensor<32x32xi32, #tile>
  %s = tt.splat %in : !tt.ptr<f32> -> !pointers
  %p = tt.addptr %s, %at : !pointers, tensor<32x32xi32, #tile>
  %x = tt.load %p : !pointers
  %ks = tt.splat %k : f32 -> !tile
  %y = arith.mulf %x, %ks : !tile
  %h = arith.truncf %y : !tile to tensor<32x32xf16, #tile>
  %a = ttg.convert_layout %h : tensor<32x32xf16, #tile> -> tensor<32x32xf16, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 2}>>
  %b = arith.constant dense<1.0> : tensor<32x32xf16, #ttg.dot_op<{opIdx = 1, parent = #mma, kWidth = 2}>>
  %c = arith.constant dense<0.0> : tensor<32x32xf32, #mma>
  %d = tt.dot %a, %b, %c : tensor<32x32xf16, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 2}>> * tensor<32x32xf16, #ttg.dot_op<{opIdx = 1, parent = #mma, kWidth = 2}>> -> tensor<32x32xf32, #mma>
  %r = ttg.convert_layout %d : tensor<32x32xf32, #mma> -> !tile
  tt.store %p, %r : !pointers
  tt.return
}

// Nothing is computed in the operand layout of a dot without tensor cores.
// CHECK-LABEL: @fma_dot(
// CHECK: arith.truncf
// CHECK-NEXT: ttg.convert_layout
tt.func public @fma_dot(%in: !tt.ptr<f32>) {
  %i = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #flat>
  %at = tt.reshape %i : tensor<1024xi32, #flat> -> tensor<32x32xi32, #tile>
  %s = tt.splat %in : !tt.ptr<f32> -> !pointers
  %p = tt.addptr %s, %at : !pointers, tensor<32x32xi32, #tile>
  %x = tt.load %p : !pointers
  %y = arith.negf %x : !tile
  %h = arith.truncf %y : !tile to tensor<32x32xf16, #tile>
  %a = ttg.convert_layout %h : tensor<32x32xf16, #tile> -> tensor<32x32xf16, #ttg.dot_op<{opIdx = 0, parent = #tile}>>
  %b = arith.constant dense<1.0> : tensor<32x32xf16, #ttg.dot_op<{opIdx = 1, parent = #tile}>>
  %c = arith.constant dense<0.0> : tensor<32x32xf32, #tile>
  %d = tt.dot %a, %b, %c : tensor<32x32xf16, #ttg.dot_op<{opIdx = 0, parent = #tile}>> * tensor<32x32xf16, #ttg.dot_op<{opIdx = 1, parent = #tile}>> -> tensor<32x32xf32, #tile>
  %r = ttg.convert_layout %d : tensor<32x32xf32, #tile> -> !tile
  tt.store %p, %r : !pointers
  tt.return
}

}
