"""What Triton's lowering makes of our AMD passes' output."""

import re

import pytest
from amd.tiles import tile

import ttxform
from ttxform.bridge.lowering import lower_with_usage
from ttxform.cost.banks import bank_conflicts
from ttxform.dialects.encodings import AMDMfmaEncoding, DotOperandEncoding
from ttxform.targets import parse_target
from ttxform.transforms.amd.lds.buffers import find_buffers
from ttxform.transforms.amd.lds.padding import best_padding, padded_tile

pytest.importorskip("triton")
GFX950 = parse_target("hip:gfx950")


def product_kernel(m=64, n=64, k=64, element="f16", transposed=False):
    """A loop that multiplies row-major tiles; with `transposed`, A is stored as K x M."""

    def load(name, rows, cols):
        return f"""
  %{name}_step = arith.constant {rows * cols} : i32
  %{name}_skip = arith.muli %i, %{name}_step : i32
  %{name}_base = tt.addptr %{name}, %{name}_skip : !tt.ptr<{element}>, i32{tile(name, rows, cols, element)}
  %{name}_tile = tt.load %{name}_at : tensor<{rows}x{cols}x!tt.ptr<{element}>>"""

    a, b, c = f"tensor<{m}x{k}x{element}>", f"tensor<{k}x{n}x{element}>", f"tensor<{m}x{n}xf32>"
    left = load("a", k, m) if transposed else load("a", m, k)
    order, stored = ("1, 0", f"tensor<{k}x{m}x{element}>") if transposed else ("0, 1", a)
    aligned = "{tt.divisibility = 16 : i32}"
    return f"""
tt.func public @product(%a: !tt.ptr<{element}> {aligned}, %b: !tt.ptr<{element}> {aligned},
                        %c_base: !tt.ptr<f32> {aligned}, %count: i32) {{
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %start = arith.constant dense<0.0> : {c}
  %total = scf.for %i = %zero to %count step %one iter_args(%sum = %start) -> {c} : i32 {{
    {left}{load("b", k, n)}
    %left = tt.trans %a_tile {{order = array<i32: {order}>}} : {stored} -> {a}
    %next = tt.dot %left, %b_tile, %sum : {a} * {b} -> {c}
    scf.yield %next : {c}
  }}{tile("c", m, n, "f32")}
  tt.store %c_at, %total : tensor<{m}x{n}x!tt.ptr<f32>>
  tt.return
}}"""


def built(text, **options):
    module = ttxform.parse(text)
    ttxform.run_pipeline(module, "hip:gfx950", **options)
    return module


def instructions(module, **options):
    assembly = lower_with_usage(module, GFX950, options)[0]["product.amdgcn"].decode()
    return re.findall(r"^\t((?:[sv]|ds|buffer|global)_\w+[^;\n]*)", assembly, re.MULTILINE)


def test_a_transposed_operand_is_read_with_transposing_reads():
    def reads(optimize):
        found = instructions(built(product_kernel(transposed=True), optimize=optimize))
        return {line.split()[0] for line in found if line.startswith("ds_read")}

    assert "ds_read_u16" in reads(optimize=False)
    assert reads(optimize=True) == {"ds_read_b64_tr_b16"}


def test_the_schedule_hint_does_what_tritons_option_does():
    plain, hinted = (
        built(product_kernel()),
        built(product_kernel(), passes="--ttx-amd-schedule-hint=strategy=iterative-ilp"),
    )
    by_option = instructions(plain, llvm_fn_attrs="amdgpu-sched-strategy=iterative-ilp")
    assert instructions(hinted) == by_option != instructions(plain)


def test_padding_and_row_order_remove_the_conflicts_of_a_wide_read():
    held = DotOperandEncoding(0, AMDMfmaEncoding(4, (2, 2), (32, 32, 16), True), 8).linear_layout((64, 128))

    def report(encoding, padded=True):
        return bank_conflicts(held, encoding.layout, 16, GFX950, padding=encoding.padding if padded else ())

    in_order = padded_tile((64, 128), 1, (1, 2, 4, 8, 16, 32), 512, 8)
    found = best_padding((64, 128), 1, 512, [8, 16], lambda encoding: report(encoding).cycles)
    assert [report(in_order, padded=False).degree, report(in_order).degree, report(found).degree] == [
        16,
        4,
        1,
    ]
    assert found == padded_tile((64, 128), 1, (16, 32, 1, 2, 4, 8), 512, 8)


def test_the_search_never_loses_to_the_pipeliner_and_its_results_lower():
    gains = []
    for sizes in [(64, 64, 32, "f16"), (32, 32, 64, "bf16"), (128, 64, 64, "f8E5M2"), (32, 32, 32, "f32")]:
        module = built(product_kernel(*sizes))
        before = [buffer.cycles(buffer.type.encoding, GFX950) for buffer in find_buffers(module)]
        ttxform.run_passes(module, "ttx-amd-pad-lds,tritongpu-remove-layout-conversions")
        after = [buffer.cycles(buffer.type.encoding, GFX950) for buffer in find_buffers(module)]
        gains += [old - new for old, new in zip(before, after, strict=True)]
        if after != before:
            assert any("lds" in line for line in instructions(module))
    assert min(gains) == 0 < max(gains)
