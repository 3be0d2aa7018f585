"""Which releases get our warp specialization on Hopper."""

import pytest

from ttxform.pipeline.config import Config
from ttxform.pipeline.standard import standard_pipeline
from ttxform.releases import Release
from ttxform.targets import parse_target


@pytest.mark.parametrize(("release", "ours"), [("3.6", False), ("3.8", False), ("3.9", True)])
def test_only_a_release_that_builds_it_rightly(release, ours):
    config = Config(parse_target("cuda:90"), optimize=True, any_warps=True, release=Release.parse(release))
    steps = {step.name: step for step in standard_pipeline("ttgir", config)}
    assert ("ttx-specialize-warps" in steps) == ours
    assert steps["nvgpu-warp-specialization"].in_triton != ours


@pytest.mark.parametrize(("release", "reloads"), [("3.6", True), ("3.8", True), ("3.9", False)])
def test_ptxas_12_gets_no_invariant_operand_in_registers(release, reloads):
    config = Config(parse_target("cuda:90"), optimize=True, release=Release.parse(release))
    assert any(step.name == "ttx-reload-operands" for step in standard_pipeline("ttgir", config)) == reloads
