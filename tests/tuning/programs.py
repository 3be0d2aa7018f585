"""Kernels that the tests launch on NumPy arrays, with the interpreter as the device."""

import numpy as np
import triton
import triton.language as tl


@triton.jit
def scale(x, out, factor, n, period, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(out + i, i < n) + factor * tl.load(x + i % period, i < n), i < n)


tuned_scale = triton.autotune([triton.Config({"BLOCK": 128}), triton.Config({"BLOCK": 256})], ["n"])(scale)


@triton.jit
def through_table(table):
    tl.store(tl.load(table).to(tl.pointer_type(tl.float32)), 1.0)


@triton.jit
def corner(pair, rows):
    tl.store(pair[0] + pair[1], tl.sum(rows.load([0, 0])))


@triton.jit
def read_back(x, same, out):
    """With four warps, each thread loads what it stored."""
    tl.store(x + tl.arange(0, 1024), 1)
    tl.store(out + tl.arange(0, 512), tl.load(same + tl.arange(0, 512)))


@triton.jit
def advance(state, next_state, out):
    """With one warp, `next_state` may be `state`."""
    value = tl.load(state)
    tl.store(next_state, value + 1)
    tl.store(out + tl.arange(0, 512), value)


@triton.jit
def thread_ids(out):
    i = tl.arange(0, 128)
    tl.store(out + i, tl.inline_asm_elementwise("mov.u32 $0, %tid.x;", "=r,r", [i], tl.int32, True, 1))


@triton.jit
def waits(flag):
    while tl.atomic_add(flag, 0) != 0:
        pass


@triton.jit
def gram(x, out, n):
    tile = tl.arange(0, 64)[:, None] * 64 + tl.arange(0, 64)
    total = tl.zeros((64, 64), tl.float32)
    for k in range(n):
        total += tl.dot(tl.load(x + tile + k * 4096), tl.load(x + tile + (n - 1 - k) * 4096))
    tl.store(out + tile, total)


def run_scale(n=300, period=7, times=1, kernel=scale):
    """Returns the result, and the right one."""
    x, out = np.arange(8, dtype=np.float32), np.ones(n, np.float32)
    for _ in range(times):
        kernel[(triton.cdiv(n, 128),)](x, out, 2.0, n, period, **({"BLOCK": 128} if kernel is scale else {}))
    return out.tolist(), (1 + 2.0 * times * (np.arange(n) % period)).tolist()


if __name__ == "__main__":
    got, right = run_scale(times=3, kernel=tuned_scale)
    print(got == right, run_scale(200, kernel=tuned_scale)[0][8])
