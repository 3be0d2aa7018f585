// RUN: ttxform opt %s --split-input-file --tritongpu-accelerate-matmul --check-strict | filecheck %s

#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#cols = #ttg.blocked<{sizePerThread = [4, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"} {
  // CHECK-LABEL: @decomposed
  // CHECK: ttg.fp4_to_fp
  // CHECK: arith.shli
  // CHECK: math.fma
  // CHECK: arith.mulf
  // CHECK: ttng.warp_group_dot
  tt.func @decomposed(%a: tensor<128x32xi8, #rows>, %b: tensor<64x32xbf16, #cols>, %c: tensor<128x32xf32, #rows>, %any_a: tensor<128x2xi8, #rows>) -> tensor<128x32xf32, #rows> {
    %low_a = arith.constant dense<7> : tensor<128x2xi8, #rows>
    %bias_a = arith.constant dense<120> : tensor<128x2xi8, #rows>
    %bits_a = arith.andi %any_a, %low_a : tensor<128x2xi8, #rows>
    %sa = arith.ori %bits_a, %bias_a : tensor<128x2xi8, #rows>
    %d = tt.dot_scaled %a scale %sa, %b, %c lhs = e2m1 rhs = bf16 {fastMath = false} : tensor<128x32xi8, #rows>, tensor<128x2xi8, #rows> * tensor<64x32xbf16, #cols> -> tensor<128x32xf32, #rows>
    tt.return %d : tensor<128x32xf32, #rows>
  }

  // CHECK-LABEL: @fast_math_skips_nan
  // CHECK-NOT: math.fma
  // CHECK: arith.truncf {{.*}} to tensor<128x2xf16
  tt.func @fast_math_skips_nan(%a: tensor<128x64xf8E4M3FN, #rows>, %b: tensor<64x32xf16, #cols>, %c: tensor<128x32xf32, #rows>, %any_a: tensor<128x2xi8, #rows>) -> tensor<128x32xf32, #rows> {
    %low_a = arith.constant dense<7> : tensor<128x2xi8, #rows>
    %bias_a = arith.constant dense<120> : tensor<128x2xi8, #rows>
    %bits_a = arith.andi %any_a, %low_a : tensor<128x2xi8, #rows>
    %sa = arith.ori %bits_a, %bias_a : tensor<128x2xi8, #rows>
    %d = tt.dot_scaled %a scale %sa, %b, %c lhs = e4m3 rhs = fp16 {fastMath = true} : tensor<128x64xf8E4M3FN, #rows>, tensor<128x2xi8, #rows> * tensor<64x32xf16, #cols> -> tensor<128x32xf32, #rows>
    tt.return %d : tensor<128x32xf32, #rows>
  }

  // CHECK-LABEL: @scale_moves_left
  // CHECK: tt.dot {{.*}} -> tensor<32x128xf32
  // CHECK: tt.trans
  tt.func @scale_moves_left(%a: tensor<128x64xbf16, #rows>, %b: tensor<32x32xi8, #cols>, %c: tensor<128x32xf32, #rows>, %any_b: tensor<32x2xi8, #rows>) -> tensor<128x32xf32, #rows> {
    %low_b = arith.constant dense<7> : tensor<32x2xi8, #rows>
    %bias_b = arith.constant dense<120> : tensor<32x2xi8, #rows>
    %bits_b = arith.andi %any_b, %low_b : tensor<32x2xi8, #rows>
    %sb = arith.ori %bits_b, %bias_b : tensor<32x2xi8, #rows>
    %d = tt.dot_scaled %a, %b scale %sb, %c lhs = bf16 rhs = e2m1 {fastMath = false} : tensor<128x64xbf16, #rows> * tensor<32x32xi8, #cols>, tensor<32x2xi8, #rows> -> tensor<128x32xf32, #rows>
    tt.return %d : tensor<128x32xf32, #rows>
  }
}

// -----

// CHECK: fp4Padded = true
#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#cols = #ttg.blocked<{sizePerThread = [4, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:100"} {
  // CHECK-LABEL: @native
  // CHECK: ttng.tc_gen5_mma_scaled {{.*}} lhs = e4m3 rhs = e2m1
  tt.func @native(%a: tensor<128x64xf8E4M3FN, #rows>, %b: tensor<32x32xi8, #cols>, %c: tensor<128x32xf32, #rows>, %any_a: tensor<128x2xi8, #rows>, %any_b: tensor<32x2xi8, #rows>) -> tensor<128x32xf32, #rows> {
    %low_a = arith.constant dense<7> : tensor<128x2xi8, #rows>
    %bias_a = arith.constant dense<120> : tensor<128x2xi8, #rows>
    %bits_a = arith.andi %any_a, %low_a : tensor<128x2xi8, #rows>
    %sa = arith.ori %bits_a, %bias_a : tensor<128x2xi8, #rows>
    %low_b = arith.constant dense<7> : tensor<32x2xi8, #rows>
    %bias_b = arith.constant dense<120> : tensor<32x2xi8, #rows>
    %bits_b = arith.andi %any_b, %low_b : tensor<32x2xi8, #rows>
    %sb = arith.ori %bits_b, %bias_b : tensor<32x2xi8, #rows>
    %d = tt.dot_scaled %a scale %sa, %b scale %sb, %c lhs = e4m3 rhs = e2m1 {fastMath = false} : tensor<128x64xf8E4M3FN, #rows>, tensor<128x2xi8, #rows> * tensor<32x32xi8, #cols>, tensor<32x2xi8, #rows> -> tensor<128x32xf32, #rows>
    tt.return %d : tensor<128x32xf32, #rows>
  }

  // Triton emits an op that its own verifier rejects.
  // CHECK-LABEL: @sixteen_bit_operand
  // CHECK-NOT: mma_scaled
  // CHECK: ttng.tc_gen5_mma 
  tt.func @sixteen_bit_operand(%a: tensor<128x64xf8E4M3FN, #rows>, %b: tensor<64x32xbf16, #cols>, %c: tensor<128x32xf32, #rows>, %any_a: tensor<128x2xi8, #rows>, %any_b: tensor<32x2xi8, #rows>) -> tensor<128x32xf32, #rows> {
    %low_a = arith.constant dense<7> : tensor<128x2xi8, #rows>
    %bias_a = arith.constant dense<120> : tensor<128x2xi8, #rows>
    %bits_a = arith.andi %any_a, %low_a : tensor<128x2xi8, #rows>
    %sa = arith.ori %bits_a, %bias_a : tensor<128x2xi8, #rows>
    %low_b = arith.constant dense<7> : tensor<32x2xi8, #rows>
    %bias_b = arith.constant dense<120> : tensor<32x2xi8, #rows>
    %bits_b = arith.andi %any_b, %low_b : tensor<32x2xi8, #rows>
    %sb = arith.ori %bits_b, %bias_b : tensor<32x2xi8, #rows>
    %d = tt.dot_scaled %a scale %sa, %b scale %sb, %c lhs = e4m3 rhs = bf16 {fastMath = false} : tensor<128x64xf8E4M3FN, #rows>, tensor<128x2xi8, #rows> * tensor<64x32xbf16, #cols>, tensor<32x2xi8, #rows> -> tensor<128x32xf32, #rows>
    tt.return %d : tensor<128x32xf32, #rows>
  }
}

// -----

#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#cols = #ttg.blocked<{sizePerThread = [4, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:120"} {
  // CHECK-LABEL: @in_registers
  // CHECK: tt.dot_scaled {{.*}} -> tensor<128x32xf32, #mma>
  tt.func @in_registers(%a: tensor<128x64xf8E4M3FN, #rows>, %b: tensor<64x32xf8E4M3FN, #cols>, %c: tensor<128x32xf32, #rows>, %any_a: tensor<128x2xi8, #rows>, %any_b: tensor<32x2xi8, #rows>) -> tensor<128x32xf32, #rows> {
    %low_a = arith.constant dense<7> : tensor<128x2xi8, #rows>
    %bias_a = arith.constant dense<120> : tensor<128x2xi8, #rows>
    %bits_a = arith.andi %any_a, %low_a : tensor<128x2xi8, #rows>
    %sa = arith.ori %bits_a, %bias_a : tensor<128x2xi8, #rows>
    %low_b = arith.constant dense<7> : tensor<32x2xi8, #rows>
    %bias_b = arith.constant dense<120> : tensor<32x2xi8, #rows>
    %bits_b = arith.andi %any_b, %low_b : tensor<32x2xi8, #rows>
    %sb = arith.ori %bits_b, %bias_b : tensor<32x2xi8, #rows>
    %d = tt.dot_scaled %a scale %sa, %b scale %sb, %c lhs = e4m3 rhs = e4m3 {fastMath = false} : tensor<128x64xf8E4M3FN, #rows>, tensor<128x2xi8, #rows> * tensor<64x32xf8E4M3FN, #cols>, tensor<32x2xi8, #rows> -> tensor<128x32xf32, #rows>
    tt.return %d : tensor<128x32xf32, #rows>
  }

  // CHECK-LABEL: @mixed_formats
  // CHECK-NOT: tt.dot_scaled
  // CHECK: tt.dot 
  tt.func @mixed_formats(%a: tensor<128x64xf8E4M3FN, #rows>, %b: tensor<32x32xi8, #cols>, %c: tensor<128x32xf32, #rows>, %any_a: tensor<128x2xi8, #rows>, %any_b: tensor<32x2xi8, #rows>) -> tensor<128x32xf32, #rows> {
    %low_a = arith.constant dense<7> : tensor<128x2xi8, #rows>
    %bias_a = arith.constant dense<120> : tensor<128x2xi8, #rows>
    %bits_a = arith.andi %any_a, %low_a : tensor<128x2xi8, #rows>
    %sa = arith.ori %bits_a, %bias_a : tensor<128x2xi8, #rows>
    %low_b = arith.constant dense<7> : tensor<32x2xi8, #rows>
    %bias_b = arith.constant dense<120> : tensor<32x2xi8, #rows>
    %bits_b = arith.andi %any_b, %low_b : tensor<32x2xi8, #rows>
    %sb = arith.ori %bits_b, %bias_b : tensor<32x2xi8, #rows>
    %d = tt.dot_scaled %a scale %sa, %b scale %sb, %c lhs = e4m3 rhs = e2m1 {fastMath = false} : tensor<128x64xf8E4M3FN, #rows>, tensor<128x2xi8, #rows> * tensor<32x32xi8, #cols>, tensor<32x2xi8, #rows> -> tensor<128x32xf32, #rows>
    tt.return %d : tensor<128x32xf32, #rows>
  }
}
