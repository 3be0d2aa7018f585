"""Scales that are stored in the hardware's chunks, against a value worked out by hand."""

import numpy as np

from ttxform.interp import run_kernel

SCALED = """
#rows = #ttg.blocked<{sizePerThread = [1, 16], threadsPerWarp = [32, 1],
    warpsPerCTA = [4, 1], order = [0, 1]}>
#chunk = #ttg.blocked<{sizePerThread = [1, 4, 4], threadsPerWarp = [32, 1, 1],
    warpsPerCTA = [4, 1, 1], order = [2, 1, 0]}>
#bytes = #ttg.nvmma_shared<{swizzlingByteWidth = 0, transposed = false, elementBitWidth = 8}>
#plain = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [2, 1, 0]}>
#tm = #ttng.tensor_memory_encoding<blockM = 128, blockN = 128, colStride = 1>
!ones = !ttg.memdesc<128x128xf8E5M2, #bytes, #ttg.shared_memory>
!scales = !ttg.memdesc<32x4x4xi8, #plain, #ttg.shared_memory>
!sum = !ttg.memdesc<128x128xf32, #tm, #ttng.tensor_memory, mutable>
module attributes {"ttg.num-warps" = 4 : i32, ttg.target = "cuda:100"} {
  tt.func @f(%x: tensor<32x4x4xi8, #chunk>) -> tensor<128x128xf32, #rows> {
    %true = arith.constant true
    %false = arith.constant false
    %one = arith.constant dense<1.0> : tensor<128x128xf8E5M2, #rows>
    %a = ttg.local_alloc %one : (tensor<128x128xf8E5M2, #rows>) -> !ones
    %s = ttg.local_alloc %x : (tensor<32x4x4xi8, #chunk>) -> !scales
    %d = ttng.tmem_alloc : () -> !sum
    ttng.tc_gen5_mma_scaled %a, %a, %d, %s, %s, %false, %true lhs = e5m2 rhs = e5m2
        : !ones, !ones, !sum, !scales, !scales
    %r = ttng.tmem_load %d : !sum -> tensor<128x128xf32, #rows>
    tt.return %r : tensor<128x128xf32, #rows>
  }
}
"""


def test_byte_22_scales_the_third_group_of_row_33():
    exponents = np.full(512, 127, np.uint8)
    exponents[22] = 128
    expected = np.full((128, 128), 128.0)
    expected[33, :] = expected[:, 33] = 3 * 32 + 2 * 32
    expected[33, 33] = 3 * 32 + 4 * 32
    assert (run_kernel(SCALED, exponents.view(np.int8).reshape(32, 4, 4))[0] == expected).all()
