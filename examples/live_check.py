"""Checks Triton kernels and a compiled transformer block against eager PyTorch. It needs a GPU.

    ttxform exec -- python examples/live_check.py

Without ttxform, Triton gets the two loops that accumulate a reduction wrong.
"""

import sys

import torch
import triton
import triton.language as tl
from kernels import attention, matmul, softmax


@triton.autotune([triton.Config({}, num_warps=warps) for warps in (2, 4)], key=["tiles"])
@triton.jit
def accumulate(x, out, tiles, SUBTRACT_SUMS: tl.constexpr):
    rows = tl.arange(0, 16)
    tile = x + rows[:, None] * 256 + tl.arange(0, 256)[None, :]
    total = tl.zeros((16,), tl.float32)
    for i in range(tiles):
        values = tl.load(tile + i * 4096)
        if SUBTRACT_SUMS:
            total -= tl.sum(values, 1)
        else:
            total += tl.max(values, 1)
    tl.store(out + rows, total)


def kernel_results():
    x = torch.randn(5, 16, 256, device="cuda")
    for subtract, wanted in ((True, -x.sum((0, 2))), (False, x.amax(2).sum(0))):
        out = torch.empty(16, device="cuda")
        accumulate[(1,)](x, out, 5, subtract)
        yield "acc -= sum" if subtract else "acc += max", out, wanted

    x = torch.randn(64, 1000, device="cuda")
    out = torch.empty_like(x)
    softmax[(64,)](x, out, 1000, 1024)
    yield "softmax", out, x.softmax(1)

    a, b, c = (torch.randn(shape, device="cuda").half() for shape in ((300, 520), (520, 400), (300, 400)))
    matmul[(3, 4)](a, b, c, 300, 400, 520, 128, 64)
    yield "matmul", c, a @ b

    q, k, v, out = torch.randn(4, 2, 200, 64, device="cuda").half()
    attention[(4, 2)](q, k, v, out, 200, 0.125, 64, 64)
    yield "attention", out, torch.nn.functional.scaled_dot_product_attention(q, k, v)


def transformer_results():
    block = torch.nn.TransformerEncoderLayer(
        256, 4, 1024, 0.0, "gelu", batch_first=True, norm_first=True
    ).cuda()
    x = torch.randn(8, 100, 256, device="cuda", requires_grad=True)

    def run(model):
        y = model(x)
        return [y, *torch.autograd.grad(y.square().mean(), [x, *block.parameters()])]

    compiled, eager = run(torch.compile(block)), run(block)
    yield "transformer, forward", compiled[0], eager[0]
    yield "transformer, backward", *(torch.cat([g.flatten() for g in side[1:]]) for side in (compiled, eager))


if __name__ == "__main__":
    torch.manual_seed(0)
    failed = False
    for name, got, wanted in (*kernel_results(), *transformer_results()):
        error = ((got.float() - wanted.float()).norm() / wanted.float().norm()).item()
        failed |= not error < 2e-3
        print(f"{name:24} relative error {error:.1e} {'ok' if error < 2e-3 else 'WRONG'}")
    sys.exit(failed)
