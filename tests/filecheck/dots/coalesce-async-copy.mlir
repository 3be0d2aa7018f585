// RUN: ttxform opt %s --split-input-file --tritongpu-coalesce-async-copy --check-strict | filecheck %s

// CHECK: #[[$CLIPPED:.*]] = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8]
#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#wide = #ttg.blocked<{sizePerThread = [1, 16], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1], order = [1, 0]}>
#xor = #ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>
#smem = #ttg.shared_memory
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  // CHECK-LABEL: @wider_than_the_swizzle
  // CHECK: ttg.convert_layout {{.*}}, #[[$CLIPPED]]>
  // Nothing else tells how wide the copy can be, so its claim is only clipped.
  // CHECK-NEXT: {contiguity = 8 : i32}
  tt.func @wider_than_the_swizzle(%p: tensor<64x64x!tt.ptr<i8>, #wide>) -> tensor<64x64xi8, #rows> {
    %buffer = ttg.local_alloc : () -> !ttg.memdesc<64x64xi8, #xor, #smem, mutable>
    %copy = ttg.async_copy_global_to_local %p, %buffer {contiguity = 16 : i32} : tensor<64x64x!tt.ptr<i8>, #wide> -> <64x64xi8, #xor, #smem, mutable>
    %group = ttg.async_commit_group tokens %copy
    %done = ttg.async_wait %group {num = 0 : i32}
    %v = ttg.local_load %buffer token %done : !ttg.memdesc<64x64xi8, #xor, #smem, mutable> -> tensor<64x64xi8, #rows>
    tt.return %v : tensor<64x64xi8, #rows>
  }

  // CHECK-LABEL: @fits
  // CHECK-NOT: ttg.convert_layout
  tt.func @fits(%p: tensor<64x64x!tt.ptr<i8>, #rows>) -> tensor<64x64xi8, #rows> {
    %buffer = ttg.local_alloc : () -> !ttg.memdesc<64x64xi8, #xor, #smem, mutable>
    %copy = ttg.async_copy_global_to_local %p, %buffer : tensor<64x64x!tt.ptr<i8>, #rows> -> <64x64xi8, #xor, #smem, mutable>
    %group = ttg.async_commit_group tokens %copy
    %done = ttg.async_wait %group {num = 0 : i32}
    %v = ttg.local_load %buffer token %done : !ttg.memdesc<64x64xi8, #xor, #smem, mutable> -> tensor<64x64xi8, #rows>
    tt.return %v : tensor<64x64xi8, #rows>
  }
}

// -----

// CHECK: #[[$SPREAD:.*]] = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [4, 8]
#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#xor = #ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>
#smem = #ttg.shared_memory
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  // CHECK-LABEL: @small
  // CHECK: ttg.convert_layout {{.*}}, #[[$SPREAD]]>
  tt.func @small(%p: tensor<8x8x!tt.ptr<f32>, #rows>) -> tensor<8x8xf32, #rows> {
    %buffer = ttg.local_alloc : () -> !ttg.memdesc<8x8xf32, #xor, #smem, mutable>
    %copy = ttg.async_copy_global_to_local %p, %buffer : tensor<8x8x!tt.ptr<f32>, #rows> -> <8x8xf32, #xor, #smem, mutable>
    %group = ttg.async_commit_group tokens %copy
    %done = ttg.async_wait %group {num = 0 : i32}
    %v = ttg.local_load %buffer token %done : !ttg.memdesc<8x8xf32, #xor, #smem, mutable> -> tensor<8x8xf32, #rows>
    tt.return %v : tensor<8x8xf32, #rows>
  }
}
