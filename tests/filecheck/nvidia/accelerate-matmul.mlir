// RUN: ttxform opt %s --split-input-file --tritongpu-accelerate-matmul --check-strict | filecheck %s

// CHECK: versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [16, 8]
#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#lhs = #ttg.dot_op<{opIdx = 0, parent = #rows}>
#rhs = #ttg.dot_op<{opIdx = 1, parent = #rows}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:80"} {
  // CHECK-LABEL: @balanced_warps
  // CHECK: tt.dot {{.*}}kWidth = 2}>> -> tensor<64x64xf32, #mma>
  tt.func @balanced_warps(%a: tensor<64x64xf16, #rows>, %b: tensor<64x64xf16, #rows>, %c: tensor<64x64xf32, #rows>) -> tensor<64x64xf32, #rows> {
    %x = ttg.convert_layout %a : tensor<64x64xf16, #rows> -> tensor<64x64xf16, #lhs>
    %y = ttg.convert_layout %b : tensor<64x64xf16, #rows> -> tensor<64x64xf16, #rhs>
    %d = tt.dot %x, %y, %c : tensor<64x64xf16, #lhs> * tensor<64x64xf16, #rhs> -> tensor<64x64xf32, #rows>
    tt.return %d : tensor<64x64xf32, #rows>
  }

  // CHECK-LABEL: @fp8_is_widened
  // CHECK: tt.fp_to_fp {{.*}} -> tensor<64x64xf16, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 4}>>
  tt.func @fp8_is_widened(%a: tensor<64x64xf8E5M2, #rows>, %b: tensor<64x64xf8E5M2, #rows>, %c: tensor<64x64xf32, #rows>) -> tensor<64x64xf32, #rows> {
    %x = ttg.convert_layout %a : tensor<64x64xf8E5M2, #rows> -> tensor<64x64xf8E5M2, #lhs>
    %y = ttg.convert_layout %b : tensor<64x64xf8E5M2, #rows> -> tensor<64x64xf8E5M2, #rhs>
    %d = tt.dot %x, %y, %c : tensor<64x64xf8E5M2, #lhs> * tensor<64x64xf8E5M2, #rhs> -> tensor<64x64xf32, #rows>
    tt.return %d : tensor<64x64xf32, #rows>
  }

  // CHECK-LABEL: @ieee_stays
  // CHECK: tt.dot {{.*}} -> tensor<64x64xf32, #blocked>
  tt.func @ieee_stays(%a: tensor<64x64xf32, #rows>, %b: tensor<64x64xf32, #rows>, %c: tensor<64x64xf32, #rows>) -> tensor<64x64xf32, #rows> {
    %x = ttg.convert_layout %a : tensor<64x64xf32, #rows> -> tensor<64x64xf32, #lhs>
    %y = ttg.convert_layout %b : tensor<64x64xf32, #rows> -> tensor<64x64xf32, #rhs>
    %d = tt.dot %x, %y, %c : tensor<64x64xf32, #lhs> * tensor<64x64xf32, #rhs> -> tensor<64x64xf32, #rows>
    tt.return %d : tensor<64x64xf32, #rows>
  }

  // CHECK-LABEL: @loaded_narrow
  // CHECK: tt.dot {{.*}}kWidth = 4}>> -> tensor<64x64xf32, #mma>
  tt.func @loaded_narrow(%p: tensor<64x64x!tt.ptr<i8>, #rows>, %b: tensor<64x64xf16, #rhs>, %c: tensor<64x64xf32, #rows>) -> tensor<64x64xf32, #rows> {
    %q = tt.load %p : tensor<64x64x!tt.ptr<i8>, #rows>
    %h = arith.sitofp %q : tensor<64x64xi8, #rows> to tensor<64x64xf16, #rows>
    %a = ttg.convert_layout %h : tensor<64x64xf16, #rows> -> tensor<64x64xf16, #lhs>
    %d = tt.dot %a, %b, %c : tensor<64x64xf16, #lhs> * tensor<64x64xf16, #rhs> -> tensor<64x64xf32, #rows>
    tt.return %d : tensor<64x64xf32, #rows>
  }
}

// -----

// CHECK: versionMajor = 2, versionMinor = 0, warpsPerCTA = [4, 1]
#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#lhs = #ttg.dot_op<{opIdx = 0, parent = #rows}>
#rhs = #ttg.dot_op<{opIdx = 1, parent = #rows}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:80"} {
  // CHECK-LABEL: @chained
  // CHECK-COUNT-2: tt.dot {{.*}} -> tensor<64x64xf32, #mma>
  tt.func @chained(%q: tensor<64x64xf16, #lhs>, %k: tensor<64x64xf16, #rhs>, %v: tensor<64x64xf16, #rhs>, %c: tensor<64x64xf32, #rows>) -> tensor<64x64xf32, #rows> {
    %s = tt.dot %q, %k, %c : tensor<64x64xf16, #lhs> * tensor<64x64xf16, #rhs> -> tensor<64x64xf32, #rows>
    %h = arith.truncf %s : tensor<64x64xf32, #rows> to tensor<64x64xf16, #rows>
    %p = ttg.convert_layout %h : tensor<64x64xf16, #rows> -> tensor<64x64xf16, #lhs>
    %o = tt.dot %p, %v, %c : tensor<64x64xf16, #lhs> * tensor<64x64xf16, #rhs> -> tensor<64x64xf32, #rows>
    tt.return %o : tensor<64x64xf32, #rows>
  }
}

// -----

#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#lhs = #ttg.dot_op<{opIdx = 0, parent = #rows}>
#rhs = #ttg.dot_op<{opIdx = 1, parent = #rows}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:89"} {
  // CHECK-LABEL: @native_fp8
  // CHECK-NOT: tt.fp_to_fp
  // CHECK: tt.dot {{.*}}xf8E5M2{{.*}} -> tensor<64x64xf32, #mma>
  tt.func @native_fp8(%a: tensor<64x64xf8E5M2, #rows>, %b: tensor<64x64xf8E5M2, #rows>, %c: tensor<64x64xf32, #rows>) -> tensor<64x64xf32, #rows> {
    %x = ttg.convert_layout %a : tensor<64x64xf8E5M2, #rows> -> tensor<64x64xf8E5M2, #lhs>
    %y = ttg.convert_layout %b : tensor<64x64xf8E5M2, #rows> -> tensor<64x64xf8E5M2, #rhs>
    %d = tt.dot %x, %y, %c : tensor<64x64xf8E5M2, #lhs> * tensor<64x64xf8E5M2, #rhs> -> tensor<64x64xf32, #rows>
    tt.return %d : tensor<64x64xf32, #rows>
  }
}

// -----

// CHECK: versionMajor = 3, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 64, 16]
#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#lhs = #ttg.dot_op<{opIdx = 0, parent = #rows}>
#rhs = #ttg.dot_op<{opIdx = 1, parent = #rows}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  // CHECK-LABEL: @second_lhs_in_registers
  // CHECK: ttng.warp_group_dot {{.*}} : !ttg.memdesc
  // CHECK: ttng.warp_group_dot {{.*}} : tensor<64x64xf16, #ttg.dot_op
  tt.func @second_lhs_in_registers(%q: tensor<64x64xf16, #lhs>, %k: tensor<64x64xf16, #rhs>, %v: tensor<64x64xf16, #rhs>, %c: tensor<64x64xf32, #rows>) -> tensor<64x64xf32, #rows> {
    %s = tt.dot %q, %k, %c : tensor<64x64xf16, #lhs> * tensor<64x64xf16, #rhs> -> tensor<64x64xf32, #rows>
    %h = arith.truncf %s : tensor<64x64xf32, #rows> to tensor<64x64xf16, #rows>
    %p = ttg.convert_layout %h : tensor<64x64xf16, #rows> -> tensor<64x64xf16, #lhs>
    %o = tt.dot %p, %v, %c : tensor<64x64xf16, #lhs> * tensor<64x64xf16, #rhs> -> tensor<64x64xf32, #rows>
    tt.return %o : tensor<64x64xf32, #rows>
  }

  // CHECK-LABEL: @too_few_rows
  // CHECK-NOT: warp_group_dot
  // CHECK: tt.dot {{.*}} -> tensor<32x64xf32, #mma
  tt.func @too_few_rows(%a: tensor<32x64xf16, #rows>, %b: tensor<64x64xf16, #rows>, %c: tensor<32x64xf32, #rows>) -> tensor<32x64xf32, #rows> {
    %x = ttg.convert_layout %a : tensor<32x64xf16, #rows> -> tensor<32x64xf16, #lhs>
    %y = ttg.convert_layout %b : tensor<64x64xf16, #rows> -> tensor<64x64xf16, #rhs>
    %d = tt.dot %x, %y, %c : tensor<32x64xf16, #lhs> * tensor<64x64xf16, #rhs> -> tensor<32x64xf32, #rows>
    tt.return %d : tensor<32x64xf32, #rows>
  }

  // CHECK-LABEL: @precise_fp8
  // CHECK-NOT: warp_group_dot
  // CHECK: tt.dot {{.*}} -> tensor<64x64xf32, #mma
  tt.func @precise_fp8(%a: tensor<64x64xf8E5M2, #rows>, %b: tensor<64x64xf8E5M2, #rows>, %c: tensor<64x64xf32, #rows>) -> tensor<64x64xf32, #rows> {
    %x = ttg.convert_layout %a : tensor<64x64xf8E5M2, #rows> -> tensor<64x64xf8E5M2, #lhs>
    %y = ttg.convert_layout %b : tensor<64x64xf8E5M2, #rows> -> tensor<64x64xf8E5M2, #rhs>
    %d = tt.dot %x, %y, %c : tensor<64x64xf8E5M2, #lhs> * tensor<64x64xf8E5M2, #rhs> -> tensor<64x64xf32, #rows>
    tt.return %d : tensor<64x64xf32, #rows>
  }
}

// -----

// CHECK: #shared = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = true, elementBitWidth = 32}>
#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#cols = #ttg.blocked<{sizePerThread = [4, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
#lhs = #ttg.dot_op<{opIdx = 0, parent = #rows}>
#rhs = #ttg.dot_op<{opIdx = 1, parent = #rows}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  // CHECK-LABEL: @tf32
  // CHECK: ttng.warp_group_dot {{.*}}inputPrecision = 0
  tt.func @tf32(%a: tensor<64x64xf32, #rows>, %b: tensor<64x64xf32, #cols>, %c: tensor<64x64xf32, #rows>) -> tensor<64x64xf32, #rows> {
    %x = ttg.convert_layout %a : tensor<64x64xf32, #rows> -> tensor<64x64xf32, #lhs>
    %y = ttg.convert_layout %b : tensor<64x64xf32, #cols> -> tensor<64x64xf32, #rhs>
    %d = tt.dot %x, %y, %c, inputPrecision = tf32 : tensor<64x64xf32, #lhs> * tensor<64x64xf32, #rhs> -> tensor<64x64xf32, #rows>
    tt.return %d : tensor<64x64xf32, #rows>
  }
}

// -----

// CHECK: #tmem = #ttng.tensor_memory_encoding<blockM = 128, blockN = 64, colStride = 1>
#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#lhs = #ttg.dot_op<{opIdx = 0, parent = #rows}>
#rhs = #ttg.dot_op<{opIdx = 1, parent = #rows}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:100"} {
  // CHECK-LABEL: @tensor_memory
  // CHECK: ttng.tmem_alloc
  // CHECK: ttng.tc_gen5_mma
  // CHECK: ttng.tmem_load
  tt.func @tensor_memory(%a: tensor<128x64xf16, #rows>, %b: tensor<64x64xf16, #rows>, %c: tensor<128x64xf32, #rows>) -> tensor<128x64xf32, #rows> {
    %x = ttg.convert_layout %a : tensor<128x64xf16, #rows> -> tensor<128x64xf16, #lhs>
    %y = ttg.convert_layout %b : tensor<64x64xf16, #rows> -> tensor<64x64xf16, #rhs>
    %d = tt.dot %x, %y, %c : tensor<128x64xf16, #lhs> * tensor<64x64xf16, #rhs> -> tensor<128x64xf32, #rows>
    tt.return %d : tensor<128x64xf32, #rows>
  }
}

// -----

// Triton leaves invalid IR for these two.
#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#lhs = #ttg.dot_op<{opIdx = 0, parent = #rows}>
#rhs = #ttg.dot_op<{opIdx = 1, parent = #rows}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:75"} {
  // CHECK-LABEL: @integers_without_tensor_cores
  // CHECK-COUNT-2: arith.extsi
  // CHECK: tt.dot
  tt.func @integers_without_tensor_cores(%a: tensor<64x64xi8, #rows>, %b: tensor<64x64xi8, #rows>, %c: tensor<64x64xi32, #rows>) -> tensor<64x64xi32, #rows> {
    %x = ttg.convert_layout %a : tensor<64x64xi8, #rows> -> tensor<64x64xi8, #lhs>
    %y = ttg.convert_layout %b : tensor<64x64xi8, #rows> -> tensor<64x64xi8, #rhs>
    %d = tt.dot %x, %y, %c : tensor<64x64xi8, #lhs> * tensor<64x64xi8, #rhs> -> tensor<64x64xi32, #rows>
    tt.return %d : tensor<64x64xi32, #rows>
  }
}

// -----

#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#lhs = #ttg.dot_op<{opIdx = 0, parent = #rows}>
#rhs = #ttg.dot_op<{opIdx = 1, parent = #rows}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:80"} {
  // CHECK-LABEL: @k_below_one_instruction
  // CHECK-COUNT-2: arith.extsi
  // CHECK: tt.dot {{.*}} -> tensor<64x64xi32, #blocked>
  tt.func @k_below_one_instruction(%a: tensor<64x8xi8, #rows>, %b: tensor<8x64xi8, #rows>, %c: tensor<64x64xi32, #rows>) -> tensor<64x64xi32, #rows> {
    %x = ttg.convert_layout %a : tensor<64x8xi8, #rows> -> tensor<64x8xi8, #lhs>
    %y = ttg.convert_layout %b : tensor<8x64xi8, #rows> -> tensor<8x64xi8, #rhs>
    %d = tt.dot %x, %y, %c : tensor<64x8xi8, #lhs> * tensor<8x64xi8, #rhs> -> tensor<64x64xi32, #rows>
    tt.return %d : tensor<64x64xi32, #rows>
  }
}
