// Both operands have contiguous rows: along K in A, and along N in B.
// RUN: ttxform opt %s --pipeline ttgir --target cuda:90 2>&1 | filecheck %s --check-prefix=QUIET
// RUN: ttxform explain %s --target cuda:90 --estimate --json | filecheck %s

// QUIET-NOT: warning
// QUIET: ttng.warp_group_dot
// CHECK-NOT: A is transposed
// CHECK: B is transposed in registers
!pointers = tensor<64x64x!tt.ptr<f32>>
tt.func public @square(%p: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %range = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %tile = tt.reshape %range : tensor<4096xi32> -> tensor<64x64xi32>
  %base = tt.splat %p : !tt.ptr<f32> -> !pointers
  %at = tt.addptr %base, %tile {tt.contiguity = dense<[1, 64]> : tensor<2xi32>, tt.divisibility = dense<16> : tensor<2xi32>} : !pointers, tensor<64x64xi32>
  %x = tt.load %at : !pointers
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %d = tt.dot %x, %x, %zero, inputPrecision = tf32 : tensor<64x64xf32> * tensor<64x64xf32> -> tensor<64x64xf32>
  tt.store %at, %d : !pointers
  tt.return
}
