"""Rings and waits around NVIDIA's dots. `build` also runs the race check."""

import re

import pytest
from pipelining.kernels import build, dot_loop, kernel

import ttxform
from ttxform.cost.resources import excess

OPERANDS = "%p = tile(%a, %i)\n %u = tt.load %p : $Q\n %q = tile(%b, %i)\n %v = tt.load %q : $Q\n"
DOT = "%next = tt.dot %u, %v, %acc : $H * $H -> $A\n"
DESCRIBED = """%at = arith.muli %i, %c4096 : i32
  %start = tt.addptr %a, %at : !tt.ptr<f16>, i32
  %d = tt.make_tensor_descriptor %start, [%c64, %c64], [%l64, %l1] : !tt.ptr<f16>, $D
  %u = tt.descriptor_load %d[%c0, %c0] : $D -> $H
  %q = tile(%b, %i)
  %v = tt.load %q : $Q
"""


def slots(text):
    return [int(n) for n in re.findall(r"local_alloc : \(\) -> !ttg.memdesc<(\d+)x64x64xf16", text)]


def waits(text):
    return [int(n) for n in re.findall(r"async_wait.*num = (\d+)", text)]


@pytest.mark.parametrize(
    ("target", "depth"), [("cuda:80", 2), ("cuda:90", 3), ("cuda:100", 3), ("cuda:120", 2)]
)
def test_a_matmul(target, depth):
    text, remarks = build(dot_loop(OPERANDS + DOT), target)
    assert slots(text) == [depth, depth]
    assert set(waits(text)) == {2, 0}
    assert [x.stages for x in remarks if x.subject == "load"] == [3, 3]


@pytest.mark.parametrize("target", ["cuda:90", "cuda:100"])
def test_a_descriptor_made_in_the_loop(target):
    text, _ = build(dot_loop(DESCRIBED + DOT), target, trips=(0, 5))
    assert slots(text) == [3, 3] and "nbytes = 384" in text


def test_a_dot_does_not_outlive_a_slot_with_a_second_user():
    second = "%w = arith.extf %u : $H to $A\n %to = tile(%x, %i)\n tt.store %to, %w : $R"
    text, _ = build(dot_loop(OPERANDS + DOT + second), trips=(5,))
    assert slots(text) == [2, 3] and "pendings = 1" not in text


def test_a_flattened_nest_has_two_accumulators():
    nest = kernel(f"""
      scf.for %t = %c0 to %c2 step %c1 : i32 {{
        %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %cleared) -> $A : i32 {{
          {OPERANDS}{DOT} scf.yield %next : $A
        }}
        %out = tile(%y, %t)
        tt.store %out, %sum : $R
      }} {{tt.flatten}}""")
    assert "memdesc<2x64x64xf32, #tmem" in build(nest, "cuda:100", trips=(1, 3))[0]


def test_stages_are_fitted_to_shared_memory():
    for optimize in False, True:
        module = ttxform.parse(dot_loop(OPERANDS + DOT))
        ttxform.run_pipeline(module, "cuda:90", num_stages=16, optimize=optimize)
        assert slots(ttxform.to_text(module)) == [14 if optimize else 16] * 2
        assert (excess(module) is None) == optimize


def test_a_tcgen05_dot_is_done_before_its_selected_operand_is_refilled():
    masked = """%limit = tt.splat %c512 : i32 -> $O
      %mask = arith.cmpi slt, %square, %limit : $O
      %other = arith.constant dense<1.0> : $H
    """ + OPERANDS.replace("tt.load %q", "tt.load %q, %mask, %other")
    assert "is_async" in build(dot_loop(masked + DOT), "cuda:100", trips=(4,))[0]


def test_each_cta_waits_for_its_share_of_a_copy():
    body = """
      %d = tt.make_tensor_descriptor %x, [%c64, %c64], [%l64, %l1] : !tt.ptr<f32>, !tt.tensordesc<64x64xf32>
      %u = tt.descriptor_load %d[%c0, %c0] : !tt.tensordesc<64x64xf32> -> $A
      %next = arith.addf %u, %acc : $A"""
    text = dot_loop(body, "{tt.num_stages = 3 : i32}\n tt.store %out, %sum : $R")
    assert ", 8192, " in build(text, trips=(4,), num_ctas=2)[0]
