"""The passes that share tensors out among the CTAs of a cluster, and the layout optimizer after them."""

from pathlib import Path

import pytest

import ttxform
from ttxform.dialects import tt, ttg
from ttxform.interp import Verdict
from ttxform.ir.walk import find_all

KERNELS = Path(__file__).with_name("clusters.ttir")
LAYOUTS = "--tritongpu-remove-layout-conversions"
PLAN = ["--triton-nvidia-gpu-plan-cta", LAYOUTS]
ASSIGN = [
    "--triton-nvidia-gpu-assign-cga-layouts",
    LAYOUTS,
    "--triton-nvidia-gpu-optimize-cta-locality",
    LAYOUTS,
]


def laid_out(ctas, passes):
    module = ttxform.parse(KERNELS)
    convert = f"--convert-triton-to-tritongpu=target=cuda:90 num-ctas={ctas}"
    ttxform.run_passes(module, [convert, "--tritongpu-coalesce", *passes])
    return module


def crossings(function):
    def ctas(value):
        return value.type.encoding.linear_layout(value.type.dims).block

    return sum(ctas(op.src) != ctas(op.result) for op in find_all(function, ttg.ConvertLayoutOp))


@pytest.mark.parametrize("passes", [PLAN, ASSIGN])
@pytest.mark.parametrize(("ctas", "columns"), [(2, ((0, 1),)), (4, ((0, 1), (0, 2)))])
def test_a_wide_dot_is_cut_along_its_columns_and_nothing_crosses(ctas, columns, passes):
    module = laid_out(ctas, passes)
    matmul = tt.functions_of(module)["matmul"]
    a, b = (load.result.type.encoding.cga for load in find_all(matmul, tt.LoadOp))
    assert find_all(matmul, tt.DotOp)[0].d.type.encoding.cga == columns == b
    assert not any(map(any, a))
    assert crossings(matmul) == 0
    assert find_all(module, tt.ReduceOp)[0].operands[0].type.encoding.cga == columns
    assert ttxform.check(ttxform.parse(KERNELS), module).verdict is Verdict.SAME


def test_planning_lets_the_load_follow_a_reduction():
    assert crossings(laid_out(2, PLAN)) == 0


def test_a_store_keeps_its_layout_without_the_pass_for_locality():
    assert crossings(tt.functions_of(laid_out(2, ASSIGN[:2]))["matmul"]) == 1


@pytest.mark.parametrize("name", [PLAN[0], ASSIGN[0], ASSIGN[2]])
def test_one_cta_is_left_alone(name):
    assert ttxform.to_text(laid_out(1, [name])) == ttxform.to_text(laid_out(1, []))
