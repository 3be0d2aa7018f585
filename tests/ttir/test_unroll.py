"""An unrolled loop visits the same counters in the same order, whatever its bounds."""

import pytest

import ttxform
from ttxform.interp import run_kernel

BIG = 2**31 - 1
BOUNDS = [
    *((3, upper, 2) for upper in range(2, 20)),
    (32, 0, 32),
    (-7, 9, 5),
    (0, BIG - 2**29, 2**29),
    (-BIG, BIG - 2**30, 2**30),
    (BIG - 9, BIG - 2, 2),
]
KERNEL = """
tt.func @visit(%given_lower: i32, %given_upper: i32, %given_step: i32) -> i32 {{
  %fixed_lower = arith.constant {0} : i32
  %fixed_upper = arith.constant {1} : i32
  %fixed_step = arith.constant {2} : i32
  %prime = arith.constant 31 : i32
  %0:2 = scf.for {unsigned} %i = %{kind}_lower to %{kind}_upper step %{kind}_step
      iter_args(%hash = %prime, %older = %prime) -> (i32, i32) : i32 {{
    %spread = arith.muli %hash, %prime : i32
    %mixed = arith.xori %spread, %older : i32
    %next = arith.addi %mixed, %i : i32
    scf.yield %next, %hash : i32, i32
  }} {{tt.loop_unroll_factor = {factor} : i32}}
  tt.return %0#0 : i32
}}"""


def check(bounds, kind, factor, unsigned=""):
    text = KERNEL.format(*bounds, kind=kind, factor=factor, unsigned=unsigned)
    module = ttxform.parse(text)
    ttxform.run_passes(module, ["--triton-loop-unroll"])
    assert "unroll_factor" not in ttxform.to_text(module)
    assert run_kernel(module, *bounds) == run_kernel(text, *bounds), bounds


@pytest.mark.filterwarnings("ignore:.*its step would not fit")
@pytest.mark.parametrize("factor", [2, 3, 4])
@pytest.mark.parametrize("kind", ["given", "fixed"])
def test_signed_bounds(kind, factor):
    for bounds in BOUNDS:
        check(bounds, kind, factor)


@pytest.mark.parametrize("kind", ["given", "fixed"])
def test_unsigned_bounds(kind):
    for bounds in ((BIG - 3, -BIG + 3, 1), (-5, 5, 1)):
        check(bounds, kind, 3, "unsigned")
