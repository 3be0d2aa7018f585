"""Scaled dots whose upcasts the layout optimizer is tempted to put where lowering cannot take them."""

import pytest
from amd.tiles import tile

import ttxform
from ttxform.bridge.lowering import lower_with_usage
from ttxform.targets import parse_target

STORED = {"e2m1": "i8", "e4m3": "f8E4M3FN", "bf16": "bf16", "fp16": "f16"}


def load(name, rows, columns, element):
    pointers = f"tensor<{rows}x{columns}x!tt.ptr<{element}>>"
    return f"""{tile(name, rows, columns, element)}
  %{name} = tt.load %{name}_at : {pointers}"""


def kernel(m, n, k, lhs, rhs, group=32, chained=False, k_pack=True):
    """`c += a @ (b * s)`. With `chained`, a square `a` is first multiplied by itself."""
    shapes = {
        "a": (m, k, STORED[lhs]),
        "b": (k // (1 + (rhs == "e2m1" and k_pack)), n // (1 + (not k_pack)), STORED[rhs]),
        "e": (n, k // group, "i8"),
        "c": (m, n, "f32"),
    }
    a, b, s, c = ("tensor<{}x{}x{}>".format(*shape) for shape in shapes.values())
    arguments = (f"%{x}_base: !tt.ptr<{of}> {{tt.divisibility = 16 : i32}}" for x, (*_, of) in shapes.items())
    square = f"""
  %zero = arith.constant dense<0.0> : tensor<{m}x{k}xf32>
  %wide = tt.dot %a, %a, %zero : {a} * {a} -> tensor<{m}x{k}xf32>
  %square = arith.truncf %wide : tensor<{m}x{k}xf32> to {a}"""
    return f"""
tt.func public @scaled({", ".join(arguments)}) {{{"".join(load(x, *shape) for x, shape in shapes.items())}
  %low = arith.constant dense<3> : {s}
  %near_one = arith.constant dense<124> : {s}
  %few = arith.andi %e, %low : {s}
  %s = arith.ori %few, %near_one : {s}{square * chained}
  %d = tt.dot_scaled {"%square" if chained else "%a"}, %b scale %s, %c lhs = {lhs} rhs = {rhs}
    {{fastMath = false, rhs_k_pack = {str(k_pack).lower()}}} : {a} * {b}, {s} -> {c}
  tt.store %c_at, %d : tensor<{m}x{n}x!tt.ptr<f32>>
  tt.return
}}"""


CASES = {
    "fp8, under 4 a thread": ("gfx950", 4, kernel(4, 8, 32, "bf16", "e4m3")),
    "fp4, under 4 bytes a thread": ("gfx942", 4, kernel(8, 16, 32, "fp16", "e2m1")),
    "fp4 packed along N": ("gfx942", 4, kernel(16, 16, 32, "bf16", "e2m1", k_pack=False)),
    "fp4 repacked in LDS": ("gfx950", 2, kernel(32, 64, 64, "e4m3", "e2m1", k_pack=False)),
    "fp4 in the tail of a chain": ("gfx950", 4, kernel(64, 32, 64, "bf16", "e2m1", chained=True)),
    "blocks of 16, upcast": ("gfx942", 4, kernel(16, 32, 64, "bf16", "e2m1", group=16)),
    "blocks of 16, native": ("gfx950", 4, kernel(32, 32, 64, "e4m3", "e2m1", group=16)),
}


def built(name):
    arch, warps, text = CASES[name]
    module = ttxform.parse(text)
    ttxform.run_pipeline(module, f"hip:{arch}", num_warps=warps)
    return module


@pytest.mark.parametrize("name", CASES)
def test_the_result_is_kept(name):
    module = built(name)
    assert ttxform.check(CASES[name][2], module).verdict.name == "SAME"
    if "of 16" in name:
        assert not any("scaled" in op.name for op in module.walk())


@pytest.mark.parametrize("name", [name for name in CASES if "of 16" not in name])
def test_triton_lowers_it(name):
    pytest.importorskip("triton")
    files, _ = lower_with_usage(built(name), parse_target(f"hip:{CASES[name][0]}"), {})
    assert files["scaled.hsaco"]


@pytest.mark.parametrize(("order", "verdict"), [("1, 0", "SAME"), ("0, 1", "DIFFERENT")])
def test_the_interpreter_refuses_registers_that_differ_in_their_scale(order, verdict):
    wide = "tensor<16x32xbf16, #held>"
    text = f"""
#held = #ttg.blocked<{{sizePerThread = [4, 4], threadsPerWarp = [8, 8],
                      warpsPerCTA = [1, 1], order = [{order}]}}>
module attributes {{"ttg.num-warps" = 1 : i32, ttg.target = "hip:gfx950",
                   "ttg.threads-per-warp" = 64 : i32}} {{
  tt.func public @upcast(%rows: tensor<16x1xbf16, #held>) -> {wide} {{
    %x = arith.constant dense<1.5> : tensor<16x32xf8E5M2, #held>
    %s = tt.broadcast %rows : tensor<16x1xbf16, #held> -> {wide}
    %y = amdg.scaled_upcast_fp8 %x scale %s : tensor<16x32xf8E5M2, #held>, {wide} -> {wide}
    tt.return %y : {wide}
  }}
}}"""
    found = ttxform.check(text.replace(f"[{order}]", "[1, 0]"), text)
    assert found.verdict.name == verdict
    assert ("one scale for 4 registers" in found.reason) == (verdict != "SAME")
