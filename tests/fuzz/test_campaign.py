"""A slice of the fuzzer, and its command."""

import pytest

from ttxform.bridge.wheel import installed_release
from ttxform.fuzz.cases import case_for, loop_case_for
from ttxform.fuzz.trial import judge
from ttxform.fuzz.verdicts import AGREEMENT

pytest.importorskip("triton")


@pytest.mark.parametrize("seed", range(16))
def test_pipeline_keeps_the_result(seed):
    assert judge(case_for(seed, installed_release()), compiles=seed in (0, 1)) == AGREEMENT


@pytest.mark.parametrize("seed", [0, 1, 3, 4, 5, 6])
def test_pipelined_loop_keeps_the_result(seed):
    assert judge(loop_case_for(seed, installed_release())) == AGREEMENT
