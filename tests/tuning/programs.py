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


def run_scale(n=300, period=7, times=1, kernel=scale):
    """Returns the result, and the right one."""
    x, out = np.arange(8, dtype=np.float32), np.ones(n, np.float32)
    for _ in range(times):
        kernel[(triton.cdiv(n, 128),)](x, out, 2.0, n, period, **({"BLOCK": 128} if kernel is scale else {}))
    return out.tolist(), (1 + 2.0 * times * (np.arange(n) % period)).tolist()


if __name__ == "__main__":
    got, right = run_scale(times=3, kernel=tuned_scale)
    print(got == right, run_scale(200, kernel=tuned_scale)[0][8])
