"""What launched with Triton still launches inside a live compile, whose two stages run apart."""

import pytest

import ttxform
from ttxform.pipeline.catalog import pass_class


def test_a_choice_of_the_first_stage_is_undone_in_the_second(build):
    with ttxform.install(strict=True, optimize=True) as installation:
        assert build("ragged_product", num_stages=2).asm["ttir"].count("tt.dot ") > 1
        kernel = build("ragged_product", num_stages=15)
    assert installation.kernels[-1] == ("ragged_product", "handled")
    assert kernel.metadata.shared <= 227 * 1024
    assert kernel.asm["ttir"].count("tt.dot ") == 1


def test_a_cooperative_launch_is_not_optimized(build, monkeypatch):
    ran = []
    monkeypatch.setattr(pass_class("ttx-merge-programs"), "run", lambda *_: ran.append(1))
    with ttxform.install(strict=True, optimize=True):
        build(launch_cooperative_grid=True)
        assert not ran
        build()
        assert ran


@pytest.mark.parametrize("name", ["ttx-merge-programs", "ttx-batch-loads"])
def test_a_crash_is_skipped_unless_strict(build, monkeypatch, name):
    monkeypatch.setattr(pass_class(name), "run", lambda *_: 1 / 0)
    with ttxform.install(optimize=True) as installation, pytest.warns(ttxform.TtxformWarning) as caught:
        build()
    assert installation.kernels == [("double", "handled")]
    assert [name in str(warning.message) for warning in caught] == [True]
    with ttxform.install(optimize=True, strict=True), pytest.raises(ttxform.TtxformError, match=name):
        build()
