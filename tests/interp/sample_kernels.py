"""Kernels in Triton's language, each with inputs and a NumPy reference for its output, the first argument.

As a script, this saves what Triton's own interpreter computes. That needs TRITON_INTERPRET=1 from the start.
"""

import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import triton
import triton.language as tl

TYPE_NAMES = {
    "float16": "fp16",
    "float32": "fp32",
    "int8": "i8",
    "uint8": "u8",
    "int32": "i32",
    "int64": "i64",
}


class Sample(NamedTuple):
    kernel: Callable
    grid: tuple
    inputs: list
    expected: np.ndarray

    def arguments(self):
        return [np.zeros_like(self.expected), *self.inputs]

    def front_end_ir(self):
        from triton._C.libtriton import ir
        from triton.backends.compiler import GPUTarget
        from triton.compiler import ASTSource, make_backend

        arrays = [isinstance(x, np.ndarray) for x in self.arguments()]
        types = [
            f"*{TYPE_NAMES[x.dtype.name]}" if array else "i32" for x, array in zip(self.arguments(), arrays)
        ]
        aligned = [array or x % 16 == 0 for x, array in zip(self.arguments(), arrays)]
        hints = {(index,): [["tt.divisibility", 16]] for index, holds in enumerate(aligned) if holds}
        source = ASTSource(self.kernel, dict(zip(self.kernel.arg_names, types)), attrs=hints)
        backend, context = make_backend(target := GPUTarget("cuda", 90, 32)), ir.context()
        ir.load_dialects(context)
        backend.load_dialects(context)
        options = backend.parse_options({})
        codegen = backend.get_codegen_implementation(options)
        return source.make_ir(target, options, codegen, backend.get_module_map(), context).str()


SAMPLES = {}
random = np.random.default_rng(0)


def normal(*shape, dtype=np.float32):
    return random.standard_normal(shape).astype(dtype)


def integers(low, high, *shape, dtype=np.int32):
    return random.integers(low, high, shape).astype(dtype)


def sample(reference, *inputs, grid=(1,)):
    def register(kernel):
        SAMPLES[kernel.fn.__name__] = Sample(
            kernel, grid, list(inputs), np.ascontiguousarray(reference(*inputs))
        )
        return kernel

    return register


@sample(lambda x, n: np.exp(x) / np.exp(x).sum(1, keepdims=True), normal(3, 50), 50, grid=(3,))
@triton.jit
def softmax(out, x, n):
    at = tl.program_id(0) * n + tl.arange(0, 64)
    row = tl.load(x + at, tl.arange(0, 64) < n, float("-inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(out + at, powers / tl.sum(powers, 0), tl.arange(0, 64) < n)


def product(a, b, *_):
    return a.astype(np.float32) @ b.astype(np.float32)


@sample(product, normal(100, 144, dtype=np.float16), normal(144, 64, dtype=np.float16), 100, 144, grid=(2,))
@triton.jit
def matmul(out, a, b, m, k):
    rows, columns, inner = tl.program_id(0) * 64 + tl.arange(0, 64), tl.arange(0, 64), tl.arange(0, 32)
    total = tl.zeros((64, 64), tl.float32)
    for start in range(0, k, 32):
        at = start + inner
        left = tl.load(a + rows[:, None] * k + at[None, :], (rows[:, None] < m) & (at[None, :] < k), 0)
        total += tl.dot(left, tl.load(b + at[:, None] * 64 + columns[None, :], at[:, None] < k, 0))
    tl.store(out + rows[:, None] * 64 + columns[None, :], total, rows[:, None] < m)


@sample(product, normal(100, 144, dtype=np.float16), normal(144, 64, dtype=np.float16), 100, 144, grid=(2,))
@triton.jit
def descriptors(out, a, b, m, k):
    left = tl.make_tensor_descriptor(a, [m, k], [k, 1], [64, 32])
    right = tl.make_tensor_descriptor(b, [k, 64], [64, 1], [32, 64])
    total = tl.zeros((64, 64), tl.float32)
    for start in range(0, k, 32):
        total = tl.dot(left.load([tl.program_id(0) * 64, start]), right.load([start, 0]), total)
    tl.make_tensor_descriptor(out, [m, 64], [64, 1], [64, 64]).store([tl.program_id(0) * 64, 0], total)


@sample(product, normal(128, 256, dtype=np.float16), normal(256, 128, dtype=np.float16), 256)
@triton.jit
def specialized(out, a, b, k):
    left = tl.make_tensor_descriptor(a, [128, k], [k, 1], [128, 32])
    right = tl.make_tensor_descriptor(b, [k, 128], [128, 1], [32, 128])
    total = tl.zeros((128, 128), tl.float32)
    for start in tl.range(0, k, 32, warp_specialize=True):
        total = tl.dot(left.load([0, start]), right.load([start, 0]), total)
    tl.store(out + tl.arange(0, 128)[:, None] * 128 + tl.arange(0, 128)[None, :], total)


def scaled_product(a, b, a_scale, b_scale):
    def decode(packed, scale):
        nibbles = np.stack([packed & 15, packed >> 4], -1).reshape(len(packed), -1).astype(int)
        exponent, half = nibbles >> 1 & 3, nibbles & 1
        size = np.where(exponent == 0, half / 2, (1 + half / 2) * 2.0 ** (exponent - 1))
        return np.where(nibbles & 8, -size, size) * 2.0 ** (scale.astype(int) - 127).repeat(32, 1)

    return (decode(a, a_scale) @ decode(b.T, b_scale).T).astype(np.float32)


@sample(
    scaled_product,
    *[integers(0, 256, *shape, dtype=np.uint8) for shape in ((128, 64), (64, 128))],
    *[integers(125, 129, 128, 4, dtype=np.uint8) for _ in range(2)],
)
@triton.jit
def scaled_dot(out, a, b, a_scale, b_scale):
    long, short = tl.arange(0, 128), tl.arange(0, 64)
    groups = long[:, None] * 4 + tl.arange(0, 4)[None, :]
    left, right = (
        tl.load(a + long[:, None] * 64 + short[None, :]),
        tl.load(b + short[:, None] * 128 + long[None, :]),
    )
    total = tl.dot_scaled(left, tl.load(a_scale + groups), "e2m1", right, tl.load(b_scale + groups), "e2m1")
    tl.store(out + long[:, None] * 128 + long[None, :], total)


def mixed_bits(x, y):
    hashed = (x.astype(np.int64) * 1103515245 + 12345).astype(np.int32)
    high = (hashed.view(np.uint32).astype(np.uint64) * 40503 >> 32).astype(np.int32)
    quotient = np.trunc(x / y).astype(np.int32)
    return [
        hashed,
        quotient,
        x - quotient * y,
        (x.view(np.uint32) >> 3).view(np.int32),
        high,
        x.astype(np.int8),
    ]


@sample(mixed_bits, integers(-(2**31), 2**31, 32), integers(1, 9, 32) * np.int32([1, -1] * 16))
@triton.jit
def integer_arithmetic(out, xs, ys):
    at = tl.arange(0, 32)
    x, y = tl.load(xs + at), tl.load(ys + at)
    hashed = x * 1103515245 + 12345
    tl.store(out + at, hashed)
    tl.store(out + 32 + at, x // y)
    tl.store(out + 64 + at, x % y)
    tl.store(out + 96 + at, x.to(tl.uint32) >> 3)
    tl.store(out + 128 + at, tl.umulhi(hashed.to(tl.uint32), tl.full((32,), 40503, tl.uint32)))
    tl.store(out + 160 + at, x.to(tl.int8))


@sample(lambda x: np.int32([*x.argmax(1), *x.argmin(0)]), integers(0, 5, 8, 16))
@triton.jit
def arg_extremes(out, x):
    tile = tl.load(x + tl.arange(0, 8)[:, None] * 16 + tl.arange(0, 16)[None, :])
    tl.store(out + tl.arange(0, 8), tl.argmax(tile, 1))
    tl.store(out + 8 + tl.arange(0, 16), tl.argmin(tile, 0))


@triton.jit
def compose(a, b, c, d):
    return a * c, b * c + d


def recurrence(gates, terms):
    def forward(gates, terms):
        state = np.float32(0)
        return [state := state * gate + term for gate, term in zip(gates, terms)]

    return [forward(gates, terms), forward(gates[::-1], terms[::-1])[::-1]]


@sample(recurrence, normal(16), normal(16))
@triton.jit
def scans(out, gates, terms):
    at = tl.arange(0, 16)
    pair = tl.load(gates + at), tl.load(terms + at)
    tl.store(out + at, tl.associative_scan(pair, 0, compose)[1])
    tl.store(out + 16 + at, tl.associative_scan(pair, 0, compose, reverse=True)[1])


@sample(lambda x: np.int32([np.bincount(x, minlength=32)] * 2), integers(0, 32, 128), grid=(2,))
@triton.jit
def counts(out, x):
    values = tl.load(x + tl.program_id(0) * 64 + tl.arange(0, 64))
    tl.atomic_add(out + values, 1)
    tl.atomic_add(out + 32 + tl.arange(0, 32), tl.histogram(values, 32))


@sample(lambda x, at: [np.sort(x), x[at], x.reshape(8, 2).T.ravel()[::-1]], normal(16), integers(0, 16, 16))
@triton.jit
def rearrangements(out, x, indices):
    at = tl.arange(0, 16)
    values = tl.load(x + at)
    even, odd = tl.split(values.reshape(8, 2))
    tl.store(out + at, tl.sort(values))
    tl.store(out + 16 + at, tl.gather(values, tl.load(indices + at), 0))
    tl.store(out + 32 + at, tl.flip(tl.join(even, odd).trans().reshape(16), 0))


@sample(lambda starts: np.int32([0, 111, 0, 16]), np.int32([1, 27, -3, 7]), grid=(4,))
@triton.jit
def collatz(out, starts):
    n = tl.load(starts + tl.program_id(0))
    if n < 0:
        return
    steps = 0
    while n != 1:
        if n % 2 == 0:  # noqa: SIM108 (a branch inside a while loop is what this tests)
            n = n // 2
        else:
            n = 3 * n + 1
        steps += 1
    tl.store(out + tl.program_id(0), steps)


if __name__ == "__main__":
    from triton.runtime.interpreter import GridExecutor

    class Tensor:
        def __init__(self, array):
            self.data_ptr, self.dtype = lambda: array.ctypes.data, array.dtype.name

    # The arrays are on the host already; Triton would copy them there through PyTorch.
    GridExecutor._init_args_hst = lambda self, args, kwargs: (args, kwargs)
    GridExecutor._restore_args_dev = lambda *_: None
    outputs = {}
    for name, (kernel, grid, *_) in SAMPLES.items():
        outputs[name], *_ = arguments = SAMPLES[name].arguments()
        kernel[grid](*[Tensor(x) if isinstance(x, np.ndarray) else x for x in arguments])
    np.savez(sys.argv[1], **outputs)
