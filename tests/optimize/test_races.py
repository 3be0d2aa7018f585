"""Kernels that Triton's layouts keep free of races. Ours must too, and do not without their barriers."""

import pytest

pytest.importorskip("triton")

import numpy as np
import triton
import triton.language as tl
from interp.sample_kernels import Sample

import ttxform
from ttxform.bridge.delegate import TritonDelegate
from ttxform.dialects import scf
from ttxform.interp import Baseline, Verdict
from ttxform.interp.launch_file import parse_launch
from ttxform.ir.walk import enclosing, nested_ops
from ttxform.pipeline.reference import TritonBuild
from ttxform.rewrite.barriers import is_added_barrier


@triton.jit
def accumulate(total, x, steps, n):
    i = tl.arange(0, 1024)
    at = total + tl.program_id(0) * n + i
    for t in range(steps):
        v = tl.load(x + (tl.program_id(0) * steps + t) * n + i, mask=i < n)
        tl.store(at, tl.load(at, mask=i < n) + v.to(tl.float32), mask=i < n)


@triton.jit
def rotate(y, x, norms):
    row, i = tl.program_id(0), tl.arange(0, 8192)
    v = tl.load(x + row * 8192 + i) * 2 + tl.load(x + row * 8192 + (i + 4352) % 8192)
    total = tl.sum(v)
    tl.store(y + row * 8192 + i, v)
    tl.store(norms + row, total)


@triton.jit
def append(cache, x, lengths):
    row, i = tl.program_id(0), tl.arange(0, 32)
    n = tl.load(lengths + row)
    tl.store(cache + (row * 4 + n) * 32 + i, tl.load(x + row * 32 + i))
    tl.store(lengths + row, n + 1)


@triton.jit
def roll(y, x, n):
    i = tl.arange(0, 1024)
    row = tl.program_id(0) * n
    tl.store(y + row + i, tl.load(x + row + (i + 256) % 1024))


@triton.jit
def shift_left(y, x, n):
    i = tl.arange(0, 1024)
    row = tl.program_id(0) * n
    tl.store(y + row + i, tl.load(x + row + 128 + i))


@triton.jit
def shift_up(y, x, n):
    at = tl.program_id(0) * n + tl.arange(0, 16)[:, None] * 128 + tl.arange(0, 128)[None, :]
    tl.store(y + at, tl.load(x + at + 128))


@triton.jit
def overwrite_rows(y, x, n):
    at = tl.program_id(0) * n + tl.arange(0, 16)[:, None] * 128 + tl.arange(0, 128)[None, :]
    v = tl.load(x + at)
    tl.store(y + at, v)
    tl.store(y + at + 128, v * 2)


# A kernel, its programs, and for each argument a number, or a buffer's name and type.
CASES = {
    "accumulate": (accumulate, 2, [("total", "fp32"), ("x", "fp16"), 3, 1000]),
    "rotate": (rotate, 2, [("x", "fp32"), ("x", "fp32"), ("norms", "fp32")]),
    "append": (append, 1 << 14, [("cache", "fp32"), ("x", "fp32"), ("lengths", "i32")]),
    "roll": (roll, 2, [("x", "fp32"), ("x", "fp32"), 1032]),
    "shift_left": (shift_left, 2, [("x", "fp32"), ("x", "fp32"), 1160]),
    "shift_up": (shift_up, 2, [("x", "fp32"), ("x", "fp32"), 4104]),
    "overwrite_rows": (overwrite_rows, 2, [("y", "fp32"), ("x", "fp32"), 4104]),
}
DTYPES = {"fp16": np.float16, "fp32": np.float32, "i32": np.int32}


@pytest.mark.parametrize("name", CASES)
def test_added_barriers_keep_the_order(name):
    kernel, programs, arguments = CASES[name]
    first, *others = [x if isinstance(x, int) else np.zeros(1, DTYPES[x[1]]) for x in arguments]
    source = Sample(kernel, (programs,), others, first).front_end_ir()
    buffers = dict(x for x in arguments if not isinstance(x, int))
    launch = {
        "grid": [programs, 1, 1],
        "args": [{"value": x} if isinstance(x, int) else {"buffer": x[0]} for x in arguments],
        "buffers": {
            buffer: {"dtype": dtype, "numel": 1 << 22, "fill": "zeros" if dtype == "i32" else "normal"}
            for buffer, dtype in buffers.items()
        },
    }
    baseline = Baseline(ttxform.parse(source), parse_launch(launch), vary=False)
    built = ttxform.parse(source)
    ttxform.run_pipeline(built, "cuda:90", optimize=True)
    assert baseline.compare(built, TritonBuild(TritonDelegate())).verdict is Verdict.SAME

    for op in filter(is_added_barrier, nested_ops(built)):
        ttxform.Rewriter(op).erase(op)
    assert baseline.compare(built, TritonBuild(TritonDelegate())).is_race


@triton.jit
def count_in_one_thread(counts, x, n):
    thread = tl.inline_asm_elementwise("mov.u32 $0, %tid.x;", "=r", [], tl.int32, is_pure=True, pack=1)
    tl.store(counts + tl.arange(0, 256), tl.load(x + tl.arange(0, 256)))
    if thread == 0:
        tl.store(counts + n, tl.load(counts + n) + 1)


@triton.jit
def poll_two_flags(flags, x, n):
    while (tl.load(flags + tl.program_id(0), volatile=True) == 0) | (tl.load(flags + n, volatile=True) == 0):
        pass
    tl.store(x, 1)


@triton.jit
def raise_maximum(best, x, n):
    v = tl.load(x + tl.program_id(0))
    if v > tl.load(best):
        tl.atomic_max(best, v, sem="relaxed")


@pytest.mark.parametrize(
    ("kernel", "count"), [(count_in_one_thread, 1), (poll_two_flags, 0), (raise_maximum, 1)]
)
def test_no_barrier_stands_where_threads_may_part(kernel, count):
    built = ttxform.parse(
        Sample(kernel, (1,), [np.zeros(1, np.int32), 3], np.zeros(1, np.int32)).front_end_ir()
    )
    ttxform.run_pipeline(built, "cuda:90")
    barriers = list(filter(is_added_barrier, nested_ops(built)))
    assert [enclosing(op, (scf.IfOp, scf.WhileOp)) for op in barriers] == [None] * count


@triton.jit
def persistent_matmul(c, a, b, n):
    rows, columns = tl.arange(0, 64)[:, None], tl.arange(0, 64)[None, :]
    for tile in tl.range(0, n, 64, flatten=True):
        total = tl.zeros((64, 64), tl.float32)
        for k in range(0, n, 64):
            left = tl.load(a + (tile + rows) * n + k + columns)
            total = tl.dot(left, tl.load(b + (k + rows) * n + columns), total)
        at = c + (tile + rows) * n + columns
        tl.store(at, total + tl.load(at))


def test_a_flattened_loop_that_updates_in_place_stays_pipelined():
    halves = np.zeros(1, np.float16)
    built = ttxform.parse(Sample(persistent_matmul, (1,), [halves, halves, 256], halves).front_end_ir())
    ttxform.run_pipeline(built, "cuda:90")
    assert any(op.name == "ttg.async_copy_global_to_local" for op in nested_ops(built))
