"""Specialized kernels compute the same, with no race and no hang, for every count of trips."""

import pytest

from ttxform.fuzz.cases import specialized_case
from ttxform.fuzz.trial import judge
from ttxform.fuzz.verdicts import AGREEMENT
from ttxform.releases import NEWEST

pytest.importorskip("triton")


# The last two hang if a wait for a slot is repeated behind the loop that has released it.
@pytest.mark.parametrize("seed", [2, 7, 8, 12, 138, 140])
def test_specialization_keeps_the_result(seed):
    assert judge(specialized_case(seed, NEWEST)) == AGREEMENT
