"""Wraps a line or two of IR in a function whose arguments are the values that they use.

`%name` is the argument of that name in `TYPES`, and `$name` stands for its type.
"""

# ruff: noqa: E501
import re

ALIASES = {
    "b": "#ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, 4], warpsPerCTA = [4, 1], order = [1, 0]}>",
    "rows": "#ttg.blocked<{sizePerThread = [1, 32], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [1, 0]}>",
    "same": "#ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [1, 0]}>",
    "mma2": "#ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [16, 8]}>",
    "mma3": "#ttg.nvidia_mma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 128, 16]}>",
    "s": "#ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>",
    "st": "#ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0, 1]}>",
    "s1": "#ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>",
    "nv": "#ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 32}>",
    "nh": "#ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>",
    "nb": "#ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 8}>",
    "tm": "#ttng.tensor_memory_encoding<blockM = 128, blockN = 128, colStride = 1>",
    "smem": "#ttg.shared_memory",
    "tmem": "#ttng.tensor_memory",
}  # fmt: skip
TYPES = {
    "c": "i1",
    "i": "i32",
    "l": "i64",
    "f": "f32",
    "p": "!tt.ptr<f32>",
    "tok": "!ttg.async.token",
    "vec": "tensor<32xi32>",
    "mat": "tensor<32x32xf32>",
    "ptrs": "tensor<32x32x!tt.ptr<f32>>",
    "v": "tensor<32x32xf32, #b>",
    "h": "tensor<32x32xbf16, #b>",
    "off": "tensor<32x32xi32, #b>",
    "m": "tensor<32x32xi1, #b>",
    "ps": "tensor<32x32x!tt.ptr<f32>, #b>",
    "idx": "tensor<32xi32, #ttg.slice<{dim = 0, parent = #same}>>",
    "acc": "tensor<128x128xf32, #rows>",
    "wg": "tensor<128x128xf32, #mma3>",
    "md": "!ttg.memdesc<32x32xf32, #s, #smem, mutable>",
    "fixed": "!ttg.memdesc<32x32xf32, #s, #smem>",
    "ring": "!ttg.memdesc<3x32x32xf32, #s, #smem, mutable>",
    "bar": "!ttg.memdesc<1xi64, #s1, #smem, mutable>",
    "nm": "!ttg.memdesc<32x32xf32, #nv, #smem, mutable>",
    "half": "!ttg.memdesc<128x128xf16, #nh, #smem, mutable>",
    "fp8": "!ttg.memdesc<128x128xf8E4M3FN, #nb, #smem>",
    "tm": "!ttg.memdesc<128x128xf32, #tm, #tmem, mutable>",
    "halves": "!ttg.memdesc<128x128xf16, #tm, #tmem, mutable>",
    "packed": "!ttg.memdesc<128x4xf16, #tm, #tmem, mutable>",
    "short": "!ttg.memdesc<128x128xf32, #ttng.tensor_memory_encoding<blockM = 64, blockN = 128, colStride = 1>, #tmem, mutable>",
    "sc": "!ttg.memdesc<128x4xi8, #ttng.tensor_memory_scales_encoding<>, #tmem>",
    "td": "!tt.tensordesc<32x32xf32, #s>",
    "nd": "!tt.tensordesc<32x32xf32, #nv>",
    "row": "!tt.tensordesc<1x32xf32, #nv>",
}


def in_function(body, attributes=""):
    arguments = ", ".join(f"%{name}: ${name}" for name in TYPES if re.search(rf"%{name}\b", body))
    text = f"""module attributes {{"ttg.num-warps" = 4 : i32{attributes}}} {{
tt.func @f({arguments}) {{
{body}
tt.return
}}
}}
"""
    text = re.sub(r"\$([a-z]\w*)", lambda name: TYPES[name[1]], text)
    return "".join(f"#{name} = {value}\n" for name, value in ALIASES.items()) + text
