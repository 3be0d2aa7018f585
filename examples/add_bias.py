"""The kernel of docs/explain.md, before and after its cure. Run it to write their front-end IR."""

from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def add_bias(x, bias, out, n_cols, BLOCK: tl.constexpr):
    row = tl.program_id(0) * n_cols
    for start in range(0, n_cols, BLOCK):
        cols = start + tl.arange(0, BLOCK)
        inside = cols < n_cols
        values = tl.load(x + row + cols, mask=inside)
        shift = tl.load(bias + cols, mask=inside)
        tl.store(out + row + cols, values + shift, mask=inside)


@triton.jit
def add_bias_cured(x, bias, out, n_cols, BLOCK: tl.constexpr):
    n_cols = n_cols // 8 * 8  # The caller checks that this changes nothing.
    add_bias(x, bias, out, n_cols, BLOCK)


if __name__ == "__main__":
    folder = Path(__file__).resolve().parent
    # A launch with n_cols = 3000: only the pointers are multiples of 16.
    signature = {"x": "*fp16", "bias": "*fp16", "out": "*fp16", "n_cols": "i32", "BLOCK": "constexpr"}
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(3)}
    for kernel in (add_bias, add_bias_cured):
        launch = ASTSource(kernel, signature, {"BLOCK": 1024}, aligned)
        text = triton.compile(launch, target=GPUTarget("cuda", 90, 32)).asm["source"]
        (folder / f"{launch.name}.source").write_text(text.replace(f"{folder.parent}/", ""))
