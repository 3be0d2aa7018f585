"""Kernels that the tests compile through `triton.compile`, which needs no GPU."""

import triton
import triton.language as tl
import triton.profiler.language as pl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon._runtime import GluonASTSource

HOPPER, CDNA3 = GPUTarget("cuda", 90, 32), GPUTarget("hip", "gfx942", 64)


@triton.jit
def double(x):
    at = x + tl.arange(0, 128)
    tl.store(at, tl.load(at) * 2.0)


@triton.jit
def subtract_sums(x, out, n):
    tile = x + tl.arange(0, 16)[:, None] * 256 + tl.arange(0, 256)[None, :]
    total = tl.zeros((16,), tl.float32)
    for i in range(n):
        total -= tl.sum(tl.load(tile + i * 4096), 1)
    tl.store(out + tl.arange(0, 16), total)


@triton.jit
def product(a, b, out, k):
    rows = tl.arange(0, 64)
    tile = rows[:, None] * 64 + rows[None, :]
    total = tl.zeros((64, 64), tl.float32)
    for i in range(k):
        total += tl.dot(tl.load(a + tile + i * 4096), tl.load(b + tile + i * 4096))
    tl.store(out + tile, total)


@triton.jit
def tall_product(a, b, out, k):
    rows, steps, columns = tl.arange(0, 128)[:, None], tl.arange(0, 32), tl.arange(0, 32)[None, :]
    total = tl.zeros((128, 32), tl.float32)
    for i in range(k):
        left = tl.load(a + i * 4096 + rows * 32 + steps[None, :])
        total = tl.dot(left, tl.load(b + i * 1024 + steps[:, None] * 32 + columns), total)
    tl.store(out + rows * 32 + columns, total.to(tl.float16))


@triton.jit
def ragged_product(a, b, out, k):
    rows = tl.arange(0, 64)
    total = tl.zeros((64, 64), tl.float32)
    for start in range(0, k, 64):
        columns = start + rows
        left = tl.load(a + rows[:, None] * k + columns[None, :], columns[None, :] < k, 0.0)
        right = tl.load(b + rows[None, :] * k + columns[:, None], columns[:, None] < k, 0.0)
        total = tl.dot(left, right, total)
    tl.store(out + rows[:, None] * 64 + rows[None, :], total)


@triton.jit
def copy_block(source, out):
    rows = tl.arange(0, 64)
    tl.store(out + rows[:, None] * 64 + rows[None, :], source.load([0, 0]))


@triton.jit
def double_in_a_scope(x):
    pl.enter_scope("doubling")
    double(x)
    pl.exit_scope("doubling")


@gluon.jit
def gluon_double(x):
    at = x + gl.arange(0, 512, gl.BlockedLayout([2], [32], [4], [0]))
    gl.store(at, gl.load(at) * 2.0)


TYPES = {
    "double": "*fp32",
    "subtract_sums": "*fp32 *fp32 i32",
    "product": "*fp16 *fp16 *fp32 i32",
    "tall_product": "*fp16 *fp16 *fp16 i32",
    "ragged_product": "*fp16 *fp16 *fp32 i32",
    "copy_block": "tensordesc<fp16[64,64]> *fp16",
    "gluon_double": "*fp32",
    "double_in_a_scope": "*fp32",
}


def build(name="double", target=HOPPER, **options):
    kernel, types = globals()[name], TYPES[name].split()
    aligned = {(index,): [["tt.divisibility", 16]] for index, kind in enumerate(types) if kind[0] == "*"}
    source = (GluonASTSource if name.startswith("gluon") else ASTSource)(
        kernel, dict(zip(kernel.arg_names, types)), {}, aligned
    )
    return triton.compile(source, target=target, options=options)


def build_paused(started, go_on):
    """Waits in Triton's front end: after the cache key is made, and before the first stage."""

    class Paused(ASTSource):
        def make_ir(self, *arguments):
            started.set()
            assert go_on.wait(100)
            return super().make_ir(*arguments)

    return triton.compile(
        Paused(double, {"x": "*fp32"}, {}, {(0,): [["tt.divisibility", 16]]}), target=HOPPER
    )
