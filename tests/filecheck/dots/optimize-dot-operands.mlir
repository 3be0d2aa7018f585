// RUN: ttxform opt %s --split-input-file --tritongpu-optimize-dot-operands --check-strict | filecheck %s

#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#cols = #ttg.blocked<{sizePerThread = [4, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
#cube = #ttg.blocked<{sizePerThread = [1, 1, 4], threadsPerWarp = [1, 4, 8], warpsPerCTA = [1, 4, 1], order = [2, 1, 0]}>
#sync = #ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 8]}>
#wgmma = #ttg.nvidia_mma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 64, 16]}>
#sync_a = #ttg.dot_op<{opIdx = 0, parent = #sync, kWidth = 2}>
#sync_b = #ttg.dot_op<{opIdx = 1, parent = #sync, kWidth = 2}>
#tiled = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>
#smem = #ttg.shared_memory
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  // CHECK-LABEL: @transposed_register_operand
  // CHECK-NEXT: ttg.local_alloc %arg0
  // CHECK-NEXT: ttg.memdesc_trans
  // CHECK-NEXT: ttg.local_load
  // CHECK-NEXT: tt.dot
  tt.func @transposed_register_operand(%x: tensor<64x64xf16, #cols>, %b: tensor<64x64xf16, #sync_b>, %c: tensor<64x64xf32, #sync>) -> tensor<64x64xf32, #sync> {
    %t = tt.trans %x {order = array<i32: 1, 0>} : tensor<64x64xf16, #cols> -> tensor<64x64xf16, #rows>
    %a = ttg.convert_layout %t : tensor<64x64xf16, #rows> -> tensor<64x64xf16, #sync_a>
    %d = tt.dot %a, %b, %c : tensor<64x64xf16, #sync_a> * tensor<64x64xf16, #sync_b> -> tensor<64x64xf32, #sync>
    tt.return %d : tensor<64x64xf32, #sync>
  }

  // CHECK-LABEL: @no_dot_reads_it
  // CHECK-NOT: ttg.memdesc_trans
  tt.func @no_dot_reads_it(%x: tensor<64x64xf16, #cols>) -> (tensor<64x64xf16, #sync_a>, tensor<64x64xf16, #rows>) {
    %t = tt.trans %x {order = array<i32: 1, 0>} : tensor<64x64xf16, #cols> -> tensor<64x64xf16, #rows>
    %a = ttg.convert_layout %t : tensor<64x64xf16, #rows> -> tensor<64x64xf16, #sync_a>
    tt.return %a, %t : tensor<64x64xf16, #sync_a>, tensor<64x64xf16, #rows>
  }

  // CHECK-LABEL: @transposed_shared_operand
  // CHECK: ttg.local_alloc %arg0
  // CHECK-NEXT: ttg.memdesc_trans
  tt.func @transposed_shared_operand(%x: tensor<64x64xf16, #cols>, %y: tensor<64x64xf16, #rows>, %c: tensor<64x64xf32, #wgmma>) -> tensor<64x64xf32, #wgmma> {
    %t = tt.trans %x {order = array<i32: 1, 0>} : tensor<64x64xf16, #cols> -> tensor<64x64xf16, #rows>
    %a = ttg.local_alloc %y : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem>
    %b = ttg.local_alloc %t : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem>
    %d = ttng.warp_group_dot %a, %b, %c : !ttg.memdesc<64x64xf16, #tiled, #smem> * !ttg.memdesc<64x64xf16, #tiled, #smem> -> tensor<64x64xf32, #wgmma>
    tt.return %d : tensor<64x64xf32, #wgmma>
  }

  // CHECK-LABEL: @reshaped_shared_operand
  // CHECK-NEXT: ttg.local_alloc %arg0
  // CHECK-NEXT: ttg.memdesc_reshape
  tt.func @reshaped_shared_operand(%x: tensor<1x64x64xf16, #cube>, %c: tensor<64x64xf32, #wgmma>) -> tensor<64x64xf32, #wgmma> {
    %r = tt.reshape %x : tensor<1x64x64xf16, #cube> -> tensor<64x64xf16, #rows>
    %a = ttg.local_alloc %r : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem>
    %d = ttng.warp_group_dot %a, %a, %c : !ttg.memdesc<64x64xf16, #tiled, #smem> * !ttg.memdesc<64x64xf16, #tiled, #smem> -> tensor<64x64xf32, #wgmma>
    tt.return %d : tensor<64x64xf32, #wgmma>
  }

  // The other reader has fixed which permutation the reshape is.
  // CHECK-LABEL: @reordering_reshape_read_twice
  // CHECK-NOT: ttg.memdesc_reshape
  tt.func @reordering_reshape_read_twice(%x: tensor<1x64x64xf16, #cube>, %c: tensor<64x64xf32, #wgmma>) -> (tensor<64x64xf32, #wgmma>, tensor<64x64xf16, #rows>) {
    %r = tt.reshape %x allow_reorder : tensor<1x64x64xf16, #cube> -> tensor<64x64xf16, #rows>
    %a = ttg.local_alloc %r : (tensor<64x64xf16, #rows>) -> !ttg.memdesc<64x64xf16, #tiled, #smem>
    %d = ttng.warp_group_dot %a, %a, %c : !ttg.memdesc<64x64xf16, #tiled, #smem> * !ttg.memdesc<64x64xf16, #tiled, #smem> -> tensor<64x64xf32, #wgmma>
    tt.return %d, %r : tensor<64x64xf32, #wgmma>, tensor<64x64xf16, #rows>
  }
}
