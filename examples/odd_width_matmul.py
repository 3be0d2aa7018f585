"""Stores a 1000x701 f16 product through a tensor descriptor, in both right ways. It needs sm_90 or later.

    python examples/odd_width_matmul.py

Rows of 701 halves are not 16 bytes apart, so the TMA cannot address them as they are.
"""

import sys

import torch
import triton
import triton.language as tl

import ttxform

M, N, K = 1000, 701, 256
GUARD = 4096


@triton.jit
def matmul(a, b, c, m, n, k, c_stride, BLOCK: tl.constexpr):
    """c = a @ b.T"""
    a_blocks = tl.make_tensor_descriptor(a, [m, k], [k, 1], [BLOCK, BLOCK])
    b_blocks = tl.make_tensor_descriptor(b, [n, k], [k, 1], [BLOCK, BLOCK])
    c_blocks = tl.make_tensor_descriptor(c, [m, n], [c_stride, 1], [BLOCK, BLOCK])
    row, column = tl.program_id(0) * BLOCK, tl.program_id(1) * BLOCK
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for depth in range(0, k, BLOCK):
        total = tl.dot(a_blocks.load([row, depth]), b_blocks.load([column, depth]).T, total)
    c_blocks.store([row, column], total.to(tl.float16))


def multiply(a, b, c):
    """Returns whether the product is right, and whether the TMA stored it."""
    kernel = matmul[triton.cdiv(M, 64), triton.cdiv(N, 64)](a, b, c, M, N, K, c.stride(0), 64)
    right = torch.allclose(c.float(), a.float() @ b.float().T, rtol=2e-3, atol=2e-2)
    return right, "async_tma_copy_local_to_global" in kernel.asm["ttgir"]


def main():
    triton.set_allocator(lambda size, alignment, stream: torch.empty(size, dtype=torch.int8, device="cuda"))
    a, b = (torch.randn(rows, K, dtype=torch.float16, device="cuda") for rows in (M, N))

    with ttxform.install(strict=True):
        padded, by_tma = multiply(a, b, ttxform.plan_tma((M, N), torch.float16).empty_torch())
    print(f"padded allocation: right={padded} stored by the TMA={by_tma}")

    memory = torch.full((M * N + GUARD,), 7.0, dtype=torch.float16, device="cuda")
    with ttxform.install(strict=True, passes=["--ttx-legalize-tma=rewrite-unknown"]):
        dense, by_tma = multiply(a, b, memory[: M * N].view(M, N))
    untouched = bool((memory[M * N :] == 7).all())
    print(f"dense, legalized:  right={dense} stored by the TMA={by_tma} memory behind untouched={untouched}")
    return 0 if padded and dense and untouched else 1


if __name__ == "__main__":
    sys.exit(main())
