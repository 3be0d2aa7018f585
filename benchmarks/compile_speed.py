"""ttxform's processor time over Triton's on the same work, and how time and memory grow.

python benchmarks/compile_speed.py            # against Triton, which must be installed
python benchmarks/compile_speed.py --growth   # the whole pipeline on large inputs
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import ttxform

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
OPT = [sys.executable, "-m", "ttxform", "opt"]
TRITON_OPT = """
import sys
from triton._C.libtriton import ir, passes
context = ir.context()
ir.load_dialects(context)
module, manager = ir.parse_mlir_module(sys.argv[1], context), ir.pass_manager(context)
for add in (passes.common.add_canonicalizer, passes.common.add_cse):
    add(manager)
manager.run(module, "benchmark")
print(module)
"""
COMPILE = """
import os, sys, tempfile
sys.path.insert(0, sys.argv[1])
import kernels, triton, ttxform
if sys.argv[2] != "triton":
    ttxform.install(optimize=sys.argv[2] == "-O", strict=True)
with tempfile.TemporaryDirectory() as os.environ["TRITON_CACHE_DIR"]:
    for launch in kernels.LAUNCHES:
        for warps in (2, 4, 8):
            triton.compile(launch, target=kernels.GPUTarget("cuda", 90, 32), options={"num_warps": warps})
"""


def measure(command, runs):
    """The least processor seconds, children included, and the peak megabytes."""
    usages = []
    for _ in range(runs):
        process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, env=os.environ | {"PYTHONWARNINGS": "ignore"}
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        assert process.returncode == 0, command
        usages.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(usages)


def copies_of_attention(ops):
    module = ttxform.parse(EXAMPLES / "attention.source")
    ttxform.run_pipeline(module, "cuda:90", to="ttir")
    lines = ttxform.to_text(module).splitlines(keepends=True)
    first = next(n for n, line in enumerate(lines) if line.startswith("  tt.func"))
    last = next(n for n, line in enumerate(lines) if line.startswith("}"))
    kernel = "".join(lines[first:last])
    copies = (kernel.replace("@attention", f"@attention{n}") for n in range(max(1, ops // (last - first))))
    return "".join([*lines[:first], *copies, *lines[last:]])


def dependent_chain(ops):
    floats, pointers = "tensor<1024xf32>", "tensor<1024x!tt.ptr<f32>>"
    steps = (f"%x{n + 1} = arith.{('addf', 'mulf')[n % 2]} %x{n}, %x0 : {floats}\n" for n in range(ops))
    return f"""tt.func public @chain(%p: !tt.ptr<f32> {{tt.divisibility = 16 : i32}}) {{
        %lanes = tt.make_range {{start = 0 : i32, end = 1024 : i32}} : tensor<1024xi32>
        %base = tt.splat %p : !tt.ptr<f32> -> {pointers}
        %at = tt.addptr %base, %lanes : {pointers}, tensor<1024xi32>
        %x0 = tt.load %at : {pointers}
        {"".join(steps)}tt.store %at, %x{ops} : {pointers}
        tt.return
    }}"""


def against_triton(path):
    for label, ops in (("one kernel", 0), ("5,000 ops", 5_000), ("50,000 ops", 50_000)):
        path.write_text(copies_of_attention(ops))
        ours, megabytes = measure([*OPT, path, "--canonicalize", "--cse"], 5)
        theirs, _ = measure([sys.executable, "-c", TRITON_OPT, path], 5)
        print(
            f"read, canonicalize, cse, write; {label}: {ours:.2f} s, {ours / theirs:.2f}x, {megabytes:.0f} MB"
        )
    theirs, _ = measure([sys.executable, "-c", COMPILE, EXAMPLES, "triton"], 2)
    for flag in ("", "-O"):
        ours, _ = measure([sys.executable, "-c", COMPILE, EXAMPLES, flag], 2)
        print(f"nine compiles from Python to cubin {flag}: {ours:.2f} s, {ours / theirs:.2f}x")


def growth(path):
    for make, sizes in ((copies_of_attention, (5_000, 50_000)), (dependent_chain, (2_000, 20_000))):
        for ops in sizes:
            path.write_text(make(ops))
            seconds, megabytes = measure([*OPT, path, "--pipeline", "ttgir", "--target", "cuda:90"], 1)
            print(f"{make.__name__}, {ops:,} ops: {seconds:.1f} s, {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        (growth if "--growth" in sys.argv else against_triton)(Path(folder, "input.ttir"))
