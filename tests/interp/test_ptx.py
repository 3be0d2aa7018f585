"""Inline PTX, against values worked out from the instruction set's manual."""

import ml_dtypes
import numpy as np
import pytest

from ttxform.interp import Unsupported, run_kernel

TYPES = {"int8": "i8", "int32": "i32", "float16": "f16", "float32": "f32", "bfloat16": "bf16"}


def assemble(text, results, *arrays, pack=1):
    def tensor(element):
        return f"tensor<{len(arrays[0])}x{element}>"

    given, made = [tensor(TYPES[array.dtype.name]) for array in arrays], ", ".join(map(tensor, results))
    names = [f"%a{n}" for n in range(len(arrays))]
    outputs = ", ".join(f"%r{n}" for n in range(len(results)))
    kernel = f"""tt.func @f({", ".join(f"{name}: {of}" for name, of in zip(names, given))}) -> ({made}) {{
      {outputs} = tt.elementwise_inline_asm "{text}"
        {{constraints = "=r,r", packed_element = {pack} : i32, pure = true}}
        {", ".join(names)} : {", ".join(given)} -> {made}
      tt.return {outputs} : {made}
    }}"""
    return run_kernel(kernel, *arrays)


@pytest.mark.parametrize(
    ("text", "operands", "expected"),
    [
        ("lop3.b32 $0, $1, $2, $3, 0xea;", [0x12345678, 0x000F000F, 0x64006400], 0x64046408),
        ("lop3.b32 $0, $1, $2, $3, 0x96;", [0xF0, 0xCC, 0xAA], 0x96),
        ("lop3.b32 $0, $1, $2, $3, 1;", [0xF0, 0xCC, 0xAA], 0xFFFFFF01),
        ("prmt.b32 $0, $1, $2, 0x5140;", [0x33221100, 0x77665544], 0x55114400),
        ("prmt.b32 $0, $1, 0, 0x9180;", [0x00007F80], 0x007FFF80),
        ("shl.b32 $0, $1, $2;", [0x80000003, 4], 0x30),
        ("shl.b32 $0, $1, $2;", [1, 32], 0),
        ("shr.u32 $0, $1, 4;", [0x80000000], 0x08000000),
        ("shr.s32 $0, $1, $2;", [0x80000000, 200], 0xFFFFFFFF),
        ("shf.l.wrap.b32 $0, $1, $2, $3;", [0xA0000000, 1, 36], 0x1A),
        ("shf.r.clamp.b32 $0, $1, $2, $3;", [5, 7, 36], 7),
        ("bfe.u32 $0, $1, 4, 4;", [0xABC], 0xB),
        ("bfe.s32 $0, $1, 4, 4;", [0xABC], 0xFFFFFFFB),
        ("bfe.s32 $0, $1, 4, 0;", [0xABC], 0),
        ("bfi.b32 $0, $1, $2, 8, 4;", [0x35, 0xFFFF], 0xF5FF),
        ("mul.hi.s32 $0, $1, $2;", [0xFFFFFFFE, 3], 0xFFFFFFFF),
        ("mul.hi.u32 $0, $1, $2;", [0xFFFFFFFE, 3], 2),
        ("mad.lo.s32 $0, $1, $2, -7;", [2, 3], 0xFFFFFFFF),
        ("div.s32 $0, $1, 2;", [0xFFFFFFF9], 0xFFFFFFFD),
        ("min.u32 $0, $1, $2;", [0xFFFFFFFF, 3], 3),
        ("dp4a.s32.u32 $0, $1, $2, 100;", [0x01FF0203, 0x01FF0101], 0xFFFFFF6B),
        ("{ .reg .b16 l, h; mov.b32 {l, h}, $1; mov.b32 $0, {h, l}; }", [0x12345678], 0x56781234),
        ("{ .reg .pred p; setp.lt.s32 p, $1, 0; selp.b32 $0, 1, 2, p; }", [0xFFFFFFFF], 1),
        ("cvt.s32.s8 $0, $1;", [0x180], 0xFFFFFF80),
        ("cvt.rzi.s32.f32 $0, $1;", [0xC0200000], 0xFFFFFFFE),
        ("cvt.rn.f32.s32 $0, $1;", [0xFFFFFFFE], 0xC0000000),
        # (1.5, 2) * (2, 3) + (1, 1) in halves
        ("fma.rn.f16x2 $0, $1, $2, $3;", [0x3E004000, 0x40004200, 0x3C003C00], 0x44004700),
        ("cvt.rn.bf16x2.f32 $0, $1, $2;", [0x3F800000, 0xC0000000], 0x3F80C000),
        ("cvt.rn.f16x2.e4m3x2 $0, $1;", [0x38C0], 0x3C00C000),
        ("cvt.rn.satfinite.e2m1x2.f32 $0, $1, $2;", [0x42000000, 0xBF000000], 0x79),
    ],
)
def test_on_words(text, operands, expected):
    (result,) = assemble(text, ["i32"], *(np.array([x], np.uint32).view(np.int32) for x in operands))
    assert hex(result.view(np.uint32)[0]) == hex(expected)


def test_bytes_become_halves_four_at_a_time():
    """A byte below the exponent of 1024 reads as 1024 more than itself."""
    text = """{ .reg .b32 low, high, bias; mov.b32 bias, 0x64006400;
        prmt.b32 low, $2, 0x64646464, 0x4140; prmt.b32 high, $2, 0x64646464, 0x4342;
        sub.f16x2 $0, low, bias; sub.f16x2 $1, high, bias; }""".replace("\n", r"\n")
    packed = np.arange(0, 256, 16, dtype=np.uint8)
    (halves,) = assemble(text, ["f16"], packed.view(np.int8), pack=4)
    assert halves.tolist() == packed.tolist()


def test_several_results_of_several_registers():
    text = "mul.rn.bf16x2 $0, $3, $3; mov.b32 {a, b}, $3; cvt.f32.bf16 $1, a; cvt.f32.bf16 $2, b;"
    values = np.array([1, -2, 3, 0.5], ml_dtypes.bfloat16)
    squares, wide = assemble(text, ["bf16", "f32"], values, pack=2)
    assert (squares.tolist(), wide.tolist()) == ([1, 4, 9, 0.25], [1, -2, 3, 0.5])


@pytest.mark.parametrize(
    "text",
    ["mov.u32 $0, %laneid;", "prmt.b32.f4e $0, $1, $1, 1;", "add.cc.u32 $0, $1, $1;", "add.u32 $0, $1;"],
)
def test_what_is_not_known_is_not_guessed(text):
    with pytest.raises(Unsupported, match="holds the instruction"):
        assemble(text, ["i32"], np.zeros(1, np.int32))
