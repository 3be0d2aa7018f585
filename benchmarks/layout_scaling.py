"""Times the layout optimizer on one function of 500 to 5,000 ops. Needs no GPU and no Triton.

python benchmarks/layout_scaling.py
"""

import gc
import sys
import time
from pathlib import Path

import ttxform
from ttxform.dialects import ttg
from ttxform.ir.walk import find_all, nested_ops

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from layouts.random_kernels import random_kernel

ROUNDS = 3


def seconds(module):
    start = time.process_time()
    ttxform.run_passes(module, "tritongpu-remove-layout-conversions")
    return time.process_time() - start


def measure(steps):
    """Most of these kernels' ops hang together, and their accesses want six different layouts."""
    first, second = [], []
    for _ in range(ROUNDS):
        module = ttxform.parse(random_kernel(seed=1, size=steps))
        ttxform.run_passes(module, "convert-triton-to-tritongpu{target=cuda:90},tritongpu-coalesce")
        ops, before = len(nested_ops(module)), len(find_all(module, ttg.ConvertLayoutOp))
        first.append(seconds(module))
        after = len(find_all(module, ttg.ConvertLayoutOp))
        second.append(seconds(module))
    return ops, before, after, min(first), min(second)


def main():
    gc.disable()  # as the command line does
    print("| Ops | Conversions | First run | For each op | Second run |\n| --- | --- | --- | --- | --- |")
    for steps in (30, 70, 260, 540):
        ops, before, after, first, second = measure(steps)
        times = f"{1e3 * first:.0f} ms | {1e6 * first / ops:.0f} µs | {1e3 * second:.0f} ms"
        print(f"| {ops:,} | {before} to {after} | {times} |")


if __name__ == "__main__":
    main()
