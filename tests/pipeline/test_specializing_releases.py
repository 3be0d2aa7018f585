"""What each release gets on Hopper, whose ptxas 12 has faults of its own."""

import pytest

from ttxform.pipeline.config import Config
from ttxform.pipeline.retreat import fitting_steps
from ttxform.pipeline.standard import standard_pipeline
from ttxform.releases import Release
from ttxform.targets import parse_target


def steps_for(release, **options):
    config = Config(parse_target("cuda:90"), release=Release.parse(release), **options)
    return {step.name: step for step in standard_pipeline("ttgir", config)}


@pytest.mark.parametrize("release", ["3.6", "3.7", "3.8", "3.9"])
def test_every_release_gets_our_specialization(release):
    steps = steps_for(release, optimize=True, any_warps=True)
    assert "ttx-specialize-warps" in steps
    assert not steps["nvgpu-warp-specialization"].in_triton


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize(("release", "avoids"), [("3.6", True), ("3.8", True), ("3.9", False)])
def test_the_faults_of_ptxas_12_are_avoided(release, avoids, optimize):
    steps = steps_for(release, optimize=optimize)
    assert ("ttx-reload-operands" in steps) == ("ttx-separate-descriptors" in steps) == avoids


def test_only_tritons_own_build_goes_without_reloading():
    def fits(steps):
        return all(step.name != "ttx-reload-operands" for step in steps)

    steps = fitting_steps(list(steps_for("3.6").values()), fits)
    assert fits(steps)
    assert next(step for step in steps if step.name == "tritongpu-pipeline").in_triton
