"""The kernels behind the example IR. `python examples/kernels.py` writes the `.source` files again."""

from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def softmax(x, out, n_cols, BLOCK: tl.constexpr):
    start = tl.program_id(0) * n_cols
    cols = tl.arange(0, BLOCK)
    inside = cols < n_cols
    row = tl.load(x + start + cols, mask=inside, other=-float("inf"))
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(out + start + cols, weights / tl.sum(weights, 0), mask=inside)


@triton.jit
def matmul(a, b, c, m, n, k, TILE: tl.constexpr, DEPTH: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    cols = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, k, DEPTH):
        inner = start + tl.arange(0, DEPTH)
        left = tl.load(a + rows * k + inner[None, :], mask=(rows < m) & (inner[None, :] < k), other=0.0)
        right = tl.load(b + inner[:, None] * n + cols, mask=(inner[:, None] < k) & (cols < n), other=0.0)
        total += tl.dot(left, right)
    tl.store(c + rows * n + cols, total.to(tl.float16), mask=(rows < m) & (cols < n))


@triton.jit
def attention(q, k, v, out, length, scale, TILE: tl.constexpr, HEAD: tl.constexpr):
    head = tl.program_id(1) * length * HEAD + tl.arange(0, HEAD)[None, :]
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    queries = tl.load(q + head + rows * HEAD, mask=rows < length, other=0.0)
    peak = tl.full((TILE,), -float("inf"), tl.float32)
    mass = tl.zeros((TILE,), tl.float32)
    mixed = tl.zeros((TILE, HEAD), tl.float32)
    for start in range(0, length, TILE):
        seen = start + tl.arange(0, TILE)
        where, inside = head + seen[:, None] * HEAD, seen[:, None] < length
        scores = tl.dot(queries, tl.trans(tl.load(k + where, mask=inside, other=0.0))) * scale
        scores = tl.where(seen[None, :] < length, scores, -float("inf"))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        weights, decay = tl.exp(scores - new_peak[:, None]), tl.exp(peak - new_peak)
        values = tl.load(v + where, mask=inside, other=0.0)
        mixed = mixed * decay[:, None] + tl.dot(weights.to(tl.float16), values)
        mass, peak = mass * decay + tl.sum(weights, 1), new_peak
    tl.store(out + head + rows * HEAD, (mixed / mass[:, None]).to(tl.float16), mask=rows < length)


def source_of(kernel, types, **constants):
    """A launch in which every pointer and integer is a multiple of 16."""
    signature = dict(zip(kernel.arg_names, types.split() + ["constexpr"] * len(constants)))
    aligned = {(i,): [["tt.divisibility", 16]] for i, kind in enumerate(types.split()) if kind[0] in "*i"}
    return ASTSource(kernel, signature, constants, aligned)


LAUNCHES = [
    source_of(softmax, "*fp32 *fp32 i32", BLOCK=1024),
    source_of(matmul, "*fp16 *fp16 *fp16 i32 i32 i32", TILE=128, DEPTH=64),
    source_of(attention, "*fp16 *fp16 *fp16 *fp16 i32 fp32", TILE=64, HEAD=64),
]

if __name__ == "__main__":
    folder = Path(__file__).resolve().parent
    for launch in LAUNCHES:
        text = triton.compile(launch, target=GPUTarget("cuda", 90, 32)).asm["source"]
        for prefix in (folder.parent, Path(triton.__file__).parents[1]):
            text = text.replace(f"{prefix}/", "")
        (folder / f"{launch.name}.source").write_text(text)
