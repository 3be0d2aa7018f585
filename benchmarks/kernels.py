"""Five plainly written kernels that Triton compiles poorly, each with a launch and PyTorch's answer."""

from collections.abc import Callable
from typing import NamedTuple

import torch
import triton
import triton.language as tl


@triton.jit
def silu_times(x, y, out, n, BLOCK: tl.constexpr):
    index = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = index < n
    gate = tl.load(x + index, mask=inside).to(tl.float32)
    value = tl.load(y + index, mask=inside).to(tl.float32)
    tl.store(out + index, gate * tl.sigmoid(gate) * value, mask=inside)


@triton.jit
def rms_norm(x, weight, out, stride, width, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    inside = column < width
    start = tl.program_id(0) * stride
    row = tl.load(x + start + column, mask=inside, other=0).to(tl.float32)
    scale = tl.rsqrt(tl.sum(row * row) / width + 1e-6)
    tl.store(out + start + column, row * scale * tl.load(weight + column, mask=inside), mask=inside)


@triton.jit
def matmul(a, b, out, m, n, k, b_row, b_column, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    rows = tl.program_id(0) * BM + tl.arange(0, BM)[:, None]
    columns = tl.program_id(1) * BN + tl.arange(0, BN)[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, k, BK):
        inner = start + tl.arange(0, BK)
        left = tl.load(a + rows * k + inner[None, :], mask=(rows < m) & (inner[None, :] < k), other=0)
        offsets = inner[:, None] * b_row + columns * b_column
        right = tl.load(b + offsets, mask=(inner[:, None] < k) & (columns < n), other=0)
        total = tl.dot(left, right, total)
    tl.store(out + rows * n + columns, total, mask=(rows < m) & (columns < n))


@triton.jit
def permute_add(
    x, bias, out, total: tl.int64, tokens: tl.int64, width: tl.int64, batch: tl.int64, BLOCK: tl.constexpr
):
    """out[t, b, c] = x[b, t, c] + bias[c]"""
    index = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    inside = index < total
    channel, row = index % width, index // width
    source = (row % batch * tokens + row // batch) * width + channel
    tl.store(
        out + index, tl.load(x + source, mask=inside) + tl.load(bias + channel, mask=inside), mask=inside
    )


@triton.jit
def column_sum(x, out, height, width, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    columns = tl.program_id(0) * COLUMNS + tl.arange(0, COLUMNS)
    total = tl.zeros((COLUMNS,), tl.float32)
    for start in range(0, height, ROWS):
        rows = start + tl.arange(0, ROWS)[:, None]
        tile = tl.load(x + rows * width + columns, mask=(rows < height) & (columns < width), other=0)
        total += tl.sum(tile.to(tl.float32), axis=0)
    tl.store(out + columns, total, mask=columns < width)


class Case(NamedTuple):
    name: str
    launch: Callable[[], object]
    """Returns Triton's compiled kernel."""
    out: torch.Tensor
    expected: torch.Tensor


def random(*shape):
    return torch.randn(shape, device="cuda", dtype=torch.bfloat16)


def silu_case(n=50_000_004):
    x, y, out = random(n), random(n), random(n)
    launch = lambda: silu_times[(triton.cdiv(n, 1024),)](x, y, out, n, 1024)  # noqa: E731
    return Case("silu(x) * y", launch, out, torch.nn.functional.silu(x.float()) * y)


def rms_norm_case(height=32768, width=1000):
    x, weight, out = random(height, width), random(width), random(height, width)
    expected = x * torch.rsqrt(x.float().square().mean(1, keepdim=True) + 1e-6) * weight
    return Case("RMS norm", lambda: rms_norm[(height,)](x, weight, out, width, width, 1024), out, expected)


def matmul_case(m=4096, n=4096, k=4104, transposed=False):
    a, b, out = random(m, k), random(n, k).T if transposed else random(k, n), random(m, n)
    grid, name = (triton.cdiv(m, 128), triton.cdiv(n, 128)), "masked matmul" + ", A Bᵀ" * transposed
    return Case(name, lambda: matmul[grid](a, b, out, m, n, k, *b.stride(), 128, 128, 64), out, a @ b)


def linear_layer_case():
    return matmul_case(transposed=True)


def permute_case(batch=2048, tokens=197, width=100):
    x, bias, out = random(batch, tokens, width), random(width), random(tokens, batch, width)
    grid, sizes = (triton.cdiv(x.numel(), 1024),), (x.numel(), tokens, width, batch)
    expected = x.transpose(0, 1) + bias
    return Case("permute and bias", lambda: permute_add[grid](x, bias, out, *sizes, 1024), out, expected)


def column_sum_case(height=8192, width=8192):
    x, out, grid = random(height, width), random(width), (triton.cdiv(width, 32),)
    return Case("column sum", lambda: column_sum[grid](x, out, height, width, 64, 32), out, x.float().sum(0))


CASES = [silu_case, rms_norm_case, matmul_case, linear_layer_case, permute_case, column_sum_case]
