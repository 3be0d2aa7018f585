"""Times five kernels as Triton compiles them and as `ttxform -O` does. Needs PyTorch and an NVIDIA GPU.

python benchmarks/speedups.py [--svg plot.svg]
"""

import argparse
import statistics
from html import escape
from pathlib import Path

import ttxform

ROUNDS = 50
TOLERANCE = 1e-2


def microseconds(case):
    """The median time of a launch on a cold L2 cache, after checking its result."""
    import torch

    case.out.zero_()
    case.launch()
    error = (case.out.float() - case.expected.float()).norm() / case.expected.float().norm()
    if not error < TOLERANCE:
        raise SystemExit(f"{case.name}: the result is off by {error:.1e}")
    flush = torch.empty(256 << 20, dtype=torch.uint8, device="cuda")
    events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(ROUNDS)]
    for start, end in events:
        for _ in range(3):  # also keeps the GPU busy while the launch is queued
            flush.zero_()
        start.record()
        case.launch()
        end.record()
    torch.cuda.synchronize()
    return 1000 * statistics.median(start.elapsed_time(end) for start, end in events)


def plot(title, rows):
    """A bar for each row of (name, Triton's time, ours)."""
    left, span, pitch = 140, 400, 30
    scale = span / max(1, *(before / after for _, before, after in rows))
    bottom = 40 + pitch * len(rows)
    parts = [f'<text x="10" y="22" font-weight="bold">{escape(title)}</text>']
    for number, (name, before, after) in enumerate(rows):
        y, length = 40 + pitch * number, scale * before / after
        parts += [
            f'<text x="{left - 8}" y="{y + 15}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{left}" y="{y}" width="{length:.0f}" height="20" fill="#3b78b8"/>',
            f'<text x="{left + length + 6:.0f}" y="{y + 15}">{before / after:.2f}x</text>',
        ]
    parts += [
        f'<path d="M{left + scale:.0f} 34V{bottom}" stroke="#222" stroke-dasharray="3"/>',
        f'<text x="{left + scale:.0f}" y="{bottom + 14}" text-anchor="middle">Triton</text>',
    ]
    size = f'width="{left + span + 60}" height="{bottom + 24}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--svg", type=Path, help="write a plot of the speedups here")
    arguments = parser.parse_args()
    try:
        import torch
        import triton
        from kernels import CASES
    except ImportError as missing:
        raise SystemExit(f"this benchmark needs {missing.name}: pip install torch triton") from None
    if not torch.cuda.is_available():
        raise SystemExit("this benchmark needs an NVIDIA GPU")

    torch.manual_seed(0)
    title = f"Speedup of -O over Triton {triton.__version__} on {torch.cuda.get_device_name()}"
    print(title, "", "| Kernel | Triton, µs | `-O`, µs | Speedup |", "| --- | --- | --- | --- |", sep="\n")
    rows = []
    for build in CASES:
        case = build()
        before = microseconds(case)
        with ttxform.install(optimize=True, strict=True):
            after = microseconds(case)
        rows.append((case.name, before, after))
        print(f"| {case.name} | {before:.0f} | {after:.0f} | {before / after:.2f}x |", flush=True)
    if arguments.svg:
        arguments.svg.write_text(plot(title, rows))


if __name__ == "__main__":
    main()
